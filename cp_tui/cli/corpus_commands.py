"""The commands that label a whole corpus."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import click

from cp_tui import levels, paths
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import ReadOptions
from cp_tui.notices import say
from cp_tui.study.labelling import corpus, queue, verdicts
from cp_tui.study.people.names import SIMULATED
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study, opened_or_created
from cp_tui.tasks import TASKS, UPOS
from cp_tui.text.display import counted

_TASKS = [task.name for task in TASKS.values() if task.labels.column and not task.scope.hidden]


def _language(written: str) -> str:
    if not re.fullmatch("[a-z]{2,3}", code := written.lower().replace("_", "-").partition("-")[0]):
        raise click.BadParameter(f"give a code such as de or hi, not '{written}'.")
    return code


def _report(study: Study, path: Path) -> None:
    from cp_tui.evaluation.labelling_status import labelling_status
    from cp_tui.reports.corpus_status import print_status

    status = labelling_status(study)
    assert status
    print_status(status)
    command = ["export", "--labelled", corpus.require(study).output] if status.certified else ["annotate"]
    say(f"Next: {shlex.join(['cp-tui', *command] + ([] if path == paths.default_study() else ['--study', str(path)]))}")


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@click.option("--task", type=click.Choice(_TASKS), help="Universal tags (the default), or Brown's.")
@options.labels
@click.option(
    "--error",
    type=options.parsed_by(levels.parse_error),
    metavar="E",
    help="The share that may be wrong: 2% (the default) or 0.02.",
)
@click.option("--check", is_flag=True, help="Audit the labels that the file already has.")
@options.models_with_help(
    "Default: xlmr, or bilstm,bert for Brown's tags; several are averaged. "
    "With --labels, one encoder (default: minilm), or a study that has learned them."
)
@options.columns
@click.option(
    "--language",
    type=_language,
    default="en",
    metavar="CODE",
    help="For dividing plain text into sentences. Default: en.",
)
@click.option("--wrapped/--no-wrapped", default=None, help="Whether plain text's sentences run over its lines.")
@options.seed
@options.study
def label(
    file: Path,
    task: str | None,
    labels_file: Path | None,
    error: Fraction | None,
    check: bool,
    models: list[str] | None,
    columns: dict[str, str] | None,
    language: str,
    wrapped: bool | None,
    seed: int | None,
    named: Path | None,
) -> None:
    """Tag every word of FILE, or with --labels label every row, with a certified error rate."""
    from cp_tui.workflows.corpus import starting

    chosen = options.task_with_labels(TASKS[task] if task else None, labels_file, models) or UPOS
    if columns and not chosen.is_a_labs_own:
        raise CpTuiError("--columns is for the rows of a table.", "Add --labels FILE.")
    request = starting.Request(file, chosen, models, error, check, language, ReadOptions(columns or {}, wrapped))
    path = named or paths.default_study()
    try:
        with opened_or_created(path, seed=seed) as study:
            if not starting.start(study, options.catalog(), request):
                say("The study has this corpus already, and carries on with it.")
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The same command carries on from here.") from None
    with Study.open(path) as study:
        _report(study, path)


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.columns
@options.study
def simulate(file: Path, columns: dict[str, str] | None, named: Path | None) -> None:
    """Answer a corpus's queue from the known labels in FILE, to estimate the work."""
    from cp_tui.exchange import corpus_files, labelled_tables
    from cp_tui.workflows.corpus import simulating

    with options.open_study(named) as study:
        if (labelling := corpus.require(study)).task.is_a_labs_own:
            known = labelled_tables.known_labels(file, study, labelling, ReadOptions(columns or {}))
        else:
            known = corpus_files.known_labels(file, study, labelling)
        if verdicts.seconds_by_name(study) and queue.stage(study) != verdicts.FINISHED:
            say(f"People's answers so far are also kept, with no simulated ones, in {backups.back_up(study.path)}.")
        say(f"Gave {counted(simulating.simulate(study, known), 'answer')} as {SIMULATED}, counting any skips.")
        _report(study, named or paths.default_study())


@click.command(hidden=True)
@options.task
@options.study
def learn(task: object, named: Path | None) -> None:
    """Choose the next units to judge, for the screen."""
    from cp_tui.labelling.planner import Planner

    with options.open_study(named) as study:
        Planner(study).take_a_step()
    options.print_json({})


def export_labelled(study: Study, file: Path) -> None:
    from cp_tui.evaluation.labelling_status import labelling_status
    from cp_tui.exchange import corpus_files, labelled_tables
    from cp_tui.labelling.planner import Planner
    from cp_tui.reports.console import print_line
    from cp_tui.reports.corpus_status import outcome

    if file.resolve() == study.path:
        raise CpTuiError(f"{file} is the study itself.", "Choose another name.")
    if rows := corpus.require(study).task.is_a_labs_own:
        labelled_tables.require_a_table(file)
    elif file.suffix.lower() in (".csv", ".tsv", ".jsonl", ".db"):
        raise CpTuiError(f"The tagged words are written as CoNLL-U, not {file.suffix}.", "End the name in .conllu.")
    with study.reading():
        labelling, status = corpus.require(study), labelling_status(study)
        if rows:
            kept = labelled_tables.write(study, Planner(study).labels(), file)
        else:
            kept = corpus_files.write_labelled(study, labelling.task.labels.column, Planner(study).labels(), file)
    assert status
    options.say_written(file, kept)
    if status.simulated:
        marked = "rows whose labelled_by is person" if rows else "tags marked LabelledBy=person"
        say(f"Of the {marked}, {status.simulated:,} are simulated.")
    (print_line if file.is_file() and not file.is_relative_to("/dev") else say)(outcome(status))


COMMANDS = [label, simulate, learn]
