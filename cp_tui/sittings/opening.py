"""`annotate`: finding what a person should answer, and holding the study open meanwhile."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cp_tui import paths
from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.requests import TaskRequest
from cp_tui.sittings.first_run import FirstRun, preparing_the_rest
from cp_tui.study.answering.sitting import Sitting
from cp_tui.study.labelling import corpus
from cp_tui.study.people.names import given_or_own
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import WORD, Task
from cp_tui.text.display import counted

if TYPE_CHECKING:
    from cp_tui.study.labelling.sitting import CorpusSitting


@dataclass(frozen=True, kw_only=True)
class PersonRequest(TaskRequest):
    annotator: str | None = None  # None means the account's name.

    def name(self) -> str:
        return given_or_own(self.annotator)


@dataclass(frozen=True, kw_only=True)
class AnnotateRequest(PersonRequest):
    mode: Mode | None = None
    corpus: str | None = None  # a copy of Brown, for the first run


@contextmanager
def annotate(
    request: AnnotateRequest, require_screen: Callable[[], None]
) -> Iterator["CorpusSitting | RoundSitting | FirstRun"]:
    """An unfinished corpus comes before the study's items, unless the request names their task.

    Where the default study lacks the items, the caller prepares those of the `FirstRun`, and opens `the_first_round`.
    """
    name, path, task = request.name(), request.path, request.task
    own_default = not request.study and path == paths.own_study()
    if own_default and not os.path.lexists(path):
        require_screen()
        yield _first_run(request, task or WORD, Settings())
        return
    with Study.open(path, check_later=True) as study:
        require_screen()
        labelling, tasks = corpus.find(study), items.tasks(study)
        if labelling and (not task or task.name == labelling.task.name):
            from cp_tui.study.labelling import sitting, standing, waiting  # They would slow a round's start.

            has_items = labelling.task in tasks if task else bool(tasks)
            if not has_items or not (task or waiting.progress(study).stage == standing.FINISHED):
                with closing(sitting.CorpusSitting(study, labelling, name)) as at_corpus:
                    yield at_corpus
                _report(at_corpus, labelling.noun)
                return
        task = request.task_in(study)
        if task in tasks:
            with _at_a_round(study, task, request) as at_round:
                yield at_round
            return
        if not own_default:
            raise CpTuiError(f"{path} has no {task.name} items. Add some with `cp-tui prepare --task {task.name}`.")
        settings = study.settings
    yield _first_run(request, task, settings)


def _first_run(request: AnnotateRequest, task: Task, settings: Settings) -> FirstRun:
    mode = request.mode or Mode(settings.mode)
    return FirstRun(request.path, task, request.corpus, mode, not settings.hide_models)


@contextmanager
def the_first_round(request: AnnotateRequest) -> Iterator[RoundSitting]:
    with request.open() as study, _at_a_round(study, request.task_in(study), request) as at_round:
        yield at_round


@contextmanager
def _at_a_round(study: Study, task: Task, request: AnnotateRequest) -> Iterator[RoundSitting]:
    with preparing_the_rest(study, task):
        with closing(RoundSitting(study, task, request.name(), request.mode)) as at_round:
            yield at_round
        _report(at_round, f"{task.name} item")


def _report(sitting: Sitting, noun: str) -> None:
    study, again = sitting.study, "until you next run `cp-tui annotate`"
    if study.overwritten:
        say(f"{study.path} was overwritten while it was open. Tell your lab lead.")
        say(f"The {counted(sitting.unsaved.keep_all(), 'answer')} of this sitting will wait {again}.")
        return
    where = f", saved in {study.path}" if study.in_place else ""
    say(f"{sitting.annotator} has judged {counted(sitting.judged, noun)}{where}.")
    if sitting.unsaved.kept_in:
        say(f"One answer could not be saved. It waits in {sitting.unsaved.kept_in} {again}.")
