"""A study as JSONL (all of it) or as CSV (its judgments, for a spreadsheet)."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, TextIO

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.render.files import spreadsheet_cell
from cp_tui.study.answering import label_lists, notes
from cp_tui.study.copies import portable
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.labelling import answered, corpus, opinions
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.people import names
from cp_tui.study.people.names import NAME_COLUMNS, pseudonym
from cp_tui.study.rounds import items, judgments, retirements, reviews, rounds, stimuli
from cp_tui.study.storage import destinations, migrations
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.text.query import Query

MARKER = "cp_tui_export"
Rename = Callable[[str], str]


class JudgmentRecord(msgspec.Struct, kw_only=True):
    """One revision of a judgment, with its item: a row of the CSV. docs/reference/data.md describes the fields."""

    item: str
    task: str
    text: str
    original: str | None
    genre: str | None = None
    role: str
    annotator: str
    revision: int
    counts: bool
    mode: str
    outcome: str
    ticked: list[str]
    rejected: list[str] = []
    typed: list[str]
    unaided: dict[str, float] = {}
    rows: list[str]
    marks_visible: bool
    informed: bool
    surplus: bool = False
    settled: list[str] | None
    seconds: float | None
    created_at: str
    document: str | None = None
    position: int | None = None
    before: str | None = None
    after: str | None = None
    round: int | None = None
    arm: str | None = None
    excluded: bool = False
    retired: bool = False
    text_pair: str | None = None
    options: list[str] | None = None
    # The CSV calls these two `annotators_note` and `marked`, since a lab's own columns often have such plain names.
    note: str = ""
    answer: dict[str, object] | None = None  # entities, or an extract
    stimuli: list[dict[str, str]] = []  # In the CSV, each key of these gets a column of its own.


def export(study: Study, destination: Path, pseudonymise: bool = False) -> Path | None:
    """Writes the export. Returns where the file that it replaced is kept, if that had to be kept."""
    # The byte-order mark is what makes Excel read a CSV as UTF-8.
    formats = {".jsonl": (_write_jsonl, "utf-8"), ".csv": (_write_csv, "utf-8-sig")}
    if destination.suffix.lower() not in formats:
        raise CpTuiError(
            f"Cannot tell the format of {destination}.",
            "End its name in .jsonl or .csv, or for the labelled texts add --labelled.",
        )
    write, encoding = formats[destination.suffix.lower()]
    with (
        destinations.writing_file(destination, WrittenFiles(study.path, study.settings.secret), 0o600) as output,
        output.scratch.open("w", encoding=encoding, newline="") as file,
        study.reading(),
    ):
        write(study, file, partial(pseudonym, study.settings.secret) if pseudonymise else None)
    return output.kept


def _write_jsonl(study: Study, file: TextIO, rename: Rename | None) -> None:
    settings = asdict(study.settings)
    if rename:
        del settings["secret"], settings["erased"]
    file.write(to_json({MARKER: migrations.current_format(), "settings": settings}) + "\n")
    count = 0
    for table, row in portable.rows(study):
        if rename:
            row.update({column: rename(row[column]) for column in NAME_COLUMNS if column in row})
        file.write(to_json({"table": table, **row}) + "\n")
        count += 1
    file.write(to_json({"end": count}) + "\n")


def judgment_records(study: Study) -> Iterator[JudgmentRecord]:
    """Each has its labels as they were given, under the latest names that those had."""
    left = {(it, note.annotator): note.text for it, each in notes.by_subject(study, True).items() for note in each}
    own = label_lists.present(study) if study.settings.labels else None
    excluded = names.excluded(study)
    for judgment, about in chain(_of_rounds(study), _of_the_corpus(study)):
        answer = judgment.answer
        record = JudgmentRecord(
            **about,
            annotator=judgment.annotator,
            revision=judgment.revision,
            mode=judgment.mode.value,
            outcome=judgment.outcome,
            ticked=judgment.ticked,
            rejected=judgment.rejected,
            typed=judgment.typed,
            unaided=judgment.unaided,
            rows=judgment.rows,
            marks_visible=judgment.suggested,
            informed=judgment.informed,
            surplus=judgment.surplus,
            seconds=judgment.seconds,
            created_at=judgment.created_at,
            arm=judgment.shown.get("arm"),
            excluded=judgment.annotator in excluded,
            note=left.get((judgment.item, judgment.annotator), ""),
            answer=msgspec.to_builtins(answer.stored()) if answer.marks_text else None,
        )
        if own and record.task == own.name and not record.answer:
            _name_the_labels(record, own.labels.name_of)
        yield record


def _name_the_labels(record: JudgmentRecord, name_of: Callable[[str], str]) -> None:
    for column in ("ticked", "rejected", "typed", "rows", "settled"):
        labels = getattr(record, column)
        if labels:
            setattr(record, column, list(map(name_of, labels)))
    record.original = record.original and name_of(record.original)
    record.unaided = {name_of(label): weight for label, weight in record.unaided.items()}


def _about_the_text(query: Query) -> dict[str, Any]:
    return {
        "text": query.marked_text if query.asked else query.text,
        "text_pair": query.pair or None,
        "options": list(query.options) or None,
    }


def _of_rounds(study: Study) -> Iterator[tuple[Judgment, dict[str, Any]]]:
    """Each judgment comes with the fields of its record that it does not hold itself. A review is only in `settled`."""
    decided, excluded, retired = reviews.decisions(study), names.excluded(study), retirements.retired(study)
    numbers, from_files = {each.uid: each.number for each in rounds.every(study)}, stimuli.by_item(study)
    for task in items.tasks(study):
        by_uid = {item.uid: item for item in items.of_task(study, task)}
        history = list(judgments.history(study, task))
        kept = (each for each in history if each.annotator not in excluded and each.item not in retired)
        counting = {judgment.uid for given in judgments.counting(kept).values() for judgment in given}
        for judgment in history:
            item = by_uid[judgment.item]
            context = item.query.context
            about = _about_the_text(item.query) | {
                "item": item.uid,
                "task": item.task,
                "original": item.original,
                "genre": item.genre,
                "role": item.role,
                "counts": judgment.uid in counting and item.counts,
                "settled": list(decided[item.uid].answer.labels) if item.uid in decided else None,
                "document": item.document,
                "position": item.place,
                "before": context.before if context else None,
                "after": context.after if context else None,
                "round": numbers[item.round],
                "retired": item.uid in retired,
                "stimuli": [each.columns for each in from_files.get(item.uid, ()) if each.columns],
            }
            yield judgment, about


def _of_the_corpus(study: Study) -> Iterator[tuple[Judgment, dict[str, Any]]]:
    if not corpus.find(study):
        return
    state, locate = LabellingState(study), corpus.Locator(study)
    for judgment in sorted(opinions.history(study), key=attrgetter("unit")):
        query, in_file, _ = locate(state.labelling, judgment.unit)
        settled = state.settled.get(judgment.unit)
        about = _about_the_text(query) | {
            "item": answered.key_of(state.labelling, judgment.unit),
            "task": state.labelling.task.name,
            "original": in_file or None,
            "role": judgment.stage,
            "counts": bool(settled and not settled.needs and settled.by.uid == judgment.uid),
            "settled": list(settled.answer.labels) if settled and settled.is_reviewed else None,
        }
        yield judgment, about


def _write_csv(study: Study, file: TextIO, rename: Rename | None) -> None:
    # Quoting all text keeps a semicolon from starting a new cell where that is the list separator.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    fields = JudgmentRecord.__struct_fields__[:-3]
    renamed = ("annotators_note", "marked")
    own = stimuli.column_names(stimuli.every(study), [*fields, *renamed])
    writer.writerow([*fields, *map(spreadsheet_cell, own.values()), *renamed])
    for record in judgment_records(study):
        if rename:
            record.annotator = rename(record.annotator)
        values = ([each.get(name, "") for each in record.stimuli] for name in own)
        joined = (cells[0] if len(set(cells)) == 1 else " | ".join(cells) for cells in values)
        writer.writerow(
            map(spreadsheet_cell, [*msgspec.structs.astuple(record)[:-3], *joined, record.note, record.answer])
        )
