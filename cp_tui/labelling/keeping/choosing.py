"""Which of a file's labels a study takes as people's answers, and why it leaves each of the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import KEPT, SIMULATED, Opinion
from cp_tui.errors import CpTuiError
from cp_tui.labelling.keeping.brought import Brought, LabelSource
from cp_tui.labelling.keeping.matching import UNKNOWN_TEXT, DocumentFinder, Own
from cp_tui.labelling.keeping.own_list import with_any_labels
from cp_tui.study.labelling import opinions
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import LABEL, plain_name
from cp_tui.tasks.label_sets import ClosedLabels

SAMPLED = "they are in the certificate's sample, which is answered only on the screen"
ANSWERED = "the study has another answer, which stands. It can be changed on the screen, or in `cp-tui review`"
NOT_FIRST = "they have an opinion already, and a file gives only the first"
CONFLICTING = "the file gives the same text different labels"
EXCLUDED = "they are the answers of someone who is excluded or erased"
REMOVED = "their label has been removed from the study"
AUDITED = (
    "they are the very labels that this study audits. Put a person's answers in a column with a new name, and give "
    "--columns label=NAME"
)


class Given(NamedTuple):
    unit: int
    answer: Answer
    giver: str
    line: int
    is_named: bool  # The file or the user said who gave it.
    is_exported: bool
    edit: bool = False


@dataclass
class Choice:
    taken: list[Given] = field(default_factory=list)
    repeated: int = 0  # the labels that go with one of those, on an identical row
    known: int = 0  # the labels that the study has already
    left: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # each one's line, by the reason


def _given_in(study: Study, state: LabellingState, brought: Brought, choice: Choice) -> Iterator[Given]:
    """The file's labels that are a person's answers to this study's question. The others are noted in `choice`."""
    labelling, finder, sources = state.labelling, DocumentFinder(study, state.labelling), iter(brought.sources)
    kind, labels = labelling.kind, with_any_labels(labelling.task).labels
    givers, for_all = _Givers(study, brought), _why_under_other_labels(state, brought)
    for document in brought.documents:
        own, line = finder.find(document), document.first_line
        written = document.labels_in(labels.column)
        cells = kind.cells_for(own.document, document) if isinstance(own, Own) else written
        for place, source in enumerate(islice(sources, len(document))):
            if not written[place]:
                continue
            if source.why_not or isinstance(own, str) or not cells[place]:
                choice.left[source.why_not or (own if isinstance(own, str) else UNKNOWN_TEXT)].append(line)
                continue
            key, giver = labels.stored(cells[place]), givers.of(source)
            answer = kind.answer(key) if key else None
            if not answer or not giver:
                choice.left[EXCLUDED if answer else REMOVED].append(line)
                continue
            why_not = _why_no_label(state, answer) or _why_audited(state, brought, own, place, answer) or for_all
            if why_not:
                choice.left[why_not].append(line)
                continue
            is_named = bool(source.giver or brought.annotator)
            yield Given(own.first_unit + place, answer, giver, line, is_named, source.is_exported)


class _Givers:
    def __init__(self, study: Study, brought: Brought) -> None:
        directory, excluded = names.Directory(study), names.excluded(study)
        written = dict.fromkeys(each.giver for each in brought.sources if not each.why_not)
        checked = {name: names.given_or_own(name or brought.annotator) for name in written}
        here = directory.resolved(checked.values())
        self._names = {
            key: here[name]
            for key, name in checked.items()
            if here[name] not in excluded and not directory.is_erased(name)
        }

    def of(self, source: LabelSource) -> str | None:
        """Their name in the study, unless their part in it has ended."""
        return self._names.get(source.giver)


def _why_no_label(state: LabellingState, answer: Answer) -> str:
    labels = state.labelling.task.labels
    if not isinstance(labels, ClosedLabels):
        return ""
    try:
        for label in answer.labels:
            if label not in labels.positions:
                labels.read(label)
    except CpTuiError as error:
        return str(error).removesuffix(".")
    return ""


