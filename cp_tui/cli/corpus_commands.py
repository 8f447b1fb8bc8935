"""The commands that label a whole corpus."""

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cp_tui import levels, paths
from cp_tui.cli import annotating, options
from cp_tui.cli.label_commands import labels
from cp_tui.cli.printing import print_json
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.requests import TaskRequest
from cp_tui.sittings.opening import AnnotateRequest
from cp_tui.tables.understanding import ReadOptions, parse_language, plain_name
from cp_tui.tasks import ANSWERS, TASKS, Task, only_for_a_corpus
from cp_tui.text.display import counted

if TYPE_CHECKING:
    from cp_tui.labelling.results import LabellingStatus

_TASKS = [task.name for task in TASKS.values() if task.labels.column and not task.scope.hidden]
_TASKS += [*only_for_a_corpus(), ANSWERS.name]
_ABOUT_TASKS = (
    "upos: Universal tags (the default). pos-visible: Brown's tags. tags or entities: your own, with --labels. "
    "answers: the spans that answer questions. For the rows of a table, give only --labels."
)
_ERROR = "The error rate to certify, as 2% (the default) or 0.02."
_SLIPS = "Simulate mistakes, by replacing this share of the answers at random: 5% or 0.05."


def _columns(written: str) -> tuple[str, ...]:
    return tuple(filter(None, map(plain_name, written.split(","))))


def _report(status: "LabellingStatus", study: Path) -> None:
    from cp_tui.labelling.status.report import labelling_report
    from cp_tui.render.console import print_report

    print_report(labelling_report(status, in_full=False))
    command = ["export", "--labelled", status.output] if status.certified else ["annotate"]
    say(f"Next: {paths.command_on(study, *command)}")


@click.command()
@click.argument("file", type=options.FILE_OR_FOLDER)
@options.task_with_help(_ABOUT_TASKS, _TASKS)
@options.labels
@click.option("--error", type=options.parsed_by(levels.parse_error), metavar="E", help=_ERROR)
@click.option("--find", metavar="LABEL", help="Find the rows with this rare label, and certify its recall instead.")
@click.option(
    "--recall",
    type=options.parsed_by(levels.parse),
    metavar="R",
    help="With --find: the share of its rows that must be found. Default: 95%.",
)
@click.option("--several", is_flag=True, help="A row may have any number of labels.")
@click.option("--overlap", type=click.IntRange(1, 2), help="Independent opinions for each label: 1 (the default) or 2.")
@click.option(
    "--pilot",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Everyone first answers the same N random rows or words.",
)
@click.option("--suggest/--no-suggest", default=None, help="Show which answer the model favours. Default: no.")
@click.option("--tune/--no-tune", default=None, help="Fine-tune a table's encoder as answers come. Default: yes.")
@click.option("--again", is_flag=True, help="Make a new attempt, with a new sample. It keeps every answer.")
@click.option("--show", type=_columns, metavar="COLUMN,...", help="Other columns to show beside each text.")
@click.option("--check", "--audit", "audit", is_flag=True, help="Audit the labels that the file already has.")
@click.option(
    "--keep-labels",
    is_flag=True,
    help="Count the labels that people have put in the file as their answers. --annotator says whose they are.",
)
@click.option("--annotate", "at_once", is_flag=True, help="Open the screen at once. The model reads a table meanwhile.")
@options.annotator
@options.models_with_help(
    "Default: xlmr, or bilstm,bert for Brown's tags; several are averaged. "
    "With --labels, one encoder (default: minilm for English, or else multilingual), "
    "or an earlier study whose model should be used."
)
@options.columns
@options.sheet
@click.option(
    "--language",
    type=options.parsed_by(parse_language),
    default="en",
    metavar="CODE",
    help="The language of plain text, for splitting it into sentences and words. Default: en.",
)
@click.option("--wrapped/--no-wrapped", default=None, help="Whether plain text's sentences run over its lines.")
@click.option(
    "--seed", type=int, help="Make a new study repeatable. Default: the certificate's sample is drawn at random."
)
@options.study
def label(
    file: Path,
    task: Task | None,
    labels_file: Path | None,
    error: Fraction | None,
    find: str | None,
    recall: Fraction | None,
    several: bool,
    overlap: int | None,
    pilot: int,
    suggest: bool | None,
    tune: bool | None,
    again: bool,
    show: tuple[str, ...] | None,
    audit: bool,
    keep_labels: bool,
    at_once: bool,
    annotator: str | None,
    models: list[str] | None,
    columns: dict[str, str] | None,
    sheet: str | None,
    language: str,
    wrapped: bool | None,
    seed: int | None,
    study: Path | None,
) -> None:
    """Label every word, row, sentence or question of FILE, with a certified error rate."""
    from cp_tui.labelling import starting
    from cp_tui.labelling.terms import Terms

    terms = Terms(
        error=error,
        find=find,
        recall=recall,
        overlap=overlap,
        pilot=pilot,
        suggest=suggest,
        tune=tune,
        again=again,
        show=show,
    )
    how = ReadOptions(columns or {}, wrapped, language=language, shown=show or (), sheet=sheet)
    request = starting.LabelRequest(
        study=study,
        task=task,
        file=file,
        labels_file=labels_file,
        models=models,
        how=how,
        terms=terms,
        audit=audit,
        keep_labels=keep_labels,
        annotator=annotator,
        several=several,
        at_once=at_once,
        seed=seed,
    )
    if at_once:
        annotating.require_terminal()
    try:
        status = starting.label(request)
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The same command carries on from here.") from None
    if at_once:
        annotating.open_the_screen(AnnotateRequest(study=study, annotator=annotator))
    else:
        _report(status, request.path)


@click.command()
@click.argument("file", type=options.FILE_OR_FOLDER)
@click.option("--slips", type=options.parsed_by(levels.parse_share), default="0", metavar="P", help=_SLIPS)
@click.option("--stop-after", type=options.NUMBER, metavar="N", help="End after N answers. A later run carries on.")
@options.labels
@options.columns
@options.sheet
@options.study
def simulate(
    file: Path,
    slips: float,
    stop_after: int | None,
    labels_file: Path | None,
    columns: dict[str, str] | None,
    sheet: str | None,
    study: Path | None,
) -> None:
    """Simulate annotators from the known labels or votes in FILE, to estimate the work."""
    from cp_tui.labelling.simulation import simulating

    how = ReadOptions(columns or {}, sheet=sheet)
    request = simulating.SimulateRequest(
        study=study, file=file, how=how, labels_file=labels_file, slips=slips, stop_after=stop_after
    )
    result = simulating.simulate(request)
    say(f"Gave {counted(result.answers, 'simulated answer')}, counting any skips.")
    _report(result.status, request.path)


@click.command(hidden=True)
@click.option("--doubts", is_flag=True)
@click.option("--tune", is_flag=True)
@options.task_with_help("The corpus's.", [*TASKS, *only_for_a_corpus()])
@options.study
def learn(doubts: bool, tune: bool, task: Task | None, study: Path | None) -> None:
    """Choose the next units to judge, for the screen."""
    from cp_tui.labelling import background

    request = TaskRequest(study=study, task=task)
    if doubts:
        print_json(background.held_out_chances(request))
    elif tune:
        background.tune(request)
        print_json({})
    else:
        print_json({"tune": background.learn(request)})


COMMANDS = [label, labels, simulate, learn]
