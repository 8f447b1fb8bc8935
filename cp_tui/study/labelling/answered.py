"""How a corpus's answered units appear in a list."""

from collections.abc import Collection

from cp_tui.annotation.opinions import SAMPLING
from cp_tui.study.answering.finding import Described
from cp_tui.study.judgments.record import item_of, unit_of
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study


def key_of(labelling: Labelling, unit: int) -> str:
    return f"{labelling.noun}-{unit + 1}"


def why_no_doubts(study: Study) -> str:
    if waiting.progress(study).stage == SAMPLING:
        return "This list is closed until the sample is complete, since it would point at the sample's errors."
    return ""


class Texts:
    """Each unit's text on one line. Reading them is the slow part of a list, so they are kept."""

    def __init__(self, study: Study) -> None:
        self._locate = corpus.Locator(study)
        self._known: dict[str, Described] = {}

    def of(self, labelling: Labelling, subjects: Collection[str]) -> dict[str, Described]:
        for unit in sorted(unit_of(subject) for subject in subjects if subject not in self._known):
            query, _, display = self._locate(labelling, unit)
            asked = [f"{query.words[query.asked[0]]}:"] if query.asked else []
            text = " ".join([*asked, *query.parts, *(cell for _, cell in display.beside)])
            self._known[item_of(unit)] = Described(key_of(labelling, unit), text)
        return self._known
