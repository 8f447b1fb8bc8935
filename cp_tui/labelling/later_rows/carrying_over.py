"""People's answers to identical rows of an older study, which a new study takes along with that study's model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cp_tui.annotation.answers import read_answer
from cp_tui.annotation.opinions import KEPT, LEARNING, PILOT, REVIEW, SIMULATED, Offered
from cp_tui.formats.base import Document
from cp_tui.labelling.certificate.certificate import as_an_earlier_one
from cp_tui.labelling.later_rows import matching
from cp_tui.notices import say
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.judgments import exposures, stored
from cp_tui.study.judgments.record import Judgment, item_of
from cp_tui.study.labelling import corpus, earlier_work, opinions, steps
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.earlier_work import CarriedAttempt, Carryover
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_list import ADD, MERGE, REMOVE, LabelList
from cp_tui.text.display import counted

IdHere = Callable[[str], str | None]


class Carried(NamedTuple):
    record: Carryover
    judgments: list[Judgment]
    seen: list[tuple[str, str]]  # who has seen their colleagues' answers, and to which item
    attempt: int  # The numbers go on from the older study's, or one --seed could draw its sample again.


def found_for(
    study: Study, labelling: Labelling, documents: Iterable[Document], models: Sequence[str]
) -> Carried | None:
    older = next(filter(label_lists.names_a_study, models), None)
    if not older:
        return None
    with Study.open(Path(older), upgrade=False) as other, other.reading():
        theirs = corpus.find(other)
        if not theirs or theirs.task.name != labelling.task.name:
            return None
        state = LabellingState(other)
        units = _units_here(state, list(corpus.documents(other, theirs)), labelling, list(documents))
        given = [each for each in _by_people(other) if state.first_like(each.unit) in units]
        here = _ids_here(theirs, labelling)
        if given and here is None:
            say(f"The answers in {Path(older).name} were given under other labels, so none is carried over.")
        if here is None:
            return None
        given = _that_still_hold(given, state, labelling)
        people = _names_here(study, {each.annotator for each in given})
        judgments = [
            _as_here(each, units[state.first_like(each.unit)], people[each.annotator], here, labelling)
            for each in given
            if each.annotator in people
        ]
        if not judgments:
            return None
        seen_by = exposures.names_by_item(other)
        seen = [(name, item_of(units[unit])) for unit in units for name in seen_by.get(item_of(unit), ())]
        people = _names_here(study, {name for name, _ in seen})
        seen = [(people[name], item) for name, item in seen if name in people]
        attempt = steps.next_attempt(other) if state.freeze else theirs.attempt
        return Carried(_record(other, state, judgments), judgments, seen, attempt)


def _units_here(
    state: LabellingState, theirs: Sequence[Document], labelling: Labelling, own: Sequence[Document]
) -> dict[int, int]:
    """For the older study's units, the numbers of those that look the same here."""
    places = matching.places_among(
        (matching.as_seen(state.labelling, each) for each in theirs),
        (matching.as_seen(labelling, each) for each in own),
    )
    their_starts, own_starts = ([*accumulate(map(len, side), initial=0)] for side in (theirs, own))
    return {
        their_starts[number] + word: own_starts[place] + word
        for number, place in enumerate(places)
        if place is not None
        for word in range(len(theirs[number]))
    }


def _by_people(other: Study) -> list[Judgment]:
    left_out = {*SIMULATED, *names.excluded(other)}
    return [each for each in opinions.history(other) if each.annotator not in left_out and not each.set_aside]


def _ids_here(theirs: Labelling, labelling: Labelling) -> IdHere | None:
    """It is None unless both studies offer the same choice."""
    their_labels, own_labels = theirs.task.labels, labelling.task.labels
    own = {own_labels.name_of(label): label for label in own_labels.ids}
    if theirs.several != labelling.several or set(map(their_labels.name_of, their_labels.ids)) != set(own):
        return None
    return {label: own[their_labels.name_of(label)] for label in their_labels.ids}.get


