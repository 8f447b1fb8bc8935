"""A study whose lock somebody else holds."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from cp_tui.study.storage.file import Study
from tests.support.simulated import stored
from tests.support.sittings import annotating
from tests.support.terminal import CP_TUI


def test_keys_typed_behind_a_blocked_save_never_answer_the_next_item(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path)) as other:
        app = annotating(study)
        other.execute("BEGIN IMMEDIATE")
        typed_at = time.monotonic()
        for key in ("3", "enter", "4", "enter", "n"):
            app.key_arrived(key, typed_at)
        other.rollback()
        app.tick(typed_at)
        app.key_arrived("s", typed_at)
    assert [judgment.ticked for judgment in stored(study.path)] == [["word2"]]


def test_a_locked_study_keeps_the_answer_until_it_is_free(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path)) as other:
        app = annotating(study)
        other.execute("BEGIN IMMEDIATE")
        text = app.press("3<enter>")
        assert "Waiting for another program" in text and "3 [x]" in text
        assert "3 [x]" in app.press("3n<enter>s"), "keys pressed at a waiting screen do nothing"
        other.rollback()
        assert "Saved: word2" in app.press("")
    assert [judgment.ticked for judgment in stored(study.path)] == [["word2"]]


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_people_can_leave_a_locked_study_and_lose_nothing(simulated_study, screen, key):
    path, terminal = simulated_study(), screen()
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        terminal.press("3\r", then="Waiting for another program")
        terminal.send(key)
        assert terminal.wait_for_exit() == 0 and "could not be saved" in terminal.text
    screen(introduction=False).wait_for(" 2 of 30")
    assert [judgment.ticked for judgment in stored(path)] == [["word2"]]


@pytest.mark.slow
def test_a_waiting_command_says_so_and_hears_ctrl_c(simulated_study):
    with closing(sqlite3.connect(simulated_study())) as other:
        other.execute("BEGIN IMMEDIATE")
        hearing = ["env", "--default-signal=INT"]  # A job in the background would inherit deafness to it.
        command = subprocess.Popen([*hearing, *CP_TUI, "configure", "--hide-models"], stderr=subprocess.PIPE, text=True)
        assert "Waiting for another program" in command.stderr.readline()
        command.send_signal(signal.SIGINT)
        assert "Aborted" in command.communicate(timeout=60)[1]


WRITES_IN_TURN = """
import sys
from pathlib import Path
from cp_tui.study.storage import presence
from cp_tui.study.storage.file import Study
presence._TURN_LASTS = 10**9
with Study.open(Path(sys.argv[1])) as study:
    wait = study.db.wait()
    def pause(*seconds, told=[], sleep=wait.pause):
        told or told.append(print(flush=True))
        sleep(*seconds)
    wait.pause, study.db.wait = pause, lambda: wait
    with study.writing():
        study.configure({"guidelines": study.settings.guidelines + sys.argv[2]})
"""


@pytest.mark.slow
def test_writers_go_in_the_order_that_they_came(simulated_study):
    path, writers = simulated_study(), []
    with Study.open(path) as study:
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            for letter in "abcdef":
                writers.append(subprocess.Popen([sys.executable, "-c", WRITES_IN_TURN, path, letter], stdout=-1))
                writers[-1].stdout.readline()
        assert [writer.wait() for writer in writers] == [0] * 6
        assert study.settings.guidelines == "abcdef"