def _why_audited(state: LabellingState, brought: Brought, own: Own, place: int, answer: Answer) -> str:
    """In a copy of the audited file, a label that nobody changed cannot be told from one that nobody read."""
    labelling, labels = state.labelling, state.labelling.task.labels
    if not labelling.audit:
        return ""
    key = labels.stored(own.document.labels_in(labels.column)[place])
    audited_columns = set(map(plain_name, next(labelling.format.beside_labels([own.document])).cells))
    written = brought.column.replace("_in_file", "")  # An export renames the audited column.
    spellings = {brought.column, written, written.partition(".")[0]}  # A nested field is part of a column.
    # Where the audited file has no names for its columns, nothing shows that this one is new.
    has_its_own_column = bool(audited_columns) and spellings.isdisjoint({LABEL, *audited_columns})
    return AUDITED if key and labelling.kind.answer(key) == answer and not has_its_own_column else ""


def _why_under_other_labels(state: LabellingState, brought: Brought) -> str:
    """An answer says nothing about a label that could not be given, and a file does not show when it was filled in."""
    labels = state.labelling.task.labels
    offered = set(map(ClosedLabels.folded, brought.chosen_from))
    lacking = [name for name in map(labels.name_of, labels.added_since(0)) if ClosedLabels.folded(name) not in offered]
    if not lacking:
        return ""
    return (
        f"they may have been given before '{lacking[0]}' was added. If it was on the list that people chose from, "
        "give that list with --labels FILE"
    )


def choose(study: Study, brought: Brought) -> Choice:
    state, choice, by_unit = LabellingState(study), Choice(), defaultdict[int, list[Given]](list)
    for each in _given_in(study, state, brought, choice):
        # With two opinions, dropping the rows on which people differ would flatter their agreement.
        if state.labelling.overlap > 1 and by_unit[each.unit] and by_unit[each.unit][0].giver != each.giver:
            choice.left[NOT_FIRST].append(each.line)
        else:
            by_unit[each.unit].append(each)
    sampled, of_the_excluded = state.sampled, opinions.of_the_excluded(study)
    for unit, given in by_unit.items():
        first, history = given[0], state.histories.get(unit, [])
        if any(each.answer != first.answer for each in given):
            why_not = CONFLICTING
        elif _is_known(first, history):
            choice.known += len(given)
            continue
        elif unit in sampled:
            why_not = SAMPLED
        elif (first.is_exported or not first.is_named) and first.answer in of_the_excluded.get(unit, ()):
            why_not = EXCLUDED
        else:
            why_not = _why_not_after(history, first, state.labelling.overlap)
        if why_not:
            choice.left[why_not] += [each.line for each in given]
        else:
            choice.taken.append(first._replace(edit=any(each.annotator == first.giver for each in history)))
            choice.repeated += len(given) - 1
    return choice


def _is_known(given: Given, history: Sequence[Opinion]) -> bool:
    latest = {each.annotator: each.answer for each in history if each.annotator not in SIMULATED}
    if given.is_named and not given.is_exported and given.giver not in latest:
        return False
    return given.answer in latest.values()


def _why_not_after(history: Sequence[Opinion], given: Given, overlap: int) -> str:
    """A file gives a unit's first opinion. Its giver may correct that, but an older file never undoes a correction."""
    counting = history
    if overlap == 1:
        counting = [each for each in history if not each.answer.is_skip and each.annotator not in SIMULATED]
    is_theirs = all(each.annotator == given.giver and each.stage == KEPT for each in counting)
    is_new = all(each.answer != given.answer for each in history if each.annotator == given.giver)
    if is_new and (not counting or (is_theirs and given.is_named and not given.is_exported)):
        return ""
    agrees = any(each.answer == given.answer and each.annotator != given.giver for each in counting)
    return NOT_FIRST if agrees or (overlap > 1 and not is_theirs) else ANSWERED
