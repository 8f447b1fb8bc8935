"""Answering a corpus's queue from known labels, just as a person at the screen would."""

from collections.abc import Sequence

from cp_tui.errors import CpTuiError
from cp_tui.labelling.planner import Planner
from cp_tui.notices import say
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.sitting import LabellingSitting
from cp_tui.study.labelling.verdicts import FINISHED
from cp_tui.study.people.names import SIMULATED
from cp_tui.study.storage.file import Study

_IN_A_TRANSACTION = 500


def simulate(study: Study, known: Sequence[str]) -> int:
    """How many units it answered. One with no known label is skipped."""
    sitting, learning = LabellingSitting(study, corpus.require(study), SIMULATED), Planner(study)
    before = sitting.judged
    try:
        while (prospect := sitting.prospect).stage != FINISHED:
            say(
                f"{prospect.stage.capitalize()}: {sitting.judged - before:,} answered, {prospect.words} left",
                routine=True,
            )
            if sitting.wants_a_step:
                learning.take_a_step()
            elif not _answer_some(sitting, known):
                raise CpTuiError(
                    f"The {sitting.labelling.noun}s that are left are on someone's screen.",
                    "Run this again when they quit.",
                )
    finally:
        sitting.leave()
    return sitting.judged - before


def _answer_some(sitting: LabellingSitting, known: Sequence[str]) -> int:
    answered = 0
    with sitting.study.writing():
        question = sitting.next()
        while question and answered < _IN_A_TRANSACTION and not sitting.wants_a_step:
            question = sitting.save(question, known[question.unit] or None, seconds=None)
            answered += 1
    return answered