def _that_still_hold(given: Sequence[Judgment], state: LabellingState, labelling: Labelling) -> list[Judgment]:
    """A unit brings all its history since the labels last changed, unless that ends in a skip."""
    labels = state.labelling.task.labels
    changes = labels.changes if isinstance(labels, LabelList) else ()
    changed_at = max((each.created_at for each in changes if each.kind in (ADD, MERGE, REMOVE)), default="")
    by_unit: dict[int, list[Judgment]] = defaultdict(list)
    for each in given:
        has_these_labels = set(each.answer.labels) <= set(labels.ids) and not labels.added_since(each.additions)
        if has_these_labels and each.created_at > changed_at:
            by_unit[state.first_like(each.unit)].append(each)
    if labelling.overlap > 1:
        by_unit = {unit: history for unit, history in by_unit.items() if all(map(_is_blind, history))}
    histories = {unit: [each.opinion(labelling.task) for each in history] for unit, history in by_unit.items()}
    settled = opinions.settled(histories, state.labelling.overlap)
    return [each for unit, history in by_unit.items() if not settled[unit].answer.is_skip for each in history]


def _is_blind(judgment: Judgment) -> bool:
    return judgment.is_a_review or not judgment.suggested


def _names_here(study: Study, people: Iterable[str]) -> Mapping[str, str]:
    directory, excluded = names.Directory(study), names.excluded(study)
    found = directory.resolved(name for name in sorted(people) if not directory.is_erased(name))
    return {theirs: own for theirs, own in found.items() if own not in excluded}


def _as_here(given: Judgment, unit: int, annotator: str, here: IdHere, labelling: Labelling) -> Judgment:
    """It keeps its time. Whatever it was asked for there, here it came before the freeze."""
    answer, offered = given.answer.relabelled(here), _offered_here(given.offered, here, labelling)
    assert answer
    return replace(
        Judgment.of_answer(item_of(unit), annotator, answer, offered, given.suggested),
        uid=digest("carried", given.uid, labelling.uid),
        created_at=given.created_at,
        seconds=given.seconds,
        stage=given.stage if given.stage in (KEPT, PILOT, REVIEW) else LEARNING,
        edit=given.edit,
        additions=len(labelling.task.labels.added_at),
    )


def _offered_here(offered: Offered, here: IdHere, labelling: Labelling) -> Offered:
    found = {}
    for key, chance in offered.items():
        if labelling.kind.mode.marks_text:
            proposal = read_answer(key).relabelled(here)
            own = proposal.key if proposal else None
        else:
            own = here(key)
        if own:
            found[own] = chance
    return found


def _record(other: Study, state: LabellingState, judgments: Sequence[Judgment]) -> Carryover:
    certificate = as_an_earlier_one(state)
    attempts = [
        CarriedAttempt(str(it.goal.error), it.goal.find, str(it.goal.recall), it.overlap, it.sample, it.units)
        for it in ([] if certificate else state.attempts)
    ]
    answers = len({(each.item, each.annotator, each.is_a_review) for each in judgments})
    uid = digest(corpus.started_at(other), certificate, attempts, answers)
    return Carryover(uid, other.path.name.encode(errors="replace").decode(), answers, certificate, attempts)


def store(study: Study, carried: Carried) -> None:
    """Call this in the transaction that starts the labelling."""
    earlier_work.add_carryover(study, carried.record)
    corpus.set_terms(study, replace(corpus.require(study), attempt=carried.attempt))
    for judgment in carried.judgments:
        stored.append(study, judgment)
    for name, item in carried.seen:
        exposures.record(study, name, [item], exposures.COLLEAGUES)


def tell(carried: Carried, labelling: Labelling) -> None:
    record, units = carried.record, len({each.item for each in carried.judgments})
    answers, same = counted(record.answers, "answer"), counted(units, f"identical {labelling.noun}")
    say(f"Carried over {answers} that people gave to {same} in {record.study}.")
    if record.attempts:
        confidence = steps.confidence_after(len(record.attempts) + 1)
        say(
            f"That study drew {counted(len(record.attempts), 'sample')} that people did not take to a certificate. "
            f"Each counts as an attempt here, so the confidence will be {confidence:.0%}."
        )
