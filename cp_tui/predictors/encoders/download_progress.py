"""How much of a model has been downloaded. The hub draws its own bar only on a terminal, which a helper lacks."""

from contextvars import copy_context
from typing import Any

from huggingface_hub.utils import tqdm

from cp_tui.notices import say

_MEGABYTE = 10**6


class DownloadProgress(tqdm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # The hub also counts files, and the bytes on the wire.
        self._counts_the_content = options.get("unit") == "B" and not options.get("name", "").endswith(".transfer")
        self._context = copy_context()  # The hub's threads would have no listener.
        super().__init__(*arguments, **options)

    def update(self, n: float | None = 1) -> None:
        super().update(n)
        if not self.disable or not self._counts_the_content:
            return
        with self.get_lock():
            before = self.n // _MEGABYTE
            self.n += n or 0
            if self.n // _MEGABYTE > before:
                message = f"{self.n / _MEGABYTE:,.0f} of {self.total / _MEGABYTE:,.0f} MB"
                self._context.run(say, message, routine=True)
