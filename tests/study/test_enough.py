"""How many judgments are enough, who is working, and when they will finish."""

from fractions import Fraction

import pytest
from scipy.stats import binom

from cp_tui import levels
from cp_tui.progress.work_left import WorkLeft
from cp_tui.study.labelling.queue import CorpusQueue, is_working
from cp_tui.study.people import roster
from cp_tui.study.rounds import retirements
from cp_tui.study.rounds.enough import first_calibration, items_for_a_first_calibration
from cp_tui.study.rounds.queue import RoundQueue
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.simulated import judge


@pytest.mark.parametrize(("percent", "expected"), [(50, 7), (90, 30), (98, 123), (99, 233)])
def test_the_calibration_half_is_large_enough_99_times_in_100(percent, expected):
    level = Fraction(percent, 100)
    too_few = levels.items_needed(level) - 1
    assert items_for_a_first_calibration(level) == expected
    assert binom.cdf(too_few, expected, 0.5) <= 0.01 < binom.cdf(too_few, expected - 1, 0.5)


def test_the_screen_and_status_count_the_same_items(cli, simulated_study):
    def both():
        precision = cli.json("status")["tasks"][0]["precision"]
        found = first_calibration(study, WORD)
        assert found.needed == precision["first_calibration_items_needed"] == 30
        return found.have, precision["calibration_items"]

    with Study.open(simulated_study(60, overlap=2)) as study:
        assert both() == (0, 0)
        saved = judge(study, "ada", 10)
        judge(study, "ada", 5, answer=lambda *_: "skipped")
        judge(study, "bo", 12)
        assert both() == (12, 12)
        roster.set_excluded(study, "bo", True)
        retirements.set_retired(study, [saved[0].item], True)
        assert both() == (9, 9)
        judge(study, "ada", 26)
        assert both() == (30, 35)
    assert cli.json("recalibrate")["calibration_items"] == 40


def test_status_says_who_is_working_and_what_is_left(cli, simulated_study):
    with Study.open(simulated_study(20, overlap=2)) as study:
        judge(study, "ada", 8)
        newcomer = RoundQueue(study, WORD, "bo")
        newcomer.claim()
        task = cli.json("status")["tasks"][0]
        people = [(it["name"], it["left"], it["working_now"], bool(it["last_seen"])) for it in task["annotators"]]
        assert people == [("ada", 12, False, True), ("bo", 20, True, False)]
        assert (task["answers_left"], task["minutes_left"]) == (32, None)
        RoundQueue(study, WORD, "ada").claim()
        assert WorkLeft(study, WORD).minutes({"ada": 6, "bo": 60}) == 20, "ada cannot do bo's share"
        RoundQueue(study, WORD, "cy").claim()
        assert WorkLeft(study, WORD).minutes({"ada": 60, "bo": 60, "cy": 60}) == 11
        assert WorkLeft(study, WORD).minutes({"bo": 60}) is None


def test_a_labeller_is_working_until_they_leave(label, home):
    label()
    with Study.open(home / "study.db") as study:
        queue = CorpusQueue(study, "ada")
        assert queue.claim()
        assert (is_working(study, "ada"), is_working(study, "bo")) == (True, False)
        queue.leave()
        assert not is_working(study, "ada")
