"""Stored calibrations: numbered versions, and which of them each round is shown under."""

import json
import math
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from cp_tui import levels
from cp_tui.conformal.groups import UNGROUPED, Grouping, Held
from cp_tui.errors import CpTuiError
from cp_tui.study.rounds import models, rounds, withdrawals
from cp_tui.study.rounds.rounds import Round
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.study.rounds.withdrawals import Withdrawal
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
    def grouping(self) -> Grouping:
        """The first model's. The others differ from it only in their edges."""
        return next((each.grouping for each in self.models.values()), UNGROUPED)

    @property
    def grouped_by(self) -> str:
        return self.grouping.by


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
    grouping = Grouping(groups["by"], groups["edges"], groups.get("within_places", False))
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


class _Activation(NamedTuple):
    calibration: str
    created_at: str
    for_later_rounds: bool


def _activations(study: Study, task: str) -> list[_Activation]:
    """The latest comes first."""
    sql = """SELECT calibration, activations.created_at, for_later_rounds
             FROM activations JOIN calibrations ON calibrations.uid = calibration
             WHERE task = ? ORDER BY activations.created_at DESC"""
    return [_Activation(*row) for row in study.db.execute(sql, [task])]


def _models_of(study: Study, uid: str) -> set[str]:
    return set(study.column("SELECT model FROM calibration_scores WHERE calibration = ?", uid))


def _first_in_force(study: Study, uids: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The first of these calibrations that has all of the wanted models, and is not withdrawn."""
    needed = set(wanted)
    complete = (uid for uid in dict.fromkeys(uids) if needed <= _models_of(study, uid))
    return next((uid for uid in complete if not withdrawals.of(study, uid)), None)


def latest_for(study: Study, task: Task, wanted: Iterable[str]) -> str | None:
    """The uid of the most recently used calibration that is in force for these models."""
    return _first_in_force(study, (each.calibration for each in _activations(study, task.name)), wanted)


def active_uid(study: Study, task: Task) -> str | None:
    """The calibration that a new round would get."""
    return latest_for(study, task, models.on_screen(study, task))


def uid_for_round(study: Study, shown: Round) -> str | None:
    """The calibration that a round is shown under, or None if none is in force for its models."""
    switches = _activations(study, shown.task)
    if shown.frozen_calibration:  # If that is withdrawn, one from before the round keeps it frozen.
        own = [
            shown.frozen_calibration,
            *(each.calibration for each in switches if each.created_at <= shown.created_at),
        ]
    else:
        own = [
            each.calibration for each in switches if each.created_at <= shown.created_at or not each.for_later_rounds
        ]
    # A round from another copy of the study may have models that only that copy's calibrations know.
    stored = study.column("SELECT uid FROM calibrations WHERE task = ? ORDER BY version DESC", shown.task)
    return _first_in_force(study, [*own, *(each.calibration for each in switches), *stored], shown.models)


def active(study: Study, task: Task) -> Version | None:
    uid = active_uid(study, task)
    return get(study, uid) if uid else None


def rests_on_judgments(study: Study, task: Task) -> bool:
    """Whether the calibration in use was made from the study's judgments."""
    sql = "SELECT 1 FROM calibrations WHERE uid = ? AND source = 'study' AND target != 'original'"
    return bool(study.value(sql, active_uid(study, task)))


def in_use(study: Study, task: Task) -> list[Version]:
    """The versions that the screen shows, and the corpus's, to which it returns if one of those is withdrawn."""
    uids = {active_uid(study, task), *(uid_for_round(study, each) for each in rounds.of_task(study, task))}
    uids.update(study.column("SELECT uid FROM calibrations WHERE task = ? AND source != ?", task.name, FROM_STUDY))
    return [get(study, uid) for uid in uids if uid]


class RestsOn(NamedTuple):
    """The uids of the study's own items and judgments that a calibration was made from."""

    items: Sequence[str] = ()
    judgments: Sequence[str] = ()


def items_used(study: Study, version: Version) -> list[str]:
    return json.loads(study.value("SELECT item_ids FROM calibrations WHERE uid = ?", version.uid))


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
    rests_on: RestsOn | None = None,
    for_later_rounds: bool = False,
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
        "item_ids": list(rests_on.items) if rests_on else [],
        "judgment_ids": list(rests_on.judgments) if rests_on else [],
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
        activate(study, version, for_later_rounds)
    return version


def numbered(study: Study, number: int) -> Version:
    uid = study.value("SELECT uid FROM calibrations WHERE version = ?", number)
    if not uid:
        raise CpTuiError(f"There is no calibration {number}.", "`cp-tui calibrations` lists them.")
    return get(study, uid)


def activate(study: Study, version: Version, for_later_rounds: bool = False) -> None:
    task = task_named(version.task)
    with study.writing():
        withdrawal = withdrawals.of(study, version.uid)
        if withdrawal:
            raise CpTuiError(withdrawal.cause, withdrawal.remedy)
        shown = (each.models for each in rounds.of_task(study, task) if not each.frozen_calibration)
        if not any(set(wanted) <= version.models.keys() for wanted in shown):
            _require_the_models_on_screen(study, task, version)
        row = {"uid": new_uid(), "calibration": version.uid, "for_later_rounds": for_later_rounds}
        study.insert("activations", [row | {"created_at": _after_every_round_and_switch(study)}])


def undo(study: Study, version: Version) -> None:
    """Forget that a version was ever chosen, so that every target and model has what it had before. It stays stored."""
    if not version.from_study:
        raise CpTuiError(
            f"Calibration {version.version} is the corpus's, so there is no recalibration to undo.",
            "`cp-tui calibrations --use VERSION` switches to another.",
        )
    task = task_named(version.task)
    with study.writing():
        study.db.execute("DELETE FROM activations WHERE calibration = ?", [version.uid])
        if not active_uid(study, task):
            raise CpTuiError(
                f"Calibration {version.version} cannot be undone, since there is no other to go back to.",
                "`cp-tui recalibrate` makes a new one.",
            )


def _after_every_round_and_switch(study: Study) -> str:
    return max(study.stamp("activations", "created_at"), study.stamp("rounds", "created_at"))


def _require_the_models_on_screen(study: Study, task: Task, version: Version) -> None:
    for model in models.current(study, task).values():
        if model.on_screen and model.uid not in version.models:
            raise CpTuiError(
                f"Calibration {version.version} was not made for the weights that {model.name} has now.",
                "Run `cp-tui recalibrate` instead.",
            )


def _used_for(study: Study, task: Task, target: str, model: str) -> list[Version]:
    """The versions for this target and model, the most recently active first."""
    switches = _activations(study, task.name)
    found = {uid: get(study, uid) for uid in dict.fromkeys(each.calibration for each in switches)}
    fitting = [version for version in found.values() if version.target == target and model in version.models]
    chosen = {each.calibration for each in switches if not each.for_later_rounds}
    # The corpus's calibration that a new round brought along does not displace one on the study's own items.
    if any(version.from_study for version in fitting):
        fitting.sort(key=lambda version: not version.from_study and version.uid not in chosen)
    return fitting


def for_target(study: Study, task: Task, target: str, model: str) -> list[Version]:
    """The versions that are in force for this target and model, the most recently active first."""
    return [version for version in _used_for(study, task, target, model) if not withdrawals.of(study, version.uid)]


def passed_over(study: Study, task: Task, target: str, model: str) -> Withdrawal | None:
    """Why the most recently active version for this target and model may not be used, if it may not."""
    found = _used_for(study, task, target, model)
    return withdrawals.of(study, found[0].uid) if found else None
