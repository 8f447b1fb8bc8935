"""Options that several commands share."""

import functools
import getpass
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cp_tui import levels, paths
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import ReadOptions, parse_columns
from cp_tui.guarantees import GUARANTEES, Guarantee
from cp_tui.notices import say
from cp_tui.study.answering import label_lists
from cp_tui.study.rounds import items, judgments
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tasks import OWN_LABELS, TASKS, Task
from cp_tui.tasks.own_labels import read as read_labels

if TYPE_CHECKING:
    from cp_tui.predictors.core.catalog import Catalog

Parsed = TypeVar("Parsed")
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _named_study(context: click.Context, _option: click.Parameter, name: str | None) -> Path | None:
    name = name or context.obj or os.environ.get("CP_TUI_STUDY")
    return Path(name).expanduser() if name else None


def _model_names(_context: click.Context, _option: click.Parameter, names: str | None) -> list[str] | None:
    if names is None:
        return None
    if not (listed := list(dict.fromkeys(filter(None, map(str.strip, names.split(",")))))):
        raise click.BadParameter("name at least one, as in bilstm,bert.")
    return listed


def parsed_by(parse: Callable[[str], Parsed]) -> Callable[[str], Parsed]:
    """As an option's type, whose errors name the option."""

    def convert(written: str) -> Parsed:
        try:
            return parse(written)
        except CpTuiError as error:
            raise click.BadParameter(str(error)) from error

    return convert


_level = parsed_by(levels.parse)


def _install_corpus(_context: click.Context, _option: click.Parameter, place: Path | None) -> None:
    if place:
        from cp_tui.corpora import brown

        brown.install(place)


def task_with_help(text: str) -> Callable[[Any], Any]:
    return click.option(
        "--task", type=click.Choice(list(TASKS)), callback=lambda _context, _option, name: TASKS.get(name), help=text
    )


def models_with_help(text: str) -> Callable[[Any], Any]:
    return click.option("--models", metavar="A,B", callback=_model_names, help=text)


def context_with_help(text: str) -> Callable[[Any], Any]:
    return click.option("--context/--no-context", default=None, help=text)


def require_a_task_with_context(task: Task, context: bool | None, words: str | None) -> None:
    if (context or words == "content") and not task.takes_context:
        raise CpTuiError(f"{'--context' if context else '--words content'} is for word and pos, not {task.name}.")


study = click.option(
    "--study", "named", metavar="FILE", callback=_named_study, help="The study file [or CP_TUI_STUDY]."
)
task = task_with_help("Default: word, or the study's only task.")
models = models_with_help("Default: the study's, or the task's, which as a rule are bilstm,bert.")
labels = click.option(
    "--labels",
    "labels_file",
    type=EXISTING_FILE,
    help="Your own labels: one on each line, with any description after a tab.",
)
confidence = click.option("--confidence", type=_level, metavar="C", help="0.9, 90 or 90%. Default: the task's.")
confidences = click.option(
    "--confidence", "wanted", type=_level, metavar="C", multiple=True, help="0.9, 90 or 90%; may repeat."
)
source = click.option(
    "--source", metavar="NAME", help="brown, own, or either with -crowd. Default: the one with the most items."
)
show_slurs = click.option("--show-slurs", is_flag=True, help="List slurs in full. Default: the study's setting, or no.")
words = click.option(
    "--words",
    type=click.Choice(["all", "content"]),
    help="With content, hide only nouns, verbs, adjectives and adverbs.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
annotator = click.option("--annotator", metavar="NAME", envvar="CP_TUI_ANNOTATOR", help="Default: your Unix name.")
corpus = click.option(
    "--corpus",
    type=click.Path(exists=True, path_type=Path),
    callback=_install_corpus,
    expose_value=False,
    help="A copy of Brown, as a folder or zip.",
)
seed = click.option("--seed", type=int, help="Fixes a new study's items and roles. Default: 0.")
training_share = click.option(
    "--training-share",
    type=click.FloatRange(0, 0.8),
    help="Share of a new study's items set aside for an adapter.",
)


def target(default: Guarantee | None) -> Callable[[Any], Any]:
    return click.option(
        "--target",
        "guarantee",
        type=click.Choice(list(GUARANTEES)),
        callback=lambda _context, _option, name: GUARANTEES.get(name),
        default=default.name if default else None,
        show_default=True,
        help="What sets should hold.",
    )


columns = click.option(
    "--columns", type=parsed_by(parse_columns), metavar="FIELD=NAME,...", help="The file's names, as in text=Sentence."
)


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """The options for a user's file, which the command gets together as `how`."""

    @columns
    @click.option("--fragments", is_flag=True, help="Each text stops just before its blank.")
    @click.option("--wrapped/--no-wrapped", default=None, help="Whether a .txt file's sentences run over its lines.")
    @click.option("--no-final-stop", is_flag=True, help="Do not take a blank at the very end to end its sentence.")
    @functools.wraps(command)
    def with_how(
        columns: dict[str, str] | None, fragments: bool, wrapped: bool | None, no_final_stop: bool, **rest: Any
    ) -> None:
        command(how=ReadOptions(columns or {}, wrapped, fragments, not no_final_stop), **rest)

    return with_how


def catalog(device: str | None = None) -> "Catalog":
    """A command calls this once."""
    from cp_tui.predictors.core.catalog import Catalog

    return Catalog.from_environment(device)


def open_study(named: Path | None) -> Study:
    return Study.open(named or paths.default_study())


def back_up_first(opened: Study, unless: bool = False) -> None:
    """Before a command changes a study in which there are answers to lose."""
    if not unless and not opened.refusal and judgments.count_and_last_time(opened)[0]:
        backups.back_up_before_change(opened.path)


def task_in(opened: Study | None, chosen: Task | None) -> Task:
    return label_lists.bound(opened, chosen) if chosen else items.first_task(opened)


def task_with_labels(chosen: Task | None, file: Path | None, models: Sequence[str] | None) -> Task | None:
    """A study that is named as the model brings its labels along."""
    if file and chosen not in (None, OWN_LABELS):
        raise CpTuiError("--labels makes a task of its own.", "Leave out --task.")
    if file:
        return read_labels(file)
    if chosen in (None, OWN_LABELS) and models and label_lists.names_a_study(models[0]):
        with Study.open(Path(models[0]), upgrade=False) as other:
            return label_lists.bound(other, OWN_LABELS)
    return chosen


def who(name: str | None) -> str:
    from cp_tui.study.people.names import annotator_name

    try:
        return annotator_name(getpass.getuser() if name is None else name)
    except (KeyError, OSError) as error:
        raise CpTuiError("Your account has no name. Give one with --annotator.") from error


def require_terminal(command: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        raise CpTuiError(
            f"`cp-tui {command}` needs a terminal. Run it without pipes or redirection; over SSH use ssh -t."
        )


def say_written(file: Path, kept: Path | None) -> None:
    say(f"Wrote {file}. The file of that name was not cp-tui's, and is kept as {kept}." if kept else f"Wrote {file}.")


def print_json(result: object) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(result), allow_nan=False))
