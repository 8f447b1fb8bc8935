"""A labelling that was begun with a release goes on to the end, and a false certificate is withdrawn."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import cp_tui
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from tests.compatibility.releases import RELEASES
from tests.support import tickets, treebank

OLDER, NEWER = RELEASES["0.2.0"], RELEASES["0.3.0"]
UNFINISHED = [
    (OLDER, "table", "tickets.csv"),
    (OLDER, "words", "corpus.conllu"),
    (NEWER, "table", "tickets.csv"),
    (NEWER, "two-opinions", "tickets.csv"),
    (NEWER, "search", "rare.csv"),
    (NEWER, "entities", "corpus.iob2"),
]


def answers_in(study):
    return [(row["item"], row["created_at"]) for row in cp_tui.read_judgments(study, history=True)]


def wrong_in(cli, study, known):
    cli("export", "--labelled", out := known.with_stem("out"), "--study", study)
    if known.suffix == ".conllu":
        return sum(map(str.__ne__, treebank.column(known), treebank.column(out)))
    if known.suffix == ".iob2":
        return sum(map(str.__ne__, known.read_text().split("\n\n"), out.read_text().split("\n\n")))
    header, *rows = tickets.read(out)
    return sum(row[header.index("label_in_file")] != row[header.index("label")] for row in rows)


@pytest.mark.parametrize(
    ("release", "name", "file"), UNFINISHED, ids=[f"{release.name} {name}" for release, name, _ in UNFINISHED]
)
@pytest.mark.parametrize("way", ["opened", "imported"])
def test_it_takes_its_own_file_again_and_ends_within_its_bound(cli, status, tmp_path, release, name, file, way):
    study, known = release.bring_back(cli, way, f"{name}-unfinished", tmp_path), release.unpack(file, tmp_path)
    before = answers_in(study)
    assert "has this corpus already" in cli("label", known, "--study", study).stderr
    cli("simulate", known, "--study", study)
    assert status(study)["certified"]
    assert wrong_in(cli, study, known) <= status(study)["certificate"]["most_wrong"]
    assert set(before) < set(answers_in(study))


@pytest.fixture
def status(cli):
    return lambda study: cli.json("status", "--study", study)["labelling"]


@pytest.mark.parametrize("way", ["opened", "imported", "restored"])
@pytest.mark.parametrize(
    ("name", "file", "reason"),
    [("redrawn", "tickets.csv", "table-finished.db"), ("late-search", "rare.csv", "before the sought label existed")],
)
def test_a_false_certificate_is_withdrawn_with_its_reason(cli, status, tmp_path, monkeypatch, name, file, reason, way):
    monkeypatch.chdir(tmp_path)
    NEWER.unpack("table-finished.db", tmp_path)
    study = NEWER.bring_back(cli, way, name, tmp_path)
    now = status(study)
    assert NEWER.results[name]["certified"] and not now["certified"] and now["certificate"] is None
    assert reason in now["withdrawn"] and reason in " ".join(cli("status", "--study", study).stdout.split())
    assert len(answers_in(study)) == len(tickets.read(NEWER.unpack(f"{name}.csv", tmp_path))) - 1

    cli("simulate", NEWER.unpack(file, tmp_path), "--study", study)
    done = status(study)
    assert (done["certified"], done["certificate"]["confidence"], done["withdrawn"]) == (True, 0.95, None)
    assert reason in done["certificate"]["text"]


def test_a_model_from_a_study_of_another_file_keeps_its_certificate(status, tmp_path):
    NEWER.unpack("table-finished.db", tmp_path)
    found = status(NEWER.unpack("reused-model.db", tmp_path))
    assert found["certified"] and "not at hand" not in found["certificate"]["text"]


def test_where_the_older_study_is_gone_the_certificate_says_what_it_assumes(status, tmp_path):
    found = status(NEWER.unpack("redrawn.db", tmp_path))
    assert found["certified"] and "If that study labelled this same file" in found["certificate"]["text"]


@pytest.mark.parametrize(
    ("card", "fate"),
    [
        ("tickets.csv\n", "withdrawn"),
        ("other\\_tickets.csv\n\n> at most 24 of the 246 rows in", "cautioned"),
        ("other\\_tickets.csv\n\n> at most 50 of the 500 rows in", "kept"),
        (None, "cautioned"),
    ],
)
def test_the_same_goes_for_a_model_that_was_exported(status, tmp_path, card, fate):
    model = tmp_path / "model"
    if card:
        model.mkdir()
        (model / "labels.txt").touch()
        (model / "README.md").write_text(f"---\ntags: [cp-tui]\n---\n\n# A classifier for the labels of {card}")
    with closing(sqlite3.connect(study := NEWER.unpack("table-finished.db", tmp_path))) as db, db:
        db.execute("UPDATE settings SET value = json_quote(?) WHERE name = 'encoder'", [str(model)])
    found = status(study)["certificate"]
    assert fate == ("withdrawn" if not found else "cautioned" if "does not hold" in found["text"] else "kept")
    assert not found or found["text"].endswith("the study's seed, 0.")


@pytest.mark.parametrize("name", ["table-finished", "words-finished"])
def test_answers_that_were_changed_before_cuts_were_stored_do_not_move_the_cut_later(status, tmp_path, name):
    """Every sampled answer was wrong at first, and was then changed to what it is now."""
    with closing(sqlite3.connect(study := OLDER.unpack(f"{name}.db", tmp_path))) as db, db:
        (sample, allowed, pool) = db.execute("SELECT sample, allowed, pool FROM freezes").fetchone()
        db.execute("""INSERT INTO verdicts SELECT 'skip ' || uid, unit, annotator, NULL, stage, 0, offered, 1,
                      (SELECT created_at FROM freezes) FROM verdicts WHERE stage = 'sampling'""")
    with Study.open(study) as upgraded:
        assert LabellingState(upgraded).standing.cut == json.loads(sample)[allowed] < pool
    assert OLDER.results[name]["certified"] and status(study)["stage"] == "checking"


def test_entities_start_blank_after_the_upgrade(status, tmp_path):
    assert status(NEWER.unpack("entities-unfinished.db", tmp_path))["suggest"] is False


def test_an_answer_that_a_release_could_not_save_goes_in(cli, home, tmp_path):
    shutil.copytree(OLDER.folder / "unsaved", home / "unsaved")
    with Study.open(path := OLDER.unpack("table-unfinished.db", tmp_path)) as study:
        treebank.sit(study, "simulated-2")
    (saved,) = (row for row in cp_tui.read_judgments(path) if row["seconds"] == 1.25)
    assert saved["ticked"] == [dict(tickets.rows())[saved["text"]]] and not list((home / "unsaved").iterdir())
