"""Finding a study's documents again in another file, wherever they stand in it."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.text.display import counted, shortened

_QUOTED_CHARACTERS = 60


class Arranged(NamedTuple):
    documents: list[Document]  # the file's, with the study's own first and in their old order
    file_order: list[int]  # their numbers in the file's order, or none if that is the same


def as_seen(labelling: Labelling, document: Document) -> tuple:
    """An answer holds for any document of which a person would have seen the same."""
    return labelling.format.shown(document, labelling.show).identity


def have_the_same_texts(labelling: Labelling, own: Iterable[Document], theirs: Iterable[Document]) -> bool:
    """Whether people would see just the same in both, in whatever order and whatever labels have been filled in."""
    return Counter(as_seen(labelling, each) for each in own) == Counter(as_seen(labelling, each) for each in theirs)


def places_among(wanted: Iterable[Hashable], present: Iterable[Hashable]) -> list[int | None]:
    """Where each wanted key stands among the present ones. Equal keys are paired off in their order."""
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for place, key in enumerate(present):
        free[key].append(place)
    return [free[key].popleft() if free[key] else None for key in wanted]


def _as_audited(labelling: Labelling, document: Document) -> tuple:
    """The labels that an audit checks must not change under it either."""
    if not labelling.audit:
        return as_seen(labelling, document)
    labels = tuple(document.labels_in(labelling.task.labels.column))
    return as_seen(labelling, document), labels, getattr(document, "confidence", None)


def arranged(labelling: Labelling, own: Sequence[Document], theirs: Sequence[Document], file: str) -> Arranged | None:
    """It is None if the file has none of the study's documents. One that lacks only some is refused."""
    places = places_among(*([_as_audited(labelling, each) for each in side] for side in (own, theirs)))
    kept = [place for place in places if place is not None]
    if len(kept) < len(own):
        if {as_seen(labelling, each) for each in own}.isdisjoint(as_seen(labelling, each) for each in theirs):
            return None
        raise _lacks_some(labelling, own, theirs, places, file)
    in_study_order = [*kept, *sorted(set(range(len(theirs))).difference(kept))]
    file_order = sorted(range(len(theirs)), key=in_study_order.__getitem__)
    is_the_same = file_order == list(range(len(theirs)))
    return Arranged([theirs[place] for place in in_study_order], [] if is_the_same else file_order)


def _lacks_some(
    labelling: Labelling, own: Sequence[Document], theirs: Sequence[Document], places: list[int | None], file: str
) -> CpTuiError:
    noun, first = labelling.format.document, places.index(None)
    before = places[first - 1] if first else None
    its_place = 0 if before is None else before + 1
    if its_place >= len(theirs) or its_place in places:
        fate = "is gone"
    else:
        fate = _difference(labelling, own[first], theirs[its_place])
    return CpTuiError(
        f"Of the {counted(len(own), noun)} in this study, {file} has changed or lost {places.count(None):,}, so "
        f"nothing was added. The first is {noun} {first + 1:,}, {_quoted(own[first])}, which {fate}.",
        "A study has one corpus, which can only grow. Mend the file, and give the same --columns as before. Or start "
        "another study with --models THIS.db --study NEW.db, which keeps the answers to whatever is unchanged.",
    )


def _difference(labelling: Labelling, old: Document, new: Document) -> str:
    if list(old.parts) != list(new.parts):
        return f"has given way to {_quoted(new)}"
    if as_seen(labelling, old) != as_seen(labelling, new):
        return "differs in a column that is shown" if labelling.show else "is divided into other words"
    return "now comes with another label or confidence than the one that is being checked"


def _quoted(document: Document) -> str:
    return f"'{shortened(' '.join(document.parts), _QUOTED_CHARACTERS)}'"
