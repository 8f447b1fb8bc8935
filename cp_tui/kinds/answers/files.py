"""Questions with their passages, from SQuAD's JSON or a table. Each comes back with its answer's words and place."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from cp_tui import limits
from cp_tui.annotation.answers import Extract
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import BesideALabel, DocumentFormat, Labelled, LabelledCorpus
from cp_tui.formats.table import FORMAT as TABLE
from cp_tui.formats.table import TableRow
from cp_tui.notices import say
from cp_tui.tables.cells import from_json, to_json
from cp_tui.tables.understanding import LABEL, ReadOptions, ReadReport, listed, plain_name
from cp_tui.tasks import Task
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text import files
from cp_tui.text.display import counted
from cp_tui.text.query import Query

_ANSWER_COLUMNS = ("answer", "answer_start", "label_start")


@dataclass(frozen=True)
class AskedQuestion:
    parts: list[str]  # the question and the passage, exactly as they were written
    known: str = ""  # the key of the file's own answer, if that was read
    source: Mapping[str, Any] = field(default_factory=dict)  # what it takes to write the file back
    first_line: int = 0

    def __len__(self) -> int:
        return 1

    @property
    def text(self) -> str:
        return to_json({"parts": self.parts, "known": self.known, "source": self.source}, ascii_only=True) + "\n"

    def query(self, asked: Iterable[int] = ()) -> Query:
        return Query.of_texts(*self.parts)

    def labels_in(self, column: str) -> list[str]:
        return [self.known]


class QuestionFormat(DocumentFormat[AskedQuestion]):
    name = "questions"
    title, suffixes = "questions", (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".parquet")
    unit, document, block_units, output = "question", "question", 100, "answers.json"
    has_label_columns = True

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[AskedQuestion]:
        files.require_size(path, limits.TABLE_BYTES)
        is_squad = path.suffix.lower() == ".json"
        found = list(_from_squad(path, task, with_labels) if is_squad else _from_table(path, task, how, with_labels))
        if not found or (with_labels and not any(each.known for each in found)):
            raise CpTuiError(f"{path} has no {'answers to check or to simulate from' if found else 'questions'}.")
        say(f"Read {counted(len(found), 'question')} on {counted(len({it.parts[1] for it in found}), 'passage')}.")
        yield from found

    def beside_labels(self, documents: Sequence[AskedQuestion]) -> Iterator[BesideALabel]:
        """SQuAD's JSON can export a question that lost its answer only as having none."""
        for asked in documents:
            cells = dict(asked.source.get("cells") or asked.source.get("asked", {}))
            yield BesideALabel(cells, asked.known == Extract().key and "labelled_by" in asked.source.get("asked", {}))

    def from_stored(self, text: str) -> list[AskedQuestion]:
        return [AskedQuestion(**from_json(line)) for line in text.splitlines()]

    def write(self, corpus: LabelledCorpus[AskedQuestion], file: TextIO, suffix: str) -> None:
        if suffix == ".json":
            file.write(to_json(_as_squad(corpus)))
            return
        rows, labels = [], []
        for asked, (labelled,) in corpus:
            answer, own = _extract(labelled), {"id": asked.source.get("asked", {}).get("id", "")}
            cells = asked.source.get("cells") or [*own.items(), *zip(("question", "context"), asked.parts, strict=True)]
            cells = [(f"{name}_in_file" if plain_name(name) in _ANSWER_COLUMNS else name, cell) for name, cell in cells]
            rows.append(TableRow([], "", [*cells, ("label_start", answer.start if answer.words else None)]))
            labels.append(labelled._replace(label=answer.words or (NO_ANSWER if labelled.by else "")))
        TABLE.write(LabelledCorpus(corpus.task, lambda: rows, labels), file, suffix)


def _from_squad(path: Path, task: Task, with_labels: bool) -> Iterator[AskedQuestion]:
    from cp_tui.tables import squad

    found = list(squad.read(path))
    misplaced = [each.name for each in found if each.is_misplaced]
    if misplaced:
        problem = f"In {path}, the passage does not have the answer at its answer_start for: {listed(misplaced)}."
        if with_labels:
            raise CpTuiError(problem, "Offsets count code points from 0.")
        say(f"{problem} The file's answers are not used here.")
    for each in found:
        try:
            task.scope.questions([each.question, each.context])
        except CpTuiError as error:
            raise CpTuiError(f"{path}, question {each.name}: {error}") from error
        known = Extract(each.answer).key if with_labels and each.answer else ""
        yield AskedQuestion([each.question, each.context], known, each.source)


def _from_table(path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[AskedQuestion]:
    from cp_tui.tables import reading  # The screen only needs stored questions, and must start quickly.

    read_report = ReadReport(["text", "context", LABEL] if with_labels else ["text", "context"])
    for row in reading.read(path, ("text", "context"), how.for_task(task), read_report):
        parts, words = [row.cells.get(name, "") for name in task.scope.fields], row[LABEL] if with_labels else ""
        starts = [it for name, it in row.others.items() if plain_name(name) in ("answer_start", "label_start") and it]
        start = int(starts[-1]) if starts and starts[-1].isdecimal() else _first_use(words, parts[1])
        with read_report.faults.on_line(row.line):
            task.scope.questions(parts)
            if words and words != NO_ANSWER and (start < 0 or not parts[1].startswith(words, start)):
                raise CpTuiError(f"the passage does not have '{words[:60]}'{f' at {start}' if start >= 0 else ''}.")
            known = words and (Extract() if words == NO_ANSWER else Extract((start, words))).key
            yield AskedQuestion(parts, known, {"cells": row.written}, row.line)


def _first_use(words: str, passage: str) -> int:
    """As whole words, if they stand anywhere so."""
    whole = re.search(rf"(?<!\w){re.escape(words)}(?!\w)", passage)
    return whole.start() if whole else passage.find(words)


def _extract(labelled: Labelled) -> Extract:
    return labelled.label if isinstance(labelled.label, Extract) else Extract()


def _as_squad(corpus: LabelledCorpus[AskedQuestion]) -> dict[str, Any]:
    whole: dict[str, Any] = {"version": "v2.0", "data": []}
    lacks_answers = not all(_extract(each).words for each in corpus.labels)
    for number, (asked, (labelled,)) in enumerate(corpus, start=1):
        source, (question, context), answer = asked.source, asked.parts, _extract(labelled)
        if "file" in source:
            whole = source["file"] | {"data": []} | ({"version": "v2.0"} if lacks_answers else {})
        if "article" in source or not whole["data"]:
            whole["data"].append(source.get("article", {"title": ""}) | {"paragraphs": []})
        paragraphs = whole["data"][-1]["paragraphs"]
        if "paragraph" in source or not paragraphs or paragraphs[-1]["context"] != context:
            paragraphs.append(source.get("paragraph", {"context": context}) | {"qas": []})
        own = source.get("asked", {"id": str(number), "question": question})
        answers = [{"text": answer.words, "answer_start": answer.start}] if answer.words else []
        added: dict[str, Any] = {"answers": answers}
        if "is_impossible" in own or whole.get("version") == "v2.0":
            added["is_impossible"] = not answer.words
        if own.get("answers") not in (None, [], answers):
            added["answers_in_file"] = own["answers"]
        added |= labelled.fields
        paragraphs[-1]["qas"].append(own | added)
    return whole


FORMAT = QuestionFormat()
