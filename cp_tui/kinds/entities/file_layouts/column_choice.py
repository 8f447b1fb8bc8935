"""Which column of a column file has the words, and which has the entities' tags. Columns count from 0."""

import re
from collections.abc import Sequence
from pathlib import Path

from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.notices import say
from cp_tui.tables.understanding import LacksAColumn

_Rows = Sequence[Sequence[str]]  # the cells of some words' lines, which all have the same number of them
_NUMBER = re.compile(r"\d[\d.E+-]*")
_NOUN_PHRASES = {"B-NP", "I-NP"}


def with_tags(rows: _Rows) -> list[int]:
    """The first column counts only if no other has tags, since O is a word too."""
    width = len(rows[0])
    found = [at for at in range(width) if tagging.are_tags([cells[at] for cells in rows])]
    later = [at for at in found if at > 0]
    return later or (found if width > 1 else [])


def of_tags(path: Path, rows: _Rows, asked: str | None) -> int | None:
    """The last column of tags, unless it has far fewer than an earlier one, as a layer of nested entities does."""
    found = with_tags(rows)
    if asked:
        return _numbered(path, found, asked)
    # A parser's chunks look like entities.
    layers = [at for at in found if not any(cells[at] in _NOUN_PHRASES for cells in rows)] or found[-1:]
    if len(layers) < 2:
        return next(iter(layers), None)
    marked = {at: sum(cells[at] != "O" for cells in rows) for at in layers}
    chosen = max(at for at in layers if 2 * marked[at] >= max(marked.values()))
    other = max(at for at in layers if at != chosen)
    say(
        f"{path} has tags in {len(layers)} columns, and column {chosen + 1} is used. "
        f"For another, add an option such as --columns label={other + 1}"
    )
    return chosen


def _numbered(path: Path, found: Sequence[int], asked: str) -> int:
    numbers = [str(at + 1) for at in found]
    if asked in numbers:
        return int(asked) - 1
    remedy = f"Give a column's number: {' or '.join(numbers)}." if numbers else "Leave out --columns."
    raise LacksAColumn(f"{path} has no column of tags '{asked}'.", remedy)


def of_words(sentences: Sequence[_Rows], tag: int | None) -> int:
    """The first column that neither has the tags nor numbers the words or their sentences."""
    others = [at for at in range(len(sentences[0][0])) if at != tag]
    for at in others[:-1]:
        counts_from_one = all(rows[0][at] == "1" for rows in sentences)
        are_numbers = [bool(_NUMBER.fullmatch(cells[at])) for rows in sentences for cells in rows]
        if not counts_from_one and 2 * sum(are_numbers) <= len(are_numbers):
            return at
    return others[-1]
