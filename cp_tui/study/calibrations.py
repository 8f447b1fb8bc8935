"""Stored calibrations: numbered versions, one of which the screen uses for each task."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from cp_tui import levels
from cp_tui.errors import CpTuiError
from cp_tui.study import predictions
from cp_tui.study.file import Study, new_uid, now
from cp_tui.tasks import Task, task_named

if TYPE_CHECKING:
    from cp_tui.conformal.calibration import Calibration

TARGETS = ("original", "acceptable", "annotator")


@dataclass(frozen=True)
class Thresholds:
    items: int
    by_level: dict[Fraction, float]


@dataclass(frozen=True)
class Version:
    version: int
    uid: str
    task: str
    target: str
    source: str
    provisional: bool
    crowd: bool
    created_at: str
    models: dict[str, Thresholds]

    @property
    def claim(self) -> str:
        return claim(self.target, self.crowd)


def claim(target: str, crowd: bool = False) -> str:
    """What a set calibrated for `target` promises to hold."""
    if target == "acceptable":
        return "an answer that someone in the crowd gave" if crowd else "an answer that the annotator accepts"
    return "the corpus's own answer" if target == "original" else "the answer that a person gives unaided"


def get(study: Study, uid: str) -> Version:
    row = study.db.execute("SELECT * FROM calibrations WHERE uid = ?", [uid]).fetchone()
    sql = "SELECT model, items, thresholds FROM calibration_scores WHERE calibration = ? ORDER BY rowid"
    models = {
        model: Thresholds(items, {Fraction(k): math.inf if q is None else q for k, q in json.loads(stored).items()})
        for model, items, stored in study.db.execute(sql, [uid])
    }
    return Version(**dict(row), models=models)


def versions(study: Study) -> list[Version]:
    return [get(study, uid) for (uid,) in study.db.execute("SELECT uid FROM calibrations ORDER BY version")]


def active_uid(study: Study, task: Task) -> str | None:
    return study.value(
        """SELECT calibration FROM activations JOIN calibrations ON calibrations.uid = calibration
           WHERE task = ? ORDER BY activations.created_at DESC LIMIT 1""",
        task.name,
    )


def active(study: Study, task: Task) -> Version | None:
    uid = active_uid(study, task)
    return get(study, uid) if uid else None


def in_use(study: Study, task: Task) -> list[Version]:
    """The active version, and those that rounds are frozen to."""
    sql = "SELECT frozen_calibration FROM rounds WHERE task = ?"
    uids = {active_uid(study, task), *(uid for (uid,) in study.db.execute(sql, [task.name]))}
    return [get(study, uid) for uid in uids if uid]


def scores(study: Study, version: Version, model: str) -> "Calibration":
    import numpy as np

    from cp_tui.conformal.calibration import Calibration

    sql = "SELECT scores, weights FROM calibration_scores WHERE calibration = ? AND model = ?"
    return Calibration(*(np.frombuffer(blob, "<f8") for blob in study.db.execute(sql, [version.uid, model]).fetchone()))


def grid(calibration: "Calibration") -> dict[Fraction, float]:
    return {level: calibration.threshold(level) for level in levels.GRID}


def store(
    study: Study,
    task: Task,
    target: str,
    source: str,
    by_model: Mapping[str, "Calibration"],
    provisional: bool = False,
    crowd: bool = False,
) -> Version:
    """Add a version and make it the active one."""
    uid = new_uid()
    about = {"uid": uid, "task": task.name, "target": target, "source": source, "created_at": now()}
    with study.writing():
        study.insert("calibrations", [about | {"provisional": provisional, "crowd": crowd}])
        for model, calibration in by_model.items():
            row = {
                "items": calibration.items,
                "thresholds": {str(float(k)): None if math.isinf(q) else q for k, q in grid(calibration).items()},
                "scores": calibration.scores.astype("<f8").tobytes(),
                "weights": calibration.weights.astype("<f8").tobytes(),
            }
            study.insert("calibration_scores", [{"calibration": uid, "model": model, **row}])
        activate(study, get(study, uid))
    return get(study, uid)


def numbered(study: Study, number: int) -> Version:
    uid = study.value("SELECT uid FROM calibrations WHERE version = ?", number)
    if not uid:
        raise CpTuiError(f"There is no calibration {number}. `cp-tui calibrations` lists them.")
    return get(study, uid)


def activate(study: Study, version: Version) -> None:
    with study.writing():
        for model in predictions.current_models(study, task_named(version.task)):
            if model.on_screen and model.uid not in version.models:
                raise CpTuiError(
                    f"Calibration {version.version} was not made for the weights that {model.name} has now. "
                    "Run `cp-tui recalibrate` instead."
                )
        study.insert("activations", [{"uid": new_uid(), "calibration": version.uid, "created_at": now()}])


def latest_for(study: Study, task: Task, target: str, model: str) -> Version | None:
    """The version for this target and model that was active most recently."""
    uid = study.value(
        """SELECT calibrations.uid FROM activations
           JOIN calibrations ON calibrations.uid = activations.calibration
           JOIN calibration_scores ON calibration_scores.calibration = calibrations.uid
           WHERE task = ? AND target = ? AND model = ? ORDER BY activations.created_at DESC LIMIT 1""",
        task.name,
        target,
        model,
    )
    return get(study, uid) if uid else None


def listing(study: Study) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for version in versions(study):
        task = task_named(version.task)
        known = predictions.models(study, task)
        rows.append(
            {
                **{name: getattr(version, name) for name in ("version", "task", "target", "source", "created_at")},
                "provisional": bool(version.provisional),
                "active": version.uid == active_uid(study, task),
                "items": max((stored.items for stored in version.models.values()), default=0),
                "models": {known[uid].name: known[uid].fingerprint for uid in version.models},
            }
        )
    return rows
