"""The commands that turn judgments into figures."""

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from cp_tui import levels
from cp_tui.cli import options
from cp_tui.cli.printing import print_result, say_written
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE, Guarantee
from cp_tui.requests import StudyRequest
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.render.report import Report


def _open_the_app(flag: str, tab: str, study: Path | None, task: Task | None, annotator: str | None) -> None:
    from cp_tui.cli.annotating import open_a_tab
    from cp_tui.sittings.opening import PersonRequest

    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_given and option.name not in (flag, "study", "task", "annotator"):
            raise CpTuiError(f"--{flag} opens the app, which does not take {option.opts[0]}.", "Give one of the two.")
    open_a_tab(PersonRequest(study=study, task=task, annotator=annotator), tab)


@click.command()
@click.option(
    "--margin",
    type=click.FloatRange(0.2, 20),
    default=levels.USUAL_MARGIN,
    show_default=True,
    help="Say how many items it takes to keep coverage within this many percentage points of its level.",
)
@click.option("--watch", is_flag=True, help="Open the app at People, which keeps itself up to date.")
@options.annotator
@options.as_json
@options.study
def status(margin: float, watch: bool, annotator: str | None, as_json: bool, study: Path | None) -> None:
    """Show progress and agreement, and a labelling's certificate."""
    if watch:
        _open_the_app("watch", "People", study, None, annotator)
        return
    from cp_tui.progress import commands
    from cp_tui.progress.report import status_report

    result = commands.status(StudyRequest(study=study), margin)
    print_result(result, status_report(result), as_json)


@click.command()
@options.task
@options.target(ACCEPTABLE)
@options.source
@options.confidences
@options.group("Calibrate each grade of difficulty, or each place in a sentence, separately.")
@click.option("--dry-run", is_flag=True, help="Show the effect without storing a calibration.")
@click.option("--since-brown", is_flag=True, help="Compare with Brown's calibration instead of the one in use.")
@click.option("--details", is_flag=True, help="Also print other levels, top-k lists, groups and every note.")
@options.as_json
@options.study
def recalibrate(
    task: Task | None,
    guarantee: Guarantee,
    source: str | None,
    wanted: tuple[Fraction, ...],
    group: str | None,
    dry_run: bool,
    since_brown: bool,
    details: bool,
    as_json: bool,
    study: Path | None,
) -> None:
    """Turn the judgments into a new calibration, which the screen then uses."""
    from cp_tui.sets.recalibrating.recalibrating import RecalibrateRequest, recalibrate
    from cp_tui.sets.recalibrating.report import recalibration_report

    request = RecalibrateRequest(
        study=study,
        task=task,
        guarantee=guarantee,
        source=source,
        wanted=wanted,
        group=group,
        dry_run=dry_run,
        since_brown=since_brown,
    )
    result = recalibrate(request)
    print_result(result, recalibration_report(result, every_level=bool(wanted)), as_json, details)


@click.command("calibrations")
@click.option("--use", type=options.NUMBER, metavar="VERSION", help="Switch the screen to this version.")
@click.option("--undo", type=options.NUMBER, metavar="VERSION", help="Stop using this version, in `fill` too.")
@options.as_json
@options.study
def list_calibrations(use: int | None, undo: int | None, as_json: bool, study: Path | None) -> None:
    """List the stored calibrations, or switch back to one."""
    from cp_tui.progress import commands
    from cp_tui.sets.recalibrating.report import calibrations_report

    result = commands.listing(StudyRequest(study=study), use, undo)
    print_result(result, calibrations_report(result), as_json)


