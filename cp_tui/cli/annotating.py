"""The commands that open a screen."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cp_tui import paths
from cp_tui.annotation.modes import CHOOSABLE, Mode
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.sittings import opening
from cp_tui.sittings.first_run import FirstRun
from cp_tui.study.people import names
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.tui.app import Next


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        command = click.get_current_context().info_name
        raise CpTuiError(
            f"`cp-tui {command}` needs a terminal.", "Run it without pipes or redirection; over SSH use ssh -t."
        )


@click.command()
@options.task
@options.annotator
@click.option("--mode", type=click.Choice(CHOOSABLE), help=f"{options.MODES} Default: the round's.")
@options.study
@click.option("--corpus", type=click.Path(exists=True), help="A copy of Brown, for the first run.")
def annotate(
    task: Task | None, annotator: str | None, mode: str | None, study: Path | None, corpus: str | None
) -> None:
    """Answer a round's items, or label a corpus. The first run prepares a study."""
    wanted = Mode(mode) if mode else None
    open_the_screen(opening.AnnotateRequest(study=study, task=task, annotator=annotator, mode=wanted, corpus=corpus))


def open_the_screen(request: opening.AnnotateRequest) -> None:
    """A lead who prepares another round goes straight on to it."""
    while following := _one_sitting(request):
        request = replace(request, study=following.study, task=following.task)


def _one_sitting(request: opening.AnnotateRequest) -> "Next | None":
    with opening.annotate(request, require_terminal) as sitting:
        from cp_tui.tui import running

        if isinstance(sitting, FirstRun):
            return _first_sitting(request, sitting)
        if isinstance(sitting, RoundSitting):
            from cp_tui.tui.screens.rounds.round import RoundScreen

            return running.run(RoundScreen(sitting), sitting.study)
        from cp_tui.tui.screens.corpus.corpus import CorpusScreen

        return running.run(CorpusScreen(sitting), sitting.study)


def _first_sitting(request: opening.AnnotateRequest, first_run: FirstRun) -> "Next | None":
    """The app opens before there is a study, and its welcome page opens the round once that is prepared."""
    from cp_tui.tui import running
    from cp_tui.tui.screens.rounds.welcome import Welcome

    say(f"Preparing {first_run.task.name} items in {first_run.path}. This happens once.")
    with ExitStack() as stack:
        welcome = Welcome(first_run, lambda: stack.enter_context(opening.the_first_round(request)))
        following = running.run(welcome, None)
    if welcome.error:
        raise CpTuiError(welcome.error)
    if not welcome.sitting:
        say("The first items were not ready yet.\nRun the same command to carry on. Finished downloads are kept.")
    return following


def open_a_tab(request: opening.PersonRequest, tab: str) -> None:
    """The lead's tabs alone. They are about the corpus, if the study has one and the request names no other task."""
    from cp_tui.study.labelling import corpus
    from cp_tui.tui import running
    from cp_tui.tui.desk import Desk
    from cp_tui.tui.screens.lead.tab import Backdrop

    with request.open() as study:
        require_terminal()
        labelling = corpus.find(study)
        if labelling and request.task and request.task.name != labelling.task.name:
            labelling = None
        task = labelling.task if labelling else request.task_in(study)
        name = names.Directory(study).find(request.name()) or request.name()
        following = running.run(Backdrop(Desk(study, task, name, bool(labelling), None, lambda: True), tab), study)
    _announce(following)


def _announce(prepared: "Next | None") -> None:
    if prepared:
        command = paths.command_on(prepared.study, "annotate", "--task", prepared.task.name)
        say(f"The round is ready. To judge it, run `{command}`.")


@click.command()
@options.task_with_help("What to review. Default: the corpus, or else the first task that has anything to settle.")
@options.annotator
@click.option("--all", "settled_too", is_flag=True, help="Include what is already settled.")
@options.study
def review(task: Task | None, annotator: str | None, settled_too: bool, study: Path | None) -> None:
    """Settle disagreements, flags and notes, or search everyone's answers."""
    from cp_tui.sittings import reviewing
    from cp_tui.tui import running
    from cp_tui.tui.screens.review import ReviewScreen

    request = reviewing.ReviewRequest(study=study, task=task, annotator=annotator, settled_too=settled_too)
    with reviewing.review(request) as sitting:
        if sitting and (sitting.disputes or (sys.stdin.isatty() and sys.stdout.isatty() and sitting.entries())):
            require_terminal()
            _announce(running.run(ReviewScreen(sitting), sitting.study))
        else:
            say("There is nothing to review.")


COMMANDS = [annotate, review]
