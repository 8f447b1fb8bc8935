"""A study's list of its own labels: those that it began with, and every change since."""

from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.tasks import OWN_LABELS, Task
from cp_tui.tasks.own_labels import Label, described, task_with


def first(study: Study) -> Task:
    """The task with the labels that the study began with."""
    return task_with(tuple(Label(name, name, description) for name, description in study.settings.labels))


def bound(study: Study | None, task: Task) -> Task:
    """The task with the labels that this study has for it. Any other task is the same in all studies."""
    if task is not OWN_LABELS:
        return task
    if not study or not study.settings.labels:
        raise CpTuiError(
            f"{study.path} has no labels of its own." if study else "A lab's own labels are kept in a study.",
            "Name one that has them with --study, or give --labels FILE to `cp-tui label` or `cp-tui prepare`.",
        )
    labels = {name: Label(name, name, description) for name, description in study.settings.labels}
    changes = study.db.execute("SELECT label, name, description FROM label_changes ORDER BY created_at")
    return task_with(tuple((labels | {row["label"]: Label(*row) for row in changes}).values()))


def change(study: Study, label: Label) -> None:
    """Give a label another name or description. Answers hold its id, so none of them is touched."""
    row = {"uid": new_uid(), "label": label.id, "name": label.name, "description": label.description}
    with study.writing():
        study.insert("label_changes", [row | {"created_at": study.stamp("label_changes", "created_at")}])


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
            "A study has one list of labels, so start another with --study.",
        )
    return present


def store(study: Study, task: Task, encoder: str) -> None:
    """Give a study its first labels. The first encoder stays the one that a learned model is built on."""
    with study.writing():
        if as_in(study, task).name == OWN_LABELS.name and not study.settings.labels:
            first_labels = [(label, task.labels.explain(label)) for label in task.labels.ids]
            study.configure({"labels": first_labels, "encoder": encoder})
            for label in (label for label in task.labels.ids if task.labels.name_of(label) != label):
                change(study, Label(label, task.labels.name_of(label), task.labels.explain(label)))


def names_a_study(model: str) -> bool:
    """Whether an entry of --models is a study file. An existing file named like a model is not taken for one."""
    return model.endswith(".db") or (Path(model).is_file() and ("." in model or "/" in model))
