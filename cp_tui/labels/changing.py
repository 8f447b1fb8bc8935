"""`labels`: the list with its counts, after any changes. They are stored all together or not at all."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.labels.editing import Edits
from cp_tui.notices import say
from cp_tui.requests import StudyRequest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, steps, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.rounds import items, reviews
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tasks import OWN_LABELS, Task, task_named
from cp_tui.tasks.label_list import ADD, MERGE, REMOVE, Change, LabelList
from cp_tui.tasks.own_labels import fewest, list_of, require_writable, task_with
from cp_tui.text.display import counted


@dataclass(frozen=True, kw_only=True)
class LabelsRequest(StudyRequest):
    edits: Edits = field(default_factory=Edits)


class ListedLabel(NamedTuple):
    name: str
    description: str
    key: str | None
    judged: int  # the units and items whose settled answer has it
    examples: Sequence[str]


class Listing(NamedTuple):
    labels: list[ListedLabel]
    history: list[tuple[str, str]]  # the time of each change, and what it was


def labels(request: LabelsRequest, confirm: Callable[[str], None] = say) -> Listing:
    """`confirm` hears first of a change that ends an attempt, and may raise an error to stop it."""
    with request.open() as study:
        labelling = corpus.find(study)
        task = label_lists.present(study) if study.settings.labels else labelling.task if labelling else None
        task = task or label_lists.bound(study, OWN_LABELS)
        if request.edits != Edits():
            _change(study, task, request.edits.changes(list_of(task), fewest(task)), confirm)
        return _listing(study, label_lists.present(study) if study.settings.labels else task)


def _listing(study: Study, task: Task) -> Listing:
    with study.reading():
        answers = list(reviews.settled(study, task).values())
        if _labelling_of(study, task):
            answers += LabellingState(study).settled.values()
    own, counts = task.labels, Counter(label for each in answers for label in each.answer.labels)
    listed = [
        ListedLabel(own.name_of(it), own.explain(it), own.key_of(it) or None, counts[it], own.examples_of(it))
        for it in own.ids
    ]
    return Listing(listed, [(it.created_at, words) for it, words in own.history] if isinstance(own, LabelList) else [])


def _labelling_of(study: Study, task: Task) -> Labelling | None:
    labelling = corpus.find(study)
    return labelling if labelling and labelling.task.name == task.name else None


def _change(study: Study, task: Task, changes: Sequence[Change], confirm: Callable[[str], None]) -> None:
    before, kinds, labelling = list_of(task), {change.kind for change in changes}, _labelling_of(study, task)
    after = task_with(before.first, (*before.changes, *changes), task_named(task.name), before.column)
    require_writable(after, bool(labelling and labelling.several))
    merged_into = [after.labels.present(each.value) for each in changes if each.kind == MERGE]
    widens_the_search = False
    if labelling:
        refusal = labelling.goal.why_not_to_change(before, after.labels)
        if refusal:
            raise CpTuiError(refusal)
        widens_the_search = any(map(labelling.goal.depends_on, merged_into))
    is_a_new_question = bool(kinds & {ADD, REMOVE}) or widens_the_search
    if labelling and labelling.is_unread:
        from cp_tui.labelling.reading import first_reading

        first_reading.read_the_rest(study)
    changes_rounds = kinds & {ADD, MERGE, REMOVE} and task in items.tasks(study)
    if changes_rounds:
        from cp_tui.labels import in_rounds

        in_rounds.require_no_trial(study, task)
    ends_the_attempt = labelling and is_a_new_question and steps.freeze_uid(study)
    if ends_the_attempt:
        confidence = steps.confidence_after(len(steps.attempts(study)) + 1)
        confirm(
            "This change of labels alters the question that the sample answered, so any certificate is withdrawn. "
            f"Every answer is kept, the model learns again, and a new attempt has a confidence of {confidence:.0%}."
        )
    evidence = _first_guesses(study, labelling, after, changes) if labelling and labelling.kind.has_an_encoder else {}

    def store() -> None:
        if label_lists.present(study) != task or (
            labelling and is_a_new_question and steps.freeze_uid(study) != ends_the_attempt
        ):
            raise CpTuiError(
                "The labels changed or the sample was drawn meanwhile. Nothing was changed.", "Run this again."
            )
        if labelling and corpus.require(study).uid != labelling.uid:
            raise CpTuiError("Rows were added meanwhile. Nothing was changed.", "Run this again.")
        waiting.bring_up_to_date(study)
        label_lists.append(study, changes, evidence)
        if ends_the_attempt:
            corpus.set_terms(study, replace(corpus.require(study), attempt=steps.next_attempt(study)))
        if labelling and kinds & {ADD, MERGE, REMOVE}:
            waiting.start_afresh(study)

    backups.back_up_before_change(study.path)
    if changes_rounds:
        in_rounds.relabel(study, task, after, store)
    else:
        with study.writing():
            store()
    if labelling and is_a_new_question:
        from cp_tui.labelling.planning.planner import Planner  # It loads PyTorch.

        again = Planner(study).plan_again()
        if again:
            say(f"People will next take a second look at {counted(again, labelling.noun)}.")


def _first_guesses(study: Study, labelling: Labelling, task: Task, changes: Sequence[Change]) -> dict[Change, bytes]:
    added = {each.label: each for each in changes if each.kind == ADD and each.label in task.labels.ids}
    if not added:
        return {}
    from cp_tui.labels import first_guesses

    try:
        return {added[it]: odds for it, odds in first_guesses.log_odds(study, labelling, task, [*added]).items()}
    except CpTuiError as error:
        say(f"The model will learn the new label from answers alone, since its encoder is not here. {error.cause}")
        return {}
