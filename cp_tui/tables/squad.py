"""SQuAD's JSON, of version 1.1 or 2.0, as one record for each question."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.text import files


class _Answer(msgspec.Struct):
    text: str
    answer_start: int


class _Question(msgspec.Struct):
    question: str
    answers: list[_Answer] = []
    is_impossible: bool = False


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
    answer: tuple[int, str] | None  # the first that it has, with "" if it is impossible
    name: str  # its id, or else its number
    source: dict[str, Any]  # its other fields, and those of any file, article and paragraph that begins with it

    @property
    def is_misplaced(self) -> bool:
        start, words = self.answer or (0, "")
        return start < 0 or self.context[start : start + len(words)] != words


def _without(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: None if key == name else value for key, value in fields.items()}


def read(path: Path) -> Iterator[SquadQuestion]:
    try:
        whole = msgspec.json.decode("".join(files.lines(path)))
        msgspec.convert(whole, _File)
    except msgspec.DecodeError as error:
        raise CpTuiError(f"{path} is not SQuAD's JSON: {error}.") from error
    opening, count = {"file": _without(whole, "data")}, 0
    for article in whole["data"]:
        opening["article"] = _without(article, "paragraphs")
        for paragraph in article["paragraphs"]:
            opening["paragraph"] = _without(paragraph, "qas")
            for asked in paragraph["qas"]:
                given = [(each["answer_start"], each["text"]) for each in asked.get("answers", ())]
                answer, count = (0, "") if asked.get("is_impossible") else next(iter(given), None), count + 1
                name = str(asked.get("id", f"number {count}"))
                yield SquadQuestion(asked["question"], paragraph["context"], answer, name, opening | {"asked": asked})
                opening = {}
