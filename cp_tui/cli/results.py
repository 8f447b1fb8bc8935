"""The commands that turn judgments into figures."""

from fractions import Fraction
from pathlib import Path

import click

from cp_tui.cli import options
from cp_tui.cli.norms import norms
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE, Guarantee
from cp_tui.study.rounds import calibrations
from cp_tui.tasks import WORD, Task


@click.command()
@click.option(
    "--margin",
    type=click.FloatRange(0.2, 20),
    default=3.0,
    show_default=True,
    help="Wanted precision of coverage, in points.",
)
@options.as_json
@options.study
def status(margin: float, as_json: bool, named: Path | None) -> None:
    """Show progress, pace, skips, agreement and signs of rushing."""
    from cp_tui.evaluation.status import status as status_of
    from cp_tui.reports import terminal

    with options.open_study(named) as study:
        result = status_of(study, margin / 100)
    if as_json:
        options.print_json(result)
    else:
        terminal.print_status(result)


@click.command()
@options.task
@options.target(ACCEPTABLE)
@options.source
@options.confidences
@click.option("--dry-run", is_flag=True, help="Show the effect without storing a calibration.")
@click.option("--since-brown", is_flag=True, help="Compare with Brown's calibration instead of the one in use.")
@options.as_json
@options.study
def recalibrate(
    task: Task | None,
    guarantee: Guarantee,
    source: str | None,
    wanted: tuple[Fraction, ...],
    dry_run: bool,
    since_brown: bool,
    as_json: bool,
    named: Path | None,
) -> None:
    """Turn the judgments into a new calibration, which the screen then uses."""
    from cp_tui.reports import terminal
    from cp_tui.workflows.results import recalibrating, scoring

    catalog = options.catalog()
    with options.open_study(named) as study:
        options.back_up_first(study, unless=dry_run)
        snapshot = scoring.scored_snapshot(study, catalog, options.task_in(study, task))
        result = recalibrating.recalibrate(
            study, catalog, snapshot, guarantee, wanted, not dry_run, since_brown, source
        )
    if as_json:
        options.print_json(result)
    else:
        terminal.print_recalibration(result)


@click.command("calibrations")
@click.option("--use", type=click.IntRange(1, 10**9), metavar="VERSION", help="Switch the screen to this version.")
@options.as_json
@options.study
def list_calibrations(use: int | None, as_json: bool, named: Path | None) -> None:
    """List the stored calibrations, or switch back to one."""
    from cp_tui.reports import terminal
    from cp_tui.workflows.results.listing_calibrations import listing

    with options.open_study(named) as study:
        if use:
            options.back_up_first(study)
            calibrations.activate(study, calibrations.numbered(study, use))
        result = listing(study)
    if as_json:
        options.print_json(result)
    else:
        terminal.print_calibrations(result)


@click.command("compare-models")
@options.task
@options.target(None)
@options.source
@options.confidences
@options.models
@click.option("--items", "count", type=click.IntRange(1), help="Evaluate on this many sentences of Brown's test split.")
@click.option("--split", type=click.Choice(["sentence", "document"]), help="With --items: how Brown is divided.")
@click.option("--score", type=click.Choice(["log", "aps"]), help="With --items: -log p (the default) or APS.")
@click.option(
    "--group", type=click.Choice(["genre", "class", "place"]), help="With --items: calibrate each group apart."
)
@options.context_with_help("With --items: the models as a new study has them, with or without the passage.")
@options.words
@click.option("--details", is_flag=True, help="Also print other levels, plots, examples, criteria and groups.")
@options.show_slurs
@options.as_json
@click.option("--html", type=options.FILE, help="Write one self-contained page with plots and methods.")
@click.option("--csv", type=options.FILE, help="Write the table as CSV.")
@click.option("--latex", type=options.FILE, help="Write the tables as LaTeX.")
@options.study
@options.corpus
def compare_models(
    task: Task | None,
    guarantee: Guarantee | None,
    source: str | None,
    wanted: tuple[Fraction, ...],
    models: list[str] | None,
    count: int | None,
    split: str | None,
    score: str | None,
    group: str | None,
    context: bool | None,
    words: str | None,
    details: bool,
    show_slurs: bool,
    as_json: bool,
    named: Path | None,
    **files: Path | None,
) -> None:
    """Put the models side by side, against the corpus and against the judgments."""
    from cp_tui.evaluation.results.comparison import Comparison
    from cp_tui.reports import documents, terminal
    from cp_tui.reports.comparison_tables import with_slurs_masked

    for file in filter(None, files.values()):
        documents.require_writable(file)
    catalog = options.catalog()
    result: Comparison
    slurs_wanted = False
    if count:
        from cp_tui.corpora import corpus_for
        from cp_tui.corpora.drawing import Drawing
        from cp_tui.evaluation.corpus_cases import Method
        from cp_tui.workflows.results import comparing_on_corpus

        if guarantee and guarantee.from_judgments:
            raise CpTuiError(
                f"Brown's test split has no judgments, so --items cannot measure {guarantee.name}.", "Leave it out."
            )
        if source and source.lower() != corpus_for(task or WORD).name:
            raise CpTuiError("--items uses Brown's test split, and --source a study's items.", "Leave one out.")
        options.require_a_task_with_context(task or WORD, context, words)
        drawing = Drawing.chosen(task or WORD, bool(context) if words else context, words or "all")
        names, method = models or (task or WORD).models, Method(score or "log", group, drawing)
        result = comparing_on_corpus.compare(
            catalog, task or WORD, names, count, wanted, split or (task or WORD).split, method
        )
    elif split or score or group or words or context is not None:
        raise CpTuiError(
            "--split, --score, --group, --context and --words apply to Brown's test split.", "Add --items N."
        )
    else:
        from cp_tui.workflows.results import comparing_on_study, scoring

        with options.open_study(named) as study:
            slurs_wanted = study.settings.show_slurs
            snapshot = scoring.scored_snapshot(study, catalog, options.task_in(study, task), models)
            result = comparing_on_study.compare(
                study, catalog, snapshot, guarantee, wanted, bool(files["html"]), source
            )
    readable = result if slurs_wanted or show_slurs else with_slurs_masked(result)
    if as_json:
        options.print_json(result)
    else:
        terminal.print_comparison(readable, details, every_level=bool(wanted or count))
    for kind, path in files.items():
        if path:
            options.say_written(path, documents.write(kind, readable, path))


COMMANDS = [status, recalibrate, list_calibrations, compare_models, norms]
