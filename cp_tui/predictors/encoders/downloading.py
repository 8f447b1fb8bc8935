"""A download from the hub that says how far it has come, and that stops when its command does."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.utils import tqdm

from cp_tui.notices import say

_MEGABYTE = 10**6


def download_snapshot(name: str, **options: Any) -> Path:
    """The hub's threads hear no signal, and would finish their files first. Stopped here, they remove the parts."""
    has_ended = threading.Event()
    bar = _bar_until(has_ended)
    with ThreadPoolExecutor(1) as thread:
        try:
            return Path(thread.submit(lambda: snapshot_download(name, tqdm_class=bar, **options)).result())
        finally:
            has_ended.set()


def _bar_until(has_ended: threading.Event) -> type[tqdm]:
    context = copy_context()  # The hub's threads would have no listener.

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # The hub also counts files, and the bytes on the wire.
            self._counts_content = options.get("unit") == "B" and not options.get("name", "").endswith(".transfer")
            super().__init__(*arguments, **options)

        def update(self, n: float | None = 1) -> None:
            if has_ended.is_set():
                raise CancelledError
            super().update(n)
            if self.disable and self._counts_content:  # A helper has no terminal to draw the bar on.
                with self.get_lock():
                    self._say_how_much(n or 0)

        def _say_how_much(self, more: float) -> None:
            before = self.n // _MEGABYTE
            self.n += more
            if self.n // _MEGABYTE > before:
                context.run(say, f"{self.n / _MEGABYTE:,.0f} of {self.total / _MEGABYTE:,.0f} MB", routine=True)

    return Bar
