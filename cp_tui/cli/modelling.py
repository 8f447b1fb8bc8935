"""The commands that train models and use them on new text."""

import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from pathlib import Path

import click

from cp_tui import levels, paths
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import ReadOptions
from cp_tui.guarantees import ORIGINAL, Guarantee, guarantee_named
from cp_tui.notices import say
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.text.marks import with_final_blank

_TERMINAL_LABELS = 40


@click.command()
@click.argument("recipe", default="bilstm")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="Default: CUDA when present.")
@click.option("--resume", is_flag=True, help="Carry on from the last checkpoint.")
@click.option("--split", type=click.Choice(["sentence", "document"]), help="With document, the model is NAME-document.")
@click.option("--from", "file", type=options.EXISTING_FILE, help="The CoNLL-U file to learn from, for xlmr.")
@options.task
@options.study
@options.corpus
def train(
    recipe: str,
    device: str | None,
    resume: bool,
    split: str | None,
    file: Path | None,
    task: Task | None,
    named: Path | None,
) -> None:
    """Train a model from a recipe: a TOML file, or a shipped one such as bilstm (the default), bert or adapter."""
    from msgspec.structs import replace

    from cp_tui.training import recipes, runner

    chosen = recipes.load(recipe)
    catalog = options.catalog(device)
    if chosen.kind == recipes.ADAPTER:
        from cp_tui.workflows.train.adapting import train_adapter

        with options.open_study(named) as study:
            options.back_up_first(study)
            train_adapter(study, catalog, options.task_in(study, task), chosen)
        click.echo("The study now has the model adapter. `cp-tui compare-models` shows whether it helped.")
        return
    if split and split != chosen.split:
        chosen = replace(chosen, split=split, name=f"{chosen.name}-{split}")
    try:
        model = runner.train(catalog, chosen, resume, file=file)
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The model in use is unchanged; add --resume to carry on.") from None
    click.echo(printable(f"{model.name} is trained and calibrated, in {model.folder}."))
    say("Studies keep the weights that they were prepared with, until `cp-tui prepare --update-models`.")


def _study_if_any(named: Path | None) -> AbstractContextManager[Study | None]:
    return options.open_study(named) if named or os.path.lexists(paths.default_study()) else nullcontext()


def _require_blanks(text: str, task: Task) -> None:
    if not task.scope.questions(text):
        raise CpTuiError(
            "The text has no blank. Write one as [BLANK], [MASK] or ___.",
            "To tag a word, add --task pos-visible or upos.",
        )


@click.command()
@click.argument("text", required=False)
@click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="A sentence file.",
)
@options.task_with_help("Default: word, or the study's task if --target or --study calls for it.")
@options.models
@options.target(ORIGINAL)
@click.option("--source", metavar="NAME", help="Use this source's calibration. Default: the latest in use.")
@options.confidence
@click.option("--joint", is_flag=True, help="Make the guarantee cover all of a text's blanks at once.")
@click.option(
    "--top", type=click.IntRange(0), help="Labels to print for each set. Default: 40 on a terminal, else all."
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
    joint: bool,
    top: int | None,
    scored: tuple[str, ...],
    context: bool | None,
    how: ReadOptions,
    show_slurs: bool,
    as_json: bool,
    named: Path | None,
) -> None:
    """Print the set for each blank or whole text in TEXT, a file or standard input."""
    from cp_tui.reports import filled
    from cp_tui.workflows.fill import filling
    from cp_tui.workflows.fill.calibrated_models import calibrated_models

    text = None if text == "-" else text
    if (text is not None and file) or (text is None and not file and sys.stdin.isatty()):
        raise CpTuiError('Give a text, --from FILE or standard input, as in: cp-tui fill "I forgot my ___."')
    with _study_if_any(named) as study:
        of_whole_texts = named and not task and items.first_task(study).scope.is_whole
        task = options.task_in(study if task or guarantee.from_judgments or of_whole_texts else None, task)
        show_slurs = show_slurs or bool(study and study.settings.show_slurs)
        if text is not None:
            text = with_final_blank(text) if how.fragments else text
            _require_blanks(text, task)
        chosen = calibrated_models(study, options.catalog(), task, guarantee, models, source, context)
    level = confidence or task.confidence
    for line in filled.about_calibrations({each.model.name: each.origin(level, joint) for each in chosen}):
        say(line)
    texts = [text] if text is not None else filling.texts_of(file or Path("-"), how, task)
    if top is None:
        top = _TERMINAL_LABELS if sys.stdout.isatty() else 0
    for result in filling.fill(texts, chosen, level, joint, how.final_stop, scored):
        if as_json:
            filled.print_json(result)
        else:
            filled.print_filled(result, task, top, show_slurs)


@click.command("fill-server", hidden=True)
@options.task
@options.study
def fill_server(task: Task, named: Path | None) -> None:
    """Answer the annotator's own sentences, a line of JSON for each, until standard input closes."""
    from cp_tui.workflows.fill import filling
    from cp_tui.workflows.fill.calibrated_models import calibrated_models

    with options.open_study(named) as study:
        task = options.task_in(study, task)
        active = calibrations.active(study, task)
        guarantee = guarantee_named(active.target) if active else ORIGINAL
        chosen = calibrated_models(study, options.catalog(), task, guarantee, None)
    for entry in chosen:
        entry.model.predictor.labels(task)  # Load while the annotator is still typing.
    for request in map(json.loads, sys.stdin):
        try:
            _require_blanks(request["text"], task)
            options.print_json(
                next(filling.fill([request["text"]], chosen, levels.parse(request["confidence"]))).whole()
            )
        except CpTuiError as error:
            options.print_json({"error": str(error)})


COMMANDS = [fill, train, fill_server]
