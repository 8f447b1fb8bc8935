"""What several commands print."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from cp_tui.notices import say
from cp_tui.text.display import printable

Result = TypeVar("Result")


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def print_json(result: object) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(result), allow_nan=False))


def print_result(result: Result, as_json: bool, in_words: Callable[[Result], None]) -> None:
    (print_json if as_json else in_words)(result)


def say_written(file: Path, kept: Path | None) -> None:
    say(f"Wrote {file}. The file of that name was not cp-tui's, and is kept as {kept}." if kept else f"Wrote {file}.")
