"""The models that a study uses, each pinned to its exact weights."""

import json
import sqlite3
from dataclasses import dataclass

from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


@dataclass(frozen=True)
class StudyModel:
    uid: str
    task: str
    name: str
    checksum: str
    fingerprint: str
    on_screen: bool
    learned_from: tuple[str, ...] = ()  # the uids of the study's items that it was trained on


def _from_row(row: sqlite3.Row) -> StudyModel:
    uid, task, name, checksum, fingerprint, on_screen, learned_from = row
    return StudyModel(uid, task, name, checksum, fingerprint, on_screen, tuple(json.loads(learned_from)))


def every(study: Study, task: Task) -> dict[str, StudyModel]:
    """Every model that the study has used for a task, by uid, the most recently adopted last."""
    columns = "uid, task, name, revision, fingerprint, on_screen, learned_from"
    rows = study.db.execute(f"SELECT {columns} FROM models WHERE task = ? ORDER BY adopted_at, number", [task.name])
    return {row["uid"]: _from_row(row) for row in rows}


def current(study: Study, task: Task) -> dict[str, StudyModel]:
    """The latest weights under each name."""
    return {model.name: model for model in every(study, task).values()}


def on_screen(study: Study, task: Task) -> list[str]:
    """The uids of the models that a new round would show."""
    return [model.uid for model in current(study, task).values() if model.on_screen]


def store(study: Study, model: StudyModel, newly_adopted: bool) -> None:
    """Adopting weights that the study once had makes them the latest again."""
    row = vars(model) | {"adopted_at": study.stamp("models", "adopted_at")}
    row["revision"] = row.pop("checksum")
    row["learned_from"] = list(model.learned_from)
    renewed = ", adopted_at = excluded.adopted_at" if newly_adopted else ""
    study.insert("models", [row], f"(uid) DO UPDATE SET on_screen = excluded.on_screen{renewed}")
