"""A study's rows as plain JSON values, which is how they travel between copies."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cp_tui.study.storage import migrations
from cp_tui.study.storage.connection import connect_to_scratch
from cp_tui.study.storage.file import Study

# Each table comes after those that it refers to.
TABLES = (
    "models",
    "calibrations",
    "calibration_scores",
    "activations",
    "rounds",
    "items",
    "predictions",
    "tail_scores",
    "tail_sizes",
    "judgments",
    "exposures",
    "stimuli",
    "exclusions",
    "retirements",
    "aliases",
    "label_changes",
    "labelling",
    "blocks",
    "repeats",
    "arrivals",
    "carryovers",
    "tunings",
    "batches",
    "freezes",
    "cuts",
    "notes",
)
_WITHOUT_ROWID = {"tail_scores", "tail_sizes"}
_LOCAL_COLUMNS = {"number", "version", "position"}
_JSON_COLUMNS = {
    *("thresholds", "held", "groups", "per_score", "models", "item_ids", "judgment_ids", "learned_from"),
    *("query", "candidates", "suppliers", "attention", "context", "spellings"),
    *("ticked", "rejected", "typed", "unaided", "shown", "answer", "trial", "columns"),
    *("taggers", "lengths", "sample", "label_ids", "work_range", "prices", "show", "from_people"),
    *("file_order", "certificate", "closed", "attempts"),
}
StoredRow = dict[str, Any]


def columns(study: Study, table: str) -> dict[str, str]:
    """Returns the SQL type of each column that is exported."""
    described = study.db.execute("SELECT name, type FROM pragma_table_info(?)", [table])
    return {name: kind for name, kind in described if name not in _LOCAL_COLUMNS}


def stored_rows(study: Study, table: str, wanted: Iterable[str] = ()) -> Iterator[StoredRow]:
    order = "" if table in _WITHOUT_ROWID else "ORDER BY rowid"
    return map(dict, study.db.execute(f"SELECT {', '.join(wanted or columns(study, table))} FROM {table} {order}"))


def rows(study: Study) -> Iterator[tuple[str, StoredRow]]:
    for table in TABLES:
        for row in stored_rows(study, table):
            plain = {column: _plain(column, value) for column, value in row.items()}
            if "answer" in plain:  # Most programs that read an export want only the label.
                plain["label"] = plain["answer"].get("label")
            yield table, plain


def _plain(column: str, value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return json.loads(value) if column in _JSON_COLUMNS and value is not None else value


def decoded(row: StoredRow, types: Mapping[str, str]) -> StoredRow:
    """Converts an exported row to its stored form. `types` gives the columns of its table."""
    if "answer" in types and row.pop("label") != row["answer"].get("label"):
        raise ValueError("its label is not its answer's")
    if row.keys() != types.keys():
        raise ValueError(f"unexpected or missing {', '.join(sorted(row.keys() ^ types.keys()))}")
    packed = {name for name, kind in types.items() if kind == "BLOB" and row[name] is not None}
    return {name: base64.b64decode(row[name], validate=True) if name in packed else row[name] for name in types}


def scratch_study(name: Path, file_format: int) -> Study:
    """An empty study of any format, which is gone once it is closed. Errors call it `name`."""
    study = Study(name, connect_to_scratch())
    migrations.migrate(study.db, name, file_format)
    return study


def add(study: Study, table: str, row: StoredRow) -> int:
    """Store a row unless it is there already. Returns 1 if it was new, and else 0."""
    return study.insert(table, [row], "DO NOTHING")
