"""The part of the upgrade to format 6 that stores what formats 3 and 4 left to be worked out."""

import json
import sqlite3
import struct
import zlib
from collections import defaultdict

from cp_tui.study.storage.migrations.rows import NO_SAMPLE_DRAWN, Row, freeze_in_force, rows
from cp_tui.tasks import task_named


def fill_in(db: sqlite3.Connection) -> None:
    for labelling in rows(db, "SELECT task FROM labelling WHERE label_ids IS NULL"):
        ids = json.dumps(list(task_named(labelling["task"]).labels.ids))
        for table in ("labelling", "batches", "freezes"):
            db.execute(f"UPDATE {table} SET label_ids = ? WHERE label_ids IS NULL", [ids])
    freeze = freeze_in_force(db)
    if not freeze or freeze["program"] != "0.2.0" or freeze["allowed"] == NO_SAMPLE_DRAWN:
        return
    has_a_cut = db.execute("SELECT 1 FROM cuts WHERE freeze = ?", [freeze["uid"]]).fetchone()
    cut = None if has_a_cut else _first_cut(db, freeze)
    if cut is not None:
        db.execute("INSERT INTO cuts VALUES (?, ?)", [freeze["uid"], cut])


def _first_cut(db: sqlite3.Connection, freeze: Row) -> int | None:
    """Where the cut fell when the sample was first complete, so that later changes cannot move it on."""
    frozen, given = _frozen_labels(freeze), defaultdict(list)
    counting = "SELECT * FROM verdicts WHERE NOT set_aside AND annotator NOT IN excluded ORDER BY created_at, uid"
    for verdict in rows(db, counting):
        given[verdict["unit"]].append(verdict)
    sample = {place: given[frozen[place][0]] for place in json.loads(freeze["sample"])}
    first_times = (
        min((each["created_at"] for each in history if each["stage"] == "sampling"), default="")
        for history in sample.values()
    )
    completed, errors = max(first_times), []
    for place, history in sample.items():
        then = [each for each in history if each["created_at"] <= completed]
        label = _standing_label(then)
        if label is None and all(each["stage"] == "learning" for each in then):
            return None  # This unit has yet to be asked about.
        if label != frozen[place][1]:
            errors.append(place)
    return errors[freeze["allowed"]] if len(errors) > freeze["allowed"] else freeze["pool"]


def _frozen_labels(freeze: Row) -> list[tuple[int, str]]:
    """Each unit with its label, in the frozen order. The data dictionary describes the packing."""
    packed, ids = zlib.decompress(freeze["suggestions"]), json.loads(freeze["label_ids"])
    (count,) = struct.unpack_from("<I", packed)
    start = 4 + 4 * count
    width = (len(packed) - start) // (3 * count)
    numbers = struct.unpack_from(f"<{count * width}H", packed, start)[::width]
    return [(unit, ids[it]) for unit, it in zip(struct.unpack_from(f"<{count}I", packed, 4), numbers, strict=True)]


def _standing_label(history: list[Row]) -> str | None:
    """Of each person's latest answer, a person's label outranks a simulated one, and then the later the earlier."""
    latest = {each["annotator"]: each for each in history}.values()
    labelled = [each for each in latest if "label" in json.loads(each["answer"])]
    if not labelled:
        return None
    standing = max(labelled, key=lambda each: (each["annotator"] != "(simulated)", each["created_at"]))
    return json.loads(standing["answer"])["label"]
