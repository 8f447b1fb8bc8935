"""Messages and progress bars on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cp_tui.notices import Advance, Listener, Reading
from cp_tui.text.display import printable

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_LOG_LINES = 2, 30


class StandardError(Listener):
    def __init__(self) -> None:
        self._last_line_at = time.monotonic()

    def say(self, message: str, routine: bool) -> None:
        pause = _SECONDS_BETWEEN_LINES if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
        if not routine or time.monotonic() - self._last_line_at > pause:
            print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
            self._last_line_at = time.monotonic()

    def measured(self, reading: Reading) -> None:
        total = f"{reading.steps:,}"
        figures = [
            f"{name} {value:.3f}" if name == "loss" else f"{name} {value:.1%}"
            for name, value in reading.figures.items()
        ]
        # A small fit reports its loss many times a second. Its first and last are always worth a line.
        routine = reading.figures.keys() == {"loss"} and 1 < reading.step < reading.steps
        self.say(f"{reading.stage}, step {reading.step:>{len(total)},} of {total}: {', '.join(figures)}", routine)

    @contextmanager
    def progress_bar(self, description: str, total: int, done: int) -> Iterator[Advance]:
        def log(steps: int) -> None:
            nonlocal done
            done += steps
            self.say(f"{description}: {done:,} of {total:,}", routine=done < total)

        if not sys.stderr.isatty():
            yield log
            return
        from rich import progress as bars
        from rich.console import Console

        name, time_left = bars.TextColumn("{task.description}", markup=False), bars.TimeRemainingColumn(False, True)
        columns = (name, bars.BarColumn(), bars.MofNCompleteColumn(), time_left)
        with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task(printable(description), total=total, completed=done)
            yield lambda steps: bar.advance(task, steps)
