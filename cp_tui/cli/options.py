"""Options that several commands share. Each is named as the field of a request that it fills."""

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from cp_tui import levels
from cp_tui.annotation.modes import CHOOSABLE
from cp_tui.conformal.groups import DIFFICULTY, PLACE
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import GUARANTEES, Guarantee
from cp_tui.sets.preparing.configuring import Presentation
from cp_tui.tables.understanding import ReadOptions, parse_columns
from cp_tui.tasks import TASKS, task_named

Parsed = TypeVar("Parsed")
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
NUMBER = click.IntRange(1, 10**9)  # of a round or a calibration


def _named_study(context: click.Context, _option: click.Parameter, name: str | None) -> Path | None:
    name = name or context.obj or os.environ.get("CP_TUI_STUDY")
    return Path(name).expanduser() if name else None


def _model_names(_context: click.Context, _option: click.Parameter, names: str | None) -> list[str] | None:
    if names is None:
        return None
    listed = list(dict.fromkeys(filter(None, map(str.strip, names.split(",")))))
    if not listed:
        raise click.BadParameter("name at least one, as in bilstm,bert.")
    return listed


def parsed_by(parse: Callable[[str], Parsed]) -> Callable[[str], Parsed]:
    """Turn a parser into an option's type, so that its errors name the option."""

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


def task_with_help(text: str, names: Iterable[str] = TASKS) -> Callable[[Any], Any]:
    return click.option(
        "--task",
        type=click.Choice(list(names)),
        callback=lambda _context, _option, name: name and task_named(name),
        help=text,
    )


def models_with_help(text: str) -> Callable[[Any], Any]:
    return click.option("--models", metavar="A,B", callback=_model_names, help=text)


def context_with_help(text: str) -> Callable[[Any], Any]:
    return click.option("--context/--no-context", default=None, help=text)


MODES = "mark: tick all that fit. first: pick the first that fits. blind: type, and then tick. cloze: only type."
study = click.option("--study", metavar="FILE", callback=_named_study, help="The study file [or CP_TUI_STUDY].")
task = task_with_help("What to ask about. Default: the study's first task, or else word.")
models = models_with_help("The models to use. Default: the study's, or else as a rule bilstm,bert.")
labels = click.option(
    "--labels",
    "labels_file",
    type=EXISTING_FILE,
    help="Your own labels: one on each line, with any description after a tab.",
)
confidence = click.option(
    "--confidence", type=_level, metavar="C", help="The level, as 0.9, 90 or 90%. Default: the task's."
)
confidences = click.option(
    "--confidence", "wanted", type=_level, metavar="C", multiple=True, help="A level, as 0.9, 90 or 90%; may repeat."
)
source = click.option(
    "--source",
    metavar="NAME",
    help="Which items to use: brown, own (from your files), or brown-crowd or own-crowd (answers that were imported "
    "without names). Default: the source with the most items.",
)
show_slurs = click.option("--show-slurs", is_flag=True, help="List slurs in full. Default: the study's setting, or no.")
words = click.option(
    "--words",
    type=click.Choice(["all", "content"]),
    help="With content, hide only nouns, verbs, adjectives and adverbs.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
annotator = click.option(
    "--annotator", metavar="NAME", envvar="CP_TUI_ANNOTATOR", help="Your name. Default: your Unix name."
)
corpus = click.option(
    "--corpus",
    type=click.Path(exists=True, path_type=Path),
    callback=_install_corpus,
    expose_value=False,
    help="A copy of Brown, as a folder or zip.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Print what is understood of the file, and store nothing.")
seed = click.option("--seed", type=int, help="Seeds a new study's random choices. Default: 0.")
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
        help="What a set should hold. original: the known answer. acceptable: at least one answer that people accept. "
        "annotator: the answer that a person gives unaided. recall: most of the accepted answers. "
        "clean: only accepted answers.",
    )


def group(help_text: str, *more: str) -> Callable[[Any], Any]:
    return click.option("--group", type=click.Choice([DIFFICULTY, *more, PLACE]), help=help_text)


columns = click.option(
    "--columns",
    type=parsed_by(parse_columns),
    metavar="FIELD=NAME,...",
    help="Your file's column for each field, as in text=Sentence.",
)
sheet = click.option("--sheet", metavar="NAME", help="A workbook's sheet. Default: the first that has the columns.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options for reading a user's file, which the command gets together as `how`."""

    @columns
    @sheet
    @click.option("--fragments", is_flag=True, help="Each text stops just before its blank.")
    @click.option("--wrapped/--no-wrapped", default=None, help="Whether a .txt file's sentences run over its lines.")
    @click.option("--no-final-stop", is_flag=True, help="Assume no full stop after a blank that ends the text.")
    @functools.wraps(command)
    def with_how(
        columns: dict[str, str] | None,
        fragments: bool,
        wrapped: bool | None,
        no_final_stop: bool,
        sheet: str | None,
        **rest: Any,
    ) -> None:
        command(how=ReadOptions(columns or {}, wrapped, fragments, not no_final_stop, sheet=sheet), **rest)

    return with_how


def presentation(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options for what annotators see, which the command gets together as `presentation`."""

    @click.option("--hide-models/--show-models", default=None, help="Hide the models' names, probabilities and sets.")
    @click.option("--show-slurs/--hide-slurs", default=None, help="Let slurs be candidates, and list them in full.")
    @click.option("--mode", type=click.Choice(CHOOSABLE), help=f"How annotators answer. {MODES}")
    @click.option("--guidelines", type=EXISTING_FILE, help="A text that annotators see when they press ?.")
    @functools.wraps(command)
    def with_presentation(
        hide_models: bool | None, show_slurs: bool | None, mode: str | None, guidelines: Path | None, **rest: Any
    ) -> None:
        chosen = Presentation(hide_models=hide_models, show_slurs=show_slurs, mode=mode, guidelines=guidelines)
        command(presentation=chosen, **rest)

    return with_presentation
