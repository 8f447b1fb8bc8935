"""A file of plain text as sentences of words, in any script that puts spaces between them."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import regex

from cp_tui.errors import CpTuiError
from cp_tui.text import conllu, files, languages
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.query import Query
from cp_tui.text.tidying import tidy

_UNSPACED_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]{12}")
_UNSPACED_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{4}[。！？]")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}:…][\p{Pe}\p{Pi}\p{Pf}\"']*$")
_CONTINUES = regex.compile(r"\P{Lu}|\w{4,}[.!?] \p{Lu}")  # no capital, or the last word of a sentence
_CONTROLS = regex.compile(r"\p{Cc}")
_WRAPPED_WIDTHS = range(35, 121)
_LINES_EXAMINED = 500


def is_wrapped(path: Path) -> bool:
    """Whether most lines that another follows stop in mid-sentence, at about a page's width, and yet some end one."""
    lines = [line.strip() for line in islice(files.lines(path), _LINES_EXAMINED)]
    followed = [(line, after) for line, after in pairwise(lines) if line and after]
    width = max((len(line) for line, _ in followed), default=0)
    cut = [(line, after) for line, after in followed if len(line) > 0.75 * width and not _ENDED.search(line)]
    runs_on = any(_CONTINUES.match(after) and not line.endswith("_") for line, after in cut)
    return width in _WRAPPED_WIDTHS and 2 * len(cut) > len(followed) and runs_on and any(map(_ENDED.search, lines))


def paragraphs(numbered: Iterable[tuple[int, str]], wrapped: bool) -> Iterator[tuple[int, str]]:
    """Yields each paragraph with its first line's number. Unless the text is wrapped, every line is a paragraph."""
    first = 0
    parts: list[str] = []
    for number, line in numbered:
        if line.strip():
            first = first or number
            parts.append(line.strip())
        if parts and not (wrapped and line.strip()):
            yield first, " ".join(parts)
            first, parts = 0, []
    if parts:
        yield first, " ".join(parts)


def _checked_lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(files.lines(path), start=1):
        if line.count("\t") == len(conllu.COLUMNS) - 1 and line.startswith("1\t"):
            raise files.fault(path, number, "this looks like CoNLL-U. End the file's name in .conllu.")
        if _UNSPACED_RUN.search(line) or _UNSPACED_CLAUSE.search(line):
            raise files.fault(path, number, "this script has no spaces between words. Give it as CoNLL-U.")
        yield number, " ".join(_CONTROLS.sub("", tidy(line)).split())


def read(path: Path, language: str, wrapped: bool, as_brown_does: bool = False) -> Iterator[ConlluSentence]:
    count = 0
    for line, paragraph in paragraphs(_checked_lines(path), wrapped):
        for start, end in languages.sentences(paragraph, language):
            try:
                conllu.require_short(0, end - start)
                text = paragraph[start:end]
                query = (
                    Query.from_prose(text) if as_brown_does else Query.of_spans(text, languages.words(text, language))
                )
                conllu.require_short(len(query.tokens), len(query.text))
            except CpTuiError as error:
                raise files.fault(path, line, error) from error
            if query.tokens:
                count += 1
                yield ConlluSentence.of_query(query, str(count), line)
