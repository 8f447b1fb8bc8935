"""The stack holds the open pages and passes keys to the front one. It needs no terminal."""

import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from rich.text import Text

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.connection import Busy, explain
from cp_tui.study.storage.file import Study
from cp_tui.tui.parts.keys import NOT_UTF8
from cp_tui.tui.parts.page import Page
from cp_tui.tui.terminal.held_keys import RepeatGuard
from cp_tui.tui.terminal.keyboard import KEY_NAMES
from cp_tui.tui.terminal.stray_text import TextGuard, reads_as_text

_SMALLEST_WIDTH, _SMALLEST_HEIGHT = 60, 20
_FIRST_WAIT_SECONDS, _LATER_WAIT_SECONDS = 1.0, 0.05  # No key is heard while waiting for the study's lock.
_LEAVING_KEYS = ("ctrl+c", "ctrl+q")
_WAITING = "Waiting for another program that is writing to the study."


class PageStack(ABC):
    def __init__(self, study: Study) -> None:
        self.pages: list[Page] = []
        self.leaving = False
        self._study = study
        self.repeats = RepeatGuard()
        self._text_guard = TextGuard()
        self._too_small = False
        self._failed_at = 0.0
        self._deaf_until = self._pause = 0.0
        self.waiting: str | None = None  # This key's save found the study locked. Later keys are dropped.
        study.db.patience = _FIRST_WAIT_SECONDS

    @abstractmethod
    def in_background(self, work: Callable[[], object]) -> None: ...

    @property
    def front(self) -> Page:
        return self.pages[-1]

    def open_page(self, page: Page) -> None:
        page.host = self
        self.pages.append(page)
        page.shown()

    def close_page(self, quietly: bool = False) -> None:
        self.pages.pop().closed()
        if not quietly:
            self.front.shown()

    def close_all(self) -> None:
        for page in reversed(self.pages):
            page.closed()

    def leave(self) -> None:
        self.leaving = True

    def interrupt(self, pause: float) -> None:
        self._deaf_until, self._pause = time.monotonic() + pause, pause
        self.repeats = RepeatGuard()

    def key_arrived(self, key: str, now: float) -> None:
        if self.waiting or self._too_small:  # An item that cannot be seen cannot be judged.
            if key in ("q", "Q", *_LEAVING_KEYS):
                self.leave()
            return
        # Keys that were already waiting when a save failed were meant for the next item, not this one.
        if now < self._failed_at:
            return
        if self.repeats.quiet(now):
            self._release()
        if self._was_meant_for_another_page(key, now):
            return
        if key == NOT_UTF8 and not self.front.typing:
            self.front.tell("That key was ignored, since your terminal did not send it as UTF-8.", failed=True)
            return
        if not self.front.typing:
            key = key.lower()  # Caps Lock may be on.
            if self._text_guard.drops(key, now):
                return
            if len(key) == 1 and key.isalpha() and self.front.records and not self.front.knows(key):
                self._ignore_text(now, pasted=False)
                return
        if self.repeats.holds_back(key, now):
            return
        self._release()
        if self._was_meant_for_another_page(key, now):  # The repeats may have brought up a notice.
            return
        if key in _LEAVING_KEYS:
            self.leave()
        self.repeats.watch(key if self.front.advances(key) else None, now)
        self._press(key)

    def _was_meant_for_another_page(self, key: str, now: float) -> bool:
        if now >= self._deaf_until or key in _LEAVING_KEYS:
            return False
        self._deaf_until = max(self._deaf_until, now + self._pause)
        return True

    def burst_arrived(self, characters: str, now: float) -> None:
        """Handles keys typed ahead over a slow link, or a paste that the terminal did not mark as one."""
        for place, character in enumerate(characters):
            front = self.front
            if not front.typing and front.records and reads_as_text(characters[place:], front.knows):
                self._ignore_text(now, pasted=True)
                return
            self.key_arrived(KEY_NAMES.get(character, character), now)

    def _ignore_text(self, now: float, pasted: bool) -> None:
        self._text_guard.start(now, pasted)
        if not self.waiting:
            self.front.tell(
                "That looked like text, so it was ignored. To type an answer, pause and press t.", failed=True
            )

    def paste(self, text: str) -> None:
        """Pasted text is only ever text: outside a typing field its letters would be commands."""
        if self.front.typing and not self.waiting and not self._too_small:
            lines = filter(None, (" ".join(line.split()) for line in text.splitlines()))
            for character in (", " if self.front.records else " ").join(lines):
                self._press(character)

    def tick(self, now: float) -> bool:
        """Does the work that is due between keys, and returns whether the screen may have changed."""
        if self.waiting:
            self._try_again(self.waiting)
            return True
        self._study.settle()
        return self.settle_repeats(now) | self._between_keys()

    def settle_repeats(self, now: float) -> bool:
        """Once no more are coming, apply or drop the repeats that were held back."""
        if quiet := self.repeats.quiet(now):
            self._release()
        return quiet

    def _between_keys(self) -> bool:
        self._study.db.patience = _LATER_WAIT_SECONDS
        try:
            return not self.leaving and not self.waiting and self.front.between_keys()
        except Busy:
            return False
        except (CpTuiError, sqlite3.Error) as error:
            self._tell_of(error)
            return True
        finally:
            self._study.db.patience = _FIRST_WAIT_SECONDS

    def _tell_of(self, error: CpTuiError | sqlite3.Error) -> None:
        problem = explain(error, self._study.path) if isinstance(error, sqlite3.Error) else error
        self.front.tell(str(problem), failed=True)

    def _try_again(self, key: str) -> None:
        self.waiting = None
        self.front.tell("")
        self._study.db.patience = _LATER_WAIT_SECONDS
        self._press(key)
        self._failed_at = time.monotonic()
        if not self.waiting:
            self._study.db.patience = _FIRST_WAIT_SECONDS

    def _release(self) -> None:
        keys, was_held = self.repeats.release()
        deaf_until = self._deaf_until
        for key in keys:
            if self._deaf_until == deaf_until:  # Otherwise an earlier repeat has brought up a notice.
                self._press(key)
        if was_held:
            self.front.tell("A held key counts once. Press it afresh for each item.")

    def _press(self, key: str) -> None:
        try:
            if not self.leaving and not self.waiting:
                self.front.press(key)
        except Busy:
            self.waiting = key
            self.front.tell(f"{_WAITING} {self.front.while_waiting}", failed=True)
        except (CpTuiError, sqlite3.Error) as error:
            self._tell_of(error)
            self._failed_at = time.monotonic()

    def draw(self, width: int, height: int) -> list[Text]:
        """Returns exactly `height` lines."""
        self._too_small = width < _SMALLEST_WIDTH or height < _SMALLEST_HEIGHT
        if self._too_small:
            size = f"to at least {_SMALLEST_WIDTH} by {_SMALLEST_HEIGHT}."
            lines = [Text("Enlarge the terminal"), Text(size), Text("Only q works till then.")]
        else:
            lines = self.front.draw(width, height)
        return [*lines, *[Text()] * height][:height]
