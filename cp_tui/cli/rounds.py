"""The commands that give a study its rounds, and say how they are shown."""

from dataclasses import asdict
from typing import Any

import click

from cp_tui.cli import options
from cp_tui.cli.printing import tell
from cp_tui.text.display import counted
from cp_tui.workflows.upkeep import configuring

_CHECKS = "Uncounted items with a plainly right candidate and a plainly wrong one."
_LOCK = "Keep annotators, and later changes, from altering a round's mode and marks."
_UNLISTED = ("secret", "to_come", "erased", "merged_spellings")


@click.command()
@options.task
@click.option("--items", "count", type=click.IntRange(0), help="Items in the round. Default: 400, or all of --from.")
@options.models
@click.option("--overlap", type=click.IntRange(1, 1000), default=1, help="Annotators for each item.")
@click.option("--shared", type=click.IntRange(1), help="Give the overlap to this many random items only.")
@click.option("--practice", type=click.IntRange(0, 100), default=0, help="Uncounted items that everyone gets first.")
@click.option("--practice-from", type=options.EXISTING_FILE, help="A sentence file of your own practice items.")
@click.option("--checks", "--attention-checks", type=click.IntRange(0, 100), default=0, help=_CHECKS)
@click.option("--trial", is_flag=True, help="Give each judgment no help, a top-k list or a conformal set, at random.")
@click.option("--top-k", type=click.IntRange(1, 9), metavar="K", help="The length of the trial's lists. Default: 3.")
@click.option("--from", "source", type=options.EXISTING_FILE, help="Your own sentences instead of Brown's.")
@options.labels
@options.context_with_help("Show each blank in its passage, to models and people. Default for a new study: yes.")
@options.words
@click.option("--first", type=click.IntRange(1), hidden=True, help="For a first run: only so many of the items now.")
@click.option("--rest", is_flag=True, hidden=True, help="For a first run: those that --first left.")
@options.reading
@options.dry_run
@click.option("--freeze", is_flag=True, help="Show this round under today's calibration, whatever comes later.")
@click.option("--update-models", is_flag=True, help="Move to retrained weights; adds items only with --items.")
@options.presentation
@click.option("--lock", is_flag=True, help=_LOCK)
@options.seed
@options.training_share
@options.study
@options.corpus
def prepare(**given: Any) -> None:
    """Add a round of items to a study, creating it if need be."""
    from cp_tui.workflows.rounds.prepare import PrepareRequest, prepare

    added = prepare(request := PrepareRequest(**given))
    tell(*added.understood or [f"Added {counted(added.items, f'{added.task} item')} to {request.path}."])


@click.command()
@options.presentation
@click.option("--round", "number", type=click.IntRange(1, 10**9), metavar="N", help="Change only this round.")
@click.option("--lock/--unlock", default=None, help=_LOCK)
@options.study
def configure(**given: Any) -> None:
    """Show a study's settings, or change what annotators see."""
    settings, rounds = configuring.configure(configuring.ConfigureRequest(**given))
    shown = asdict(settings) | {
        "guidelines": counted(len(settings.guidelines.splitlines()), "line"),
        "context": bool(settings.context),
        "labels": ", ".join(label for label, _ in settings.labels),
    }
    tell(
        *(
            f"{name.replace('_', ' ')}: {value}"
            for name, value in shown.items()
            if name not in _UNLISTED and value != ""
        )
    )
    tell(*(f"round {each.number}: {each.description}" for each in rounds))
