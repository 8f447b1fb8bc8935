"""The commands that put data into a study and take it out."""

from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.cli.adding import dry_run_option, study_to_add_to, tell
from cp_tui.cli.configuring import configure
from cp_tui.cli.corpus_commands import export_labelled
from cp_tui.cli.preparing import prepare
from cp_tui.exchange.understanding import ReadOptions
from cp_tui.notices import say
from cp_tui.study.people.names import Directory
from cp_tui.study.rounds import items, judgments
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import opened_or_created
from cp_tui.tasks import Task
from cp_tui.text.display import counted, printable


@click.command("import")
@click.argument("file", type=options.EXISTING_FILE)
@options.task
@options.labels
@options.models
@click.option("--picked", is_flag=True, help="People chose these answers from a list, so they are not unaided.")
@options.reading
@dry_run_option
@options.seed
@options.training_share
@options.study
def import_(
    file: Path,
    task: Task | None,
    labels_file: Path | None,
    models: list[str] | None,
    picked: bool,
    how: ReadOptions,
    dry_run: bool,
    seed: int | None,
    training_share: float | None,
    named: Path | None,
) -> None:
    """Add answers collected elsewhere, or merge another copy's export."""
    from cp_tui.exchange import reading_exports
    from cp_tui.study.copies import merging

    path = named or paths.default_study()
    if reading_exports.is_export(file):
        with reading_exports.read_export(file) as copy:
            if dry_run:
                held = (
                    counted(len(items.uids(copy)), "item"),
                    counted(judgments.count_and_last_time(copy)[0], "judgment"),
                )
                tell([f"{file} is a study's export, with {' and '.join(held)}. It would be merged."], dry_run)
                return
            with opened_or_created(path, copy.settings.seed, copy.settings.training_share) as study:
                options.back_up_first(study)
                merged = merging.merge(study, copy)
        for note in merged.notes:
            say(note)
        new_items, new_judgments = merged.added["items"], merged.added["judgments"] + merged.added["verdicts"]
    else:
        from cp_tui.exchange.answers import read_answers
        from cp_tui.workflows.rounds.importing import import_answers, item_maker
        from cp_tui.workflows.rounds.summarising import summary

        task = options.task_with_labels(task, labels_file, models)
        with study_to_add_to(path, seed, training_share, dry_run) as study:
            task, catalog = options.task_in(study, task), options.catalog()
            maker = item_maker(study, task, study.settings, how)
            found, given = read_answers(file, maker, not picked, Directory(study))
            tell(summary(study, catalog, task, models, maker.understood, found), dry_run)
            if dry_run:
                return
            options.back_up_first(study)
            new_items, new_judgments = import_answers(study, catalog, task, models, found, given)
    click.echo(printable(f"Added {counted(new_items, 'item')} and {counted(new_judgments, 'judgment')} to {path}."))


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--pseudonymise", "--pseudonymize", is_flag=True, help="Replace annotators' names with stable codes.")
@click.option(
    "--labelled", "--labeled", is_flag=True, help="Write the corpus from `label` with its labels: CoNLL-U, or a table."
)
@options.study
def export(file: Path, pseudonymise: bool, labelled: bool, named: Path | None) -> None:
    """Write the whole study to .jsonl, its judgments to .csv, or its labelled corpus."""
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
    from cp_tui.workflows.upkeep.erasing import erase_again

    path = named or paths.default_study()
    file = file or backups.newest_sound(path)
    kept = backups.restore(path, file)
    if erased := erase_again(path):
        say(f"Left out {counted(erased, 'answer')} of people who were erased since. {file} still has them.")
    with options.open_study(path) as study:
        count, last = judgments.count_and_last_time(study)
    click.echo(printable(f"Restored {path} from {file}."))
    say(f"It holds {counted(count, 'judgment')}" + (f", the last from {last[:16]} UTC." if last else "."))
    if kept:
        say(f"The file that it replaced, with any later judgments, is now {kept}.")


COMMANDS = [prepare, configure, import_, export, backup, restore]
