"""The commands that train models and use them on new text."""

import json
import sys
from fractions import Fraction
from pathlib import Path

import click

from cp_tui import levels
from cp_tui.cli import options
from cp_tui.cli.printing import print_json, print_result
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL, Guarantee
from cp_tui.notices import say
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import Task

_TERMINAL_LABELS = 40


@click.command()
@click.argument("recipe", default="bilstm")
@click.option("--quick", is_flag=True, help="A small run, to see that the recipe works. The model is NAME-quick.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="Default: CUDA when present.")
@click.option("--which-device", is_flag=True, hidden=True, help="For the app: only say where models run.")
@click.option("--resume", is_flag=True, help="Carry on from the last checkpoint.")
@click.option("--split", type=click.Choice(["sentence", "document"]), help="With document, the model is NAME-document.")
@click.option("--from", "file", type=options.EXISTING_FILE, help="The CoNLL-U file to learn from, for xlmr.")
@options.task_with_help("For the adapter: the task to learn. Default: the study's first.")
@options.study
@options.corpus
def train(
    recipe: str,
    quick: bool,
    device: str | None,
    which_device: bool,
    resume: bool,
    split: str | None,
    file: Path | None,
    task: Task | None,
    study: Path | None,
) -> None:
    """Train a model from a recipe: a TOML file, or a shipped one such as bilstm (the default), bert or adapter."""
    from cp_tui.sets.training import report, training

    if which_device:
        say(training.device_in_words(device))
        return
    request = training.TrainRequest(
        study=study, task=task, recipe=recipe, quick=quick, device=device, resume=resume, split=split, file=file
    )
    result = training.train(request)
    print_result(result, report.report(result))


@click.command()
@click.argument("text", required=False)
@click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="A file of texts.",
)
@options.task_with_help("Default: word, or the study's task if --target or --study calls for it.")
@options.models
@options.target(ORIGINAL)
@click.option("--source", metavar="NAME", help="Use this source's calibration. Default: the latest in use.")
@options.confidence
@options.group("Size sets for each place, or by difficulty within it. Default: the study's, or place.")
@click.option("--joint", is_flag=True, help="Size the sets to cover all of a text's blanks at once.")
@click.option(
    "--top", type=click.IntRange(0), help="Labels to print for each set. Default: all, or 40 as text on a terminal."
)
@click.option("--score", "scored", metavar="WORD", multiple=True, help="Also give this answer's surprisal; may repeat.")
@options.context_with_help("Let models see the sentences around each blank. Default: yes, where there are any.")
@options.reading
@options.show_slurs
@options.as_json
@options.study
def fill(
    text: str | None,
    file: Path | None,
    task: Task | None,
    models: list[str] | None,
    guarantee: Guarantee,
    source: str | None,
    confidence: Fraction | None,
    group: str | None,
    joint: bool,
    top: int | None,
    scored: tuple[str, ...],
    context: bool | None,
    how: ReadOptions,
    show_slurs: bool,
    as_json: bool,
    study: Path | None,
) -> None:
    """Print the set for each blank or whole text in TEXT, a file or standard input."""
    from cp_tui.sets.fill import filling, printing

    text = None if text == "-" else text
    if (text is not None and file) or (text is None and not file and sys.stdin.isatty()):
        raise CpTuiError('Give a text, --from FILE or standard input, as in: cp-tui fill "I forgot my ___."')
    if top is None and not as_json and sys.stdout.isatty():
        top = _TERMINAL_LABELS
    request = filling.FillRequest(
        study=study,
        task=task,
        text=text,
        models=models,
        guarantee=guarantee,
        source=source,
        confidence=confidence,
        group=group,
        joint=joint,
        top=top or None,
        scored=scored,
        context=context,
        how=how,
    )
    filler = filling.filler(request)
    say("\n".join(printing.about_calibrations(filler.origins(filler.level), filler.level)))
    for result in filler.of_file(file or Path("-")) if text is None else filler.of_text(text):
        if as_json:
            printing.print_json(result)
        else:
            printing.print_filled(result, filler.task, show_slurs or filler.show_slurs)


@click.command("fill-server", hidden=True)
@options.task
@options.study
def fill_server(task: Task | None, study: Path | None) -> None:
    """Answer the annotator's own sentences, a line of JSON for each, until standard input closes."""
    from cp_tui.sets.fill import filling

    filler = filling.filler(filling.FillRequest(study=study, task=task, guarantee=None))
    for each in filler.models:
        each.model.predictor.labels(filler.task)  # Load while the annotator is still typing.
    for asked in map(json.loads, sys.stdin):
        try:
            print_json(next(filler.of_text(asked["text"], levels.parse(asked["confidence"]))).whole())
        except CpTuiError as error:
            print_json({"error": str(error)})


COMMANDS = [fill, train, fill_server]
