"""The commands that put data into a study, set how it is shown, and take it out."""

import gc
from dataclasses import asdict
from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.cli.printing import say_written, tell
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.requests import StudyRequest
from cp_tui.sets.preparing import configuring
from cp_tui.study.storage import backups
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import Task
from cp_tui.text.display import counted

_CHECKS = "Add this many attention checks, which count in no other figure."
_LOCK = "Prevent changes to a round's --mode and --hide-models."
_UNLISTED = ("secret", "to_come", "erased", "merged_spellings", "file_columns", "file_sheet")


@click.command()
@options.task
@click.option("--items", "count", type=click.IntRange(0), help="Items in the round. Default: 400, or all of --from.")
@options.models
@click.option("--overlap", type=click.IntRange(1, 1000), default=1, help="Annotators for each item. Default: 1.")
@click.option("--shared", type=click.IntRange(1), help="Only this many random items get --overlap annotators.")
@click.option("--practice", type=click.IntRange(0, 100), default=0, help="Uncounted items that everyone gets first.")
@click.option("--practice-from", type=options.EXISTING_FILE, help="A file of your own practice items.")
@click.option("--checks", "--attention-checks", type=click.IntRange(0, 100), default=0, help=_CHECKS)
@click.option("--trial", is_flag=True, help="Run a randomised trial of no help, a top-k list and a conformal set.")
@click.option("--top-k", type=click.IntRange(1, 9), metavar="K", help="The length of the trial's lists. Default: 3.")
@click.option("--from", "source", type=options.EXISTING_FILE, help="A file of your own items, instead of Brown's.")
@options.labels
@options.context_with_help("Show each blank in its passage, to models and people. Default for a new study: yes.")
@options.words
@click.option("--first", type=click.IntRange(1), hidden=True, help="For a first run: only so many of the items now.")
@click.option("--rest", is_flag=True, hidden=True, help="For a first run: those that --first left.")
@options.reading
@options.dry_run
@options.group("Give the screen a calibration for each grade of difficulty, or each place in a sentence.")
@click.option("--freeze", is_flag=True, help="Keep today's calibration for this round, even after recalibrate.")
@click.option("--update-models", is_flag=True, help="Move to retrained weights; adds items only with --items.")
@options.presentation
@click.option("--lock", is_flag=True, help=_LOCK)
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
    practice_from: Path | None,
    checks: int,
    trial: bool,
    top_k: int | None,
    source: Path | None,
    labels_file: Path | None,
    context: bool | None,
    words: str | None,
    first: int | None,
    rest: bool,
    how: ReadOptions,
    dry_run: bool,
    group: str | None,
    freeze: bool,
    update_models: bool,
    presentation: configuring.Presentation,
    lock: bool,
    seed: int | None,
    training_share: float | None,
    study: Path | None,
) -> None:
    """Add a round of items to a study, creating it if need be."""
    from cp_tui.sets.preparing.prepare import PrepareRequest, prepare

    if first and click.get_current_context().find_root().params["for_the_app"]:
        gc.disable()  # Someone is waiting, and this process does little but load what it keeps to its end.
    request = PrepareRequest(
        study=study,
        task=task,
        count=count,
        models=models,
        overlap=overlap,
        shared=shared,
        practice=practice,
        practice_from=practice_from,
        checks=checks,
        trial=trial,
        top_k=top_k,
        source=source,
        labels_file=labels_file,
        context=context,
        words=words,
        first=first,
        rest=rest,
        how=how,
        dry_run=dry_run,
        group=group,
        freeze=freeze,
        update_models=update_models,
        presentation=presentation,
        lock=lock,
        seed=seed,
        training_share=training_share,
    )
    added = prepare(request)
    if first:  # The welcome page would show the count, which is not that of the round.
        return
    tell(*added.read_report or [f"Added {counted(added.items, 'item')} for the task {added.task} to {request.path}."])


@click.command()
@options.presentation
@click.option("--round", "number", type=options.NUMBER, metavar="N", help="Change only this round.")
@click.option("--lock/--unlock", default=None, help=_LOCK)
@options.study
def configure(
    presentation: configuring.Presentation, number: int | None, lock: bool | None, study: Path | None
) -> None:
    """Show a study's settings, or change what annotators see."""
    settings, rounds = configuring.configure(StudyRequest(study=study), presentation, number, lock)
    shown = asdict(settings) | {
        "guidelines": counted(len(settings.guidelines.splitlines()), "line"),
        "context": bool(settings.context),
        "labels": ", ".join(label for label, _ in settings.labels),
    }
    for name, value in shown.items():
        if name not in _UNLISTED and value != "":
            tell(f"{name.replace('_', ' ')}: {value}")
    tell(*(f"round {each.number}: {each.description}" for each in rounds))


