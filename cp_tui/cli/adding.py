"""What the commands that read a file into a study share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cp_tui.study.storage.file import Study, opened_or_created
from cp_tui.text.display import printable

dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Print what is understood of the file, and store nothing."
)


@contextmanager
def study_to_add_to(path: Path, seed: int | None, training_share: float | None, dry_run: bool) -> Iterator[Study]:
    if not dry_run:
        with opened_or_created(path, seed, training_share) as study:
            yield study
    elif os.path.lexists(path):
        with Study.open(path, upgrade=False) as study:
            yield study
    else:
        with (
            tempfile.TemporaryDirectory() as folder,
            opened_or_created(Path(folder) / path.name, seed, training_share) as study,
        ):
            yield study


def tell(summary: list[str], dry_run: bool) -> None:
    for line in summary:
        click.echo(printable(line), err=not dry_run)
