"""A study's settings, as `prepare` and `configure` take them."""

import functools
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cp_tui import limits
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.rounds import items, rounds
from cp_tui.study.rounds.judgments import MODES
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text import files
from cp_tui.text.display import counted, printable

_UNLISTED = ("secret", "to_come", "erased", "merged_spellings")


def settings_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets those that were given together, as `changes`."""

    @click.option("--hide-models/--show-models", default=None, help="Hide names, probabilities and set marks.")
    @click.option("--show-slurs/--hide-slurs", default=None, help="Let slurs be rows, and list them in full.")
    @click.option("--mode", type=click.Choice(MODES), help="The mode that annotators get by default.")
    @click.option("--guidelines", type=options.EXISTING_FILE, help="A text file that annotators see under ?.")
    @functools.wraps(command)
    def with_changes(guidelines: Path | None, **rest: Any) -> None:
        given = {name: rest.pop(name) for name in ("hide_models", "show_slurs", "mode")}
        given["guidelines"] = guidelines and _guidelines(guidelines)
        command(changes={name: value for name, value in given.items() if value is not None}, **rest)

    return with_changes


def _guidelines(file: Path) -> str:
    if file.stat().st_size > limits.GUIDELINE_BYTES:
        raise CpTuiError(f"{file} is longer than the limit of {limits.GUIDELINE_BYTES:,} bytes.")
    return "\n".join(line.rstrip() for line in files.lines(file)).strip()


def drawing_settings(study: Study, task: Task, context: bool | None, words: str | None) -> dict[str, Any]:
    options.require_a_task_with_context(task, context, words)
    settings = study.settings
    wanted = {name: value for name, value in {"context": context, "words": words}.items() if value is not None}
    if not items.drawing_is_fixed(study):
        return {"context": True} | wanted if wanted and settings.context is None else wanted
    if (
        task.takes_context
        and not wanted.items() <= {"context": bool(settings.context), "words": settings.words}.items()
    ):
        raise CpTuiError(
            f"This study's blanks are drawn with {'--context' if settings.context else '--no-context'} and "
            f"--words {settings.words}. One calibration cannot serve blanks of two kinds.",
            "Keep those, or start another study with --study.",
        )
    return {}


@click.command()
@settings_options
@click.option("--round", "number", type=click.IntRange(1, 10**9), metavar="N", help="Change only this round.")
@click.option("--lock/--unlock", default=None, help="Keep annotators, and later changes, from altering mode and marks.")
@options.study
def configure(named: Path | None, changes: dict[str, Any], number: int | None, lock: bool | None) -> None:
    """Show a study's settings, or change what annotators see."""
    if number and changes.keys() - set(rounds.PER_ROUND):
        raise CpTuiError("Guidelines and slurs are set for the whole study.", "Leave out --round.")
    with options.open_study(named) as study:
        if changes or lock is not None:
            options.back_up_first(study)
            for kept in rounds.change(study, number, changes, lock):
                say(f"Round {kept.number} is locked, and stays as it was.")
        for name, value in asdict(study.settings).items():
            if name not in _UNLISTED:
                if name in ("labels", "encoder") and not value:
                    continue
                shown = counted(len(value.splitlines()), "line") if name == "guidelines" else value
                shown = ", ".join(label for label, _ in value) if name == "labels" else shown
                click.echo(printable(f"{name.replace('_', ' ')}: {bool(value) if name == 'context' else shown}"))
        for each in rounds.every(study):
            click.echo(printable(f"round {each.number}: {each.description}"))
