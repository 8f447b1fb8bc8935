"""The commands that open a screen."""

import os
import sys
from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import first_run, options
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.labelling import corpus, queue
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.verdicts import FINISHED
from cp_tui.study.people import names
from cp_tui.study.rounds import items
from cp_tui.study.rounds.judgments import MODES
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD, Task
from cp_tui.text.display import counted


@click.command()
@options.task
@options.annotator
@click.option(
    "--mode",
    type=click.Choice(MODES),
    help="Mark all that fit, pick the first, type first, or only type. Default: the round's.",
)
@options.study
@click.option("--corpus", type=click.Path(exists=True), help="A copy of Brown, for the first run.")
def annotate(
    task: Task | None, annotator: str | None, mode: str | None, named: Path | None, corpus: str | None
) -> None:
    """Judge sentences. The first run prepares a study."""
    name = options.who(annotator)
    path = named or paths.default_study()
    own_default = not named and path == paths.own_study()
    if own_default and not os.path.lexists(path):
        options.require_terminal("annotate")
        first_run.prepare_the_first(path, task or WORD, corpus)
    with Study.open(path, check_later=True) as study:
        options.require_terminal("annotate")
        if labelling := _corpus_to_open(study, task):
            sys.exit(_label(study, labelling, name))
        task = options.task_in(study, task)
        if task not in items.tasks(study):
            if not own_default:
                raise CpTuiError(f"{path} has no {task.name} items. Add some with `cp-tui prepare --task {task.name}`.")
            first_run.prepare_the_first(path, task, corpus)

        from cp_tui.screens.rounds.round_page import RoundPage
        from cp_tui.screens.terminal import app

        sitting = RoundSitting(study, task, name, mode)
        with first_run.preparing_the_rest(study, task):
            try:
                status = app.run(RoundPage(sitting), study)
            finally:
                sitting.leave()
            work_done = f"{sitting.annotator} has judged {sitting.judged:,} {task.name} items"
            _say_what_became_of_the_answers(study, sitting.keeper, work_done)
            if status:  # The terminal has gone, and nobody is there to wait.
                sys.exit(status)
    sys.exit(status)


def _corpus_to_open(study: Study, task: Task | None) -> Labelling | None:
    """An unfinished one comes before the study's items, unless --task names theirs."""
    labelling, tasks = corpus.find(study), items.tasks(study)
    if labelling and task:
        return labelling if task.name == labelling.task.name and labelling.task not in tasks else None
    return labelling if labelling and (not tasks or queue.stage(study) != FINISHED) else None


def _label(study: Study, labelling: Labelling, name: str) -> int:
    from cp_tui.screens.corpus.corpus_page import LabellingPage
    from cp_tui.screens.terminal import app
    from cp_tui.study.labelling.sitting import LabellingSitting

    sitting = LabellingSitting(study, labelling, name)
    try:
        status = app.run(LabellingPage(sitting), study)
    finally:
        sitting.leave()
    _say_what_became_of_the_answers(
        study, sitting.keeper, f"{name} has answered for {counted(sitting.judged, labelling.noun)}"
    )
    return status


def _say_what_became_of_the_answers(study: Study, keeper: Keeper, work_done: str) -> None:
    again = "until you next run `cp-tui annotate`"
    if study.overwritten:
        kept = counted(keeper.keep_all(), "answer")
        say(f"{study.path} was overwritten while it was open. Tell your lab lead.")
        say(f"The {kept} of this sitting will wait {again}.")
        return
    where = f", saved in {study.path}" if study.in_place else ""
    say(f"{work_done}{where}.")
    if keeper.kept_in:
        say(f"One answer could not be saved. It waits in {keeper.kept_in} {again}.")


@click.command()
@options.task
@options.annotator
@click.option("--all", "settled_too", is_flag=True, help="Include items that are already settled.")
@options.study
def review(task: Task | None, annotator: str | None, settled_too: bool, named: Path | None) -> None:
    """Settle disagreements, rejected corpus tags and flags."""
    from cp_tui.screens.reviewing import ReviewPage
    from cp_tui.screens.terminal import app
    from cp_tui.study.rounds import reviews

    with options.open_study(named) as study:
        task = options.task_in(study, task)
        waiting = reviews.waiting(study, task, settled_too)
        if not waiting:
            say(f"There is nothing to review for {task.name}.")
            return
        options.require_terminal("review")
        status = app.run(ReviewPage(study, task, names.admitted(study, options.who(annotator)), waiting), study)
    sys.exit(status)


COMMANDS = [annotate, review]
