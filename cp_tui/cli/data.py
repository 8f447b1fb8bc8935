"""The commands that put data into a study and take it out."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from cp_tui import limits, paths
from cp_tui.cli import options
from cp_tui.cli.labelling import export_labelled
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import How
from cp_tui.progress import say
from cp_tui.study import backups, items, judgments
from cp_tui.study.file import Study, opened_or_created
from cp_tui.study.judgments import MODES
from cp_tui.tasks import Task
from cp_tui.text import files
from cp_tui.text.display import counted, printable

_DEFAULT_ITEMS = 400
_hide_models = click.option(
    "--hide-models/--show-models", default=None, help="Hide names, probabilities and set marks."
)
_slurs = click.option("--show-slurs/--hide-slurs", default=None, help="Let slurs be rows, and list them in full.")
_dry_run = click.option("--dry-run", is_flag=True, help="Print what is understood of the file, and store nothing.")
_mode = click.option("--mode", type=click.Choice(MODES), help="The mode that annotators get by default.")
_guidelines = click.option("--guidelines", type=options.EXISTING_FILE, help="A text file that annotators see under ?.")


def _settings(
    hide_models: bool | None, show_slurs: bool | None, mode: str | None, guidelines: Path | None
) -> dict[str, object]:
    text = None
    if guidelines:
        if guidelines.stat().st_size > limits.GUIDELINE_BYTES:
            raise CpTuiError(f"{guidelines} is longer than the limit of {limits.GUIDELINE_BYTES:,} bytes.")
        text = "\n".join(line.rstrip() for line in files.lines(guidelines)).strip()
    given = {"hide_models": hide_models, "show_slurs": show_slurs, "mode": mode, "guidelines": text}
    return {name: value for name, value in given.items() if value is not None}


@contextmanager
def _study_to_add_to(path: Path, seed: int | None, training_share: float | None, dry_run: bool) -> Iterator[Study]:
    if not dry_run:
        with opened_or_created(path, seed, training_share) as study:
            yield study
    elif os.path.lexists(path):
        with Study.open(path, upgrade=False) as study:
            yield study
    else:
        with (
            tempfile.TemporaryDirectory() as folder,
            opened_or_created(Path(folder) / path.name, seed, training_share) as study,
        ):
            yield study


def _tell(summary: list[str], dry_run: bool) -> None:
    for line in summary:
        click.echo(printable(line), err=not dry_run)


@click.command()
@options.task
@click.option("--items", "count", type=click.IntRange(0), help="Items in the round. Default: 400, or all of --from.")
@options.models
@click.option("--overlap", type=click.IntRange(1, 1000), default=1, help="Annotators for each item.")
@click.option("--shared", type=click.IntRange(1), help="Give the overlap to this many random items only.")
@click.option("--practice", type=click.IntRange(0, 100), default=0, help="Uncounted items that everyone gets first.")
@click.option("--from", "source", type=options.EXISTING_FILE, help="Your own sentences instead of Brown's.")
@options.reading
@_dry_run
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
    from cp_tui.exchange.sentences import ItemMaker, read_sentences
    from cp_tui.workflows import preparing, sampling, study_models
    from cp_tui.workflows.summarising import summary

    if shared and overlap == 1:
        raise CpTuiError("--shared says how many items get the overlap, so it needs --overlap 2 or more.")
    changes = _settings(hide_models, show_slurs, mode, guidelines)
    path = named or paths.default_study()
    if not source and (dry_run or how != How()):
        raise CpTuiError("--dry-run and the options for reading are about a file.", "Add --from FILE.")
    catalog = options.catalog()
    with _study_to_add_to(path, seed, training_share, dry_run) as study:
        task, own = options.task_in(study, task), []
        if source:
            own = read_sentences(source, maker := ItemMaker(task, study.settings, how, items.uids(study)))
            _tell(summary(study, catalog, task, models, maker.understood, own), dry_run)
            if dry_run:
                return
            chosen = sampling.from_own(study, own, count)
        else:
            default_count = 0 if update_models else _DEFAULT_ITEMS
            chosen = sampling.from_corpus(study, task, default_count if count is None else count)
        sampling.set_overlap(chosen, overlap, shared, study.settings.seed)
        in_use = study_models.choose(study, catalog, task, models, update_models, own)
        new_items = sampling.practice(study, task, practice) + chosen
        preparing.extend(study, task, in_use, new_items, freeze=freeze, settings=changes)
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
            if name != "secret":
                shown = counted(len(value.splitlines()), "line") if name == "guidelines" else value
                click.echo(printable(f"{name.replace('_', ' ')}: {shown}"))


@click.command("import")
@click.argument("file", type=options.EXISTING_FILE)
@options.task
@options.models
@click.option("--picked", is_flag=True, help="People chose these answers from a list, so they are not unaided.")
@options.reading
@_dry_run
@options.seed
@options.training_share
@options.study
def import_(
    file: Path,
    task: Task | None,
    models: list[str] | None,
    picked: bool,
    how: How,
    dry_run: bool,
    seed: int | None,
    training_share: float | None,
    named: Path | None,
) -> None:
    """Add answers collected elsewhere, or merge another copy's export."""
    from cp_tui.exchange import reading_exports
    from cp_tui.study import merging

    path = named or paths.default_study()
    if reading_exports.is_export(file):
        with reading_exports.read_export(file) as copy:
            if dry_run:
                held = (
                    counted(len(items.uids(copy)), "item"),
                    counted(judgments.count_and_last_time(copy)[0], "judgment"),
                )
                _tell([f"{file} is a study's export, with {' and '.join(held)}. It would be merged."], dry_run)
                return
            with opened_or_created(path, copy.settings.seed, copy.settings.training_share) as study:
                merged = merging.merge(study, copy)
        for note in merged.notes:
            say(note)
        new_items, new_judgments = merged.added["items"], merged.added["judgments"] + merged.added["verdicts"]
    else:
        from cp_tui.exchange.answers import read_answers
        from cp_tui.exchange.sentences import ItemMaker
        from cp_tui.workflows.importing import import_answers
        from cp_tui.workflows.summarising import summary

        with _study_to_add_to(path, seed, training_share, dry_run) as study:
            task, catalog = options.task_in(study, task), options.catalog()
            maker = ItemMaker(task, study.settings, how, items.uids(study))
            found, given = read_answers(file, maker, unaided=not picked)
            _tell(summary(study, catalog, task, models, maker.understood, found), dry_run)
            if dry_run:
                return
            new_items, new_judgments = import_answers(study, catalog, task, models, found, given)
    click.echo(printable(f"Added {counted(new_items, 'item')} and {counted(new_judgments, 'judgment')} to {path}."))


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--pseudonymise", "--pseudonymize", is_flag=True, help="Replace annotators' names with stable codes.")
@click.option("--labelled", "--labeled", is_flag=True, help="Write the corpus from `label` with its tags, as CoNLL-U.")
@options.study
def export(file: Path, pseudonymise: bool, labelled: bool, named: Path | None) -> None:
    """Write the whole study to .jsonl, its judgments to .csv, or its tagged corpus."""
    from cp_tui.exchange import exporting

    with options.open_study(named) as study:
        if labelled:
            export_labelled(study, file)
        else:
            options.say_written(file, exporting.export(study, file, pseudonymise))


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.option("--list", "listing", is_flag=True, help="List the backups instead.")
@options.study
def backup(file: Path | None, listing: bool, named: Path | None) -> None:
    """Copy the study safely, even while people annotate."""
    path = (named or paths.default_study()).resolve()
    for made in backups.listed(path) if listing else [backups.back_up(path, destination=file)]:
        click.echo(printable(str(made)))


@click.command()
@click.argument("file", type=options.EXISTING_FILE, required=False)
@options.study
def restore(file: Path | None, named: Path | None) -> None:
    """Put back a backup, by default the newest sound one. The replaced file is kept."""
    path = named or paths.default_study()
    file = file or backups.newest_sound(path)
    kept = backups.restore(path, file)
    with options.open_study(path) as study:
        count, last = judgments.count_and_last_time(study)
    click.echo(printable(f"Restored {path} from {file}."))
    say(f"It holds {counted(count, 'judgment')}" + (f", the last from {last[:16]} UTC." if last else "."))
    if kept:
        say(f"The file that it replaced, with any later judgments, is now {kept}.")


COMMANDS = [prepare, configure, import_, export, backup, restore]
