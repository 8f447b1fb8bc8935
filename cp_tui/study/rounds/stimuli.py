"""The rows of a lab's sentence file, with the columns that only the lab understands."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cp_tui.seeding import digest
from cp_tui.study.storage.file import Study


class Stimulus(NamedTuple):
    item: str
    word: str | None  # This is the word that the file gives for the blank.
    columns: dict[str, str]


def add_stimuli(study: Study, found: Iterable[Stimulus]) -> int:
    """Stores the stimuli whose items the study has, and returns how many were new."""
    present = (each for each in found if study.value("SELECT 1 FROM items WHERE uid = ?", each.item))
    rows = ({"uid": digest(each.item, each.word, sorted(each.columns.items())), **each._asdict()} for each in present)
    with study.writing():
        return study.insert("stimuli", rows, "DO NOTHING")


def every(study: Study) -> list[Stimulus]:
    """Returns the stimuli in the order of their files."""
    rows = study.db.execute("SELECT item, word, columns FROM stimuli ORDER BY rowid")
    return [Stimulus(item, word, json.loads(columns)) for item, word, columns in rows]


def by_item(study: Study) -> dict[str, list[Stimulus]]:
    found = defaultdict(list)
    for each in every(study):
        found[each.item].append(each)
    return dict(found)


def column_names(found: Iterable[Stimulus], taken: Iterable[str]) -> dict[str, str]:
    """Names the stimuli's columns for a table, with a prefix wherever a name is already `taken`."""
    others = {name.lower() for name in taken}
    names = (name for each in found for name in each.columns)
    return {name: f"stimulus_{name}" if name.lower() in others else name for name in names}
