"""The command that gives a study its items."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.cli.adding import dry_run_option, study_to_add_to, tell
from cp_tui.cli.configuring import drawing_settings, settings_options
from cp_tui.errors import CpTuiError
from cp_tui.exchange.understanding import ReadOptions
from cp_tui.study.rounds.rounds import RoundPlan
from cp_tui.tasks import Task
from cp_tui.text.display import counted, printable

_DEFAULT_ITEMS = 400
_DEFAULT_TOP_K = 3


@click.command()
@options.task
@click.option("--items", "count", type=click.IntRange(0), help="Items in the round. Default: 400, or all of --from.")
@options.models
@click.option("--overlap", type=click.IntRange(1, 1000), default=1, help="Annotators for each item.")
@click.option("--shared", type=click.IntRange(1), help="Give the overlap to this many random items only.")
@click.option("--practice", type=click.IntRange(0, 100), default=0, help="Uncounted items that everyone gets first.")
@click.option("--practice-from", type=options.EXISTING_FILE, help="A sentence file of your own practice items.")
@click.option(
    "--checks", type=click.IntRange(0, 100), default=0, help="Uncounted items with a plainly right and wrong row."
)
@click.option("--trial", is_flag=True, help="Give each judgment no help, a top-k list or a conformal set, at random.")
@click.option("--top-k", type=click.IntRange(1, 9), metavar="K", help="The length of the trial's lists. Default: 3.")
@click.option("--from", "source", type=options.EXISTING_FILE, help="Your own sentences instead of Brown's.")
@options.labels
@options.context_with_help("Show each blank in its passage, to models and people. Default for a new study: yes.")
@options.words
@click.option("--first", type=click.IntRange(1), hidden=True, help="For a first run: only so many of the items now.")
@click.option("--rest", is_flag=True, hidden=True, help="For a first run: those that --first left.")
@options.reading
@dry_run_option
@click.option("--freeze", is_flag=True, help="Show this round under today's calibration, whatever comes later.")
@click.option("--update-models", is_flag=True, help="Move to retrained weights; adds items only with --items.")
@settings_options
@click.option(
    "--lock", is_flag=True, help="Keep annotators, and later changes, from altering this round's mode and marks."
)
@options.seed
@options.training_share
@options.study
@options.corpus
def prepare(
    task: Task | None,
    count: int | None,
    practice_from: Path | None,
    trial: bool,
    top_k: int | None,
    source: Path | None,
    labels_file: Path | None,
    context: bool | None,
    words: str | None,
    first: int | None,
    rest: bool,
    freeze: bool,
    lock: bool,
    seed: int | None,
    training_share: float | None,
    named: Path | None,
    how: ReadOptions,
    dry_run: bool,
    changes: dict[str, Any],
    **wished: Any,
) -> None:
    """Add a round of items to a study, creating it if need be."""
    from cp_tui.exchange.sentences import read_sentences
    from cp_tui.workflows.rounds import prepare
    from cp_tui.workflows.rounds.importing import item_maker
    from cp_tui.workflows.rounds.summarising import summary

    if not (source or practice_from) and (dry_run or how != ReadOptions()):
        raise CpTuiError("--dry-run and the options for reading are about a file.", "Add --from FILE.")
    if top_k and not trial:
        raise CpTuiError("--top-k is the length of a trial's lists.", "Add --trial.")
    if count is None and not source:
        count = 0 if wished["update_models"] else _DEFAULT_ITEMS
    task = options.task_with_labels(task, labels_file, wished["models"])
    path, catalog = named or paths.default_study(), options.catalog()
    with study_to_add_to(path, seed, training_share, dry_run) as study:
        task = options.task_in(study, task)
        changes |= drawing_settings(study, task, context, words)
        settings = replace(study.settings, **changes)
        if first or rest:
            changes["to_come"] = settings.to_come | {task.name: _DEFAULT_ITEMS - first if first else 0}
            count = first or settings.to_come.get(task.name, 0)
        top_k, plan = (top_k or _DEFAULT_TOP_K) if trial else None, RoundPlan(freeze, lock, join=rest)
        wishes = prepare.Wishes(count, top_k=top_k, plan=plan, settings=changes, **wished)
        prepare.require_sense(task, wishes, settings)
        sources = [(file, item_maker(study, task, settings, how)) for file in (source, practice_from) if file]
        read = read_sentences(*sources)
        for (_, maker), found in zip(sources, read, strict=True):
            tell(summary(study, catalog, task, wishes.models, maker.understood, found), dry_run)
        if source:
            wishes = replace(wishes, own=read[0], stimuli=sources[0][1].stimuli)
        if practice_from:
            wishes = replace(wishes, own_practice=read[-1])
        if dry_run:
            return
        options.back_up_first(study, unless=rest)
        chosen = prepare.add(study, catalog, task, wishes)
    click.echo(printable(f"Added {counted(len(chosen), f'{task.name} item')} to {path}."))
