"""`fill`: choosing the task, the models and their calibrations, which then serve any number of texts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL, Guarantee, guarantee_named
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import WORD, Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.marks import with_final_blank
from cp_tui.text.query import Written
from cp_tui.workflows.fill import filling
from cp_tui.workflows.fill.calibrated_models import CalibratedModel, calibrated_models
from cp_tui.workflows.fill.filling import Filling
from cp_tui.workflows.requests import TaskRequest


@dataclass(frozen=True, kw_only=True)
class FillRequest(TaskRequest):
    text: str | None = None  # One that is known already is checked before any model loads.
    models: Sequence[str] | None = None
    guarantee: Guarantee | None = ORIGINAL  # None means the one that the study's screen shows.
    source: str | None = None
    confidence: Fraction | None = None
    joint: bool = False
    scored: Sequence[str] = ()
    context: bool | None = None
    how: ReadOptions = field(default_factory=ReadOptions)
    may_use_the_default_study: bool = True

    def default_task(self, study: Study | None) -> Task:
        first = items.first_task(study)
        is_meant = not self.guarantee or self.guarantee.from_judgments or (self.study and _is_of_texts(first))
        return first if is_meant else WORD


def _is_of_texts(task: Task) -> bool:
    return isinstance(task.scope, WholeText)


def _with_blanks(text: str, task: Task, how: ReadOptions) -> str:
    text = with_final_blank(text) if how.fragments else text
    if not task.scope.questions(text):
        raise CpTuiError(
            "The text has no blank. Write one as [BLANK], [MASK] or ___.",
            "To tag a word, add --task pos-visible or upos.",
        )
    return text


@dataclass(frozen=True)
class Filler:
    request: FillRequest
    task: Task
    models: list[CalibratedModel]
    show_slurs: bool  # by the study's setting
    text_task: Task | None  # the study's first task, if that asks about whole texts

    @property
    def level(self) -> Fraction:
        return self.request.confidence or self.task.confidence

    def of_texts(self, texts: Iterable[Written], level: Fraction | None = None) -> Iterator[Filling]:
        request = self.request
        return filling.fill(
            texts, self.models, level or self.level, request.joint, request.how.final_stop, request.scored
        )

    def of_text(self, text: str, level: Fraction | None = None) -> Iterator[Filling]:
        return self.of_texts([_with_blanks(text, self.task, self.request.how)], level)

    def of_file(self, file: Path) -> Iterator[Filling]:
        return self.of_texts(filling.texts_of(file, self.request.how, self.task))


def filler(request: FillRequest) -> Filler:
    has_study = request.study or (request.may_use_the_default_study and os.path.lexists(request.path))
    with request.open() if has_study else nullcontext() as study:
        task, first = request.task_in(study), items.first_task(study)
        if request.text is not None:
            _with_blanks(request.text, task, request.how)
        active = calibrations.active(study, task) if study and not request.guarantee else None
        guarantee = request.guarantee or (guarantee_named(active.target) if active else ORIGINAL)
        catalog = Catalog.from_environment()
        chosen = calibrated_models(study, catalog, task, guarantee, request.models, request.source, request.context)
        return Filler(
            request, task, chosen, bool(study and study.settings.show_slurs), first if _is_of_texts(first) else None
        )
