"""What people stored with a release opens whole: the same answers, stored sets and certificates."""

import base64
import csv
import json
import sqlite3
import zlib
from contextlib import closing
from fractions import Fraction

import pytest

import cp_tui
from cp_tui.study.rounds import calibrations, items, judgments, models, predictions
from cp_tui.study.rounds.cards import Column
from cp_tui.study.storage.file import Study
from tests.compatibility import record
from tests.compatibility.releases import RELEASES, WAYS, with_the_fields_of

FALSE_CERTIFICATES = ("redrawn", "late-search")  # They have tests of their own.
STUDIES = [
    pytest.param(release, name, id=f"{release.name} {name}")
    for release in RELEASES.values()
    for name in release.results
    if name not in FALSE_CERTIFICATES
]
every_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def rows_of(export):
    """The settings, and each table's rows."""
    header, *rows, _ = map(json.loads, export.read_text().splitlines())
    found = {"settings": header["settings"]}
    for row in rows:
        found.setdefault(row.pop("table"), []).append(row)
    return found


def without_what_upgrades_set(tables):
    tables["settings"].pop("text_preparation", None)
    for labelling in tables.get("labelling", ()):
        labelling.pop("learner", None)
        if labelling["task"] == "entities":
            del labelling["suggest"]
    for row in tables.get("rounds", ()):
        for name in ("mode", "hide_models"):
            if row.get(name, "") is None:
                del row[name]
    return tables


def in_the_former_tables(tables):
    """The reverse of the upgrade to format 7, so that what was exported can be compared row for row."""
    said, seen = tables.pop("judgments"), tables.pop("exposures", [])
    verdicts = [row for row in said if row["unit"] is not None]
    for row in verdicts:
        shown = row["shown"]
        chances = shown.get("probability", [None] * len(shown["rows"]))
        row |= {"offered": dict(zip(shown["rows"], chances, strict=True)), "suggested": shown["marks_visible"]}
    of_rounds = [row for row in said if row["unit"] is None]
    reviews = [row for row in of_rounds if row["stage"] == "review"]
    return tables | {
        "judgments": [row for row in of_rounds if not row["stage"]],
        "resolutions": [row | {"reviewer": row["annotator"], "accepted": row["answer"]["labels"]} for row in reviews],
        "verdicts": verdicts,
        "exposures": [row for row in seen if not row["item"].startswith("unit ")],
        "glimpses": [row | {"unit": int(row["item"][5:])} for row in seen if row["item"].startswith("unit ")],
    }


def cut_features_to_their_old_length(then, now):
    """The upgrade appends arrays to those of release 0.2."""
    for old, new in zip(then.get("blocks", ()), now.get("blocks", ()), strict=True):
        old["evidence"] = zlib.decompress(base64.b64decode(old["evidence"]))
        new["evidence"] = zlib.decompress(base64.b64decode(new["evidence"]))[: len(old["evidence"])]


def cells_of(export):
    with export.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("release", "name"), STUDIES)
def test_a_study_comes_back_with_every_row_and_its_certificate(cli, tmp_path, release, name, way):
    study = release.bring_back(cli, way, name, tmp_path)
    for suffix in (".csv", ".jsonl"):
        old, new = release.unpack(name + suffix, tmp_path), tmp_path / f"again{suffix}"
        cli("export", new, "--study", study)
        if suffix == ".csv":
            then, now = cells_of(old), cells_of(new)
        else:
            then, now = without_what_upgrades_set(rows_of(old)), in_the_former_tables(rows_of(new))
            cut_features_to_their_old_length(then, now)
        assert with_the_fields_of(then, now) == then
    assert "Added 0 items and 0 judgments" in cli("import", old, "--study", study).stdout
    assert with_the_fields_of(release.results[name], record.results_of(study)) == release.results[name]


@every_release
def test_the_sets_that_people_saw_follow_from_what_is_stored(release, tmp_path):
    compared = 0
    with Study.open(release.unpack("study.db", tmp_path)) as study:
        for task in items.tasks(study):
            known = models.every(study, task)
            for judgment in judgments.history(study, task):
                if not (shown := judgment.shown).get("sets"):
                    continue
                stored, today = predictions.of_item(study, judgment.item), {}
                place = task.scope.places(items.get(study, task, judgment.item).query)[0]
                for model, thresholds in calibrations.get(study, shown["calibration"]).models.items():
                    prediction = stored[judgment.item, model]
                    column = Column(known[model].name, prediction, thresholds.of_item(place, prediction.scores[0]))
                    today[column.name] = column.shown(shown["rows"], Fraction(str(shown["confidence"])))
                assert with_the_fields_of(shown["sets"], today) == shown["sets"]
                compared += 1
    assert compared >= 40


@every_release
def test_doctor_finds_a_study_sound_and_its_weights_present(cli, corpus, release, tmp_path):
    release.install_trained_models()
    checks = json.loads(cli.invoke("doctor", "--json", "--study", release.unpack("study.db", tmp_path)).stdout)
    about_the_study = [check["detail"] for check in checks["checks"] if check["subject"] == "study"]
    assert "is sound" in about_the_study[0]
    assert not [detail for detail in about_the_study if "weights" in detail]


def test_rounds_that_followed_the_settings_keep_what_those_said(cli, tmp_path):
    study = RELEASES["0.1.0"].unpack("study.db", tmp_path)
    with closing(sqlite3.connect(study)) as db, db:
        db.execute("""REPLACE INTO settings VALUES ('mode', '"blind"'), ('hide_models', 'true')""")
    rounds = [each for task in cli.json("status", "--study", study)["tasks"] for each in task["rounds"]]
    assert {(each["mode"], each["hide_models"]) for each in rounds} == {("blind", True)}


def test_own_labels_that_were_read_in_another_way_predict_after_an_update(cli, tmp_path):
    release = RELEASES["0.2.0"]
    release.install_trained_models()
    study = ("--study", release.unpack("own-labels.db", tmp_path))
    fill, before = ("fill", "Will it rain today?", "--task", "labels", *study), cp_tui.read_judgments(study[1])
    assert "--items 0 --update-models" in cli.refuses(*fill)
    cli("prepare", "--task", "labels", "--items", 0, "--update-models", *study)
    assert "weather" in cli(*fill).stdout
    assert cp_tui.read_judgments(study[1]) == before


def test_a_study_keeps_its_queue(tmp_path):
    def queue():
        with closing(sqlite3.connect(study)) as db:
            tables = ("finished", "claims", "sightings", "cursors")
            return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    study = RELEASES["0.1.0"].unpack("study.db", tmp_path)
    with closing(sqlite3.connect(study)) as db, db:
        db.execute("INSERT INTO claims SELECT item, annotator, NULL, 1e10 FROM sightings")
        db.execute("INSERT INTO cursors VALUES ('simulated-1', 'word', 17)")
    before = queue()
    cp_tui.read_judgments(study)
    assert all(before)
    assert queue() == before


@every_release
def test_a_study_takes_another_round_with_its_own_trained_model(cli, release, write, tmp_path):
    release.install_trained_models()
    study = release.unpack("study.db", tmp_path)
    answered = "word" if release.name == "0.3.0" else "pos"
    before = cli.json("compare-models", "--task", answered, "--study", study)["models"]
    result = cli("prepare", "--task", "pos", "--from", write("more.txt", "A ___ barked."), "--study", study)
    assert "Added 1 item for the task pos" in result.stdout
    assert "weights" not in result.stderr and "Calibrating" not in result.stderr
    assert cli.json("compare-models", "--task", answered, "--study", study)["models"] == before
