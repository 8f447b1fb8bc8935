"""People's opinions of a corpus's units. They are appended to the table `verdicts`, and never changed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from cp_tui.annotation.answers import SKIPPED, OneLabel, read_answer
from cp_tui.annotation.opinions import REVIEW, Opinion, Settled, settle
from cp_tui.study.storage.file import Study


def as_row(opinion: Opinion) -> dict[str, object]:
    row = {each.name: getattr(opinion, each.name) for each in fields(opinion) if each.name != "rejected"}
    return row | {"answer": opinion.answer.stored()}


def upgraded(row: dict[str, Any]) -> dict[str, Any]:
    """A row with its `answer` alone. Exports also have its `label`, which is all that format 4 had."""
    label = row.pop("label")
    if row.setdefault("answer", (OneLabel(label) if label else SKIPPED).stored()).get("label") != label:
        raise ValueError("its label is not its answer's")
    return row


def append(study: Study, row: Mapping[str, object]) -> None:
    study.insert("verdicts", [row], "DO NOTHING")


def _read(study: Study, rest: str, *parameters: object) -> Iterator[Opinion]:
    for row in study.db.execute(f"SELECT * FROM verdicts {rest}", parameters):
        parsed = {
            "answer": read_answer(row["answer"]),
            "edit": bool(row["edit"]),
            "offered": json.loads(row["offered"]),
        }
        yield Opinion(**dict(row) | parsed)


def history(study: Study) -> Iterator[Opinion]:
    return _read(study, "ORDER BY created_at, uid")


def settled(study: Study) -> dict[int, Settled]:
    """By unit, without the work of those who are excluded. What each opinion was offered is not read, for speed."""
    by_unit = defaultdict(list)
    sql = """SELECT annotator, answer, stage, created_at, uid, unit FROM verdicts
             WHERE annotator NOT IN excluded ORDER BY created_at, uid"""
    for annotator, answer, stage, created_at, uid, unit in study.db.execute(sql):
        by_unit[unit].append(Opinion(annotator, read_answer(answer), stage, created_at, uid, unit))
    return {unit: settle(given) for unit, given in by_unit.items()}


def first_on(study: Study, unit: int) -> Opinion:
    return next(_read(study, "WHERE unit = ? ORDER BY rowid LIMIT 1", unit))


def earlier(study: Study, annotator: str, back: int) -> Opinion | None:
    """An annotator's present opinion of the unit that they were asked about `back` units ago, counting from 1."""
    unit = "SELECT unit FROM verdicts WHERE annotator = ?1 AND edit = 0 ORDER BY rowid DESC LIMIT 1 OFFSET ?2"
    latest = f"WHERE +annotator = ?1 AND stage != '{REVIEW}' AND unit = ({unit}) ORDER BY created_at DESC, uid DESC"
    return next(_read(study, f"{latest} LIMIT 1", annotator, back - 1), None)


def count_by(study: Study, annotator: str) -> int:
    return study.value("SELECT count(*) FROM verdicts WHERE annotator = ? AND edit = 0", annotator)


def recent_seconds(study: Study, most: int) -> list[float]:
    sql = "SELECT seconds FROM (SELECT seconds, edit FROM verdicts ORDER BY rowid DESC LIMIT ?) WHERE NOT edit"
    return [seconds for (seconds,) in study.db.execute(sql, [most]) if seconds is not None][::-1]


def seconds_by_name(study: Study) -> dict[str, list[float]]:
    """The time that each first answer took. Simulated answers have none."""
    found, sql = defaultdict(list), "SELECT annotator, seconds FROM verdicts WHERE NOT edit AND seconds NOT NULL"
    for name, seconds in study.db.execute(sql):
        found[name].append(seconds)
    return found
