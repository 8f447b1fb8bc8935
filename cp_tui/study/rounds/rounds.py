"""Rounds: the batches in which items join a study, each shown in its own way."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.study.rounds import models
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import Task

PER_ROUND = ("mode", "hide_models")  # The study's settings of these names are those that a new round gets.


class Design(NamedTuple):
    """A trial's design: a model's best `k` labels, beside its sets of the same coverage on calibration items."""

    model: str  # its uid
    k: int
    threshold: float
    coverage: float
    calibration_items: int


@dataclass(frozen=True)
class Round:
    number: int
    uid: str
    task: str
    frozen_calibration: str | None  # Its items are always shown under this calibration.
    frozen_to: int | None  # that calibration's version
    mode: Mode
    hide_models: bool
    locked: bool
    trial: Design | None
    models: list[str]  # the uids of those that it shows
    created_at: str

    @property
    def shows_models(self) -> bool:
        return not self.hide_models and self.mode.lists_candidates

    @property
    def reveals(self) -> bool:
        """Whether people may ask for an item's known answer."""
        return self.shows_models and not self.mode.starts_unaided

    @property
    def description(self) -> str:
        hidden = "models hidden" if self.hide_models and self.mode.lists_candidates else ""
        return ", ".join(filter(None, [self.mode, hidden, "locked" if self.locked else ""]))

    def mode_for(self, wanted: Mode | None) -> Mode:
        return self.mode if self.locked or not self.mode.lists_candidates else wanted or self.mode


@dataclass(frozen=True)
class RoundPlan:
    """How a new round is to be shown."""

    freeze: bool = False
    lock: bool = False
    trial: Design | None = None
    join: bool = False  # Its items complete the task's first round instead.


def add(study: Study, task: Task, new_items: Iterable[Item], plan: RoundPlan, calibration: str | None) -> None:
    with study.writing():
        uid, settings = of_task(study, task)[0].uid if plan.join else new_uid(), study.settings
        row = {
            "uid": uid,
            "task": task.name,
            "frozen_calibration": calibration if plan.freeze else None,
            "created_at": study.stamp("activations", "created_at"),  # It must follow the switch that it came with.
            "models": models.on_screen(study, task),
            "mode": Mode.TRIAL if plan.trial else settings.mode,
            "hide_models": settings.hide_models,
            "locked": plan.lock or bool(plan.trial),
            "trial": plan.trial and plan.trial._asdict(),
        }
        study.insert("rounds", [row], "DO NOTHING")
        study.insert("items", (item.row() | {"round": uid} for item in new_items))


def _read(study: Study, where: str, wanted: object = None) -> list[Round]:
    rows = study.db.execute(
        f"""SELECT number, rounds.uid, rounds.task, frozen_calibration, version, locked, trial, models,
                   rounds.created_at, mode, hide_models
            FROM rounds LEFT JOIN calibrations ON calibrations.uid = frozen_calibration
            WHERE {where} ORDER BY number""",
        {"wanted": wanted},
    )
    return [
        Round(
            **{name: row[name] for name in ("number", "uid", "task", "frozen_calibration", "created_at")},
            frozen_to=row["version"],
            mode=Mode(row["mode"]),
            hide_models=bool(row["hide_models"]),
            locked=bool(row["locked"]),
            trial=Design(**json.loads(row["trial"])) if row["trial"] else None,
            models=json.loads(row["models"]),
        )
        for row in rows
    ]


def every(study: Study) -> list[Round]:
    return _read(study, "1")


def of_task(study: Study, task: Task) -> list[Round]:
    return _read(study, "rounds.task = :wanted", task.name)


def get(study: Study, uid: str) -> Round:
    return _read(study, "rounds.uid = :wanted", uid)[0]


def numbered(study: Study, number: int) -> Round:
    found = _read(study, "number = :wanted", number)
    if not found:
        raise CpTuiError(f"There is no round {number}.", "`cp-tui status` lists them.")
    return found[0]


def show_present_models(study: Study, task: Task, chosen: Iterable[Round]) -> None:
    """Give these rounds the models that a new round would get."""
    present = json.dumps(models.on_screen(study, task))
    study.db.executemany("UPDATE rounds SET models = ? WHERE uid = ?", ((present, each.uid) for each in chosen))


def change(study: Study, number: int | None, changes: Mapping[str, object], lock: bool | None = None) -> list[Round]:
    """Change one round, or all of them and those to come. Returns the locked rounds, which stay as they were."""
    shown, kept = {name: changes[name] for name in PER_ROUND if name in changes}, []
    with study.writing():
        for each in [numbered(study, number)] if number else every(study):
            if each.trial or (each.locked and lock is not False):
                kept += [each] if shown or (each.trial and lock is False) else []
                continue
            own = {"mode": each.mode, "hide_models": each.hide_models, "locked": bool(lock), "uid": each.uid} | shown
            sql = "UPDATE rounds SET mode = :mode, hide_models = :hide_models, locked = :locked WHERE uid = :uid"
            study.db.execute(sql, own)
        if number and kept:
            remedy = "A trial's never change." if kept[0].trial else "Add --unlock."
            raise CpTuiError(f"Round {number}'s mode and marks are locked.", remedy)
        study.configure({name: value for name, value in changes.items() if not number or name not in shown})
    return kept
