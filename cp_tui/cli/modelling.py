"""The commands that train models and use them on new text."""

import json
import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from cp_tui import levels, paths
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.progress import say
from cp_tui.study import calibrations
from cp_tui.tasks import WORD, Task
from cp_tui.text.display import printable

_TERMINAL_LABELS = 40


@click.command()
@click.argument("recipe", default="bilstm")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="Default: CUDA when present.")
@click.option("--resume", is_flag=True, help="Carry on from the last checkpoint.")
@click.option("--split", type=click.Choice(["sentence", "document"]), help="With document, the model is NAME-document.")
@options.task
@options.study
@options.corpus
def train(
    recipe: str, device: str | None, resume: bool, split: str | None, task: Task | None, named: Path | None
) -> None:
    """Train a model from a recipe: a TOML file, or a shipped one such as bilstm (the default), bert or adapter."""
    from cp_tui.training import recipes, runner

    chosen = recipes.load(recipe)
    if device:
        os.environ["CP_TUI_DEVICE"] = device
    if chosen.kind == "adapter":
        from cp_tui.training.adapter import train_adapter

        with options.open_study(named) as study:
            train_adapter(study, options.task_in(study, task), chosen)
        click.echo("The study now has the model adapter. `cp-tui compare-models` shows whether it helped.")
        return
    if split and split != chosen.split:
        chosen = replace(chosen, split=split, name=f"{chosen.name}-{split}")
    try:
        model = runner.train(chosen, resume)
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The model in use is unchanged; add --resume to carry on.") from None
    click.echo(printable(f"{model.name} is trained and calibrated, in {model.folder}."))
    say("Studies keep the weights that they were prepared with, until `cp-tui prepare --update-models`.")


def _study_if_any(named: Path | None) -> Any:
    return options.open_study(named) if named or os.path.lexists(paths.default_study()) else nullcontext()


def _require_blanks(result: dict[str, Any]) -> dict[str, Any]:
    if not result["blanks"]:
        raise CpTuiError("The text has no blank. Write one as [BLANK], [MASK] or ___.")
    return result


@click.command()
@click.argument("text", required=False)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="A sentence file.",
)
@options.task
@options.models
@options.target("original")
@options.confidence
@click.option("--joint", is_flag=True, help="Make the guarantee cover all of a text's blanks at once.")
@click.option(
    "--top", type=click.IntRange(0), help="Labels to print for each set. Default: 40 on a terminal, else all."
)
@options.as_json
@options.study
def fill(
    text: str | None,
    source: Path | None,
    task: Task | None,
    models: list[str] | None,
    target: str,
    confidence: Fraction | None,
    joint: bool,
    top: int | None,
    as_json: bool,
    named: Path | None,
) -> None:
    """Print the set for each blank in TEXT, a file or standard input."""
    from cp_tui.analysis import filling, passages
    from cp_tui.exchange import tables
    from cp_tui.reports import terminal

    task = task or WORD
    text = None if text == "-" else text
    if (text is not None and source) or (text is None and not source and sys.stdin.isatty()):
        raise CpTuiError('Give a text, --from FILE or standard input, as in: cp-tui fill "I forgot my ___."')
    if text is not None:
        _require_blanks({"blanks": passages.questions(text, task)})
    with _study_if_any(named) as study:
        chosen = filling.sources(study, task, target, models)
    level = confidence or task.confidence
    for description in dict.fromkeys(entry.description for entry in chosen):
        names = ", ".join(entry.model.name for entry in chosen if entry.description == description)
        say(f"{names}: using {description}.")
    say(f"{levels.percent(level)} of sets hold {chosen[0].claim}, on text like the calibration's.")
    texts = [text] if text is not None else passages.checked_texts(tables.read(source or Path("-")), task)
    for result in filling.fill(texts, chosen, target, level, joint):
        if as_json:
            options.print_json(result)
        else:
            terminal.print_filled(result, task, _TERMINAL_LABELS * sys.stdout.isatty() if top is None else top)


@click.command("fill-server", hidden=True)
@options.task
@options.study
def fill_server(task: Task, named: Path | None) -> None:
    """Answer the annotator's own sentences, a line of JSON for each, until standard input closes."""
    from cp_tui.analysis import filling

    with options.open_study(named) as study:
        active = calibrations.active(study, task)
        target = active.target if active else "original"
        chosen = filling.sources(study, task, target, None)
    for entry in chosen:
        entry.model.predictor.labels(task.head)  # Load while the annotator is still typing.
    for request in map(json.loads, sys.stdin):
        try:
            (result,) = filling.fill([request["text"]], chosen, target, levels.parse(request["confidence"]))
            options.print_json(_require_blanks(result) | {"claim": chosen[0].claim})
        except CpTuiError as error:
            options.print_json({"error": str(error)})


COMMANDS = [fill, train, fill_server]
