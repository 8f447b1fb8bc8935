"""CoNLL's column files: a word on each line. They come back line for line, with the tag column filled or added."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui.annotation.answers import Entities
from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.file_layouts import column_choice, joined_tags, tagging
from cp_tui.kinds.entities.file_layouts.sentences import EntitySentence, entities_of
from cp_tui.notices import say
from cp_tui.text import files
from cp_tui.text.query import Query

SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_LINES_EXAMINED = 200
_DOCUMENT_START = re.compile(r"(O\s+)?-DOCSTART-")
_QUOTED_TAG = re.compile(r'\s"(O|[BI]-\w+)"$')
_WEBANNO = "#FORMAT=WebAnno"
_NAME_FOR_TAGS = re.compile(r"(?i)((ner|ne|bio|iob2?)[_-]?)?(tags?|labels?)|ner|entity")


class _Word(NamedTuple):
    at: int  # its line's index
    form: str
    tag: str


def _cells(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.rstrip().split("\t")] if "\t" in line.strip() else line.split()


def _lines(path: Path) -> Iterator[str]:
    """Files that were joined may each begin with a byte-order mark."""
    return (line.rstrip("\r\n").lstrip("\ufeff") for line in files.lines(path))


def looks_like_one(path: Path) -> bool:
    """For a .tsv or .txt file, which might also be a table or prose."""
    head = list(islice(_lines(path), _LINES_EXAMINED))
    if _other_layout(head) or joined_tags.joining_mark(head):
        return True
    rows = [_cells(line) for line in head if line.strip() and line[0] not in "#-"]
    of_one_word = [cells for cells in _of_the_usual_width(rows) if not any(" " in cell for cell in cells[:2])]
    return 2 * len(of_one_word) > len(rows) and bool(column_choice.with_tags(of_one_word))


def _of_the_usual_width(rows: Sequence[list[str]]) -> list[list[str]]:
    widths = [width for width, _ in Counter(map(len, rows)).most_common(1)]
    return [cells for cells in rows if len(cells) in widths]


def read(path: Path, type_id: Callable[[str], str] | None, asked: str | None = None) -> Iterator[EntitySentence]:
    """`type_id` is None if the file's entities are not wanted. `asked` is the user's choice of the column of tags."""
    lines = list(_lines(path))
    refusal = _other_layout(lines[:_LINES_EXAMINED])
    if refusal:
        raise CpTuiError(f"{path} {refusal}")
    mark = joined_tags.joining_mark(lines[:_LINES_EXAMINED])
    if mark:
        sentences = [[_Word(*word) for word in words] for words in joined_tags.sentences(lines, mark)]
        sentences = _with_sound_tags(path, sentences)
        return (_sentence(path, words, {}, type_id) for words in sentences)
    return _in_columns(path, lines, type_id, asked)


def _other_layout(head: Sequence[str]) -> str | None:
    """What a file of tagged words is and what to do about it, if it cannot be read."""
    if head and head[0].startswith(_WEBANNO):
        return "is WebAnno TSV. In INCEpTION or WebAnno, export it as CoNLL 2002."
    if joined_tags.joining_mark(head, among=",;"):
        return "has commas or semicolons between its words and their tags. Save it with tabs."
    filled = [line for line in head if line.strip()]
    if 2 * sum(bool(_QUOTED_TAG.search(line)) for line in filled) > len(filled):
        return "has quotation marks around its tags. Save it without them."
    return None


def _in_columns(
    path: Path, lines: Sequence[str], type_id: Callable[[str], str] | None, asked: str | None
) -> Iterator[EntitySentence]:
    """Lines that hold no word go with the next sentence."""
    rows, tag = _word_lines(path, lines, asked)
    groups = _in_sentences(lines, rows)
    word = column_choice.of_words([[rows[at] for at in group] for group in groups], tag)
    if tag is None and len(rows[groups[0][0]]) > word + 1:
        say(f"The words of {path} are read from column {word + 1}. No other column has tags such as O or B-PER.")
    given = [[_Word(at, rows[at][word], "O" if tag is None else rows[at][tag]) for at in group] for group in groups]
    sentences = _with_sound_tags(path, given)
    scheme = tagging.scheme_of([each.tag for each in words] for words in sentences)
    if tagging.are_bare(each.tag for words in given for each in words):
        scheme = tagging.IOB2  # Bare types could not part two neighbours in the export.
    start = 0
    for words in sentences:
        end = len(lines) if words is sentences[-1] else words[-1].at + 1
        source = {"lines": lines[start:end], "at": [each.at - start for each in words], "tag": tag, "scheme": scheme}
        yield _sentence(path, words, source, None if tag is None else type_id)
        start = end


def _word_lines(path: Path, lines: Sequence[str], asked: str | None) -> tuple[dict[int, list[str]], int | None]:
    """Each word's cells by its line's index, and the column of tags.

    A line that starts with # is a word only if it is shaped like the others.
    """
    rows = {at: _cells(line) for at, line in enumerate(lines) if line.strip() and not _DOCUMENT_START.match(line)}
    plain = [at for at in rows if not rows[at][0].startswith("#")]
    if not plain:
        raise CpTuiError(f"{path} has no words.")
    usual = _of_the_usual_width([rows[at] for at in plain])
    width, tag = len(usual[0]), column_choice.of_tags(path, usual, asked)
    for at in plain:
        if len(rows[at]) != width:
            problem = f"this line has {len(rows[at])} columns, and the others have {width}."
            raise files.fault(path, at + 1, f"{problem} Mend it, or start it with # to make it a comment.")
    if tag is not None and len(plain) > 1 and _NAME_FOR_TAGS.fullmatch(rows[plain[0]][tag]):
        del rows[plain.pop(0)]  # a header
    tabbed = any("\t" in lines[at].strip() for at in plain)
    tags = set() if tag is None else {rows[at][tag] for at in plain}
    for at in rows.keys() - set(plain):
        cells = rows[at]
        is_shaped_alike = len(cells) == width and ("\t" in lines[at].strip()) == tabbed
        if not is_shaped_alike or not (tag is None or cells[tag] in tags or tagging.TAG.fullmatch(cells[tag])):
            del rows[at]
    return rows, tag


def _in_sentences(lines: Sequence[str], rows: dict[int, list[str]]) -> list[list[int]]:
    """The indexes of each sentence's words. A comment does not end a sentence."""
    groups: list[list[int]] = []
    is_open = False
    for at, line in enumerate(lines):
        if at in rows and not is_open:
            groups.append([])
        if at in rows:
            groups[-1].append(at)
        is_open = at in rows or (is_open and line.startswith("#"))
    return groups


