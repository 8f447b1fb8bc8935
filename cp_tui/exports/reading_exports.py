"""Reading another copy's JSONL export, of any released format."""

import sqlite3
import struct
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import msgspec

from cp_tui import levels, limits
from cp_tui.annotation.answers import OUTCOMES
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import STAGES
from cp_tui.corpora import CORPORA
from cp_tui.errors import CpTuiError
from cp_tui.exports.exporting import MARKER
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.copies import consistency, portable
from cp_tui.study.judgments import exposures
from cp_tui.study.labelling.steps import BATCH_KINDS
from cp_tui.study.rounds import items
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.study.rounds.items import ROLES
from cp_tui.study.rounds.predictions import PROFILE_POINTS
from cp_tui.study.rounds.rounds import Design
from cp_tui.study.storage import migrations
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.migrations import former_tables
from cp_tui.study.storage.settings import Settings
from cp_tui.tables.records import json_lines
from cp_tui.tasks import TASKS, only_for_a_corpus
from cp_tui.tasks.label_list import CHANGES
from cp_tui.text import files
from cp_tui.text.context import EXTENTS, Context
from cp_tui.text.query import Query

_LISTS_OF_TEXT = ("candidates", "suppliers", "ticked", "rejected", "typed", "accepted")
_SIGNS_OF_ALTERATION = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    ZeroDivisionError,
    OverflowError,
    zlib.error,
    struct.error,
    sqlite3.IntegrityError,
)


def is_export(path: Path) -> bool:
    if path.suffix.lower() != ".jsonl":
        return False
    _, first = next(json_lines(path), (0, {}))
    return MARKER in first


@contextmanager
def read_export(path: Path) -> Iterator[Study]:
    """Opens the export as a scratch study of today's format.

    Its rows go into a study of their own format, which the migrations then upgrade. So an export needs no
    upgraders of its own, and ends up exactly as the study that it came from would.
    """
    files.require_size(path, limits.EXPORT_BYTES)
    records = json_lines(path)
    _, header = next(records)
    with portable.scratch_study(path, _format(path, header[MARKER])) as copy:
        with copy.writing():
            copy.configure(_settings(path, header.get("settings")))
            _load(copy, path, records)
        migrations.migrate(copy.db, path)
        try:
            items.tasks(copy)
            consistency.check(copy)
        except _SIGNS_OF_ALTERATION as error:
            raise CpTuiError(f"{path}: its corpus has been altered ({error}).", "Nothing was imported.") from error
        yield copy


def _format(path: Path, number: object) -> int:
    if type(number) is not int or number < 1:
        raise CpTuiError(f"{path}, line 1: the format number has been altered.", "Export the study again.")
    if number > migrations.current_format():
        raise CpTuiError(f"{path} was exported by a newer cp-tui.", "Upgrade cp-tui.")
    return number


def _settings(path: Path, given: object) -> dict[str, object]:
    """Checks an export's settings. Only those that decide the items' roles are required."""
    with suppress(msgspec.ValidationError):
        msgspec.convert(given, Settings)
        if isinstance(given, dict) and {"seed", "training_share"} <= given.keys():
            return given
    raise CpTuiError(f"{path}, line 1: the settings have been altered.", "Export the study again.")


def _load(copy: Study, path: Path, records: Iterator[tuple[int, dict[str, object]]]) -> None:
    types = {table: portable.columns(copy, table) for table in (*portable.TABLES, *former_tables.TABLES)}
    seen, promised = 0, None
    for line, record in records:
        if "end" in record:
            promised = record["end"]
            continue
        try:
            table = str(record.pop("table"))
            row = portable.decoded(record, types[table])
            _check_names(table, row, f"{path}, line {line}")
            _check_packed_columns(row)
            portable.add(copy, table, row)
        except _SIGNS_OF_ALTERATION as error:
            raise CpTuiError(
                f"{path}, line {line}: this row has been altered ({error}).", "Nothing was imported."
            ) from error
        seen += 1
    if seen != promised:
        raise CpTuiError(f"{path} is incomplete: it was cut short or edited.", "Nothing was imported.")


def _check_names(table: str, row: portable.StoredRow, where: str) -> None:
    known: dict[str, Container[str | None]] = {
        "task": {*TASKS, *(only_for_a_corpus() if table == "labelling" else ())},
        "target": GUARANTEES,
        "role": ROLES,
        "mode": (*Mode, *([None] if table == "rounds" else [])),
        "outcome": OUTCOMES,
        "stage": ("", *STAGES),
    }
    if table == "calibrations":
        known["source"] = (*CORPORA, FROM_STUDY)
    known["kind"] = {"batches": BATCH_KINDS, "label_changes": CHANGES}.get(table, exposures.KINDS)
    for column, names in known.items():
        if column in row and row[column] not in names:
            raise CpTuiError(
                f"{where}: this cp-tui has no {column} '{row[column]}'. The file has been altered, or is from a "
                "copy of cp-tui that has more.",
                "Nothing was imported.",
            )


def _check_packed_columns(row: portable.StoredRow) -> None:
    """Check what is inside JSON and binary columns. SQLite checks the plain ones."""
    if not all(isinstance(text, str) for name in _LISTS_OF_TEXT for text in row.get(name, ())):
        raise ValueError("a list of labels holds something else")
    if "unaided" in row and not all(weight > 0 for weight in dict(row["unaided"]).values()):
        raise ValueError("a weight is not positive")
    if "labels" in row:
        labels = zlib.decompressobj().decompress(row["labels"], 2**20).decode().split("\n")
        struct.unpack(f"<{len(labels)}f", row["scores"])
    if row.get("profile"):
        struct.unpack(f"<{PROFILE_POINTS}f", row["profile"])
    if row.get("per_score") and {8 * len(values) for values in row["per_score"].values()} != {len(row["scores"])}:
        raise ValueError("the scores and their details differ in number")
    if "thresholds" in row and {Fraction(level) for level in row["thresholds"]} != set(levels.GRID):
        raise ValueError("thresholds are missing")
    if not all(isinstance(text, str) for name in ("spellings", "columns") for text in row.get(name, {}).values()):
        raise ValueError("a spelling or a cell is no text")
    if row.get("trial") is not None:
        msgspec.convert([row["trial"][name] for name in Design._fields], Design)
    if row.get("context") is not None:
        context = msgspec.convert(row["context"], Context)
        if context.extent not in EXTENTS or min(context.counts.values(), default=1) < 1:
            raise ValueError("the context makes no sense")
    if "query" in row:
        query = row["query"]
        asked, scope = tuple(query["targets"]), TASKS[row["task"]].scope
        spans = tuple((start, end) for start, end in query["spans"])
        whole = Query(query["text"], query["tokens"], spans, asked)
        if not scope.is_one(whole) or not whole.marked_text or len(whole.tokens) != len(spans):
            raise ValueError("the query asks about nothing")
        parts = msgspec.convert([query["text"], query.get("pair", ""), *query.get("options", ())], list[str])
        if sum(map(bool, parts)) > len(scope.fields):
            raise ValueError("the query has too many parts")
