"""CoNLL's column files: a word on each line. They come back line for line, with the tag column filled or added."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from cp_tui.annotation.answers import Entities
from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.kinds.entities.file_layouts.sentences import EntitySentence, entities_of
from cp_tui.text import files
from cp_tui.text.query import Query

SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_LINES_EXAMINED = 200


def _cells(line: str) -> list[str]:
    return line.rstrip().split("\t") if "\t" in line.strip() else line.split()


def looks_like_one(path: Path) -> bool:
    """For a .tsv or .txt file, which might also be a table or prose."""
    rows = [_cells(line) for line in islice(files.lines(path), _LINES_EXAMINED) if line.strip() and line[0] not in "#-"]
    return bool(rows) and all(any(map(tagging.TAG.fullmatch, cells[1:])) for cells in rows)


def _word_lines(path: Path, lines: Sequence[str]) -> dict[int, list[str]]:
    """Each word's cells by its line's index.

    A line that starts with # is a word only if it is shaped like the others.
    """
    rows = {at: _cells(line) for at, line in enumerate(lines) if line.strip() and not line.startswith("-DOCSTART-")}
    plain = [cells for cells in rows.values() if not cells[0].startswith("#")]
    if not plain:
        raise CpTuiError(f"{path} has no words.")
    ((width, _),), tagged = Counter(map(len, plain)).most_common(1), _tag_column(plain)
    tabbed = any("\t" in lines[at].strip() for at in rows if not rows[at][0].startswith("#"))
    for at, cells in list(rows.items()):
        fits = len(cells) == width and (tagged is None or tagging.TAG.fullmatch(cells[tagged]))
        if cells[0].startswith("#") and not (fits and ("\t" in lines[at]) == tabbed):
            del rows[at]
        elif len(cells) != width:
            raise files.fault(path, at + 1, f"this line has {len(cells)} columns, and the others have {width}.")
        elif not fits and tagged is not None:
            raise files.fault(path, at + 1, f"'{cells[tagged][:40]}' is no tag such as O, B-PER or I-PER.")
    return rows


def _tag_column(rows: Sequence[Sequence[str]]) -> int | None:
    """The last column that mostly holds tags. An earlier one may hold a parser's chunks."""
    width = max(map(len, rows))
    shares = {at: sum(len(row) > at and bool(tagging.TAG.fullmatch(row[at])) for row in rows) for at in range(1, width)}
    return max((at for at, count in shares.items() if 2 * count > len(rows)), default=None)


def read(path: Path, type_id: Callable[[str], str] | None) -> Iterator[EntitySentence]:
    """Lines that hold no word go with the next sentence. `type_id` is None if the file's entities are not wanted."""
    lines = [line.rstrip("\r\n") for line in files.lines(path)]
    rows, groups, is_open = _word_lines(path, lines), list[list[int]](), False
    for at, line in enumerate(lines):
        if at in rows and not is_open:
            groups.append([])
        if at in rows:
            groups[-1].append(at)
        is_open = at in rows or (is_open and line.startswith("#"))
    tag, width = _tag_column(list(rows.values())), len(rows[groups[0][0]])
    numbered = width > 1 + (tag == 1) and all(rows[group[0]][0] == "1" for group in groups)
    tags = [[rows[at][tag] for at in group] if tag else [] for group in groups]
    scheme, start = tagging.scheme_of(tags), 0
    for group, given in zip(groups, tags, strict=True):
        end, query = (
            group[-1] + 1 if group is not groups[-1] else len(lines),
            Query.from_words([rows[at][numbered] for at in group]),
        )
        source = {"lines": lines[start:end], "at": [at - start for at in group], "tag": tag, "scheme": scheme}
        culprit = group[0]
        try:
            marked = []
            for first, after, name in tagging.chunks(given) if type_id else ():
                assert type_id
                culprit = group[first]
                marked.append((query.spans[first][0], query.spans[after - 1][1], type_id(name)))
            known = entities_of(query.text, marked).key if type_id and tag else ""
            yield EntitySentence(query.text, query.spans, known, source, group[0] + 1)
        except CpTuiError as error:
            raise files.fault(path, culprit + 1, error) from error
        start = end


def written(sentence: EntitySentence, answer: Entities, name_of: Callable[[str], str]) -> str:
    firsts, lasts = ({span[side]: at for at, span in enumerate(sentence.words)} for side in (0, 1))
    marked = [(firsts[it.start], lasts[it.end] + 1, name_of(it.label).replace(" ", "_")) for it in answer.entities]
    source = sentence.source
    tags = tagging.tags_for(len(sentence.words), marked, source.get("scheme", tagging.IOB2))
    if "lines" not in source:
        return "".join(f"{word}\t{tag}\n" for word, tag in zip(sentence.query().tokens, tags, strict=True)) + "\n"
    lines = list(source["lines"])
    for at, tag in zip(source["at"], tags, strict=True):
        has_tabs = "\t" in lines[at].strip()
        if source["tag"] is None:
            lines[at] = f"{lines[at].rstrip()}{' ' if ' ' in lines[at].strip() and not has_tabs else chr(9)}{tag}"
        else:
            cell = list(re.finditer(r"(?<![^\t])[^\t]*" if has_tabs else r"\S+", lines[at].rstrip()))[source["tag"]]
            lines[at] = f"{lines[at][: cell.start()]}{tag}{lines[at][cell.end() :]}"
    return "".join(f"{line}\n" for line in lines)
