"""A study as JSONL (all of it) or as CSV (its judgments, for a spreadsheet)."""

import base64
import csv
import hmac
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.study import disputes, items, judgments, migrations
from cp_tui.study.file import Study, to_json

MARKER = "cp_tui_export"
# In the order that their references need.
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
    "resolutions",
)
LOCAL_COLUMNS = {"number", "version", "position"}
JSON_COLUMNS = {
    *("thresholds", "query", "candidates", "suppliers", "attention"),
    *("ticked", "rejected", "typed", "unaided", "shown", "accepted"),
}
CSV_COLUMNS = (
    *(
        "item",
        "task",
        "text",
        "original",
        "genre",
        "role",
        "annotator",
        "revision",
        "counts",
        "mode",
        "outcome",
    ),
    *("ticked", "rejected", "typed", "unaided", "rows", "marks_visible", "informed", "surplus", "settled"),
    *("seconds", "created_at"),
)
Rename = Callable[[str], str]


def export(study: Study, target: Path, pseudonymise: bool = False) -> None:
    writers = {".jsonl": _write_jsonl, ".csv": _write_csv}
    if target.suffix.lower() not in writers:
        raise CpTuiError(f"Cannot tell the format of {target}. End its name in .jsonl or .csv.")
    if target.resolve() == study.path:
        raise CpTuiError(f"{target} is the study itself. Choose another name.")
    secret = study.settings["secret"].encode()

    def pseudonym(name: str) -> str:
        return (
            name
            if name == judgments.CROWD
            else f"annotator-{hmac.new(secret, name.encode(), 'sha256').hexdigest()[:10]}"
        )

    # The byte-order mark is what makes Excel read a CSV as UTF-8.
    encoding = "utf-8-sig" if target.suffix.lower() == ".csv" else "utf-8"
    with (
        paths.replacing(target, 0o600) as scratch,
        scratch.open("w", encoding=encoding, newline="") as file,
        study.reading(),
    ):
        writers[target.suffix.lower()](study, file, pseudonym if pseudonymise else None)


def _write_jsonl(study: Study, file: TextIO, rename: Rename | None) -> None:
    settings = {name: value for name, value in study.settings.items() if not (rename and name == "secret")}
    file.write(to_json({MARKER: migrations.current_format(), "settings": settings}) + "\n")
    count = 0
    for table in TABLES:
        order = "" if table.startswith("tail_") else "ORDER BY rowid"
        for row in study.db.execute(f"SELECT * FROM {table} {order}"):
            values = {
                name: _portable(name, value, rename) for name, value in dict(row).items() if name not in LOCAL_COLUMNS
            }
            file.write(to_json({"table": table, **values}) + "\n")
            count += 1
    file.write(to_json({"end": count}) + "\n")


def _portable(column: str, value: Any, rename: Rename | None) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if column in JSON_COLUMNS and value is not None:
        return json.loads(value)
    return rename(value) if rename and column in ("annotator", "reviewer") else value


def judgment_records(study: Study) -> Iterator[dict[str, Any]]:
    """Every revision of every judgment, with its item."""
    settled = disputes.settlements(study)
    for task in items.tasks(study):
        by_uid = {item.uid: item for item in items.of_task(study, task)}
        revisions = list(judgments.history(study, task))
        counting = {judgment.uid for given in judgments.counting(revisions).values() for judgment in given}
        for judgment in revisions:
            item = by_uid[judgment.item]
            record = (
                vars(judgment)
                | vars(item)
                | {
                    "text": item.query.marked_text,
                    "counts": judgment.uid in counting and item.role != "practice",
                    "rows": judgment.shown.get("rows", []),
                    "marks_visible": judgment.shown.get("marks_visible", False),
                    "settled": settled.get(item.uid),
                }
            )
            yield {name: record[name] for name in CSV_COLUMNS}


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(("\t", "\r", "\n"))
    ):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def _write_csv(study: Study, file: TextIO, rename: Rename | None) -> None:
    # Quoting all text keeps a semicolon from starting a new cell where that is the list separator.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    for record in judgment_records(study):
        record["annotator"] = rename(record["annotator"]) if rename else record["annotator"]
        writer.writerow(map(spreadsheet_cell, record.values()))