def _with_sound_tags(path: Path, sentences: list[list[_Word]]) -> list[list[_Word]]:
    """Bare types get a prefix. Any word that is missing or lacks a tag is refused."""
    every_word = [each for words in sentences for each in words]
    are_bare = tagging.are_bare(each.tag for each in every_word)
    for each in every_word:
        if not each.form.strip():
            raise files.fault(path, each.at + 1, "a word is missing here. Add it, or remove its tag.")
        if not each.tag:
            raise files.fault(path, each.at + 1, f"'{each.form[:40]}' has no tag. Give it O if it is in no entity.")
        if not are_bare and not tagging.TAG.fullmatch(each.tag):
            raise files.fault(path, each.at + 1, f"'{each.tag[:40]}' is no tag such as O, B-PER or I-PER.")
    if not are_bare:
        return sentences
    return [[each._replace(tag=tagging.with_prefix(each.tag)) for each in words] for words in sentences]


def _sentence(
    path: Path, words: Sequence[_Word], source: dict[str, Any], type_id: Callable[[str], str] | None
) -> EntitySentence:
    query, culprit, known = Query.from_words([each.form for each in words]), words[0], ""
    try:
        if type_id:
            marked = []
            for first, after, name in tagging.chunks([each.tag for each in words]):
                culprit = words[first]
                marked.append((query.spans[first][0], query.spans[after - 1][1], type_id(name)))
            known = entities_of(query.text, marked).key
        return EntitySentence(query.text, query.spans, known, source, words[0].at + 1)
    except CpTuiError as error:
        raise files.fault(path, culprit.at + 1, error) from error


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
