"""The command line: a thin layer, which imports heavy modules only inside the commands that need them."""

import importlib
import io
import signal
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from cp_tui.cli.option_groups import GroupedHelp
from cp_tui.cli.printing import print_json
from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.notices import listening
from cp_tui.render.json_lines import JsonLines
from cp_tui.render.stderr import StandardError
from cp_tui.sittings import helpers
from cp_tui.text.display import printable

# Each title of the help, with the module that has its commands
_GROUPS = {
    "Annotate": "annotating",
    "Label a whole corpus": "corpus_commands",
    "See the results": "results",
    "Correct a study": "people",
    "Use and train models": "modelling",
    "Put data in and take it out": "data",
    "Run a lab's host": "host",
}


def _commands_in(module: str) -> list[click.Command]:
    return [GroupedHelp.of(command) for command in importlib.import_module(f"cp_tui.cli.{module}").COMMANDS]


def every_command() -> Iterator[click.Command]:
    """Each module is imported only when it is reached, so that `annotate` starts without the others."""
    return (command for module in _GROUPS.values() for command in _commands_in(module))


@contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """These signals would otherwise end a command before it has removed its scratch files."""
    numbers = (signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()
    caught = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        listener = JsonLines() if ctx.params["for_the_app"] else StandardError()
        try:
            with listening(listener), gpu_faults_explained(), _tidy_when_terminated():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CpTuiError, OSError, sqlite3.Error) as error:
            message = str(error)
            if isinstance(error, OSError) and error.filename:
                message = f"Cannot use {error.filename}: {error.strerror}."
            if ctx.params["for_the_app"]:
                print_json({"error": message})
            raise click.ClickException("\n".join(map(printable, message.split("\n")))) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [str(command.name) for command in every_command()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for command in every_command():
            self.add_command(command)  # Click suggests these after a misspelling.
            if command.name == cmd_name:
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(str(command.name)) for command in every_command() if not command.hidden)
        for title, module in _GROUPS.items():
            listed = (command for command in _commands_in(module) if not command.hidden)
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<{width}}", each.get_short_help_str(200)) for each in listed])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="cp-tui")
@click.option("--study", metavar="FILE", help="The study file. You can also give it after the command.")
@click.option("--for-the-app", is_flag=True, hidden=True, help="Write results, errors and progress as lines of JSON.")
@click.option("--helper-of", type=int, hidden=True, help="The id of the process that this one must not outlive.")
@click.pass_context
def main(context: click.Context, study: str | None, for_the_app: bool, helper_of: int | None) -> None:
    """Annotate text in a terminal, and turn the answers into guarantees.

    In a round, people judge blanks, words or whole texts beside conformal prediction sets, and their judgments
    calibrate the sets. Start with `cp-tui annotate`.

    In a labelling, people label a part of your corpus or table, a model labels the rest, and you get a certified
    error rate. Start with `cp-tui label FILE`.
    """
    context.obj = study
    if helper_of:
        helpers.end_with(helper_of)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
