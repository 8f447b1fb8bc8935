"""A round's items as a table, each with its settled answer."""

from collections import Counter

from cp_tui.annotation.opinions import people_who_answered
from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.formats.table import TableRow
from cp_tui.study.answering import notes
from cp_tui.study.rounds import items, retirements, reviews, stimuli
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.stimuli import Stimulus
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

SETTLED, DISPUTED, UNANSWERED, RETIRED = "settled", "waiting for `cp-tui review`", "with no answer", "retired"


def table(study: Study, task: Task, only_round: str | None) -> tuple[LabelledCorpus[TableRow], Counter[str]]:
    """Returns a row for each row of the lab's files and for each other item, and the rows' counts by state.

    Only a settled row has a label. It is a list if several can fit, and otherwise one name.
    """
    found = {item.uid: item for item in items.of_task(study, task) if item.counts and only_round in (None, item.round)}
    listed = [each for each in stimuli.every(study) if each.item in found]
    from_files = {each.item for each in listed}
    listed += [Stimulus(uid, item.original, {}) for uid, item in found.items() if uid not in from_files]

    answers, retired, labels, states = reviews.settled(study, task), retirements.retired(study), [], Counter[str]()
    awaiting, left = reviews.awaiting_review(study, task, found.values()), notes.by_subject(study)
    for item in (found[each.item] for each in listed):
        settled = answers.get(item.uid)
        if item.uid in retired:
            state = RETIRED
        elif item.uid in awaiting:
            state = DISPUTED
        else:
            state = UNANSWERED if not settled or settled.answer.is_skip else SETTLED
        states[state] += 1
        ids = settled.answer.labels if settled and state == SETTLED else ()
        names = [item.spellings.get(label) or task.labels.name_of(label) for label in ids]
        label, note = "|".join(names) if task.has_one_answer else names, notes.joined(left.get(item.uid, ()))
        people = people_who_answered([*settled.opinions, settled.by]) if settled else 0
        has_all = state == SETTLED and bool(settled and (settled.is_reviewed or people >= item.overlap))
        labels.append(
            Labelled(label, "person" if state == SETTLED else "", note=note, opinions=people, settled=has_all)
        )
    rows = [_row(task, found[each.item], each, each.item in from_files) for each in listed]
    return LabelledCorpus(task, lambda: rows, labels), states


def _row(task: Task, item: Item, stimulus: Stimulus, from_a_file: bool) -> TableRow:
    parts = [item.query.marked_text] if item.query.asked else item.query.parts
    known = [("label" if from_a_file else "original", task.labels.name_of(stimulus.word))] if stimulus.word else []
    cells = [*zip(task.scope.fields, parts, strict=False), *stimulus.columns.items(), ("item", item.uid), *known]
    return TableRow(parts, "", cells)
