"""Storing a file's labels as people's first opinions. Only those that the study lacks are added."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cp_tui.annotation.opinions import KEPT, Offered
from cp_tui.labelling.keeping.brought import Brought
from cp_tui.labelling.keeping.choosing import Choice, Given, choose
from cp_tui.requests import back_up_first
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment, item_of
from cp_tui.study.labelling import corpus, steps, waiting
from cp_tui.study.labelling.answer_kind import MOST_LISTED
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import listed
from cp_tui.text import files
from cp_tui.text.display import counted

_MOST_LINES, _MOST_REASONS = 20, 20


def keep(study: Study, brought: Brought, dry_run: bool = False) -> list[str]:
    """Returns sentences that say what was taken, and what was not. It may be called at any stage, and again."""
    with study.reading():
        labelling, choice = corpus.require(study), choose(study, brought)
    if dry_run:
        return list(_in_words(choice, brought, labelling, "Would keep"))
    if choice.taken:
        lists = _short_lists(study, [each.unit for each in choice.taken])
        back_up_first(study)
        with study.writing():
            waiting.bring_up_to_date(study)
            labelling, choice = corpus.require(study), choose(study, brought)  # A screen may have gone on meanwhile.
            created_at = stored.next_time(study)
            for given in choice.taken:
                stored.append(study, _judgment(given, labelling, lists.get(given.unit, {}), created_at))
            waiting.bring_up_to_date(study)
    _plan(study, bool(choice.taken))
    return list(_in_words(choice, brought, labelling, "Kept"))


def _judgment(given: Given, labelling: Labelling, offered: Offered, created_at: str) -> Judgment:
    judgment = Judgment.of_answer(item_of(given.unit), given.giver, given.answer, offered, suggested=False)
    additions = len(labelling.task.labels.added_at)
    return replace(judgment, stage=KEPT, edit=given.edit, additions=additions, created_at=created_at)


def _short_lists(study: Study, units: Sequence[int]) -> dict[int, Offered]:
    """The candidates for a second opinion. A learner that knew the first would hint at it, so they come first."""
    state = LabellingState(study)
    labelling = state.labelling
    if labelling.is_unread or 0 < len(labelling.task.labels.ids) <= MOST_LISTED:
        return {}
    import numpy as np

    from cp_tui.labelling.planning.planner import Planner  # It loads the learner.

    found = Planner(study).learning(labelling, state.distinct).suggestions(np.array(sorted(units)))
    return {unit: labelling.kind.offer(found.ranked(place), False) for place, unit in enumerate(found.units)}


def _plan(study: Study, has_new_answers: bool) -> None:
    """Let the learner choose what to ask next, or at least renew its estimate of the work."""
    if steps.freeze_uid(study) or corpus.require(study).is_unread:
        return
    is_due = waiting.progress(study).wants_a_step
    if not is_due and not has_new_answers:
        return
    from cp_tui.labelling.planning.planner import Planner

    if is_due:
        Planner(study).take_a_step_if_due()
    else:
        Planner(study).plan_again()


def _in_words(choice: Choice, brought: Brought, labelling: Labelling, kept: str) -> Iterator[str]:
    noun, taken = labelling.noun, choice.taken
    if taken:
        givers = [f"{name} ({count:,})" for name, count in Counter(each.giver for each in taken).most_common()]
        yield f"{kept} {counted(len(taken), 'answer')} from {brought.name}, given by {listed(givers)}."
    else:
        yield f"{kept} no answers from {brought.name}."
    if not all(each.is_named for each in taken):
        yield "That is your own name. For someone else's labels, give --annotator NAME or a column named annotator."
    corrections = sum(each.edit for each in taken)
    if corrections:
        yield f"Answers that replace an earlier one by the same person: {corrections:,}. Both are stored."
    if choice.repeated:
        yield f"Identical {noun}s that share one of those answers: {choice.repeated:,}."
    if choice.known:
        yield f"Answers that the study has already: {choice.known:,}."
    reasons = sorted(choice.left.items(), key=lambda each: -len(each[1]))
    for reason, lines in reasons[:_MOST_REASONS]:
        yield f"Not kept, {counted(len(lines), noun)}{_where(lines)}: {reason}."
    others = [line for _, lines in reasons[_MOST_REASONS:] for line in lines]
    if others:
        yield f"Not kept, for other reasons: {counted(len(others), noun)}{_where(others)}."


def _where(lines: Sequence[int]) -> str:
    """SQuAD's JSON has no lines."""
    known = sorted(set(lines) - {0})
    more = " and others" if len(known) > _MOST_LINES else ""
    return f" ({files.numbered(known[:_MOST_LINES])}{more})" if known else ""
