"""What an open screen of a round does when the study is changed elsewhere."""

import time

import pytest

from cp_tui import read_judgments
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.simulated import judge, stored
from tests.support.sittings import annotating


@pytest.fixture
def own_labels(cli, write, home):
    """Opens a round of a lab's own labels, past the introduction."""
    studies = []

    def start(*flags, labels=tickets.LABELS):
        table = write("in.csv", tickets.table(tickets.rows(("",))[:40]))
        cli("prepare", "--from", table, "--labels", write("labels.txt", labels), *flags)
        studies.append(study := Study.open(home / "study.db"))
        app = Driven(study, RoundScreen(RoundSitting(study, items.first_task(study), "a")))
        app.press("<enter>")
        return app

    yield start
    for study in studies:
        study.close()


def ticked(home):
    return [row["ticked"] for row in sorted(read_judgments(home / "study.db"), key=lambda row: row["created_at"])]


@pytest.mark.slow
def test_ticks_outlive_changes_of_the_labels_and_wait_behind_a_second_look(cli, own_labels, home):
    app = own_labels()
    app.press("1<enter>2")
    cli("labels", "--example", "cooking", "I baked a pie")
    assert "2 [x] weather" in app.press("")
    cli("labels", "--remove", "lost_card", "--key", "weather", "7")
    assert "unfinished answer is kept" in app.press("") and "Please look again" in app.press("<enter>")
    assert "7 [x] weather" in app.press("3<enter>")
    app.press("<enter>u4")
    cli("labels", "--describe", "weather", "rain or sun")
    app.press("")
    assert " 3 of 40" in app.press("<enter><enter>")
    assert ticked(home) == [["cooking"], ["weather", "code_7"]]


@pytest.mark.slow
def test_a_question_mark_is_text_once_typing_has_begun(own_labels):
    app = own_labels("--mode", "cloze", labels=f"{tickets.LABELS}why?\n")
    assert "Help" in app.press("?")
    assert "Saved: why?" in app.press("<enter>why?<enter>")


def test_keys_typed_ahead_of_another_mode_save_nothing_even_if_that_mode_is_familiar(cli, simulated_study):
    with Study.open(path := simulated_study()) as study:
        judge(study, "ada", 1, mode="first")
        app = annotating(study)
        cli("configure", "--mode", "first")
        now = time.monotonic()
        for key in ("1", "enter", "2", "enter", "3"):
            app.key_arrived(key, now)
        assert "has changed" in app.press("")
    assert [judgment.mode for judgment in stored(path)] == ["first", "mark"]


def test_a_second_screen_does_not_override_the_first_ones_answer(simulated_study):
    with Study.open(path := simulated_study(1, overlap=2)) as study, Study.open(path) as other:
        first = annotating(study)
        first.press("1")
        with other.writing():
            other.db.execute("UPDATE claims SET expires_at = 0")
        second = RoundSitting(other, WORD, "ada")
        draft = second.next()
        draft.give(["word1"])
        second.save(draft, draft.answer)
        assert "Not saved. You answered that item on another screen" in first.press("<enter>")
    assert [judgment.ticked for judgment in stored(path)] == [["word1"]]
