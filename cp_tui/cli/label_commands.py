"""The command that lists and changes a study's labels."""

import sys
from pathlib import Path
from typing import Any

import click

from cp_tui.cli import options
from cp_tui.cli.printing import print_json
from cp_tui.errors import CpTuiError
from cp_tui.notices import say

Names = tuple[str, ...]
Pairs = tuple[tuple[str, str], ...]  # the values of a flag that may repeat


def _confirm(warning: str) -> None:
    say(warning)
    if sys.stdin.isatty() and sys.stderr.isatty() and not click.confirm("Go on?", default=True, err=True):
        raise CpTuiError("Nothing was changed.")


def _flag(name: str, metavar: str, help_text: str) -> Any:
    return click.option(name, nargs=len(metavar.split()), multiple=True, metavar=metavar, help=help_text)


@click.command()
@_flag("--add", "NAME", "Add a label. People then look again at the rows that may belong to it.")
@click.option("--description", metavar="TEXT", help="What the added or renamed label means.")
@_flag("--rename", "OLD NEW", "Give a label another name.")
@_flag("--merge", "FROM INTO", "Make two labels one, under the second name.")
@_flag("--remove", "NAME", "Remove a label. Its rows are asked again.")
@_flag("--describe", "NAME TEXT", "Give a label another description.")
@_flag("--key", "NAME KEY", "Give a label a digit or a letter that always picks it.")
@_flag("--example", "NAME TEXT", "Add an example, which the help shows under that label.")
@_flag("--drop-examples", "NAME", "Drop a label's examples.")
@options.as_json
@options.study
def labels(
    add: Names,
    description: str | None,
    rename: Pairs,
    merge: Pairs,
    remove: Names,
    describe: Pairs,
    key: Pairs,
    example: Pairs,
    drop_examples: Names,
    as_json: bool,
    study: Path | None,
) -> None:
    """List the labels with their counts, or add, rename, describe, merge or remove them."""
    from cp_tui.labels import changing
    from cp_tui.labels.editing import Edits
    from cp_tui.labels.listing import print_listing

    edits = Edits(
        add=add,
        description=description,
        rename=rename,
        merge=merge,
        remove=remove,
        describe=describe,
        key=key,
        example=example,
        drop_examples=drop_examples,
    )
    found = changing.labels(changing.LabelsRequest(study=study, edits=edits), _confirm)
    if as_json:
        history = [{"created_at": when, "change": words} for when, words in found.history]
        print_json({"labels": [each._asdict() for each in found.labels], "history": history})
    else:
        print_listing(found)
