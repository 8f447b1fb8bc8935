"""The labels of a lab's own that a study stores."""

from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task, own_labels


def bound(study: Study | None, task: Task) -> Task:
    """Any task in the form that this study has."""
    if not task.is_a_labs_own or task.labels.ids:
        return task
    if not study or not (stored := study.settings.labels):
        raise CpTuiError(
            f"{study.path} has no labels of its own." if study else "A lab's own labels are kept in a study.",
            "Name one that has them with --study, or give --labels FILE to `cp-tui label` or `cp-tui prepare`.",
        )
    return own_labels.task_with(tuple((name, description) for name, description in stored))


def require_room(study: Study, task: Task) -> None:
    if not task.is_a_labs_own or not study.settings.labels:
        return
    theirs, wanted = own_labels.described(bound(study, own_labels.OWN_LABELS)), own_labels.described(task)
    if theirs != wanted:
        differing = [name for name, _ in sorted(set(theirs) ^ set(wanted))]
        raise CpTuiError(
            f"This study has its own {len(theirs)} labels, and these differ "
            + (f"in '{differing[0]}'." if differing else "in their order."),
            "A study's labels never change, so start another with --study.",
        )


def store(study: Study, task: Task, encoder: str) -> None:
    """The first encoder stays the one that a learned model is built on."""
    with study.writing():
        require_room(study, task)
        if task.is_a_labs_own and not study.settings.labels:
            study.configure({"labels": own_labels.described(task), "encoder": encoder})


def names_a_study(model: str) -> bool:
    """Any other model is a name or a folder."""
    return model.endswith(".db") or Path(model).is_file()
