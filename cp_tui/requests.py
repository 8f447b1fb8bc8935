"""What the use cases' requests share, and the steps that most of them begin with."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.study.answering import label_lists
from cp_tui.study.judgments import stored
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import items
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study, opened_or_created
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import OWN_LABELS, Task, own_labels, task_named
from cp_tui.text import conllu


@dataclass(frozen=True, kw_only=True)
class StudyRequest:
    study: Path | None = None  # None means the default one.

    @property
    def path(self) -> Path:
        return self.study or paths.default_study()

    def open(self) -> Study:
        return Study.open(self.path)


@dataclass(frozen=True, kw_only=True)
class TaskRequest(StudyRequest):
    task: Task | None = None

    def task_in(self, study: Study | None) -> Task:
        return label_lists.bound(study, self.task) if self.task else self.default_task(study)

    def default_task(self, study: Study | None) -> Task:
        return items.first_task(study)


@dataclass(frozen=True, kw_only=True)
class AddingRequest(TaskRequest):
    """For a command that reads a file into a study, which it creates if need be."""

    labels_file: Path | None = None
    models: Sequence[str] | None = None
    how: ReadOptions = field(default_factory=ReadOptions)
    seed: int | None = None
    training_share: float | None = None
    dry_run: bool = False

    @contextmanager
    def open_to_add(self) -> Iterator[Study]:
        """A dry run changes no study, and creates none."""
        if not self.dry_run:
            with opened_or_created(self.path, self.seed, self.training_share) as study:
                yield study
        elif os.path.lexists(self.path):
            with Study.open(self.path, upgrade=False) as study:
                yield study
        else:
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder) / self.path.name
                with opened_or_created(scratch, self.seed, self.training_share) as study:
                    study.path = self.path  # for messages
                    yield study

    def task_in(self, study: Study | None) -> Task:
        """A labels file makes a task of its own, and a study that is named as the model brings its labels along."""
        if self.labels_file and self.task and not own_labels.is_own(self.task):
            raise CpTuiError(f"{self.task.name} takes no --labels.", "Leave out one of --task and --labels.")
        if self.labels_file:
            unbound = self.task or task_named(study.settings.labels_task if study else OWN_LABELS.name)
            return labels_in(study, self.labels_file, unbound, self._column_for(unbound))
        older = next(filter(label_lists.names_a_study, self.models or ()), None)
        if older and (not self.task or own_labels.is_own(self.task)):
            with Study.open(Path(older), upgrade=False) as other:
                theirs = corpus.find(other)
                if theirs and not own_labels.is_own(theirs.task) and not self.task:
                    return theirs.task
                unbound = self.task or task_named(other.settings.labels_task)
                return label_lists.as_in(study, own_labels.without_history(label_lists.bound(other, unbound), unbound))
        return super().task_in(study)

    def _column_for(self, task: Task) -> str:
        is_for_words = task.scope.noun == "word"
        return conllu.column_named(self.how.columns.get("label", "XPOS")) if is_for_words else ""


def labels_in(study: Study | None, file: Path, unbound: Task, column: str = "") -> Task:
    from cp_tui.tables import label_files

    return label_lists.as_in(study, label_files.read(file, unbound, column))


def back_up_first(study: Study) -> None:
    """Back a study up before a command changes it, if it has answers to lose."""
    if not study.refusal and stored.count_and_last_time(study)[0]:
        backups.back_up_before_change(study.path)


def require_a_task_with_context(task: Task, context: bool | None, words: str | None) -> None:
    if (context or words == "content") and not task.takes_context:
        raise CpTuiError(f"{'--context' if context else '--words content'} is for word and pos, not {task.name}.")
