"""What several commands print."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cp_tui.notices import say
from cp_tui.text.display import printable

if TYPE_CHECKING:
    from cp_tui.render.report import Report


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def print_json(result: object) -> None:
    import msgspec

    click.echo(json.dumps(msgspec.to_builtins(result), allow_nan=False))


def print_result(result: object, report: "Report", as_json: bool = False, details: bool = False) -> None:
    """The app draws the report itself, and takes any other figures that it needs from the result."""
    if click.get_current_context().find_root().params["for_the_app"]:
        print_json({"result": result, "report": report})
    elif as_json:
        print_json(result)
    else:
        from cp_tui.render.console import print_report

        print_report(report, details)


def say_written(file: Path, kept: Path | None) -> None:
    say(f"Wrote {file}.")
    if kept:
        say(f"What it replaced had been edited or came from elsewhere, and is kept as {kept}.")
