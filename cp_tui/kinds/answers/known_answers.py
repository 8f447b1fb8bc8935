"""The answer that a question came with, and where it stands in the passage."""

import re
from collections import Counter

from cp_tui.annotation.answers import Extract
from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_text, is_missing, whole_number
from cp_tui.tables.known_labels import is_rejected
from cp_tui.tables.records import nested
from cp_tui.tables.rows import FileRow
from cp_tui.tables.squad import SquadQuestion, WrittenAnswer, first_answer
from cp_tui.tables.understanding import LABEL, ReadOptions, ReadReport
from cp_tui.tasks.answer_spans import NO_ANSWER

_FARTHEST_MOVE = 10  # in characters


def in_row(row: FileRow, how: ReadOptions, read_report: ReadReport) -> WrittenAnswer | None:
    """It is the words in one column, or else a list of answers as SQuAD and Hugging Face have it."""
    if is_rejected(row, how, read_report):
        return None
    if LABEL not in row.cells:
        return None if LABEL in how.columns else first_answer(row.value("answers"), row.value("is_impossible"))
    words, given = row[LABEL], row.value(LABEL)
    is_in_the_passage = words in row["context"]  # Even "[1]" and "NA" may be an answer's words.
    if not words or (is_missing(words) and not is_in_the_passage):
        return None
    if words == NO_ANSWER:
        return WrittenAnswer("")
    if isinstance(given, list | dict) and not is_in_the_passage:
        return first_answer(given)
    if not is_in_the_passage:
        words = re.sub(r"^(-?\d+)\.0$", r"\1", words)  # pandas writes 1931.0 as soon as one answer is missing.
    is_an_exports = how.columns.get(LABEL, LABEL) == LABEL and not is_missing(row.value("label_start"))
    return WrittenAnswer(words, row.value("label_start" if is_an_exports else "answer_start"))


def in_squad(question: SquadQuestion, how: ReadOptions) -> WrittenAnswer | None:
    asked, field = question.source["asked"], how.columns.get(LABEL, "answers")
    return first_answer(nested(asked, field), field == "answers" and asked.get("is_impossible"))


def key_of(answer: WrittenAnswer | None, passage: str, tally: Counter[str]) -> str:
    """It is "" if the answer is not known."""
    if not answer:
        tally["Questions with no answer in the file"] += 1
        return ""
    if not answer.words.strip():
        return Extract().key
    start = _offset(answer.start)
    if start is not None and passage.startswith(answer.words, start):
        return Extract((start, answer.words)).key
    words = answer.words.strip()
    places = _places(words, passage, start)
    if not places:
        where = "" if start is None else f" at or near {start}"
        remedy = "Mend the answer or its answer_start, which counts code points from 0."
        raise CpTuiError(f"the passage does not have '{words[:60]}'{where}.", remedy)
    if start is not None:
        tally["Answers that stood a few characters from their answer_start, and were moved there"] += 1
    elif len(places) > 1:
        tally["Answers with no answer_start, which were put at the first of several uses of their words"] += 1
    return Extract((min(places, key=lambda place: abs(place - (start or 0))), words)).key


def _offset(written: object) -> int | None:
    """Some tools write -1 for none."""
    number = whole_number(written)
    if number is None and not is_missing(written):
        raise CpTuiError(f"the answer_start '{as_text(written)[:40]}' is no whole number.", "Mend it, or leave it out.")
    return None if number is None or number < 0 else number


def _places(words: str, passage: str, start: int | None) -> list[int]:
    """Where the words stand, near to the start if there is one. Whole words are preferred to parts of others."""
    for pattern in (rf"(?<!\w)(?={re.escape(words)}(?!\w))", f"(?={re.escape(words)})"):
        places = [match.start() for match in re.finditer(pattern, passage)]
        near = [place for place in places if start is None or abs(place - start) <= _FARTHEST_MOVE]
        if near:
            return near
    return []
