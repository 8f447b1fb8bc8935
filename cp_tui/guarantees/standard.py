"""The five guarantees that come with cp-tui."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui.guarantees.demands import AlwaysMet, Demand, NothingElse
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.levels import percent
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.sources import OWN, Basis


class _Original(Guarantee):
    """The set holds the known answer."""

    name = "original"
    holds = "the corpus's own answer"
    serves = "a long list with the writer's own answer"
    how_to_get_more = "Only items with a known answer count; `cp-tui prepare` adds some."
    from_judgments = False

    def _holds(self, basis: Basis) -> str:
        if not basis.source:
            return "the known answer"
        return "the known answer, as your file gives it" if basis.source.text == OWN else self.holds

    def brief(self, basis: Basis) -> str:
        return self._holds(basis)

    def in_a_heading(self, level: Fraction, basis: Basis, noun: str) -> str:
        held = self.brief(basis)
        return f"{percent(level)} of sets hold {f'the original {noun}' if held == self.holds else held}"

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [Demand(frozenset([item.original]))] if item.original else []


class _Acceptable(Guarantee):
    """The set holds at least one answer that a person accepts."""

    name = "acceptable"
    holds = "an answer that the annotator accepts"
    serves = "a short list with at least one good answer"
    how_to_get_more = "`cp-tui annotate` collects them."
    from_ticks = True
    assumes_originals = True

    def _holds(self, basis: Basis) -> str:
        if basis.crowd:
            given = "an answer that someone in the crowd gave"
            return f"{given}, or the original" if basis.originals else given
        return f"{self.holds}, or the original unless they rejected it" if basis.originals else self.holds

    def brief(self, basis: Basis) -> str:
        if basis.crowd:
            return "a crowd's answer or the original" if basis.originals else "an answer that someone in a crowd gave"
        return "an accepted answer or the unrejected original" if basis.originals else self.holds

    def in_a_heading(self, level: Fraction, basis: Basis, noun: str) -> str:
        if basis.crowd:
            return super().in_a_heading(level, basis, noun)
        return f"{percent(level)} of sets hold {'the original or another' if basis.originals else 'a'} good {noun}"

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [_any_accepted(item, judgment) for judgment in judgments]

    def caveats(self, basis: Basis) -> list[str]:
        if basis.crowd:
            return ["Covering an answer that someone in a crowd gave is a weaker claim than covering one person's."]
        return []


def _any_accepted(item: Item, judgment: Judgment) -> Demand:
    """Asks for an accepted answer or an unrejected original. Skips and "none fits" count too, however they score."""
    accepted = frozenset(judgment.accepted)
    if item.original and item.original not in (*accepted, *judgment.rejected):
        return Demand(accepted | {item.original}, judgment.weight, assumed=item.original)
    return Demand(accepted, judgment.weight)


class _Annotator(Guarantee):
    """The set holds what a person says before seeing any candidate."""

    name = "annotator"
    holds = "the answer that a person gives unaided"
    serves = "a long list with what one person would say"
    how_to_get_more = "Only answers given unaided count: use `cp-tui annotate --mode blind`, or `cp-tui import`."

    def counts(self, judgment: Judgment) -> bool:
        return judgment.asked_unaided

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [demand for judgment in judgments for demand in _unaided_answers(judgment)]


def _unaided_answers(judgment: Judgment) -> list[Demand]:
    """A person who gave no answer makes a demand that no finite set meets, or the hard items would drop out."""
    if not judgment.answered or not judgment.unaided:
        return [Demand(frozenset())]
    silent = judgment.shown.get("unanswered", 0.0)
    given = [Demand(frozenset([label]), weight * (1 - silent)) for label, weight in judgment.unaided.items()]
    return [*given, Demand(frozenset(), silent)] if silent else given


class _FromFullMarking(Guarantee):
    """These guarantees use only judgments in which a person marked every candidate that fits."""

    how_to_get_more = (
        "Only items where a person marked all that fit count: use `cp-tui annotate` in mark or blind mode, "
        "or `cp-tui import --picked` with an annotator column."
    )
    from_ticks = True

    def counts(self, judgment: Judgment) -> bool:
        return judgment.marks_all_that_fit


class _Recall(_FromFullMarking):
    """The set holds most of the answers that a person accepts."""

    name = "recall"
    holds = "that share of the answers that a person ticks or types"
    serves = "a longer list with most of the good answers"
    is_a_mean = True

    def brief(self, basis: Basis) -> str:
        return "recall of the answers that a person accepts"

    def in_a_heading(self, level: Fraction, basis: Basis, noun: str) -> str:
        return f"On average, a set holds {percent(level)} of the {noun}s that a person accepts"

    def promise(self, level: Fraction, basis: Basis) -> str:
        held = self.claim(basis).replace("that share", percent(level), 1)
        return f'On average, a set holds {held} (skips aside; "none fits" counts as all held)'

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [demand for judgment in judgments for demand in _each_of(judgment.accepted)]


def _each_of(accepted: Sequence[str]) -> list[Demand]:
    return [Demand(frozenset([label]), 1 / len(accepted)) for label in accepted] or [AlwaysMet(frozenset())]


class _Clean(_FromFullMarking):
    """Every member of the set is an answer that a person accepts."""

    name = "clean"
    holds = "nothing but answers that the annotator accepts"
    serves = "answers to use unchecked; often there are none"
    excluding = True

    def promise(self, level: Fraction, basis: Basis) -> str:
        return f"{super().promise(level, basis)} (skips aside; an empty set counts)"

    def demands(self, item: Item, judgments: Sequence[Judgment]) -> list[Demand]:
        return [NothingElse(frozenset(judgment.accepted)) for judgment in judgments]


ORIGINAL = _Original()
ACCEPTABLE = _Acceptable()
ANNOTATOR = _Annotator()
RECALL = _Recall()
CLEAN = _Clean()
