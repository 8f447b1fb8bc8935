"""Programs written against a release keep working, and what people stored with it opens whole."""

import json
import sqlite3
from contextlib import closing

import pytest

import cp_tui
from tests.compatibility import surface
from tests.compatibility.releases import RELEASES, WAYS

FIRST = RELEASES["0.1.0"]
every_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def each_of(part):
    found = [(release, name) for release in RELEASES.values() for name in release.recorded[part]]
    return pytest.mark.parametrize(("release", "name"), found, ids=[f"{each.name} {name}" for each, name in found])


@pytest.fixture
def released(release, home, tmp_path):
    """Unpacks one of the release's files."""
    surface.install_trained_model(release.folder)
    return lambda name: release.unpack(name, tmp_path)


@each_of("commands")
def test_commands_keep_their_flags(release, name):
    today, recorded = surface.commands()[name], release.recorded["commands"][name]
    for flag, old in recorded.items():
        new = dict(today[flag])
        for widening in ("names", "choices"):
            new[widening] = [value for value in new[widening] if value in old[widening]]
        assert new == old, flag
    assert not [flag for flag, new in today.items() if new["required"] and flag not in recorded]


@every_release
def test_the_python_interface_keeps_its_names_and_parameters(release):
    assert set(release.recorded["exports"]) <= set(cp_tui.__all__)
    assert str(cp_tui.CpTuiError("A cause.")) == "A cause."
    today = surface.signatures()
    for name, old in release.recorded["signatures"].items():
        assert today[name][: len(old)] == old
        assert not [added for added in today[name][len(old) :] if "empty" in added[2]]


@every_release
def test_python_returns_what_it_did(release, released):
    assert not release.differences(release.recorded["returned"], surface.returned(release.folder))


@each_of("printed")
def test_json_keeps_its_fields_and_figures(corpus, released, release, name):
    assert not release.differences(release.recorded["printed"][name], surface.printed(release.folder, name))


@every_release
def test_doctor_keeps_its_fields_and_finds_the_released_weights(cli, corpus, released):
    checks = json.loads(cli.invoke("doctor", "--json", "--study", released("study.db")).stdout)["checks"]
    assert all(check.keys() >= {"subject", "state", "detail", "remedy"} for check in checks)
    about_the_study = [check["detail"] for check in checks if check["subject"] == "study"]
    assert "is sound" in about_the_study[0]
    assert not [detail for detail in about_the_study if "weights" in detail]


@every_release
@pytest.mark.parametrize("way", WAYS)
def test_a_released_study_comes_back_whole(cli, release, tmp_path, way):
    study = release.bring_back(cli, way, "study", "export", tmp_path)
    recorded = release.recorded["returned"]["read_judgments"]
    assert [{name: row[name] for name in recorded[0]} for row in cp_tui.read_judgments(study, history=True)] == recorded
    release.assert_same_exports(cli, study, "export", tmp_path)


@pytest.mark.parametrize("way", WAYS)
def test_a_released_round_of_own_labels_comes_back_whole(cli, tmp_path, way):
    release = RELEASES["0.2.0"]
    study = release.bring_back(cli, way, "own-labels", "own-labels", tmp_path)
    release.assert_same_exports(cli, study, "own-labels", tmp_path)


@pytest.mark.parametrize("release", [FIRST])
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


@every_release
def test_a_released_study_takes_another_round_with_its_own_weights(cli, released, write):
    study = released("study.db")
    before = cli.json("compare-models", "--task", "pos", "--study", study)["models"]
    result = cli("prepare", "--task", "pos", "--from", write("more.txt", "A ___ barked."), "--study", study)
    assert "Added 1 item for the task pos" in result.stdout
    assert "weights" not in result.stderr and "Calibrating" not in result.stderr
    assert cli.json("compare-models", "--task", "pos", "--study", study)["models"] == before
