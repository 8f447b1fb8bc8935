"""A file of plain text as sentences of words, in any script that puts spaces between them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import regex
import sentencex

from cp_tui.errors import CpTuiError
from cp_tui.text import conllu, files
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.query import Query
from cp_tui.text.tidying import tidy

_UNSPACED_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]{12}")
_UNSPACED_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{4}[。！？]")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}:…][\p{Pe}\p{Pi}\p{Pf}\"']*$")
_WRAPPED_WIDTHS = range(45, 121)
_LINES_EXAMINED = 500


def looks_wrapped(lines: Sequence[str]) -> bool:
    """Whether most lines that another follows stop in mid-sentence, at about the width of a page."""
    followed = [line.strip() for line, after in zip(lines, lines[1:], strict=False) if line.strip() and after.strip()]
    width = max(map(len, followed), default=0)
    cut = [line for line in followed if len(line) > 0.75 * width and not _ENDED.search(line)]
    return width in _WRAPPED_WIDTHS and 2 * len(cut) > len(followed)


def is_wrapped(path: Path) -> bool:
    return looks_wrapped(list(islice(files.lines(path), _LINES_EXAMINED)))


def _paragraphs(path: Path, wrapped: bool) -> Iterator[tuple[int, str]]:
    """Each with its first line. A line is one, unless the file is wrapped."""
    first = 0
    parts: list[str] = []
    for number, line in enumerate(files.lines(path), start=1):
        if line.count("\t") == len(conllu.COLUMNS) - 1 and line.startswith("1\t"):
            raise files.fault(path, number, "this looks like CoNLL-U. End the file's name in .conllu.")
        if _UNSPACED_RUN.search(line) or _UNSPACED_CLAUSE.search(line):
            raise files.fault(path, number, "this script has no spaces between words. Give it as CoNLL-U.")
        if words := tidy(line).split():
            first = first or number
            parts += words
        if parts and not (wrapped and words):
            yield first, " ".join(parts)
            first, parts = 0, []
    if parts:
        yield first, " ".join(parts)


def read(path: Path, language: str, wrapped: bool) -> Iterator[ConlluSentence]:
    count = 0
    for line, paragraph in _paragraphs(path, wrapped):
        for sentence in sentencex.segment(language, paragraph):
            query = Query.from_prose(sentence.strip())
            try:
                conllu.require_short(len(query.tokens), len(query.text))
            except CpTuiError as error:
                raise files.fault(path, line, error) from error
            if query.tokens:
                count += 1
                yield ConlluSentence.of_query(query, str(count), line)
