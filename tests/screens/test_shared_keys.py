"""The same keys do the same in a round that picks one answer and in a labelling."""

import pytest

from cp_tui import read_judgments
from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.treebank import sit


@pytest.mark.parametrize("way", ["round", "labelling"])
def test_picking_typing_skipping_flagging_and_going_back(way, label, simulated_study, home):
    label() if way == "labelling" else simulated_study()
    with Study.open(path := home / "study.db") as study:
        sitting = sit(study, "ada") if way == "labelling" else RoundSitting(study, WORD, "ada", Mode.FIRST)
        app = Driven(study, CorpusScreen(sitting) if way == "labelling" else RoundScreen(sitting))
        app.press("<enter>")
        assert "Press a digit to pick one" in app.press("<enter>") and "Saved" in app.press("2")
        app.press("<down><down><down> tnoun<enter>sf")
        assert "Your earlier answer (skipped)" in app.press("uu") and "Saved" in app.press("1")
    saved = sorted(read_judgments(path, history=True), key=lambda row: row["created_at"])
    assert [row["outcome"] for row in saved] == [*["answered"] * 3, "skipped", "flagged", "answered"]
    assert [saved[turn]["rows"].index(*saved[turn]["ticked"]) for turn in (0, 1, 5)] == [1, 2, 0]
    assert [label.lower() for label in saved[2]["ticked"] + saved[2]["typed"]] == ["noun"]
    assert (saved[5]["item"], saved[5]["revision"]) == (saved[3]["item"], 2)
