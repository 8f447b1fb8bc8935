"""Questions with their passages, from SQuAD's JSON or a table. Each comes back with its answer's words and place."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from cp_tui import limits
from cp_tui.annotation.answers import Extract
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import RECORD_FIELDS, BesideALabel, DocumentFormat, Labelled, LabelledCorpus
from cp_tui.formats.table import FORMAT as TABLE
from cp_tui.formats.table import TableRow, about_other_labels, set_aside
from cp_tui.notices import say
from cp_tui.tables.cells import as_text, distinct, from_json, to_json
from cp_tui.tables.rows import require_storable
from cp_tui.tables.understanding import LABEL, LacksAColumn, ReadOptions, ReadReport, listed, plain_name
from cp_tui.tasks import Task
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text import files
from cp_tui.text.display import counted
from cp_tui.text.query import Query

if TYPE_CHECKING:
    from cp_tui.tables.squad import SquadQuestion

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
    title, suffixes = "questions", (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xlsm", ".parquet")
    unit, document, block_units, output = "question", "question", 100, "answers.json"
    has_label_columns = True

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[AskedQuestion]:
        from cp_tui.tables import squad  # The screen only needs stored questions, and must start quickly.

        files.require_size(path, limits.TABLE_BYTES)
        read_report = ReadReport(["text", "context", LABEL] if with_labels else ["text", "context"])
        in_squad = squad.read(path)
        if in_squad is None:
            found = list(_from_table(path, task, how, read_report))
        else:
            found = _from_squad(path, in_squad, task, how, read_report)
        if not found:
            raise CpTuiError(f"{path} has no questions.")
        if with_labels and not any(each.known for each in found):
            raise CpTuiError(f"{path} has no answers to check or to simulate from.", about_other_labels(read_report))
        say(f"Read {counted(len(found), 'question')} on {counted(len({it.parts[1] for it in found}), 'passage')}.")
        for note in (*read_report.tallied, *read_report.notes):
            say(note)
        yield from found

    def beside_labels(self, documents: Sequence[AskedQuestion]) -> Iterator[BesideALabel]:
        for asked in documents:
            cells = dict(asked.source.get("cells") or asked.source.get("asked", {}))
            if "asked" in asked.source:  # SQuAD's JSON can export a question that lost its answer only as having none.
                may_be_unread = "labelled_by" in cells
            else:  # Hugging Face's empty lists also stand for an answer that nobody gave.
                may_be_unread = NO_ANSWER not in (as_text(cell).strip() for cell in cells.values())
            yield BesideALabel(cells, asked.known == Extract().key and may_be_unread)

    def from_stored(self, text: str) -> list[AskedQuestion]:
        return [AskedQuestion(**from_json(line)) for line in text.splitlines()]

    def write(self, corpus: LabelledCorpus[AskedQuestion], file: TextIO, suffix: str) -> None:
        if suffix == ".json":
            file.write(to_json(_as_squad(corpus)))
            return
        rows, labels = [], []
        for asked, (labelled,) in corpus:
            answer, cells = _extract(labelled), asked.source.get("cells") or _as_cells(asked)
            cells = [(f"{name}_in_file" if plain_name(name) in _ANSWER_COLUMNS else name, cell) for name, cell in cells]
            rows.append(TableRow([], "", [*cells, ("label_start", answer.start if answer.words else None)]))
            labels.append(labelled._replace(label=answer.words or (NO_ANSWER if labelled.by else "")))
        TABLE.write(LabelledCorpus(corpus.task, lambda: rows, labels), file, suffix)


def _from_squad(
    path: Path, questions: Sequence["SquadQuestion"], task: Task, how: ReadOptions, read_report: ReadReport
) -> list[AskedQuestion]:
    from cp_tui.kinds.answers import known_answers

    if how.columns.keys() & {"text", "context"}:
        raise LacksAColumn(
            f"{path} is SQuAD's JSON, whose questions and passages have their places.", "Leave out --columns."
        )
    found, problems = [], dict[str, CpTuiError]()
    for each in questions:
        try:
            parts, known = [require_storable(each.question, "question"), require_storable(each.context, "context")], ""
            task.scope.questions(parts)
            if read_report.uses(LABEL):
                known = known_answers.key_of(known_answers.in_squad(each, how), each.context, read_report.tally)
            found.append(AskedQuestion(parts, known, each.source))
        except CpTuiError as error:
            problems[each.name] = error
    if problems:
        first, *others = problems
        more = f"There are more faults in the questions {listed(others)}." if others else ""
        raise CpTuiError(f"{path}, question {first}: {problems[first]}", more)
    return found


def _from_table(path: Path, task: Task, how: ReadOptions, read_report: ReadReport) -> Iterator[AskedQuestion]:
    from cp_tui.kinds.answers import known_answers
    from cp_tui.tables import reading

    how = replace(how.for_task(task), marks_text=True)
    for row in reading.read(path, ("text", "context"), how, read_report):
        with read_report.faults.on_line(row.line):
            parts, known = [row.cells.get(name, "") for name in task.scope.fields], ""
            task.scope.questions(parts)
            if read_report.uses(LABEL):
                known = known_answers.key_of(known_answers.in_row(row, how, read_report), parts[1], read_report.tally)
            yield AskedQuestion(parts, known, {"cells": row.written}, row.line)


def _as_cells(asked: AskedQuestion) -> list[tuple[str, object]]:
    """A question from SQuAD's JSON, with all of its fields, as a row of a table."""
    own = set_aside(asked.source.get("asked", {}), ("answers", "is_impossible", "context"))
    return list(({"id": "", "question": asked.parts[0], "context": asked.parts[1]} | own).items())


def _as_fields(asked: AskedQuestion, number: int) -> dict[str, Any]:
    """A row of a table, with all of its other cells, as a question in SQuAD's JSON."""
    cells, parts = [], list(asked.parts)
    for name, cell in asked.source["cells"]:
        if cell in parts:
            parts.remove(cell)
        elif name or cell:
            cells.append((name, cell))
    others = dict(zip(distinct([name for name, _ in cells]), (cell for _, cell in cells), strict=True))
    others = set_aside(others, ("id", "question", LABEL, *RECORD_FIELDS))
    return {"id": str(number), "question": asked.parts[0]} | others


def _extract(labelled: Labelled) -> Extract:
    return labelled.label if isinstance(labelled.label, Extract) else Extract()


def _as_squad(corpus: LabelledCorpus[AskedQuestion]) -> dict[str, Any]:
    whole: dict[str, Any] = {"version": "v2.0", "data": []}
    lacks_answers = not all(_extract(each).words for each in corpus.labels)
    for number, (asked, (labelled,)) in enumerate(corpus, start=1):
        source, context, answer = asked.source, asked.parts[1], _extract(labelled)
        if "file" in source:
            whole = source["file"] | {"data": []} | ({"version": "v2.0"} if lacks_answers else {})
        if "article" in source or not whole["data"]:
            whole["data"].append(source.get("article", {"title": ""}) | {"paragraphs": []})
        paragraphs = whole["data"][-1]["paragraphs"]
        if "paragraph" in source or not paragraphs or paragraphs[-1]["context"] != context:
            paragraphs.append(source.get("paragraph", {"context": context}) | {"qas": []})
        own = source.get("asked") or _as_fields(asked, number)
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
