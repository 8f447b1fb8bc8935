"""The work to expect under a labelling's own goal and under the usual bounds. The screen loads this, so no NumPy."""

from collections.abc import Sequence
from fractions import Fraction

from cp_tui import levels
from cp_tui.labelling.results import Price, WorkAhead
from cp_tui.render.report import Table
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import OPENING, Work, confidence_after
from cp_tui.text.display import duration

_LITTLE = 0.25  # of all the answers that the corpus would take with no model
_HOW_TO_CHANGE = "Before the sample, rerun `cp-tui label` with another {option} to change it."


def work_ahead(state: LabellingState, recent_seconds: Sequence[float]) -> WorkAhead | None:
    labelling, progress = state.labelling, state.progress
    if progress.stage == FINISHED:
        return None
    distinct = labelling.units - len(state.repeats)
    unanswered = distinct - len(state.distinct)
    without_a_model = labelling.overlap * unanswered + sum(each.needs for each in state.distinct.values())

    def share_saved(work: Work) -> float:
        return round(max(0, without_a_model - work.expected) / (labelling.overlap * distinct), 2)

    def price(error: Fraction, after: Work) -> Price:
        at_it = progress._replace(after=after)
        left = at_it.remaining
        minutes = at_it.minutes(recent_seconds)
        return Price(float(error), left.expected, (left.least, left.most), minutes, share_saved(left))

    by_bound = {}
    if not state.freeze and labelling.goal.priced_bounds and state.batches and state.batches[-1].prices:
        by_bound = {**state.batches[-1].prices, labelling.error: progress.after}
    saved = share_saved(progress.remaining)
    is_a_guess = labelling.is_unread or (not state.freeze and all(each.kind == OPENING for each in state.batches))
    return WorkAhead(
        prices=[price(error, by_bound[error]) for error in sorted(by_bound)],
        share_saved=saved,
        saves_little=saved < _LITTLE,
        rule_of_thumb=is_a_guess,
        option=labelling.goal.option,
        confidence_if_changed=confidence_after(len(state.attempts) + 1) if state.freeze else None,
    )


def price_tables(ahead: WorkAhead | None, own_error: float) -> list[Table]:
    if not ahead or not ahead.prices:
        return []
    rows = [
        [
            _bound(each) + (" (yours)" if each.error == own_error else ""),
            f"{each.remaining:,}",
            "{:,} to {:,}".format(*each.remaining_range),
            duration(each.minutes),
            f"{each.share_saved:.0%}",
        ]
        for each in ahead.prices
    ]
    if ahead.rule_of_thumb:
        lead = "The work to expect, by a rule of thumb until the model has read the table:"
    else:
        lead = "The work to expect, in rough estimates that improve as people answer:"
    return [Table("", ["Bound", "Answers left", "Probably", "Time", "The model saves"], rows, lead=lead)]


def in_a_sentence(ahead: WorkAhead, own_error: float) -> str:
    """The prices, for a page that has no room for their table."""
    figures = (
        f"{each.remaining:,} at {_bound(each)}{' (yours)' if each.error == own_error else ''}" for each in ahead.prices
    )
    estimate = "a rule of thumb" if ahead.rule_of_thumb else "a rough estimate"
    return f"By {estimate}, the answers that each bound takes are {', '.join(figures)}."


def _bound(price: Price) -> str:
    return levels.percent(Fraction(str(price.error)))


def advice(ahead: WorkAhead | None) -> list[str]:
    """Once the sample is drawn, it tells only what a change would cost."""
    if not ahead:
        return []
    if ahead.confidence_if_changed is not None:
        return [
            f"The sample is drawn, so another {ahead.option} needs a new attempt (--again) with a new sample. "
            f"That would have a confidence of {ahead.confidence_if_changed:.0%}."
        ]
    sentences = []
    if ahead.saves_little:
        sentences.append(f"With this goal the model may save little: an estimated {ahead.share_saved:.0%} of the work.")
    if ahead.prices or ahead.saves_little:
        sentences.append(_HOW_TO_CHANGE.format(option=ahead.option))
    return sentences
