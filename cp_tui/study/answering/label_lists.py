"""A study's list of its own labels: those that it began with, and every change since."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import OWN_LABELS, Task
from cp_tui.tasks.label_list import Change, Label
from cp_tui.tasks.own_labels import described, list_of, task_with


def first(study: Study) -> Task:
    """The task with the labels that the study began with."""
    return task_with(_first_labels(study))


def _first_labels(study: Study) -> tuple[Label, ...]:
    return tuple(Label(name, name, description) for name, description in study.settings.labels)


def bound(study: Study | None, task: Task) -> Task:
    """The task with the labels that this study has for it. Any other task is the same in all studies."""
    if task is not OWN_LABELS:
        return task
    if not study or not study.settings.labels:
        raise CpTuiError(
            f"{study.path} has no labels of its own." if study else "A lab's own labels are kept in a study.",
            "Name one that has them with --study, or give --labels FILE to `cp-tui label` or `cp-tui prepare`.",
        )
    changes = study.db.execute("SELECT kind, label, value, created_at FROM label_changes ORDER BY rowid")
    return task_with(_first_labels(study), tuple(Change(*row) for row in changes))


def change_count(study: Study) -> int:
    return study.value("SELECT count(*) FROM label_changes")


def append(study: Study, changes: Sequence[Change], evidence: Mapping[Change, bytes] | None = None) -> None:
    """Answers hold ids, so none of them is touched. The changes come after every answer so far, whatever the clock."""
    stamp = max(study.stamp(table, "created_at") for table in ("label_changes", "verdicts", "batches", "judgments"))
    for change in changes:
        row = {"uid": new_uid(), "created_at": stamp, "evidence": (evidence or {}).get(change)}
        study.insert("label_changes", [change._asdict() | row])


def evidence(study: Study) -> dict[str, bytes]:
    return dict(study.db.execute("SELECT label, evidence FROM label_changes WHERE evidence NOT NULL").fetchall())


def as_in(study: Study | None, task: Task) -> Task:
    """The study's own form of some labels. They must be those that it has now or began with, if it has any."""
    if task.name != OWN_LABELS.name or not study or not study.settings.labels:
        return task
    present, wanted = bound(study, OWN_LABELS), described(task)
    if wanted not in (described(first(study)), theirs := described(present)):
        differing = [name for name, _ in sorted(set(theirs) ^ set(wanted))]
        raise CpTuiError(
            f"This study has its own {len(theirs)} labels, and these differ "
            + (f"in '{differing[0]}'." if differing else "in their order."),
            "Change the study's with `cp-tui labels`, or start another study with --study.",
        )
    return present


def store(study: Study, task: Task, encoder: str) -> None:
    """Give a study its first labels. The first encoder stays the one that a learned model is built on."""
    with study.writing():
        if as_in(study, task).name == OWN_LABELS.name and not study.settings.labels:
            labels = list_of(task)
            study.configure({"labels": [(each.name, each.description) for each in labels.first], "encoder": encoder})
            append(study, labels.changes)


def names_a_study(model: str) -> bool:
    """Whether an entry of --models is a study file. An existing file named like a model is not taken for one."""
    return model.endswith(".db") or (Path(model).is_file() and ("." in model or "/" in model))
