"""SQuAD's JSON, of version 1.1 or 2.0, as one record for each question."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.tables.cells import as_text, from_json, turned_into_objects
from cp_tui.text import files


class _Question(msgspec.Struct):
    question: str  # Its answers are checked only by a command that uses them.


class _Paragraph(msgspec.Struct):
    context: str
    qas: list[_Question]


class _Article(msgspec.Struct):
    paragraphs: list[_Paragraph]


class _File(msgspec.Struct):
    data: list[_Article]


class SquadQuestion(NamedTuple):
    question: str
    context: str
    name: str  # its id, or else its number
    source: dict[str, Any]  # its other fields, and those of any file, article and paragraph that begins with it


class WrittenAnswer(NamedTuple):
    words: str  # "" if the passage has no answer
    start: object = None


def read(path: Path) -> list[SquadQuestion] | None:
    """None if the file is of another kind."""
    if path.suffix.lower() != ".json" or path.is_dir():
        return None
    try:
        whole = from_json("".join(files.lines(path)))
    except (ValueError, RecursionError):  # It may be JSONL, whose reader will name any faulty line.
        return None
    if not isinstance(whole, dict) or "data" not in whole:
        return None
    try:
        msgspec.convert(whole, _File)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise CpTuiError(
            f"{path} is not SQuAD's JSON: {error}.", "Mend that, or give a list of objects with question and context."
        ) from error
    return list(_questions(whole))


def _without(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: None if key == name else value for key, value in fields.items()}


def _questions(whole: dict[str, Any]) -> Iterator[SquadQuestion]:
    opening, count = {"file": _without(whole, "data")}, 0
    for article in whole["data"]:
        opening["article"] = _without(article, "paragraphs")
        for paragraph in article["paragraphs"]:
            opening["paragraph"] = _without(paragraph, "qas")
            for asked in paragraph["qas"]:
                count += 1
                name = str(asked.get("id", f"number {count}"))
                yield SquadQuestion(asked["question"], paragraph["context"], name, opening | {"asked": asked})
                opening = {}


def first_answer(answers: object, is_impossible: object = False) -> WrittenAnswer | None:
    """SQuAD has a list of objects, which is empty if nobody knows the answer.

    Hugging Face has an object of lists, which are empty if there is no answer.
    """
    given = turned_into_objects(answers)
    if as_text(is_impossible).lower() in ("true", "1") or (isinstance(answers, dict) and given == []):
        return WrittenAnswer("")
    first = next(iter(given), None) if isinstance(given, list) else given
    if first is None or first == "":
        return None
    words, start = (first.get("text"), first.get("answer_start")) if isinstance(first, dict) else (first, None)
    if words is None or isinstance(words, list | dict):
        raise CpTuiError(f"{as_text(first)[:60]} is no answer.", "An answer has a text and an answer_start.")
    return WrittenAnswer(as_text(words), start)
