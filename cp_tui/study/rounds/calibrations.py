"""Stored calibrations: numbered versions, one of which the screen uses for each task."""

import json
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from cp_tui import levels
from cp_tui.conformal.groups import UNGROUPED, Grouping, Held
from cp_tui.errors import CpTuiError
from cp_tui.study.rounds import models
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.study.storage.file import Study, new_uid, now
from cp_tui.tasks import Task, task_named

if TYPE_CHECKING:
    from cp_tui.conformal.calibration import Calibration

FROM_STUDY = "study"  # the source of a calibration made from the study's items; any other source names a corpus
_EMPTY = -1.0  # stands for minus infinity in JSON: no score is that low
_UNSEEN = ""  # names the thresholds for a group that had no calibration items


@dataclass(frozen=True)
class Thresholds:
    items: int
    by_level: dict[Fraction, float]
    held: dict[Fraction, Held] = field(default_factory=dict)
    grouping: Grouping = UNGROUPED
    groups: dict[str, "Thresholds"] = field(default_factory=dict)

    def of_item(self, place: str, best_score: float) -> "Thresholds":
        return self.groups.get(self.grouping.of(place, best_score), self.groups[_UNSEEN]) if self.groups else self

    @property
    def every(self) -> set[float]:
        return {value for each in self.groups.values() or [self] for value in each.by_level.values()}


@dataclass(frozen=True)
class Version:
    version: int
    uid: str
    task: str
    target: str
    source: str
    provisional: bool
    basis: Basis
    created_at: str
    models: dict[str, Thresholds]

    @property
    def from_study(self) -> bool:
        return self.source == FROM_STUDY

    @property
    def grouped_by(self) -> str:
        return next((each.grouping.by for each in self.models.values()), "")


def _as_stored(calibration: "Calibration") -> dict[str, Any]:
    grid = {str(float(level)): value for level, value in calibration.grid().items()}
    held = {str(float(level)): found._asdict() for level in levels.GRID if (found := calibration.held(level))}
    thresholds = {level: None if value == math.inf else max(value, _EMPTY) for level, value in grid.items()}
    return {"items": calibration.items, "thresholds": thresholds, "held": held or None}


def _groups_as_stored(calibration: "Calibration") -> dict[str, Any] | None:
    if not calibration.grouping.by:
        return None
    each = {name: _as_stored(calibration.of(name)) for name in (*calibration.groups, _UNSEEN)}
    return calibration.grouping._asdict() | {"each": each}


def _from_stored(items: int, thresholds: dict, held: dict | None, groups: dict | None = None) -> Thresholds:
    by_level = {Fraction(level): math.inf if value is None else value for level, value in thresholds.items()}
    shares = {Fraction(level): Held(**found) for level, found in (held or {}).items()}
    if not groups:
        return Thresholds(items, by_level, shares)
    grouping = Grouping(groups["by"], groups["edges"])
    each = {name: replace(_from_stored(**own), grouping=grouping) for name, own in groups["each"].items()}
    return Thresholds(items, by_level, shares, grouping, each)


def get(study: Study, uid: str) -> Version:
    row = study.db.execute("SELECT * FROM calibrations WHERE uid = ?", [uid]).fetchone()
    sql = "SELECT model, items, thresholds, held, groups FROM calibration_scores WHERE calibration = ? ORDER BY rowid"
    by_model = {
        model: _from_stored(count, *(json.loads(part or "null") for part in parts))
        for model, count, *parts in study.db.execute(sql, [uid])
    }
    source = Source(row["text_source"], bool(row["crowd"])) if row["text_source"] else None
    return Version(
        **{name: row[name] for name in ("version", "uid", "task", "target", "source", "created_at")},
        provisional=bool(row["provisional"]),
        basis=Basis(source, bool(row["originals"]), bool(row["none_unrecorded"])),
        models=by_model,
    )


def versions(study: Study) -> list[Version]:
    return [get(study, uid) for uid in study.column("SELECT uid FROM calibrations ORDER BY version")]


