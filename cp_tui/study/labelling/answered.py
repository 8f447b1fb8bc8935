"""A corpus's answered units as entries of a list: one person's own, or everyone's for a review."""

from collections.abc import Set

from cp_tui.annotation.opinions import REVIEW, SAMPLING
from cp_tui.study.answering import notes
from cp_tui.study.answering.finding import Entry
from cp_tui.study.labelling import corpus, opinions, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study


def key_of(labelling: Labelling, unit: int) -> str:
    return f"{labelling.noun}-{unit + 1}"


def unit_of(key: str) -> int:
    return int(key.rpartition("-")[2]) - 1


def why_no_doubts(study: Study) -> str:
    if waiting.progress(study).stage == SAMPLING:
        return "This list is closed until the sample is complete, since it would point at the sample's errors."
    return ""


class Texts:
    """Each unit's text on one line. Reading them is the slow part of a list, so they are kept."""

    def __init__(self, study: Study) -> None:
        self._locate = corpus.Locator(study)
        self._known: dict[int, str] = {}

    def of(self, labelling: Labelling, units: Set[int]) -> dict[int, str]:
        for unit in sorted(units - self._known.keys()):
            query, _, display = self._locate(labelling, unit)
            asked = [f"{query.words[query.asked[0]]}:"] if query.asked else []
            self._known[unit] = " ".join([*asked, *query.parts, *(cell for _, cell in display.beside)])
        return self._known


def own_entries(study: Study, annotator: str, texts: Texts) -> list[Entry]:
    with study.reading():
        labelling, asked, left = corpus.require(study), opinions.asked_of(study, annotator), notes.on_units(study)
        backs = {unit: back for back, unit in reversed(list(enumerate(asked, start=1)))}
        latest = {each.unit: each for each in opinions.by_person(study, annotator) if each.stage != REVIEW}
        text, found = texts.of(labelling, backs.keys()), []
    for unit in dict.fromkeys(asked):
        if answer := latest[unit].answer.relabelled(labelling.task.labels.present):
            latest[unit].answer, own = answer, [note for note in left.get(unit, ()) if note.annotator == annotator]
            found.append(Entry(key_of(labelling, unit), text[unit], answer, [latest[unit]], own, backs[unit]))
    return found
