"""Messages and progress as lines of JSON on standard output, for the app that started this process."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from cp_tui.notices import Advance, Listener, Reading


def _write(line: dict[str, object]) -> None:
    print(json.dumps({"notice": line}), flush=True)


class JsonLines(Listener):
    def say(self, message: str, routine: bool) -> None:
        _write({"message": message, "routine": routine})

    def measured(self, reading: Reading) -> None:
        _write({"reading": reading})

    @contextmanager
    def progress_bar(self, description: str, total: int, done: int) -> Iterator[Advance]:
        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            _write({"bar": [description, done, total]})

        advance(0)
        yield advance
