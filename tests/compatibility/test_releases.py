"""Programs written against a release keep working, and what people stored with it opens whole."""

import csv
import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import cp_tui
from tests.compatibility import corrections, surface

RELEASE = Path(__file__).parent.parent / "data" / "releases" / "0.1.0"
RECORDED = json.loads(gzip.decompress((RELEASE / "surface.json.gz").read_bytes()))
# Sentences for people may be reworded, and the study's path differs on each run.
ONLY_THE_TYPE = {"notes", "reason", "study"}


def differences(old, new, where="", typed_only=False):
    """Where `new` fails a program that read `old`. It may have more fields."""
    if isinstance(old, float) and isinstance(new, float):
        return [] if typed_only or new == pytest.approx(old, rel=2e-3, abs=1e-4) else [f"{where}: {old} became {new}"]
    if type(old) is not type(new):
        return [f"{where}: {old!r} became {new!r}"]
    if isinstance(old, dict):
        return [
            found
            for name, value in old.items()
            for found in differences(value, new.get(name, KeyError), f"{where}.{name}", name in ONLY_THE_TYPE)
        ]
    if typed_only:
        return []
    if isinstance(old, list) and len(old) == len(new):
        return [
            found for number, value in enumerate(old) for found in differences(value, new[number], f"{where}[{number}]")
        ]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


@pytest.fixture
def released(home, tmp_path):
    """Unpacks one of the release's files."""
    surface.install_trained_model(RELEASE)
    return lambda name: surface.unpack(RELEASE, name, tmp_path)


@pytest.mark.parametrize("command", RECORDED["commands"])
def test_commands_keep_their_flags(command):
    today = surface.commands()[command]
    for name, old in RECORDED["commands"][command].items():
        new = dict(today[name])
        for widening in ("names", "choices"):
            new[widening] = [value for value in new[widening] if value in old[widening]]
        assert new == old, name
    assert not [name for name, new in today.items() if new["required"] and name not in RECORDED["commands"][command]]


def test_the_python_interface_keeps_its_names_and_parameters():
    assert set(RECORDED["exports"]) <= set(cp_tui.__all__)
    assert str(cp_tui.CpTuiError("A cause.")) == "A cause."
    today = surface.signatures()
    for name, old in RECORDED["signatures"].items():
        assert today[name][: len(old)] == old
        assert not [added for added in today[name][len(old) :] if "empty" in added[2]]


def test_python_returns_what_it_did(released):
    assert not differences(*corrections.applied(RECORDED["returned"], surface.returned(RELEASE)))


@pytest.mark.parametrize("run", RECORDED["printed"])
def test_json_keeps_its_fields_and_figures(corpus, released, run):
    assert not differences(*corrections.applied(RECORDED["printed"][run], surface.printed(RELEASE, run)))


def test_doctor_keeps_its_fields_and_finds_the_released_weights(cli, corpus, released):
    checks = json.loads(cli.invoke("doctor", "--json", "--study", released("study.db")).stdout)["checks"]
    assert all(check.keys() >= {"subject", "state", "detail", "remedy"} for check in checks)
    about_the_study = [check["detail"] for check in checks if check["subject"] == "study"]
    assert "is sound" in about_the_study[0]
    assert not [detail for detail in about_the_study if "weights" in detail]


def exported_rows(file):
    _, *rows, _ = map(json.loads, file.read_text().splitlines())
    return rows


@pytest.mark.parametrize("way", ["opened", "imported", "restored"])
def test_a_released_study_comes_back_whole(cli, released, tmp_path, way):
    study = released("study.db") if way == "opened" else tmp_path / "new.db"
    if way != "opened":
        cli(
            *(("import", released("export.jsonl")) if way == "imported" else ("restore", released("study.db"))),
            "--study",
            study,
        )
    recorded = RECORDED["returned"]["read_judgments"]
    assert [{name: row[name] for name in recorded[0]} for row in cp_tui.read_judgments(study, history=True)] == recorded
    for name in ("again.jsonl", "again.csv"):
        cli("export", tmp_path / name, "--study", study)
    assert not differences(exported_rows(released("export.jsonl")), exported_rows(tmp_path / "again.jsonl"))
    old, new = (
        list(csv.reader(file.open(encoding="utf-8-sig"))) for file in (released("export.csv"), tmp_path / "again.csv")
    )
    assert [row[: len(old[0])] for row in new] == old
    assert "Added 0 items and 0 judgments" in cli("import", released("export.jsonl"), "--study", study).stdout


def test_a_released_study_keeps_its_queue(released):
    def queue():
        with closing(sqlite3.connect(study)) as db:
            tables = ("finished", "claims", "sightings", "cursors")
            return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    study = released("study.db")
    with closing(sqlite3.connect(study)) as db, db:
        db.execute("INSERT INTO claims SELECT item, annotator, NULL, 1e10 FROM sightings")
        db.execute("INSERT INTO cursors VALUES ('simulated-1', 'word', 17)")
    before = queue()
    cp_tui.read_judgments(study)
    assert all(before)
    assert queue() == before


def test_a_released_study_takes_another_round_with_its_own_weights(cli, released, write):
    study = released("study.db")
    before = cli.json("compare-models", "--task", "pos", "--study", study)["models"]
    result = cli("prepare", "--task", "pos", "--from", write("more.txt", "A ___ barked."), "--study", study)
    assert "Added 1 pos item" in result.stdout
    assert "weights" not in result.stderr and "Calibrating" not in result.stderr
    assert cli.json("compare-models", "--task", "pos", "--study", study)["models"] == before
