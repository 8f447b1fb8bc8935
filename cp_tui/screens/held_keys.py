"""Telling a held key from one that was typed again on purpose."""

# Longer than the delay before a keyboard starts to repeat.
QUIET_SECONDS = 0.75
_MOST_TYPED_AHEAD = 2


class RepeatGuard:
    """Quick repeats of a key that saves are held back. A few were meant, and follow in order; a stream was not."""

    def __init__(self) -> None:
        self._key: str | None = None
        self._pressed_at = 0.0
        self._repeats = 0

    def holds_back(self, key: str, now: float) -> bool:
        if key != self._key or now - self._pressed_at >= QUIET_SECONDS:
            return False
        self._repeats += 1
        self._pressed_at = now
        return True

    def watch(self, key: str, now: float) -> None:
        self._key, self._pressed_at = key, now

    def quiet(self, now: float) -> bool:
        return bool(self._repeats) and now - self._pressed_at >= QUIET_SECONDS

    def release(self) -> tuple[list[str], bool]:
        """The repeats to apply now, and whether a held key was dropped instead."""
        key, repeats = self._key, self._repeats
        self._key, self._repeats = None, 0
        held = repeats > _MOST_TYPED_AHEAD
        return [key] * repeats if key and not held else [], held