@click.command("compare-models")
@options.task
@options.target(None)
@options.source
@options.confidences
@options.models
@click.option("--items", "count", type=click.IntRange(1), help="Evaluate on this many sentences of Brown's test split.")
@click.option("--split", type=click.Choice(["sentence", "document"]), help="With --items: how Brown is divided.")
@click.option(
    "--score",
    type=click.Choice(["log", "aps"]),
    help="With --items: the nonconformity score, -log p (the default) or that of adaptive prediction sets.",
)
@options.group(
    "Calibrate each group apart. genre and class need --items. Default: as the study does.", "genre", "class"
)
@options.context_with_help("With --items: the models as a new study has them, with or without the passage.")
@options.words
@click.option("--labelled", "--labeled", is_flag=True, help="In a study with rounds too: report on its corpus.")
@click.option("--details", is_flag=True, help="Also print other targets and levels, plots, examples and every note.")
@click.option("--with-items", is_flag=True, hidden=True, help="For the app: add the finished items, and every level.")
@click.option("--browse", is_flag=True, help="Open the app at Results, to browse the items behind the figures.")
@options.annotator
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
    labelled: bool,
    details: bool,
    with_items: bool,
    browse: bool,
    annotator: str | None,
    show_slurs: bool,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    latex: Path | None,
    study: Path | None,
) -> None:
    """Put the models' sets side by side, or give a labelling's results for each label."""
    if browse:
        _open_the_app("browse", "Results", study, task, annotator)
        return
    from cp_tui.sets.comparing import comparing
    from cp_tui.sets.comparing.report import comparison_report
    from cp_tui.sets.comparing.results import without_items
    from cp_tui.sets.comparing.tables import with_slurs_masked
    from cp_tui.study.storage import destinations

    files = {form: file for form, file in {"html": html, "csv": csv, "latex": latex}.items() if file}
    if len({file.resolve() for file in files.values()}) < len(files):
        raise CpTuiError("Two of the reports would be written to the same file.", "Give each its own name.")
    for file in files.values():
        destinations.require_writable(file)
    request = comparing.CompareRequest(
        study=study,
        task=task,
        guarantee=guarantee,
        source=source,
        wanted=wanted,
        models=models,
        count=count,
        split=split,
        score=score,
        group=group,
        context=context,
        words=words,
        labelled=labelled,
        with_growth=bool(html),
        with_items=with_items or details or bool(html or latex),
        whole_grid=with_items,
    )
    of_a_labelling = comparing.of_a_labelling(request)
    if of_a_labelling:
        scoring, result = of_a_labelling
        report = scoring.report(result)
    else:
        comparison, slurs_wanted = comparing.compare(request)
        readable = comparison if slurs_wanted or show_slurs else with_slurs_masked(comparison)
        result = readable if with_items else without_items(comparison)
        report = comparison_report(readable, every_level=bool(wanted))
    # The files come first, since a reader such as `head` ends the command by closing its output.
    _write_files(report, files, WrittenFiles() if count else WrittenFiles.of(request.path))
    print_result(result, report, as_json, details)


def _write_files(report: "Report", files: dict[str, Path], record: WrittenFiles) -> None:
    from cp_tui.render.files import write_report
    from cp_tui.study.storage import destinations

    for form, file in files.items():
        with destinations.writing_file(file, record) as output:
            write_report(report, form, output.scratch)
        say_written(file, output.kept)


@click.command()
@click.argument("file", type=options.FILE)
@options.task
@options.models_with_help("Those whose surprisal is wanted. Default: the study's.")
@click.option(
    "--merge", nargs=2, multiple=True, metavar="FORM AS", help="Count the spelling FORM as the answer AS; may repeat."
)
@click.option("--unmerge", multiple=True, metavar="FORM", help="Undo a --merge.")
@options.study
def norms(
    file: Path,
    task: Task | None,
    models: list[str] | None,
    merge: tuple[tuple[str, str], ...],
    unmerge: tuple[str, ...],
    study: Path | None,
) -> None:
    """Write cloze norms with each model's surprisal, as CSV."""
    from cp_tui.render.console import print_report
    from cp_tui.sets.norms import norming
    from cp_tui.sets.norms.report import norms_report
    from cp_tui.study.storage import destinations

    request = norming.NormsRequest(study=study, task=task, file=file, models=models, merge=merge, unmerge=unmerge)
    destinations.require_writable(file)
    result, kept = norming.write_norms(request)
    say_written(file, kept)
    print_report(norms_report(result))


COMMANDS = [status, recalibrate, list_calibrations, compare_models, norms]
