"""The terms of a labelling, such as its bound and its overlap, and changing them once it has begun."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.notices import say
from cp_tui.requests import back_up_first
from cp_tui.study.labelling import corpus, opinions, steps
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import listed
from cp_tui.text.display import counted

MOST_ATTEMPTS = 10
_AGAIN = "Add --again for a new attempt, which keeps every answer and lowers the confidence."


@dataclass(frozen=True, kw_only=True)
class Terms:
    """None leaves a term as it is."""

    error: Fraction | None = None
    overlap: int | None = None
    suggest: bool | None = None
    tune: bool | None = None
    show: Sequence[str] | None = None
    find: str | None = None  # a label's name
    recall: Fraction | None = None
    pilot: int = 0
    again: bool = False

    def applied_to(self, labelling: Labelling) -> Labelling:
        if self.pilot > labelling.units:
            units = counted(labelling.units, labelling.noun)
            raise CpTuiError(f"A pilot of {self.pilot:,} is larger than {labelling.file}, which has {units}.")
        given: dict[str, Any] = {
            "error": self.error,
            "overlap": self.overlap,
            "suggest": self.suggest,
            "tune": self.tune,
            "show": self.show,
            "find": self._sought_in(labelling),
            "recall": self.recall,
        }
        return replace(labelling, **{name: value for name, value in given.items() if value is not None})

    def _sought_in(self, labelling: Labelling) -> str | None:
        """A bound on errors and a recall are two goals, and giving one ends the other."""
        if self.error is not None and (self.find or self.recall):
            raise CpTuiError("--find has a recall as its goal, and no error rate.", "Leave out --error.")
        if self.recall and not (self.find or labelling.find):
            raise CpTuiError("--recall is the goal for one label.", "Name it with --find.")
        if self.find and (not labelling.kind.can_be_sought or labelling.audit):
            raise CpTuiError("--find is for a table whose rows get one label each.", "It cannot go with --check.")
        if self.find:
            return labelling.task.labels.read(self.find)
        return None if self.error is None else ""


def require_blind(overlap: int | None, suggest: bool | None) -> None:
    if suggest and overlap == 2:
        raise CpTuiError(
            "--suggest cannot go with --overlap 2, since people who see the same suggestion do not answer "
            "independently.",
            "Give --no-suggest, or --overlap 1.",
        )


def require_columns(labelling: Labelling, documents: Iterable[Document]) -> None:
    present = {name: None for each in (documents if labelling.show else ()) for name in labelling.format.columns(each)}
    lacking = [name for name in labelling.show if name not in present]
    if lacking:
        has = f"It has: {listed([*present])}." if present else "--show is for the rows of a table."
        raise CpTuiError(f"{labelling.file} has no column '{lacking[0]}' to show.", has)


def can_be_tuned(labelling: Labelling, documents: Iterable[Document]) -> bool:
    return labelling.kind.has_an_encoder and not any(each.query().pair for each in documents)


def require_tunable(labelling: Labelling, documents: Iterable[Document]) -> None:
    if labelling.tune and not can_be_tuned(labelling, documents):
        raise CpTuiError("--tune is for a table whose rows have one text each.")


def _repeats_for(study: Study, state: LabellingState, wanted: Labelling) -> dict[int, int]:
    """Other columns may tell rows apart that have shared their answers, or the reverse."""
    if wanted.show == state.labelling.show:
        return state.repeats
    require_columns(wanted, corpus.documents(study, wanted))
    before, after = (corpus.repeats_among(corpus.documents(study, each), each) for each in (state.labelling, wanted))
    if before != state.repeats or after == before:  # If its rows share no answers, they go on so.
        return state.repeats
    if state.given or state.freeze:
        raise CpTuiError(
            "Rows that look the same share their answers, and those columns would change which rows do.",
            "Start another study with --study NAME.db.",
        )
    return after


def change(study: Study, terms: Terms) -> bool:
    """Returns whether anything changed."""
    state = LabellingState(study)
    wanted, more_pilot = _wanted(study, terms), terms.pilot > len(state.pilot)
    if terms.again and not state.freeze:
        say("This attempt has drawn no sample yet, so no new one is needed.")
    if 0 < terms.pilot < len(state.pilot):
        say(f"The pilot keeps its {counted(len(state.pilot), state.labelling.noun)}, since it can only grow.")
    if wanted == state.labelling and not more_pilot:
        return False
    from cp_tui.labelling.planning.planner import Planner  # These load the learner and SciPy.
    from cp_tui.labelling.reading import first_reading

    require_tunable(wanted, corpus.documents(study, wanted))
    first_reading.read_the_rest(study)
    repeats = _repeats_for(study, state, wanted)
    back_up_first(study)
    with study.writing():
        corpus.set_repeats(study, repeats)
        wanted = _wanted(study, terms)
        corpus.set_terms(study, wanted)
    if not steps.freeze_uid(study):
        planner = Planner(study)
        planner.extend_the_pilot(terms.pilot)
        planner.plan_again()
    if wanted.attempt > state.labelling.attempt:
        confidence = steps.confidence_after(len(state.attempts) + 1)
        say(
            f"Attempt {wanted.attempt} keeps every answer, and will draw a new sample. Its confidence is "
            f"{confidence:.0%}."
        )
    opinions_wanted = "two opinions" if wanted.overlap > 1 else "one opinion"
    suggestions = "suggestions" if wanted.suggest else "no suggestions"
    if wanted.tune != state.labelling.tune:
        say(f"Its encoder will {'now' if wanted.tune else 'no longer'} be fine-tuned.")
    goal = wanted.goal_in_words
    say(f"The study has this corpus already. Its goal is now {goal}, with {opinions_wanted} and {suggestions}.")
    return True


def _wanted(study: Study, terms: Terms) -> Labelling:
    present = corpus.require(study)
    wanted = terms.applied_to(present)
    if wanted.overlap > present.overlap and opinions.has_suggested(study):
        raise CpTuiError(
            "Some answers here were given with suggestions in view, so they cannot be blind opinions.",
            "For --overlap 2, start another study with --study NAME.db.",
        )
    require_blind(wanted.overlap, wanted.suggest)
    if not steps.freeze_uid(study):
        return wanted
    if terms.again and len(steps.attempts(study)) >= MOST_ATTEMPTS:
        raise CpTuiError(f"After {MOST_ATTEMPTS} attempts, another would be likelier to fail than to hold.")
    if terms.again:
        return replace(wanted, attempt=steps.next_attempt(study))
    drawn = f"The sample for {present.goal_in_words} has been drawn"
    if wanted.goal.terms != present.goal.terms:
        raise CpTuiError(f"{drawn}, so the bound is fixed.", _AGAIN)
    if wanted.overlap != present.overlap:
        raise CpTuiError(f"{drawn}, so the overlap is fixed.", _AGAIN)
    if terms.pilot > len(LabellingState(study).pilot):
        raise CpTuiError(f"{drawn}, so it is too late for a pilot.", _AGAIN)
    return wanted
