"""The welcome page of a first run, while the first items are prepared."""

import os
import signal
from contextlib import ExitStack

import psutil
import pytest

from cp_tui.corpora import brown
from cp_tui.sittings import opening
from cp_tui.study.rounds import items
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.welcome import Welcome
from tests.screens.test_helpers import has_ended, read_until
from tests.support.driving import Driven


@pytest.mark.parametrize("how", ["q", signal.SIGKILL])
def test_leaving_during_the_preparation_leaves_no_process_and_no_half_made_study(screen, home, how):
    home.mkdir()
    os.mkfifo(home / "brown.zip")  # The helper waits here for ever.
    terminal = screen(introduction=False, controlling=False)
    terminal.wait_for("Getting ready")
    assert "What to judge" in terminal.text
    (helper,) = psutil.Process(terminal.process.pid).children()
    read_until(terminal, lambda: any(home.glob(".study.db*")))
    if how == "q":
        terminal.send("q")
        assert terminal.wait_for_exit() == 0 and b"Run the same command" in terminal.output
    else:
        terminal.process.send_signal(how)
    read_until(terminal, lambda: has_ended(helper))
    assert [file.name for file in home.iterdir()] == ["brown.zip"]


def test_a_failure_is_shown_and_another_try_keeps_what_another_screen_has_prepared(simulated_study, home):
    (home / brown.CACHE).parent.mkdir(parents=True)
    (home / brown.CACHE).touch()
    request = opening.AnnotateRequest()
    with opening.annotate(request, lambda: None) as first_run, ExitStack() as stack:
        welcome = Welcome(first_run, lambda: stack.enter_context(opening.the_first_round(request)))
        app = Driven(None, welcome)
        app.press("<enter>")
        assert "Delete it" in app.words and not (home / "study.db").exists()
        simulated_study(30)
        assert "Press Enter for your first item" in app.press("r")
        assert len(items.of_task(welcome.sitting.study, WORD)) == 30
        assert " 1 of 30" in app.press("<enter>")
        assert " 2 of 30" in app.press("1<enter>")
        app.close()


def test_an_early_enter_brings_the_item_once_it_is_ready(simulated_study):
    request = opening.AnnotateRequest()
    with opening.annotate(request, lambda: None) as first_run, ExitStack() as stack:
        simulated_study(30)
        app = Driven(None, Welcome(first_run, lambda: stack.enter_context(opening.the_first_round(request))))
        assert "Getting ready" in app.text
        assert " 1 of 30" in app.press("<enter>")
        app.close()
