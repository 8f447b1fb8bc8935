"""A study's list of its own labels: those that it began with, and every change since."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import OWN_LABELS, Task, task_named
from cp_tui.tasks.label_list import Change, Label
from cp_tui.tasks.own_labels import described, is_own, list_of, task_with


def first(study: Study) -> Task:
    """The task with the labels that the study began with."""
    return _with(study, ())


def _with(study: Study, changes: tuple[Change, ...]) -> Task:
    settings = study.settings
    labels = tuple(Label(name, name, description) for name, description in settings.labels)
    return task_with(labels, changes, task_named(settings.labels_task), settings.column)


def bound(study: Study | None, task: Task) -> Task:
    """The task with the labels that this study has for it. Any other task is the same in all studies."""
    if not is_own(task) or task.labels.ids:
        return task
    if not study or not study.settings.labels:
        raise CpTuiError(
            f"{study.path} has no labels of its own." if study else "A lab's own labels are kept in a study.",
            "Name one that has them with --study, or give --labels FILE to `cp-tui label` or `cp-tui prepare`.",
        )
    _require_task(study, task)
    return present(study)


def _require_task(study: Study, task: Task) -> None:
    own = study.settings.labels_task
    if own != task.name:
        raise CpTuiError(f"This study's own labels are for --task {own}.", "Start another study with --study.")


def present(study: Study) -> Task:
    """The task that the study's own labels are for, with those labels as they are now."""
    changes = study.db.execute("SELECT kind, label, value, created_at FROM label_changes ORDER BY rowid")
    return _with(study, tuple(Change(*row) for row in changes))


def change_count(study: Study) -> int:
    return study.value("SELECT count(*) FROM label_changes")


def append(study: Study, changes: Sequence[Change], evidence: Mapping[Change, bytes] | None = None) -> None:
    """Answers hold ids, so none of them is touched. The changes come after every answer so far, whatever the clock."""
    stamp = max(study.stamp(table, "created_at") for table in ("label_changes", "batches", "judgments"))
    for change in changes:
        row = {"uid": new_uid(), "created_at": stamp, "evidence": (evidence or {}).get(change)}
        study.insert("label_changes", [change._asdict() | row])


def evidence(study: Study) -> dict[str, bytes]:
    return dict(study.db.execute("SELECT label, evidence FROM label_changes WHERE evidence NOT NULL").fetchall())


def as_in(study: Study | None, task: Task) -> Task:
    """The study's own form of some labels. They must be those that it has now or began with, if it has any."""
    if not is_own(task) or not study or not study.settings.labels:
        return task
    _require_task(study, task)
    now, wanted = present(study), described(task)
    theirs = described(now)
    if wanted not in (described(first(study)), theirs):
        differing = [name for name, _ in sorted(set(theirs) ^ set(wanted))]
        raise CpTuiError(
            f"This study has its own {len(theirs)} labels, and these differ "
            + (f"in '{differing[0]}'." if differing else "in their order."),
            "Change the study's with `cp-tui labels`, or start another study with --study.",
        )
    return now


def store(study: Study, task: Task, encoder: str) -> None:
    """Give a study its first labels. The first encoder stays the one that a learned model is built on."""
    with study.writing():
        if is_own(as_in(study, task)) and not study.settings.labels:
            labels = list_of(task)
            study.configure({"labels": [(each.name, each.description) for each in labels.first], "encoder": encoder})
            if task.name != OWN_LABELS.name:
                study.configure({"labels_task": task.name, "column": labels.column})
            append(study, labels.changes)


def names_a_study(model: str) -> bool:
    """Whether an entry of --models is a study file. An existing file named like a model is not taken for one."""
    return model.endswith(".db") or (Path(model).is_file() and ("." in model or "/" in model))
