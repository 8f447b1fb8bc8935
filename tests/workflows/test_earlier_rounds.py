"""A round keeps its models, its sets and its calibration when later rounds have others."""

import shutil

import pytest

import cp_tui
from cp_tui import paths
from tests.support.cards import shown_in_round
from tests.support.claims import table
from tests.support.world import blanks, install_model


@pytest.fixture
def recalibrated(world):
    """Makes a study whose one round has been half judged, and recalibrated as calibration 2."""
    install_model("rival", blur=1)

    def make(*options):
        study = world().prepare(blanks(120), *options).judge(count=60)
        study.recalibrate()
        return study

    return make


def retrain_the_oracle():
    shutil.rmtree(paths.home() / "models" / "oracle")
    install_model("oracle", blur=2)


@pytest.mark.parametrize("options", [[], ["--freeze", "--lock"]])
@pytest.mark.parametrize("models", ["rival", "oracle,rival"])
def test_a_round_with_other_models_changes_no_earlier_one(recalibrated, options, models):
    study = recalibrated(*options)
    before = shown_in_round(study.path, 1)
    study.prepare(blanks(20, first=500), models=models)
    assert shown_in_round(study.path, 1) == before and list(before[1]) == ["oracle"]
    version, sets = shown_in_round(study.path, 2)
    assert (version, list(sets)) == (3, models.split(","))
    rounds = study.json("status")["tasks"][0]["rounds"]
    assert [(each["calibration"], each["models"]) for each in rounds] == [(before[0], ["oracle"]), (3, list(sets))]


def test_a_round_with_fewer_models_takes_none_from_an_earlier_one(world):
    install_model("rival", blur=1)
    study = world().prepare(blanks(20), models="oracle,rival").prepare(blanks(20, first=500), models="rival")
    assert [list(shown_in_round(study.path, number)[1]) for number in (1, 2)] == [["oracle", "rival"], ["rival"]]


def test_a_round_with_retrained_weights_changes_no_earlier_one(recalibrated):
    study = recalibrated()
    before = shown_in_round(study.path, 1)
    retrain_the_oracle()
    study.prepare(blanks(20, first=500), "--update-models")
    notes = study.recalibrate()["notes"]
    assert shown_in_round(study.path, 1) == before and shown_in_round(study.path, 2)[0] == 4
    assert any(note.startswith("Round 1 keeps its calibration") for note in notes)


def test_a_round_in_groups_changes_no_earlier_one(cli, corpus, home):
    cli("prepare", "--items", 5, "--models", "bilstm", "--no-context")
    before = shown_in_round(home / "study.db", 1)
    cli("prepare", "--items", 5, "--group", "place")
    assert shown_in_round(home / "study.db", 1) == before and shown_in_round(home / "study.db", 2)[0] == 2


@pytest.mark.parametrize("first", [0, 500])
def test_an_import_with_other_models_changes_no_round(cli, recalibrated, tmp_path, first):
    study = recalibrated()
    before = shown_in_round(study.path, 1)
    file = table(tmp_path / "a.csv", ["text", "answer"], [(each.text, each.unaided) for each in blanks(9, first)])
    cli("import", file, "--models", "rival", "--study", study.path)
    assert shown_in_round(study.path, 1) == before


@pytest.mark.parametrize(("options", "moves"), [([], True), (["--freeze"], False), (["--lock"], False)])
def test_updating_the_models_alone_moves_only_rounds_that_are_free_to_change(cli, recalibrated, options, moves):
    study = recalibrated(*options)
    before = shown_in_round(study.path, 1)
    retrain_the_oracle()
    said = cli("prepare", "--update-models", "--study", study.path).stderr
    version, sets = shown_in_round(study.path, 1)
    assert (version, sets != before[1], list(sets)) == (3 if moves else before[0], moves, ["oracle"])
    assert ("The screen now shows" in said) == moves


def test_every_round_follows_a_later_recalibration_with_its_own_models(cli, recalibrated):
    study = recalibrated().prepare(blanks(20, first=500), models="rival")
    study.recalibrate()
    shown = [shown_in_round(study.path, number) for number in (1, 2)]
    assert [(version, list(sets)) for version, sets in shown] == [(4, ["oracle"]), (4, ["rival"])]
    cli("calibrations", "--use", 2, "--study", study.path)
    assert [shown_in_round(study.path, number)[0] for number in (1, 2)] == [2, 4]


def test_a_return_to_earlier_models_returns_to_their_calibration(recalibrated):
    study = recalibrated().prepare(blanks(20, first=500), models="rival").prepare(blanks(20, first=600))
    assert [shown_in_round(study.path, number)[0] for number in (1, 2, 3)] == [2, 3, 2]


def test_fill_keeps_a_calibration_on_the_users_text_after_a_round_with_more_models(recalibrated):
    study = recalibrated()
    study.recalibrate("original")
    study.prepare(blanks(20, first=500), models="oracle,rival")
    (result,) = cp_tui.fill(blanks(1, first=900)[0].text, models="oracle", study=study.path)
    assert result["calibrations"]["oracle"]["version"] == 3 and result["blanks"][0]["guaranteed"]


def test_a_round_from_another_copy_keeps_the_models_that_it_had_there(cli, world, tmp_path):
    install_model("rival", blur=1)
    here, there = world().prepare(blanks(20)), world().prepare(blanks(20, first=500), models="rival")
    before = shown_in_round(here.path, 1)
    cli("export", tmp_path / "there.jsonl", "--study", there.path)
    cli("import", tmp_path / "there.jsonl", "--study", here.path)
    assert shown_in_round(here.path, 1) == before
    assert shown_in_round(here.path, 2)[1] == shown_in_round(there.path, 1)[1]
