"""The commands that open a screen."""

import os
import subprocess
import sys
from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.progress import say
from cp_tui.study import items
from cp_tui.study.file import Study
from cp_tui.study.judgments import MODES
from cp_tui.study.sitting import Sitting
from cp_tui.tasks import WORD, Task
from cp_tui.text.display import counted


@click.command()
@options.task
@options.annotator
@click.option(
    "--mode",
    type=click.Choice(MODES),
    help="Mark all that fit, pick the first, or type first. Default: the study's.",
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
        _prepare_in_another_process(path, task or WORD, corpus)
    with Study.open(path, check_later=True) as study:
        options.require_terminal("annotate")
        task = options.task_in(study, task)
        if task not in items.tasks(study):
            if not own_default:
                raise CpTuiError(f"{path} has no {task.name} items. Add some with `cp-tui prepare --task {task.name}`.")
            _prepare_in_another_process(path, task, corpus)

        from cp_tui.screens import app
        from cp_tui.screens.annotating import AnnotatePage

        sitting = Sitting(study, task, name, mode)
        try:
            status = app.run(AnnotatePage(sitting), study)
        finally:
            sitting.leave()
        _say_what_became_of_the_answers(sitting, name)
    sys.exit(status)


def _say_what_became_of_the_answers(sitting: Sitting, name: str) -> None:
    study, again = sitting.study, "until you next run `cp-tui annotate`"
    if study.overwritten:
        kept = counted(sitting.keep_all_answers(), "answer")
        say(f"{study.path} was overwritten while it was open. Tell your lab lead.")
        say(f"The {kept} of this sitting will wait {again}.")
        return
    where = f", saved in {study.path}" if study.in_place else ""
    say(f"{name} has judged {sitting.judged:,} {sitting.task.name} items{where}.")
    if sitting.kept_in:
        say(f"One answer could not be saved. It waits in {sitting.kept_in} {again}.")


def _prepare_in_another_process(path: Path, task: Task, corpus: str | None) -> None:
    """The screen's own process must stay free of torch."""
    say(f"Preparing {task.name} items in {path}. This happens once.")
    command = [sys.executable, "-P", "-m", "cp_tui", "prepare", "--study", str(path), "--task", task.name]
    if status := subprocess.run(command + (["--corpus", corpus] if corpus else []), stdout=2, check=False).returncode:
        sys.exit(max(status, 1))


@click.command()
@options.task
@options.annotator
@click.option("--all", "settled_too", is_flag=True, help="Include items that are already settled.")
@options.study
def review(task: Task | None, annotator: str | None, settled_too: bool, named: Path | None) -> None:
    """Settle disagreements, rejected corpus tags and flags."""
    from cp_tui.screens import app
    from cp_tui.screens.reviewing import ReviewPage
    from cp_tui.study import reviews

    with options.open_study(named) as study:
        task = options.task_in(study, task)
        waiting = reviews.waiting(study, task, settled_too)
        if not waiting:
            say(f"There is nothing to review for {task.name}.")
            return
        options.require_terminal("review")
        status = app.run(ReviewPage(study, task, options.who(annotator), waiting), study)
    sys.exit(status)


COMMANDS = [annotate, review]
