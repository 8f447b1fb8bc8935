"""What a change of the labels does to a study's rounds: figures become stale, and some items are asked again."""

from collections.abc import Iterable

from cp_tui.study.rounds import calibrations, rounds
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


def withdraw_models(study: Study, task: Task) -> list[int]:
    """Delete a task's models, predictions and calibrations. Returns the numbers of the calibrations."""
    versions = study.column("SELECT version FROM calibrations WHERE task = ? ORDER BY version", task.name)
    study.db.execute("PRAGMA defer_foreign_keys = ON")  # Frozen rounds refer to the old ones until `refreeze`.
    for table in ("activations", "calibration_scores"):
        study.db.execute(
            f"DELETE FROM {table} WHERE calibration IN (SELECT uid FROM calibrations WHERE task = ?)", [task.name]
        )
    for table in ("tail_scores", "tail_sizes", "predictions"):
        study.db.execute(f"DELETE FROM {table} WHERE model IN (SELECT uid FROM models WHERE task = ?)", [task.name])
    for table in ("calibrations", "models"):
        study.db.execute(f"DELETE FROM {table} WHERE task = ?", [task.name])
    return versions


def refreeze(study: Study, task: Task) -> None:
    """Give every round the new models, and the frozen ones the new calibration."""
    rounds.show_present_models(study, task, rounds.of_task(study, task))
    sql = "UPDATE rounds SET frozen_calibration = ? WHERE task = ? AND frozen_calibration NOT NULL"
    study.db.execute(sql, [calibrations.active_uid(study, task), task.name])


def ask_again(study: Study, items_and_names: Iterable[tuple[str, str]]) -> None:
    study.db.executemany("INSERT OR IGNORE INTO second_looks VALUES (?, ?)", items_and_names)


def next_second_look(study: Study, task: Task, annotator: str) -> str | None:
    sql = """SELECT item FROM second_looks CROSS JOIN items ON items.uid = item
             WHERE annotator = ? AND task = ? ORDER BY position LIMIT 1"""
    return study.value(sql, annotator, task.name)
