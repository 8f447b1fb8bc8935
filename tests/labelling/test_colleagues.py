"""Several screens on one labelling: reopened skips, the last page, and whose turn it is to run the learner."""

import os
import signal
import subprocess
import sys

import pytest

from cp_tui.errors import CpTuiError
from cp_tui.study.labelling.learner_turn import TO_LEARN
from cp_tui.tui.screens.corpus import learner_process
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from cp_tui.tui.screens.corpus.learner_process import LearnerProcess
from tests.support import driving
from tests.support.treebank import answer_truly, save, sit, true_tag, word_on, work


def test_reopened_skips_are_shared_out_and_each_is_offered_once(label, opened, open_app):
    label("--error", "0.1%", sentences=10)
    work(sitting := sit(opened(), "a"), answer=lambda asked: true_tag(asked) if asked.unit % 25 else None)
    sitting.close()
    first, second = open_app("a"), open_app("b")
    assert "The goal was missed" in first.text and "4 to look at" in first.press("<enter>")
    assert word_on(second.press("<enter><enter>")) != word_on(first.text) and "finished" not in second.text
    first.press("s"), first.press("s")
    assert "reopen the 4 skipped" in first.press("s") and "2 to look at" in answer_truly(second), "a's are new to b"
    assert "reopen the 3 skipped" in first.press("") and "to look at" in first.press("<enter>")


def test_the_last_page_follows_the_study(cli, label, opened, open_app):
    label("--error", "10%", sentences=40)
    work(sitting := sit(opened(), "a"))
    app = open_app("b")
    assert "at most 40 of the 400" in app.text
    cli("annotators", "--exclude", "a")
    assert "There is no certificate now" in app.press("") and "at most" not in app.text
    assert "Which tag" in app.press("<enter><enter>")
    with pytest.raises(Exception, match="has ended"):
        save(sitting, sitting.revisit(1), "X")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_learner_that_dies_or_is_suspended_loses_its_turn(label, opened, how):
    label()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as learner:
        assert TO_LEARN.take(study := opened(), lambda: learner.pid) and not TO_LEARN.take(study, os.getpid)
        learner.send_signal(how)
        os.waitid(os.P_PID, learner.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        assert TO_LEARN.take(study, os.getpid)
        learner.kill()


def test_a_learner_that_fails_gives_up_its_turn_for_other_hosts(label, opened, monkeypatch):
    label()
    work(sitting := sit(study := opened(), "a"), most=40)
    monkeypatch.setattr(sys, "executable", "false")
    host = type("Host", (), {"in_background": staticmethod(lambda work: work())})
    (learner := LearnerProcess(sitting)).start_if_wanted(host)
    learner.start_if_wanted(host)
    assert "stopped" in learner.fault and not study.value("SELECT count(*) FROM learners")


def test_a_fault_in_fine_tuning_is_shown_and_then_tried_again(label, opened, monkeypatch):
    label()
    screen, started = CorpusScreen(sit(study := opened(), "a")), []

    class Tuner:
        pid = os.getpid()

        def __init__(self, *command, may_use_a_gpu):
            started.append(command[:2])

        def answer(self, _shape):
            if len(started) == 1:
                raise CpTuiError("The GPU is full.")
            return {}

        def wait(self):
            pass

    def after_the_learner_asks_for_tuning():
        screen._learner._learner.reply["tune"] = True
        app.press("")
        return app.words

    monkeypatch.setattr("cp_tui.tui.helper_process.HelperProcess", Tuner)
    app = driving.Driven(study, screen)
    app.press("<enter>")
    shown = after_the_learner_asks_for_tuning()
    assert "The GPU is full." in shown and "fine-tuning failed" in shown
    assert "The GPU is full." in screen.explanations()[-1]
    after_the_learner_asks_for_tuning()
    assert started == [("learn", "--tune")], "not at once"
    monkeypatch.setattr(learner_process, "_SECONDS_BEFORE_TUNING_AGAIN", 0)
    assert "fine-tuning failed" not in after_the_learner_asks_for_tuning() and len(started) == 2
