"""Messages and progress from work that is under way. Nothing is printed here: the caller supplies a listener."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]


class Reading(NamedTuple):
    """How a training run stands, for a line of its log or a point on its curves."""

    stage: str  # A recipe may train several parts, one after another.
    step: int
    steps: int
    figures: dict[str, float]  # "loss" in training, and shares on development data such as "word accuracy"


class Listener:
    """The base listener ignores every message and shows no progress."""

    def say(self, message: str, routine: bool) -> None:
        """A `routine` message reports on work of unknown length, and most of those may be dropped."""

    def measured(self, reading: Reading) -> None:
        """A training run reports these as it goes."""

    def progress_bar(self, description: str, total: int, done: int) -> AbstractContextManager[Advance]:
        return nullcontext(lambda _: None)


_SILENT = Listener()
_listener = ContextVar("listener", default=_SILENT)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def say(message: str, routine: bool = False) -> None:
    _listener.get().say(message, routine)


def measured(reading: Reading) -> None:
    _listener.get().measured(reading)


def progress_bar(description: str, total: int, done: int = 0) -> AbstractContextManager[Advance]:
    """Gives a function that advances the bar. Without a description, no bar is shown."""
    return (_listener.get() if description else _SILENT).progress_bar(description, total, done)


def in_chunks(description: str, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Yields the items, `size` at a time, under a progress bar."""
    with progress_bar(description, len(items)) as advance:
        for start in range(0, len(items), size):
            chunk = items[start : start + size]
            yield chunk
            advance(len(chunk))
