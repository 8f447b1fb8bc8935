"""Which keys and clicks reach a screen. It stops held keys, stray text, and whatever was meant for another item."""

import sqlite3
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.connection import Busy, explain
from cp_tui.study.storage.file import Study
from cp_tui.tui.terminal.held_keys import RepeatGuard
from cp_tui.tui.terminal.keyboard import KEY_NAMES, NOT_UTF8
from cp_tui.tui.terminal.stray_text import TextGuard, reads_as_text

if TYPE_CHECKING:
    from cp_tui.tui.app import CpTuiApp

_FIRST_WAIT_SECONDS, _LATER_WAIT_SECONDS = 1.0, 0.05  # No key is heard while waiting for the study's lock.
_LEAVING_KEYS = ("ctrl+c", "ctrl+q")
_SECONDS_TO_NOTICE = 1.0  # that a key has another meaning
_WAITING = "Waiting for another program that is writing to the study."
Work = Callable[[], Awaitable[object]]


class Gate:
    def __init__(self, app: "CpTuiApp") -> None:
        self._app = app
        self._study: Study | None = None
        self._repeats, self._text_guard = RepeatGuard(), TextGuard()
        self._failed_at = 0.0
        self._deaf_until = self._pause = 0.0
        self._last_arrival = 0.0
        self._unnoticed_until: dict[str, float] = {}  # by key
        self.is_leaving = False
        self.waiting: Work | None = None  # This found the study locked. Later keys are dropped.

    def attach(self, study: Study) -> None:
        self._study = study
        self._wait_for_locks(_FIRST_WAIT_SECONDS)

    def _wait_for_locks(self, seconds: float) -> None:
        if self._study:
            self._study.db.patience = seconds

    @property
    def is_holding_repeats(self) -> bool:
        return self._repeats.is_holding

    @property
    def _is_shut(self) -> bool:
        """An item that cannot be seen cannot be judged."""
        return bool(self.waiting) or self._app.front.is_too_small

    def interrupt(self, pause: float) -> None:
        """Drop the keys that were meant for what was on screen before, until none has come for `pause` seconds."""
        self._deaf_until, self._pause = time.monotonic() + pause, pause
        self._repeats = RepeatGuard()

    def key_changed(self, key: str) -> None:
        """A press that was typed for its earlier meaning is dropped, with the keys that follow it."""
        self._unnoticed_until[key] = time.monotonic() + _SECONDS_TO_NOTICE

    async def key_arrived(self, key: str, now: float) -> None:
        self._last_arrival = now
        if key == "ctrl+c" and self._app.copy_the_selection():
            self._app.front.clear_selection()
            return
        if key in _LEAVING_KEYS or (self._is_shut and key in ("q", "Q")):
            await self._release()
            self._app.leave()
            return
        # Keys that were already waiting when a save failed were meant for the next item, not this one.
        if self._is_shut or now < self._failed_at:
            return
        await self.settle_repeats(now)
        if self._was_meant_for_another_screen(now):
            return
        if not self._app.front.typing:
            key = key.lower()  # Caps Lock may be on.
            if self._is_no_command(key, now):
                return
        if self._repeats.holds_back(key, now):
            return
        await self._release()
        if self._was_meant_for_another_screen(now):  # The repeats may have brought up a notice.
            return
        self._repeats.watch(key if self._app.front.key_advances(key) else None, now)
        await self._press(key)

    async def click_arrived(self, work: Work, now: float) -> None:
        if self._is_shut or now < self._failed_at or self._was_meant_for_another_screen(now):
            return
        if not self._repeats.is_holding:  # Otherwise what was clicked is about to leave the screen.
            self._repeats.watch(None, now)
            await self.attempt(work)

    def _is_no_command(self, key: str, now: float) -> bool:
        front = self._app.front
        if key == NOT_UTF8:
            front.tell("That key was ignored, since your terminal did not send it as UTF-8.", failed=True)
            return True
        if self._text_guard.drops(key, now):
            return True
        if len(key) == 1 and key.isalpha() and front.records and not front.knows(key):
            self._ignore_text(now, pasted=False)
            return True
        return False

    def _was_meant_for_another_screen(self, now: float) -> bool:
        if now >= self._deaf_until:
            return False
        self._deaf_until = max(self._deaf_until, now + self._pause)
        return True

    async def burst_arrived(self, characters: str, now: float) -> None:
        """Handles keys typed ahead over a slow link, or a paste that the terminal did not mark as one."""
        for place, character in enumerate(characters):
            front = self._app.front
            if not front.typing and front.records and reads_as_text(characters[place:], front.knows):
                self._ignore_text(now, pasted=True)
                return
            await self.key_arrived(KEY_NAMES.get(character, character), now)

    def _ignore_text(self, now: float, pasted: bool) -> None:
        self._text_guard.start(now, pasted)
        if not self.waiting:
            front = self._app.front
            front.tell(f"That looked like text, so it was ignored. {front.text_advice}", failed=True)

    async def paste(self, text: str) -> None:
        """Pasted text is only ever text: outside a typing field its letters would be commands."""
        front = self._app.front
        if front.typing and not self._is_shut:
            lines = filter(None, (" ".join(line.split()) for line in text.splitlines()))
            for character in (", " if front.records else " ").join(lines):
                await self.attempt(partial(front.type_key, character))

    async def tick(self, now: float) -> bool:
        """Does the work that is due between keys, and returns whether the screen may have changed."""
        if self.waiting:
            await self._try_again(self.waiting)
            return True
        if self._study:
            self._study.settle()
        has_settled = await self.settle_repeats(now)
        return await self._between_keys() or has_settled

    async def settle_repeats(self, now: float) -> bool:
        """Once no more are coming, apply or drop the repeats that were held back."""
        is_quiet = self._repeats.quiet(now)
        if is_quiet:
            await self._release()
        return is_quiet

    async def _between_keys(self) -> bool:
        if self.is_leaving or self.waiting:
            return False
        self._wait_for_locks(_LATER_WAIT_SECONDS)
        try:
            return await self._app.front.between_keys()
        except Busy:
            return False
        except (CpTuiError, sqlite3.Error) as error:
            self._tell_of(error)
            return True
        finally:
            self._wait_for_locks(_FIRST_WAIT_SECONDS)

    def _tell_of(self, error: CpTuiError | sqlite3.Error) -> None:
        problem = explain(error, self._study.path) if self._study and isinstance(error, sqlite3.Error) else error
        self._app.front.tell(str(problem), failed=True)

    async def _try_again(self, work: Work) -> None:
        self.waiting = None
        self._app.front.tell("")
        self._wait_for_locks(_LATER_WAIT_SECONDS)
        await self.attempt(work)
        self._failed_at = time.monotonic()
        if not self.waiting:
            self._wait_for_locks(_FIRST_WAIT_SECONDS)

    async def _release(self) -> None:
        keys, was_held = self._repeats.release()
        deaf_until = self._deaf_until
        for key in keys:
            if self._deaf_until == deaf_until:  # Otherwise an earlier repeat has brought up a notice.
                await self._press(key)
        if was_held:
            self._app.front.tell("A held key counts once. Press it afresh for each item.")

    async def _press(self, key: str) -> None:
        if self._last_arrival < self._unnoticed_until.get(key, 0) and not self._app.front.typing:
            self.interrupt(_SECONDS_TO_NOTICE / 2)
            self._app.front.tell(f"The key {key} has just changed its meaning. Look, and answer again.", failed=True)
            return
        await self.attempt(lambda: self._app.front.press(key))

    async def attempt(self, work: Work) -> None:
        """Work that finds the study locked is run again, so it must change the screen only after its write."""
        if self.is_leaving or self.waiting:
            return
        try:
            await work()
        except Busy:
            self.waiting = work
            self._app.front.tell(f"{_WAITING} {self._app.front.while_waiting}", failed=True)
        except (CpTuiError, sqlite3.Error) as error:
            self._tell_of(error)
            self._failed_at = time.monotonic()
