"""The commands that put data into a study and take it out."""

from typing import Any

import click

from cp_tui.cli import options
from cp_tui.cli.printing import say_written, tell
from cp_tui.cli.rounds import configure, prepare
from cp_tui.notices import say
from cp_tui.text.display import counted


@click.command("import")
@click.argument("file", type=options.EXISTING_FILE)
@options.task
@options.labels
@options.models
@click.option("--picked", is_flag=True, help="People chose these answers from a list, so they are not unaided.")
@options.reading
@options.dry_run
@options.seed
@options.training_share
@options.study
def import_(**given: Any) -> None:
    """Add answers collected elsewhere, or merge another copy's export."""
    from cp_tui.workflows.rounds.importing import ImportRequest, import_file

    added = import_file(request := ImportRequest(**given))
    new = f"{counted(added.items, 'item')} and {counted(added.judgments, 'judgment')}"
    tell(*added.understood or [f"Added {new} to {request.path}."])


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--pseudonymise", "--pseudonymize", is_flag=True, help="Replace annotators' names with stable codes.")
@click.option(
    "--labelled", "--labeled", is_flag=True, help="Write the corpus, or the items, with their settled answers."
)
@options.task_with_help("With --labelled: this task's items. Default: the corpus, or else the first task.")
@click.option("--round", "number", type=click.IntRange(1, 10**9), metavar="N", help="With --labelled: only this round.")
@options.study
def export(**given: Any) -> None:
    """Write the whole study to .jsonl, its judgments to .csv, or its texts with their settled answers."""
    from cp_tui.reports.console import print_line
    from cp_tui.reports.corpus_status import outcome
    from cp_tui.workflows.upkeep import exports

    kept, status, items = exports.export(request := exports.ExportRequest(**given))
    say_written(file := request.file, kept)
    report = print_line if file.is_file() and not file.is_relative_to("/dev") else say
    if status and status.simulated:
        say(f"Of the {status.unit}s that are marked as labelled by a person, {status.simulated:,} are simulated.")
    if status:
        report(outcome(status))
    if items:
        states = ", ".join(f"{count:,} {state}" for state, count in items.most_common())
        report(f"{counted(items.total(), 'row')}: {states}. Only a settled row has a label.")


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.option("--list", "listing", is_flag=True, help="List the backups instead.")
@options.study
def backup(**given: Any) -> None:
    """Copy the study safely, even while people annotate."""
    from cp_tui.workflows.upkeep import copying

    tell(*map(str, copying.back_up(copying.BackupRequest(**given))))


@click.command()
@click.argument("file", type=options.EXISTING_FILE, required=False)
@options.study
def restore(**given: Any) -> None:
    """Put back a backup, by default the newest sound one. The replaced file is kept."""
    from cp_tui.workflows.upkeep import copying

    file, replaced, left_out, count, last = copying.restore(request := copying.BackupRequest(**given))
    if left_out:
        say(f"Left out {counted(left_out, 'answer')} of people who were erased since. {file} still has them.")
    tell(f"Restored {request.path} from {file}.")
    say(f"It holds {counted(count, 'judgment')}" + (f", the last from {last[:16]} UTC." if last else "."))
    if replaced:
        say(f"The file that it replaced, with any later judgments, is now {replaced}.")


COMMANDS = [prepare, configure, import_, export, backup, restore]
