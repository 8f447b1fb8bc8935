"""What several commands print."""

import json
from pathlib import Path

import click

from cp_tui.notices import say
from cp_tui.text.display import printable


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def print_json(result: object) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(result), allow_nan=False))


def say_written(file: Path, kept: Path | None) -> None:
    say(f"Wrote {file}.")
    if kept:
        say(f"What it replaced had been edited or came from elsewhere, and is kept as {kept}.")
