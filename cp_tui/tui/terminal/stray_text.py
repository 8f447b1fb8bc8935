"""Telling commands from text that was typed or pasted outside a typing field."""

import re
from collections.abc import Callable

_PAUSE_SECONDS = 1.0
_ANOTHER_STATE = re.compile(r"[\r\nTtOoVvMm/?]")  # After these, keys may mean something else.
_SENTENCE_WITH_T = re.compile(r"[Tt][a-z]*( \S+){3}")


def reads_as_text(keys: str, is_command: Callable[[str], bool]) -> bool:
    """Whether keys that came all at once start with words, and not with commands typed ahead."""
    run = _ANOTHER_STATE.split(keys, maxsplit=1)[0]
    within_a_word = run[-1:].isalpha() and keys[len(run) :][:1].isalpha() and keys[len(run)] not in "Vv"
    unknown = any(key.isalpha() and not is_command(key) for key in run)
    return unknown or within_a_word or bool(_SENTENCE_WITH_T.match(keys))


class TextGuard:
    """After a sign of text, keys are dropped until there is a pause."""

    def __init__(self) -> None:
        self._last_at = -_PAUSE_SECONDS
        self._pasted = False

    def start(self, now: float, pasted: bool) -> None:
        self._last_at, self._pasted = now, pasted

    def drops(self, key: str, now: float) -> bool:
        """A digit after one wrong letter is a slip of the finger, and is let through."""
        is_text = key in ("enter", " ") or (len(key) == 1 and (self._pasted or key.isalpha()))
        if now - self._last_at >= _PAUSE_SECONDS or not is_text:
            if key.isdigit():
                self._last_at = -_PAUSE_SECONDS
            return False
        self._last_at = now
        return True
