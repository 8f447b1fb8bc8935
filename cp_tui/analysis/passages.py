"""Cutting a user's text into the sentence-sized questions that models were calibrated on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.exchange.tables import Row
from cp_tui.tasks import Task
from cp_tui.tasks.span import LONGEST
from cp_tui.text.query import BLANK, Query, is_word

WINDOW = 90  # tokens on each side of a blank, so that Brown's longest sentence would fit
_ENDINGS = {".", "?", "!"}
_CLOSERS = {*_ENDINGS, "''", "'", ")"}


@dataclass(frozen=True)
class Question:
    query: Query
    hidden: int  # the blanks, or runs of blanks, that it holds; perhaps more than it asks about


def questions(text: str, task: Task) -> list[Question]:
    """Their answers, in order, are the text's blanks."""
    if len(text) > limits.FILL_TEXT_CHARACTERS:
        raise CpTuiError(f"A text may have {limits.FILL_TEXT_CHARACTERS:,} characters. Put a paragraph on each line.")
    whole = Query.from_text(text.encode(errors="replace").decode())
    if not task.masked and whole.masked:
        raise CpTuiError(f"{task.name} tags words that are visible. Use --task pos for a blank.")
    if not task.masked and not whole.targets:
        whole = whole.asking([number for number, token in enumerate(whole.tokens) if is_word(token)])
    if task.masked and not whole.masked:
        return []
    found = []
    for first, end in _sentences(whole.tokens):
        targets = whole.targets[bisect_left(whole.targets, first) : bisect_left(whole.targets, end)]
        if targets and end - first <= 2 * WINDOW and not task.joins_blanks:
            found.append(_question(task, whole.asking(targets).excerpt(first, end)))
            continue
        for run in _runs(targets) if task.joins_blanks else ([target] for target in targets):
            window = (max(first, run[0] - WINDOW), min(end, run[-1] + WINDOW))
            found.append(_question(task, whole.asking(run).excerpt(*window)))
    return found


def checked_texts(rows: Iterable[Row], task: Task) -> Iterator[str]:
    """Each row's text, or an error that names its line."""
    for row in rows:
        try:
            questions(row["text"], task)
        except CpTuiError as error:
            raise row.fault(error) from error
        yield row["text"]


def _question(task: Task, query: Query) -> Question:
    blanks = tuple(number for number, token in enumerate(query.tokens) if token == BLANK)
    if task.joins_blanks and len(query.targets) > LONGEST:
        raise CpTuiError(f"A span may have {LONGEST} blanks, and this text has {len(query.targets)} in a row.")
    return Question(query, len(_runs(blanks)) if task.joins_blanks else max(1, len(blanks)))


def _sentences(tokens: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    first, ended = 0, False
    for number, token in enumerate(tokens):
        if ended and token not in _CLOSERS and (token[0].isupper() or token in (BLANK, "``")):
            yield first, number
            first = number
        ended = token in _ENDINGS or (ended and token in _CLOSERS)
    yield first, len(tokens)


def _runs(targets: tuple[int, ...]) -> list[list[int]]:
    runs: list[list[int]] = []
    for target in targets:
        if runs and runs[-1][-1] == target - 1:
            runs[-1].append(target)
        else:
            runs.append([target])
    return runs
