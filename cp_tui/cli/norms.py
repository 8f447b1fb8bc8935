"""The command that writes cloze norms."""

from pathlib import Path

import click

from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.tasks import Task
from cp_tui.text.display import counted, model_title


@click.command()
@click.argument("file", type=options.FILE)
@options.task
@options.models_with_help("Those whose surprisal is wanted. Default: the study's.")
@click.option("--merge", nargs=2, multiple=True, metavar="FORM AS", help="From now on count FORM as AS; may repeat.")
@click.option("--unmerge", multiple=True, metavar="FORM", help="Undo a --merge.")
@options.study
def norms(
    file: Path,
    task: Task | None,
    models: list[str] | None,
    merge: tuple[tuple[str, str], ...],
    unmerge: tuple[str, ...],
    named: Path | None,
) -> None:
    """Write cloze norms with each model's surprisal, as CSV."""
    from cp_tui.exchange import norms_table
    from cp_tui.reports import documents
    from cp_tui.reports.console import print_line, print_notes, print_table
    from cp_tui.reports.formatting import Table
    from cp_tui.workflows.results import norming

    if file.suffix.lower() not in (".csv", ""):
        raise CpTuiError(f"Norms are written as CSV, and {file} is named otherwise.", "End its name in .csv.")
    documents.require_writable(file)
    with options.open_study(named) as study:
        task = options.task_in(study, task)
        spellings = norming.merged(task, study.settings.merged_spellings, merge, unmerge)
        result = norming.compute(study, options.catalog(), task, models, spellings)
        if merge or unmerge:
            options.back_up_first(study)
            study.configure({"merged_spellings": spellings})
    options.say_written(file, norms_table.write(file, result.header, result.rows))
    print_line(f"Norms for {counted(result.sentences, 'sentence')}.", "bold")
    rows = [
        [
            model_title(name),
            f"{found.r:.3f}" if found else "-",
            " to ".join(f"{end:.3f}" for end in found.interval) if found and found.interval else "-",
        ]
        for name, found in result.correlations.items()
    ]
    lead = f"Each model's surprisal against people's (-log2 cloze), over the same {counted(result.pairs, 'answer')}."
    print_table(Table("", ["Model", "Pearson's r", "95% interval"], rows, lead=lead))
    print_notes(result.notes)
