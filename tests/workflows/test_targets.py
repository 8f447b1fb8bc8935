"""`recall` and `clean` keep their promises on fresh items."""

import numpy as np
import pytest

import cp_tui
from tests.support.claims import FAILS, HOLDS, ITEMS, WASTES, screen_text, table, tick_all_that_suit
from tests.support.world import blanks, fresh_blanks


def test_recall_holds_its_share_of_what_people_tick(world):
    study, fresh = world().prepare(blanks(ITEMS)).judge(tick_all_that_suit), fresh_blanks()

    def recalled(target):
        study.recalibrate(target)
        pairs = zip((blank.suits.intersection(blank.rows) for blank in fresh), study.sets(fresh, target), strict=True)
        return np.mean([len(ticked & found) / len(ticked) if ticked else 1 for ticked, found in pairs])

    assert HOLDS < recalled("recall") < WASTES
    assert recalled("acceptable") < FAILS


def test_clean_sets_hold_nothing_else_and_say_how_many_are_not_empty(cli, world):
    study, fresh = world().prepare(blanks(ITEMS)).judge(tick_all_that_suit), fresh_blanks()
    after = study.recalibrate("clean")["rows"][0]["after"]
    found = study.sets(fresh, "clean")
    not_empty = np.mean(list(map(bool, found)))
    assert HOLDS < np.mean([members <= blank.suits for blank, members in zip(fresh, found, strict=True)]) < WASTES
    assert not_empty > 0.2
    assert 1 - after["empty"] == pytest.approx(not_empty, abs=0.05)
    assert all(map(set.issubset, found, study.sets(fresh, "clean", confidence=70))), "they shrink as the level rises"
    for command in (["recalibrate"], ["compare-models"], ["fill", fresh[0].text]):
        assert "not empty" in cli(*command, "--target", "clean", "--study", study.path).output


def test_a_clean_set_leaves_out_a_label_that_scores_exactly_the_threshold(world):
    chosen = blanks(60)
    study = world().prepare(chosen).judge(lambda *_: "none")
    study.recalibrate("clean", confidence=80)
    judged = {row["text"] for row in cp_tui.read_judgments(study.path)}
    found = study.sets([blank for blank in chosen if blank.text in judged], "clean", confidence=80)
    assert sum(map(bool, found)) == len(judged) - -(-(len(judged) + 1) * 4 // 5)


def test_with_too_few_items_a_clean_set_is_empty_on_screen_and_in_fill(world):
    study = world().prepare(blanks(14)).judge(tick_all_that_suit, count=8)
    study.recalibrate("clean", confidence=50)
    assert study.sets(fresh_blanks(count=20), "clean") == [set()] * 20
    text = screen_text(study.path)
    assert all(part in text for part in ("oracle: empty", "nothing but answers", "90% needs 9 judged items"))


@pytest.mark.parametrize("target", ["recall", "clean"])
def test_first_mode_skips_and_crowds_say_nothing_of_all_that_fits(cli, world, tmp_path, target):
    study = world().prepare(blanks(100)).judge(mode="first", count=50).judge(lambda *_: "skipped")
    crowd = table(tmp_path / "crowd.csv", ["text", "answer"], [(b.text, b.unaided) for b in blanks(99, first=500)])
    cli("import", crowd, "--picked", "--study", study.path)
    assert "the study has 0" in cli.refuses("recalibrate", "--target", target, "--study", study.path)


def test_everything_is_never_called_clean(cli, world):
    study = world().prepare(blanks(100)).judge(lambda *_: "none")
    study.recalibrate("original", confidence=50)
    printed = cli("recalibrate", "--target", "clean", "--confidence", 50, "--confidence", 99, "--study", study.path)
    assert "everything" in printed.stdout and "trivially" not in printed.stdout


def test_a_joint_claim_says_that_it_is_one(cli, world):
    study = world().prepare(blanks(100)).judge(tick_all_that_suit)
    for target in ("clean", "recall"):
        study.recalibrate(target)
    fill = ["fill", blanks(1)[0].text, "--joint", "--study", study.path, "--target"]
    said = cli(*fill, "clean").stderr
    assert "whole texts" in said and "not empty" not in said
    assert "no joint form" in cli.refuses(*fill, "recall")
