"""Knowing a study's own file again, although it is read differently today than when the study was made."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cp_tui.formats.base import Document
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import plain_name
from cp_tui.text import files
from cp_tui.text.tidying import tidy

_NO_LETTER = re.compile(r"_x000D_|[\W_]", re.IGNORECASE)
_LOST_BEFORE = ("text", "nan")  # Version 0.2 took the first for a header, and the second for a text.


def letters(*texts: str) -> str:
    """Quoting, spacing and the division into words make no difference to these."""
    return _NO_LETTER.sub("", "".join(texts))


def _letters_of(documents: Iterable[Document]) -> list[str]:
    return [letters(*each.parts) for each in documents if plain_name(" ".join(each.parts)) not in _LOST_BEFORE]


def _stand_in_order(parts: Iterable[str], whole: str) -> bool:
    position = 0
    for part in parts:
        if (found := whole.find(part, position)) < 0:
            return False
        position = found + len(part)
    return True


def was_read_otherwise(study: Study, labelling: Labelling, file: Path, documents: Sequence[Document]) -> bool:
    """Whether a study from version 0.2 holds this file's texts. CoNLL-U is read as it always was."""
    if labelling.learner > 1 or file.suffix.lower() in (".conllu", ".conll"):
        return False
    stored = list(corpus.documents(study, labelling))
    then, now = _letters_of(stored), _letters_of(documents)
    if "".join(then) == "".join(now):
        labels = ([it for each in found for it in each.labels_in("")] for found in (stored, documents))
        return not labelling.audit or len(stored) != len(documents) or _same_labels(*labels)
    if file.name != labelling.file or file.suffix.lower() not in (".txt", ".csv", ".tsv"):
        return False
    # It took more for text than is taken today, such as the tags of RIS, or a survey's further headers.
    words = (letters(word) for each in documents for part in each.parts for word in part.split())
    return _stand_in_order(then, letters(*map(tidy, files.lines(file)))) and _stand_in_order(words, "".join(then))


def _same_labels(then: Sequence[str], now: Sequence[str]) -> bool:
    """A label that a person had rejected in Prodigy is none today."""
    return all(today in (before, "") for before, today in zip(then, now, strict=True))