def active_uid(study: Study, task: Task) -> str | None:
    sql = """SELECT calibration FROM activations JOIN calibrations ON calibrations.uid = calibration
             WHERE task = ? ORDER BY activations.created_at DESC LIMIT 1"""
    return study.value(sql, task.name)


def active(study: Study, task: Task) -> Version | None:
    uid = active_uid(study, task)
    return get(study, uid) if uid else None


def in_use(study: Study, task: Task) -> list[Version]:
    """The active version, and those that rounds are frozen to."""
    sql = "SELECT frozen_calibration FROM rounds WHERE task = ?"
    uids = {active_uid(study, task), *study.column(sql, task.name)}
    return [get(study, uid) for uid in uids if uid]


class StoredScores(NamedTuple):
    scores: Sequence[float]
    weights: Sequence[float]
    per_score: dict[str, list]  # docs/reference/data.md lists what it may hold


def stored_scores(study: Study, version: Version, model: str) -> StoredScores:
    sql = "SELECT scores, weights, per_score FROM calibration_scores WHERE calibration = ? AND model = ?"
    scores, weights, per_score = study.db.execute(sql, [version.uid, model]).fetchone()
    layout = f"<{len(scores) // 8}d"
    return StoredScores(struct.unpack(layout, scores), struct.unpack(layout, weights), json.loads(per_score or "{}"))


def store(
    study: Study,
    task: Task,
    target: str,
    source: str,
    basis: Basis,
    by_model: Mapping[str, "Calibration"],
    provisional: bool = False,
) -> Version:
    """Add a version and make it the active one."""
    uid = new_uid()
    about = {
        "uid": uid,
        "task": task.name,
        "target": target,
        "source": source,
        "created_at": now(),
        "provisional": provisional,
        "text_source": basis.source.text if basis.source else None,
        "crowd": basis.crowd,
        "originals": basis.originals,
        "none_unrecorded": basis.none_unrecorded,
    }
    with study.writing():
        study.insert("calibrations", [about])
        for model, calibration in by_model.items():
            facts = {"sentence": calibration.sentences, **calibration.facts}
            if source != FROM_STUDY:  # The corpus's own file has all but the groups.
                facts = {name: values for name, values in facts.items() if name == "group"}
            row = _as_stored(calibration) | {
                "calibration": uid,
                "model": model,
                "groups": _groups_as_stored(calibration),
                "scores": calibration.scores.astype("<f8").tobytes(),
                "weights": calibration.weights.astype("<f8").tobytes(),
                "per_score": {name: values.tolist() for name, values in facts.items()} or None,
            }
            study.insert("calibration_scores", [row])
        version = get(study, uid)
        activate(study, version)
    return version


def numbered(study: Study, number: int) -> Version:
    if not (uid := study.value("SELECT uid FROM calibrations WHERE version = ?", number)):
        raise CpTuiError(f"There is no calibration {number}.", "`cp-tui calibrations` lists them.")
    return get(study, uid)


def activate(study: Study, version: Version) -> None:
    with study.writing():
        for model in models.current(study, task_named(version.task)).values():
            if model.on_screen and model.uid not in version.models:
                raise CpTuiError(
                    f"Calibration {version.version} was not made for the weights that {model.name} has now.",
                    "Run `cp-tui recalibrate` instead.",
                )
        row = {"uid": new_uid(), "calibration": version.uid, "created_at": study.stamp("activations", "created_at")}
        study.insert("activations", [row])


def for_target(study: Study, task: Task, target: str, model: str) -> list[Version]:
    """The versions for this target and model, the most recently active first."""
    sql = """SELECT calibrations.uid FROM activations
             JOIN calibrations ON calibrations.uid = activations.calibration
             JOIN calibration_scores ON calibration_scores.calibration = calibrations.uid
             WHERE task = ? AND target = ? AND model = ? ORDER BY activations.created_at DESC"""
    return [get(study, uid) for uid in dict.fromkeys(study.column(sql, task.name, target, model))]
