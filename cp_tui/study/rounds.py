"""Rounds: the batches in which items join a study."""

from collections.abc import Iterable
from dataclasses import dataclass

from cp_tui.study.file import Study, new_uid, now
from cp_tui.study.items import Item
from cp_tui.tasks import Task


@dataclass(frozen=True)
class Round:
    number: int
    uid: str
    frozen_to: int | None  # the version of the calibration that its items are always shown under


def add(
    study: Study, task: Task, new_items: Iterable[Item], frozen_calibration: str | None = None, join: bool = False
) -> None:
    """As a new round, or with `join` as more of the task's first."""
    with study.writing():
        uid = of_task(study, task)[0].uid if join else new_uid()
        row = {"uid": uid, "task": task.name, "frozen_calibration": frozen_calibration, "created_at": now()}
        study.insert("rounds", [] if join else [row])
        study.insert("items", (item.row() | {"round": uid} for item in new_items))


def of_task(study: Study, task: Task) -> list[Round]:
    sql = """SELECT number, rounds.uid, version FROM rounds
             LEFT JOIN calibrations ON calibrations.uid = frozen_calibration
             WHERE rounds.task = ? ORDER BY number"""
    return [Round(*row) for row in study.db.execute(sql, [task.name])]


def frozen_calibration(study: Study, uid: str) -> str | None:
    return study.value("SELECT frozen_calibration FROM rounds WHERE uid = ?", uid)
