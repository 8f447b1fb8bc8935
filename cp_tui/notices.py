"""Messages and progress bars, all on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cp_tui.text.display import printable

_SECONDS_BETWEEN_LOG_LINES = 30


def say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def progress(description: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar. A log file gets an occasional line, and no description nothing."""
    if not description:
        yield lambda _: None
        return
    if not sys.stderr.isatty():
        yield _log_lines(description, total, done)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total, completed=done)
        yield lambda steps: bar.advance(task, steps)


def _log_lines(description: str, total: int, done: int) -> Callable[[int], None]:
    last_line = time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last_line
        done += steps
        if done >= total or time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES:
            say(f"{description}: {done:,} of {total:,}")
            last_line = time.monotonic()

    return advance


def occasional_lines() -> Callable[[str], None]:
    """A way to report on work of unknown length."""
    last_line = time.monotonic()

    def report(message: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line > (2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES):
            say(message)
            last_line = time.monotonic()

    return report
