"""The trial of help, from its design to its test."""

import csv
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from cp_tui.conformal.randomisation import contrast, holm
from cp_tui.sets.trial import analysis
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import POS
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.trials import simulated_responses

TRIAL = ("prepare", "--trial", "--task", "pos", "--models", "bilstm")


def called_different(judgments, gain, runs):
    found = (
        analysis.effects(simulated_responses(judgments, seed, gain, people=5), "accuracy", 299) for seed in range(runs)
    )
    return np.array([[effect.adjusted_p_value <= 0.05 for effect in run] for run in found])


def test_false_differences_are_rare_and_a_planted_one_is_found_at_the_stated_power():
    assert 0.015 < called_different(240, 0, runs=500).any(axis=1).mean() < 0.07
    assert 0.72 < called_different(analysis.needed(0.7, 0.2), 0.2, runs=200)[:, 0].mean() < 0.92


def test_a_difference_between_people_is_no_difference_between_arms():
    skilled, poor = (np.ones(30), np.ones(3)), (np.zeros(3), np.zeros(30))
    assert contrast([skilled, poor])[::2] == (0, 1)
    first, second = np.random.default_rng(0).normal([[0.5], [0]], size=(2, 60))
    reference, found = stats.ttest_ind(first, second), contrast([(first, second)])
    assert found.p_value == pytest.approx(reference.pvalue, abs=0.01)
    assert found.interval == pytest.approx(tuple(reference.confidence_interval()), abs=0.01)
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def right_only_with_a_set(draft, _):
    draft.typed = [draft.card.item.original if draft.help.arm == "conformal" else "UH"]


def test_a_round_from_design_to_report(cli, corpus, home, tmp_path):
    cli(*TRIAL, "--items", 150, "--overlap", 2)
    with Study.open(home / "study.db") as study:
        for name in ("ada", "bob"):
            arms = [
                each.shown["arm"]
                for count in (4, 146)
                for each in judge(study, name, count, POS, right_only_with_a_set)
            ]
            assert all(len(set(arms[start : start + 3])) == 3 for start in range(0, 150, 3)) and arms[:75] != arms[75:]
    report = cli.json("compare-models", "--html", page := tmp_path / "report.html")
    (found,) = report["trials"]
    none, top_k, conformal = found["arms"]
    assert (top_k["mean_size"], conformal["accuracy"], none["judgments"], found["provisional"]) == (3, 1, 100, False)
    assert all(abs(arm["coverage"] - found["design_coverage"]) < 0.1 for arm in (top_k, conformal))
    assert [effect["adjusted_p_value"] < 0.01 for effect in found["effects"][:3]] == [True, True, False]
    assert "permutations of the arms within annotators" in page.read_text()
    assert list(report["claims"]) == ["original"] and "Too few judgments" in cli.refuses("recalibrate")
    assert "has 300 of 300 planned judgments. To detect a 5-point" in " ".join(cli("status").stdout.split())
    cli("export", out := tmp_path / "out.csv")
    rows = list(csv.DictReader(out.open(encoding="utf-8-sig")))
    assert Counter(row["arm"] for row in rows if row["rows"] == "[]" and row["seconds"])["none"] == 100


def test_every_arm_takes_the_same_keys_and_shows_nothing_else(cli, corpus, home):
    cli(*TRIAL, "--items", 4)
    with Study.open(home / "study.db") as study:
        app, shown = Driven(study, RoundScreen(RoundSitting(study, POS, "ada", mode="mark"))), []
        assert "NNS" in app.press("<enter>?" + "<pagedown>" * 5) + app.everything_drawn
        app.press("<enter>")
        for _ in range(3):
            shown.append("Suggested:" in app.text)
            assert "Saved: UH." in app.press("interjection<enter>")
        assert sorted(shown) == [False, True, True] and " 4 of 4" in app.press("<escape><escape>uvr")
    assert "BiLSTM" not in app.everything_drawn and "known" not in app.everything_drawn


def test_answers_typed_before_their_item_appears_are_ignored(cli, corpus, home, screen):
    cli(*TRIAL, "--items", 4)
    terminal = screen(introduction=False)
    terminal.wait_for("What to do")
    terminal.press("\r", then=" 1 of 4")
    terminal.press("nn\rvb\rjj\r", then=" 2 of 4")
    assert " 2 of 4" in terminal.settle(0.5)
    with Study.open(home / "study.db") as study:
        assert study.column("SELECT answer ->> '$.labels[0]' FROM judgments") == ["NN"]


def test_own_items_calibrate_on_the_half_that_people_never_see(cli, write):
    rows = "".join(f"Number {n} had a ___ there.,{'NN' if n % 9 else 'JJ'}\n" for n in range(130))
    cli(*TRIAL, "--from", write("a.csv", f"text,answer\n{rows}"), "--top-k", 2)
    (progress,) = cli.json("status")["tasks"][0]["trials"]
    (found,) = cli.json("compare-models")["trials"]
    assert progress["planned"] + found["calibration_items"] == 130 and found["k"] == 2


@pytest.mark.parametrize(
    ("flags", "said"),
    [(["--task", "word"], "list of labels"), (["--mode", "first"], "mode of its own"), ([], "known answer")],
)
def test_what_cannot_be_a_trial(cli, write, flags, said):
    assert said in cli.refuses(*TRIAL, "--from", write("a.txt", "She had a ___ there.\n"), *flags)


def test_the_seed_fixes_each_persons_arms(cli, corpus, tmp_path):
    arms = []
    for path in (tmp_path / "one.db", tmp_path / "other.db"):
        cli("prepare", "--trial", "--task", "pos", "--items", 18, "--models", "bilstm", "--study", path)
        with Study.open(path) as study:
            arms.append([judgment.shown["arm"] for judgment in judge(study, "ada", 18, POS, right_only_with_a_set)])
    assert arms[0] == arms[1]


def test_a_trial_that_was_cut_short_says_so_for_good(cli, corpus, home):
    cli(*TRIAL, "--items", 60)
    with Study.open(home / "study.db") as study:
        first, *_ = judge(study, "ada", 24, POS, right_only_with_a_set)
    assert "round 1 is cut short" in cli("retire", "--round", 1, "--unjudged").stderr
    (found,) = cli.json("compare-models")["trials"]
    assert found["provisional"] and found["cut_short"] and "24 of its 60 planned judgments" in found["methods"]
    assert "Provisional: this trial was cut short" in cli("compare-models", "--details").stdout
    assert "the trial's results" in " ".join(cli("compare-models").stdout.split())
    assert "24 of 60 planned" in (status := " ".join(cli("status").stdout.split())) and "was cut short" in status

    cli("retire", "--round", 1, "--undo")
    assert "cut short" not in cli("retire", "--item", first.item).stderr
    with Study.open(home / "study.db") as study:
        judge(study, "ada", 60, POS, right_only_with_a_set)
    (found,) = cli.json("compare-models")["trials"]
    assert not found["provisional"] and "took away 1 of the 60 planned" in found["methods"]
