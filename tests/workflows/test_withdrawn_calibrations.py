"""A calibration is in force only while what it rests on counts."""

import shutil

import pytest

import cp_tui
from cp_tui.study.rounds import items
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.cards import shown_in_round
from tests.support.claims import screen_text
from tests.support.world import blanks, install_model

TEXT = blanks(1, first=900)[0].text


@pytest.fixture
def study(world):
    """Calibration 2 rests on ada and cy. Round 1 follows the latest, and round 2 is frozen to it."""
    made = world().prepare(blanks(200)).judge(name="ada", count=80).judge(name="cy", count=80)
    made.recalibrate()
    return made.prepare(blanks(20, first=500), "--freeze")


def run(study, *arguments):
    return study.cli(*arguments, "--study", study.path).stderr


def shown(study):
    return [shown_in_round(study.path, number)[0] for number in (1, 2)]


def active(study):
    return [row["version"] for row in study.json("calibrations")["calibrations"] if row["active"]]


def test_an_exclusion_withdraws_a_calibration_everywhere(cli, study):
    assert "Calibration 2 is withdrawn, since it rests on answers by cy" in run(study, "annotators", "--exclude", "cy")
    assert shown(study) == [1, 1] and active(study) == [1]
    assert any("withdrawn" in note for note in study.json("status")["tasks"][0]["notes"])
    for command in (["calibrations", "--use", 2], ["fill", TEXT, "--target", "acceptable"]):
        assert "Calibration 2 is withdrawn" in cli.refuses(*command, "--study", study.path)


def test_an_undone_calibration_serves_only_its_frozen_round_until_it_is_chosen_again(cli, study):
    filled = cp_tui.fill(TEXT, target="acceptable", study=study.path)
    assert "Round 2 keeps calibration 2" in run(study, "calibrations", "--undo", 2)
    assert shown(study) == [1, 2] and active(study) == [1]
    assert "no such calibration" in cli.refuses("fill", TEXT, "--target", "acceptable", "--study", study.path)
    assert "no recalibration to undo" in cli.refuses("calibrations", "--undo", 1, "--study", study.path)
    run(study, "calibrations", "--use", 2)
    assert cp_tui.fill(TEXT, target="acceptable", study=study.path) == filled


def test_including_the_person_again_undoes_that(study):
    before = [shown_in_round(study.path, number) for number in (1, 2)]
    filled = cp_tui.fill(TEXT, target="acceptable", study=study.path)
    run(study, "annotators", "--exclude", "cy")
    assert "Calibration 2 is no longer withdrawn" in run(study, "annotators", "--include", "cy")
    assert [shown_in_round(study.path, number) for number in (1, 2)] == before and active(study) == [2]
    assert cp_tui.fill(TEXT, target="acceptable", study=study.path) == filled


def test_a_calibration_made_without_the_person_is_in_force_and_the_frozen_round_stays_put(study):
    run(study, "annotators", "--exclude", "cy")
    study.recalibrate()
    assert shown(study) == [3, 1]
    assert not any("withdrawn" in note and "3" in note for note in study.json("status")["tasks"][0]["notes"])


def test_calibrations_that_used_none_of_their_answers_stay(study):
    study.judge(name="dee", count=20)
    assert "withdrawn" not in run(study, "annotators", "--exclude", "dee") and shown(study) == [2, 2]
    study.recalibrate("original")
    run(study, "annotators", "--exclude", "cy")
    assert shown(study) == [3, 1]


def test_fill_says_when_it_falls_back_on_an_earlier_calibration(study):
    study.judge(name="dee", count=20).recalibrate()
    run(study, "annotators", "--exclude", "dee")
    said = run(study, "fill", TEXT, "--target", "acceptable")
    assert "Calibration 3 is withdrawn" in said and "using the study's calibration 2" in said


def test_an_exclusion_from_another_copy_counts_though_it_was_made_before_the_calibration(cli, study, tmp_path):
    shutil.copy(study.path, copy := tmp_path / "copy.db")
    cli("annotators", "--exclude", "cy", "--study", copy)
    study.recalibrate()
    cli("export", tmp_path / "copy.jsonl", "--study", copy)
    run(study, "import", tmp_path / "copy.jsonl")
    assert shown(study) == [1, 1]


def test_one_retired_item_changes_nothing_and_a_retired_round_withdraws_it(study):
    with Study.open(study.path) as opened:
        first = next(item for item in items.of_task(opened, WORD) if item.role == "calibration")
    run(study, "retire", "--item", first.uid)
    assert shown(study) == [2, 2]
    assert "Calibration 2 is withdrawn" in run(study, "retire", "--round", 1) and active(study) == [1]
    run(study, "retire", "--round", 1, "--undo")
    assert shown(study) == [2, 2]


@pytest.mark.parametrize(("overlap", "version"), [(1, 2), (2, 1)])
def test_merging_two_names_withdraws_it_only_if_it_counted_both_on_one_item(world, overlap, version):
    study = world().prepare(blanks(100), "--overlap", overlap).judge(name="ben", count=50).judge(name="bne", count=50)
    study.recalibrate()
    run(study, "annotators", "--rename", "bne", "ben")
    assert shown_in_round(study.path, 1)[0] == version


def test_a_round_whose_models_have_no_other_calibration_is_judged_without_sets(study):
    install_model("rival", blur=1)
    run(study, "compare-models", "--models", "rival")
    study.recalibrate()
    run(study, "prepare", "--items", 0, "--models", "rival")
    assert "Round 1 now has no sets" in run(study, "annotators", "--exclude", "cy")
    shown = screen_text(study.path)
    assert "1 [ ]" in shown and not any(sign in shown for sign in ("%", "sets", "in set"))
    study.judge(name="dee", count=5).recalibrate()
    assert "90% of sets hold" in screen_text(study.path)


def test_an_erasure_leaves_a_frozen_round_frozen_and_frees_no_number(study):
    run(study, "annotators", "--erase", "cy", "--yes")
    study.recalibrate()
    assert shown(study) == [3, 1]