@click.command("import")
@click.argument("file", type=options.EXISTING_FILE)
@options.task
@options.labels
@options.models
@click.option("--picked", is_flag=True, help="People chose these answers from a list, so they are not unaided.")
@click.option("--annotator", metavar="NAME", help="For a labelling: who gave the labels, where the file does not say.")
@options.reading
@options.dry_run
@options.seed
@options.training_share
@options.study
def import_(
    file: Path,
    task: Task | None,
    labels_file: Path | None,
    models: list[str] | None,
    picked: bool,
    annotator: str | None,
    how: ReadOptions,
    dry_run: bool,
    seed: int | None,
    training_share: float | None,
    study: Path | None,
) -> None:
    """Add answers collected elsewhere, or merge another copy's export."""
    from cp_tui.sets.preparing.importing import ImportRequest, import_file

    request = ImportRequest(
        study=study,
        task=task,
        file=file,
        labels_file=labels_file,
        models=models,
        picked=picked,
        annotator=annotator,
        how=how,
        dry_run=dry_run,
        seed=seed,
        training_share=training_share,
    )
    added = import_file(request)
    new = f"{counted(added.items, 'item')} and {counted(added.judgments, 'judgment')}"
    tell(*added.read_report or [f"Added {new} to {request.path}."])


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--model", is_flag=True, help="Write the model of a table, or for entities, to the folder FILE.")
@click.option("--pseudonymise", "--pseudonymize", is_flag=True, help="Replace annotators' names with stable codes.")
@click.option(
    "--labelled", "--labeled", is_flag=True, help="Write the corpus, or the items, with their settled answers."
)
@options.task_with_help("With --labelled: this task's items. Default: the corpus, or else the first task.")
@click.option("--round", "number", type=options.NUMBER, metavar="N", help="With --labelled: only this round.")
@options.study
def export(
    file: Path,
    model: bool,
    pseudonymise: bool,
    labelled: bool,
    task: Task | None,
    number: int | None,
    study: Path | None,
) -> None:
    """Write the study to .jsonl, its judgments to .csv, its texts with their labels, or its model."""
    if model:
        _export_the_model(file, study, any([pseudonymise, labelled, task, number]))
        return
    if file.is_dir():
        raise CpTuiError(f"{file} is a folder.", "Name a file, or add --model.")
    from cp_tui.exports import command as exports
    from cp_tui.labelling.status.report import outcome
    from cp_tui.render.console import print_line

    request = exports.ExportRequest(
        study=study, task=task, file=file, pseudonymise=pseudonymise, labelled=labelled, number=number
    )
    kept, status, items = exports.export(request)
    say_written(file, kept)
    report = print_line if file.is_file() and not file.is_relative_to("/dev") else say
    if status and status.simulated:
        say("Some of the labels that are marked as a person's are simulated, and the export marks those too.")
    if status:
        report(outcome(status, in_full=False))
    if items:
        states = ", ".join(f"{count:,} {state}" for state, count in items.most_common())
        report(f"{counted(items.total(), 'row')}: {states}. Only a settled row has a label.")


def _export_the_model(folder: Path, study: Path | None, has_other_options: bool) -> None:
    from cp_tui.labelling.models import exporting

    if has_other_options:
        raise CpTuiError("--model takes only a folder and --study.", "Export the rest with a second command.")
    verdict, kept = exporting.export(exporting.ModelRequest(study=study, folder=folder))
    say_written(folder, kept)
    tell(verdict)


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.option("--list", "listing", is_flag=True, help="List the backups instead.")
@options.study
def backup(file: Path | None, listing: bool, study: Path | None) -> None:
    """Copy the study to FILE or among its backups, even while people annotate."""
    path = StudyRequest(study=study).path.resolve()
    tell(*map(str, backups.listed(path) if listing else [backups.back_up(path, destination=file)]))


@click.command()
@click.argument("file", type=options.EXISTING_FILE, required=False)
@options.study
def restore(file: Path | None, study: Path | None) -> None:
    """Put back the backup FILE, or else the newest undamaged one. The replaced study is kept."""
    from cp_tui.upkeep import restoring

    request = StudyRequest(study=study)
    file, replaced, left_out, later, count, last = restoring.restore(request, file)
    if left_out:
        say(f"Left out {counted(left_out, 'answer')} of people who were erased since. {file} still has them.")
    tell(f"Restored {request.path} from {file}.")
    say(f"It holds {counted(count, 'judgment')}" + (f", the last from {last[:16]} UTC." if last else "."))
    if replaced:
        say(f"The file that it replaced, with any later judgments, is now {replaced}.")
    if replaced and later:
        export, merge = ("export", "later.jsonl"), ("import", "later.jsonl")
        say(
            f"Answers that only that file has: {later:,}. To take them in, run "
            f"`{paths.command_on(replaced, *export)}` and then `{paths.command_on(request.path, *merge)}`."
        )


COMMANDS = [prepare, configure, import_, export, backup, restore]
