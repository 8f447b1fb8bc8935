"""Merging another copy's JSONL export into a study, without loss or duplicates."""

import base64
import sqlite3
import struct
import zlib
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from cp_tui import levels, limits
from cp_tui.errors import CpTuiError
from cp_tui.exchange import tables
from cp_tui.exchange.exporting import LOCAL_COLUMNS, MARKER, TABLES
from cp_tui.study import migrations, queue
from cp_tui.study.file import DEFAULT_SETTINGS, Study
from cp_tui.tasks import task_named

_LISTS_OF_TEXT = ("candidates", "suppliers", "ticked", "rejected", "typed", "accepted")


def exported_settings(path: Path) -> dict[str, Any] | None:
    """The settings of the study that `path` came from, or None if it is no export."""
    first = next(tables.json_objects(path), (0, {}))[1] if path.suffix.lower() == ".jsonl" else {}
    if MARKER not in first:
        return None
    version, settings = first[MARKER], first.get("settings")
    if isinstance(version, int) and version > migrations.current_format():
        raise CpTuiError(f"{path} was exported by a newer cp-tui. Upgrade cp-tui.")
    if not isinstance(settings, dict) or any(type(settings.get(k)) is not type(v) for k, v in DEFAULT_SETTINGS.items()):
        raise CpTuiError(f"{path}, line 1: the settings have been altered. Export the study again.")
    tables.require_size(path, limits.EXPORT_BYTES)
    return settings


def merge(study: Study, path: Path, settings: dict[str, Any]) -> Counter[str]:
    """How many rows were new, by table. A study with no items takes the export's settings too."""
    columns = {
        table: {
            row["name"]: row["type"]
            for row in study.db.execute(f"PRAGMA table_info({table})")
            if row["name"] not in LOCAL_COLUMNS
        }
        for table in TABLES
    }
    added: Counter[str] = Counter()
    seen, promised = 0, None
    records = tables.json_objects(path)
    next(records)
    with study.writing():
        if not study.value("SELECT 1 FROM items"):
            study.configure(settings)
        for line, record in records:
            if "end" in record:
                promised = record["end"]
                continue
            try:
                table = str(record.pop("table"))
                added[table] += study.insert(table, [_checked(record, columns[table])], "DO NOTHING")
            except (
                LookupError,
                TypeError,
                ValueError,
                OverflowError,
                zlib.error,
                struct.error,
                sqlite3.IntegrityError,
                CpTuiError,
            ) as error:
                raise CpTuiError(
                    f"{path}, line {line}: this row has been altered ({error}). Nothing was imported."
                ) from error
            seen += 1
        if seen != promised:
            raise CpTuiError(f"{path} is incomplete: it was cut short or edited. Nothing was imported.")
        if added.total():
            queue.tidy_after_import(study)
    return added


def _checked(record: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    """The row to insert. SQLite checks the plain columns; this checks inside the packed ones."""
    if record.keys() != columns.keys():
        raise ValueError(f"unexpected or missing {', '.join(sorted(record.keys() ^ columns.keys()))}")
    row: dict[str, Any] = {
        name: base64.b64decode(record[name], validate=True) if kind == "BLOB" else record[name]
        for name, kind in columns.items()
    }
    if "task" in row:
        task_named(row["task"])
    if not all(isinstance(text, str) for name in _LISTS_OF_TEXT for text in row.get(name, ())):
        raise ValueError("a list of labels holds something else")
    if "unaided" in row and not all(weight > 0 for weight in dict(row["unaided"]).values()):
        raise ValueError("a weight is not positive")
    if "labels" in row:
        labels = zlib.decompressobj().decompress(row["labels"], 2**20).decode().split("\n")
        struct.unpack(f"<{len(labels)}f", row["scores"])
    if "thresholds" in row and {Fraction(level) for level in row["thresholds"]} != set(levels.GRID):
        raise ValueError("thresholds are missing")
    if "query" in row:
        query = row["query"]
        if len(query["tokens"]) != len(query["spans"]) or not [
            query["text"][slice(*query["spans"][t])] for t in query["targets"]
        ]:
            raise ValueError("the query has no target")
    return row
