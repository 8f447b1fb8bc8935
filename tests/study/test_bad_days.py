"""Late damage, wrong clocks, reviewers who also annotate, and killed commands."""

import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from cp_tui import read_judgments
from cp_tui.annotation.answers import NONE_FITS
from cp_tui.study.rounds import reviews
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage import backups, file
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.review import ReviewScreen
from tests.support.driving import Driven
from tests.support.simulated import judge, stored
from tests.support.sittings import annotating
from tests.support.terminal import CP_TUI

FUTURE = "2099-01-01T00:00:00.000000+00:00"


def test_a_large_study_is_checked_for_damage_after_the_screen_has_opened(simulated_study, screen):
    path = simulated_study()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE ballast (x); INSERT INTO ballast VALUES (zeroblob(25000000))")
    with path.open("r+b") as content:
        content.seek(10_000_384 // 4_096 * 4_096)
        content.write(b"\xff" * 4_096)
    terminal = screen(introduction=False)
    terminal.wait_for("untouched")
    terminal.press("\r1\r", then="Not saved")


def test_a_clock_that_once_ran_fast_defeats_nothing(cli, simulated_study, monkeypatch):
    path = simulated_study(100)
    with monkeypatch.context() as patch, Study.open(path) as study:
        patch.setattr(file, "now", lambda: FUTURE)
        patch.setattr(backups, "_now", lambda: "20990101T000000.000000Z")
        patch.setattr("cp_tui.study.rounds.queue.time", SimpleNamespace(time=lambda: time.time() + 10**9))
        judge(study, "ada", 50)
        cli("recalibrate")
        RoundSitting(study, WORD, "gone").next()
        os.utime(backups.back_up_if_due(path), (4 * 10**9, 4 * 10**9))
        study.db.execute("UPDATE claims SET holder = 'another-host 1 x'")

    def active():
        return [row["version"] for row in cli.json("calibrations")["calibrations"] if row["active"]]

    assert (cli.json("recalibrate")["version"], active()) == (3, [3])
    cli("calibrations", "--use", 1)
    assert active() == [1]
    with Study.open(path) as study:
        assert len(judge(study, "bo", 100)) == 50
    assert backups.back_up_if_due(path)
    cli("restore")
    assert len(read_judgments(path)) == 100


def test_a_reviewer_is_not_served_the_item_and_takes_no_place_on_it(simulated_study):
    with Study.open(simulated_study(2, overlap=2)) as study:
        judge(study, "ada", 1, answer=lambda *_: "flagged")
        lead = RoundSitting(study, WORD, "lead")
        already_open = lead.next()
        Driven(study, ReviewScreen(reviews.RoundReview(study, WORD, "lead")))
        assert RoundSitting(study, WORD, "lead").next().card.item.uid != already_open.card.item.uid
        lead.save(already_open, NONE_FITS)
        assert already_open.card.item.uid in [judgment.item for judgment in judge(study, "bo", 2)]


def test_going_back_keeps_the_time_spent_on_the_current_item(simulated_study, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("cp_tui.study.answering.drafts.time", SimpleNamespace(monotonic=lambda: clock.now))
    with Study.open(simulated_study()) as study:
        app = annotating(study)
        for keys, seconds in (("1<enter>", 20), ("u", 100), ("<enter>", 3), ("1<enter>", 0)):
            app.press(keys)
            clock.now += seconds
    assert stored(study.path)[1].seconds == 23


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_no_scratch_file_for_long(cli, home, tmp_path, how):
    os.mkfifo(tmp_path / "slow.txt")
    command = subprocess.Popen([*CP_TUI, "prepare", "--from", tmp_path / "slow.txt"])
    with (tmp_path / "slow.txt").open("w"):
        assert list(home.glob(".*.part"))
        command.send_signal(how)
        command.wait()
    assert bool(list(home.glob(".*.part*"))) == (how == signal.SIGKILL)
    assert not psutil.pid_exists(command.pid)
    cli.refuses("prepare", "--from", shutil.copy(os.devnull, tmp_path / "empty.txt"))
    assert not list(home.glob(".*"))
