"""The commands that give a study its items and settings."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from cp_tui import limits, paths
from cp_tui.cli import options
from cp_tui.cli.adding import dry_run_option, study_to_add_to, tell
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import How
from cp_tui.study import items
from cp_tui.study.file import Study
from cp_tui.study.judgments import MODES
from cp_tui.tasks import Task
from cp_tui.text import files
from cp_tui.text.display import counted, printable

_DEFAULT_ITEMS = 400
_hide_models = click.option(
    "--hide-models/--show-models", default=None, help="Hide names, probabilities and set marks."
)
_slurs = click.option("--show-slurs/--hide-slurs", default=None, help="Let slurs be rows, and list them in full.")
_mode = click.option("--mode", type=click.Choice(MODES), help="The mode that annotators get by default.")
_guidelines = click.option("--guidelines", type=options.EXISTING_FILE, help="A text file that annotators see under ?.")


def _settings(
    hide_models: bool | None, show_slurs: bool | None, mode: str | None, guidelines: Path | None
) -> dict[str, Any]:
    text = None
    if guidelines:
        if guidelines.stat().st_size > limits.GUIDELINE_BYTES:
            raise CpTuiError(f"{guidelines} is longer than the limit of {limits.GUIDELINE_BYTES:,} bytes.")
        text = "\n".join(line.rstrip() for line in files.lines(guidelines)).strip()
    given = {"hide_models": hide_models, "show_slurs": show_slurs, "mode": mode, "guidelines": text}
    return {name: value for name, value in given.items() if value is not None}


def _drawing_settings(study: Study, task: Task, context: bool | None, words: str | None) -> dict[str, Any]:
    options.require_a_task_with_context(task, context, words)
    settings = study.settings
    wanted = {name: value for name, value in {"context": context, "words": words}.items() if value is not None}
    if not items.drawing_is_fixed(study):
        return {"context": True} | wanted if wanted and settings.context is None else wanted
    if (
        task.takes_context
        and not wanted.items() <= {"context": bool(settings.context), "words": settings.words}.items()
    ):
        raise CpTuiError(
            f"This study's blanks are drawn with {'--context' if settings.context else '--no-context'} and "
            f"--words {settings.words}. One calibration cannot serve blanks of two kinds.",
            "Keep those, or start another study with --study.",
        )
    return {}


@click.command()
@options.task
@click.option("--items", "count", type=click.IntRange(0), help="Items in the round. Default: 400, or all of --from.")
@options.models
@click.option("--overlap", type=click.IntRange(1, 1000), default=1, help="Annotators for each item.")
@click.option("--shared", type=click.IntRange(1), help="Give the overlap to this many random items only.")
@click.option("--practice", type=click.IntRange(0, 100), default=0, help="Uncounted items that everyone gets first.")
@click.option("--from", "source", type=options.EXISTING_FILE, help="Your own sentences instead of Brown's.")
@options.context_with_help("Show each blank in its passage, to models and people. Default for a new study: yes.")
@options.words
@click.option("--first", type=click.IntRange(1), hidden=True, help="For a first run: only so many of the items now.")
@click.option("--rest", is_flag=True, hidden=True, help="For a first run: those that --first left.")
@options.reading
@dry_run_option
@click.option("--freeze", is_flag=True, help="Show this round under today's calibration, whatever comes later.")
@click.option("--update-models", is_flag=True, help="Move to retrained weights; adds items only with --items.")
@_hide_models
@_slurs
@_mode
@_guidelines
@options.seed
@options.training_share
@options.study
@options.corpus
def prepare(
    task: Task | None,
    count: int | None,
    models: list[str] | None,
    overlap: int,
    shared: int | None,
    practice: int,
    source: Path | None,
    context: bool | None,
    words: str | None,
    first: int | None,
    rest: bool,
    freeze: bool,
    update_models: bool,
    seed: int | None,
    training_share: float | None,
    named: Path | None,
    how: How,
    dry_run: bool,
    hide_models: bool | None,
    show_slurs: bool | None,
    mode: str | None,
    guidelines: Path | None,
) -> None:
    """Add a round of items to a study, creating it if need be."""
    from cp_tui.exchange.sentences import read_sentences
    from cp_tui.workflows import preparing, sampling, study_models
    from cp_tui.workflows.importing import item_maker
    from cp_tui.workflows.summarising import summary

    if shared and overlap == 1:
        raise CpTuiError("--shared says how many items get the overlap, so it needs --overlap 2 or more.")
    changes = _settings(hide_models, show_slurs, mode, guidelines)
    path = named or paths.default_study()
    if not source and (dry_run or how != How()):
        raise CpTuiError("--dry-run and the options for reading are about a file.", "Add --from FILE.")
    catalog = options.catalog()
    with study_to_add_to(path, seed, training_share, dry_run) as study:
        task, own = options.task_in(study, task), []
        changes |= _drawing_settings(study, task, context, words)
        settings = replace(study.settings, **changes)
        if source:
            maker = item_maker(study, task, settings, how)
            own = read_sentences(source, maker)
            tell(summary(study, catalog, task, models, maker.understood, own), dry_run)
            if dry_run:
                return
            chosen = sampling.from_own(study, own, count)
        else:
            count = (0 if update_models else _DEFAULT_ITEMS) if count is None else count
            if first or rest:
                changes["to_come"] = settings.to_come | {task.name: count - first if first else 0}
                count = first or settings.to_come.get(task.name, 0)
            chosen = sampling.from_corpus(study, task, count, settings)
        sampling.set_overlap(chosen, overlap, shared, settings.seed)
        drawing = sampling.drawing_of(task, settings)
        in_use = study_models.choose(study, catalog, task, models, update_models, own, drawing)
        new_items = sampling.practice(study, task, practice, settings) + chosen
        preparing.extend(study, task, in_use, new_items, freeze=freeze, settings=changes, join=rest)
    click.echo(printable(f"Added {counted(len(chosen), f'{task.name} item')} to {path}."))


@click.command()
@_hide_models
@_slurs
@_mode
@_guidelines
@options.study
def configure(
    named: Path | None, hide_models: bool | None, show_slurs: bool | None, mode: str | None, guidelines: Path | None
) -> None:
    """Show a study's settings, or change what annotators see."""
    with options.open_study(named) as study:
        if changes := _settings(hide_models, show_slurs, mode, guidelines):
            study.configure(changes)
        for name, value in asdict(study.settings).items():
            if name not in ("secret", "to_come"):
                shown = counted(len(value.splitlines()), "line") if name == "guidelines" else value
                shown = bool(value) if name == "context" else shown
                click.echo(printable(f"{name.replace('_', ' ')}: {shown}"))
