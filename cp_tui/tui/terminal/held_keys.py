"""Telling a held key from one that was typed again on purpose."""

QUIET_SECONDS = 0.75  # longer than the delay before a keyboard starts to repeat
HOLD_SECONDS = 0.12  # longer than the gap between a keyboard's repeats, and shorter than a finger's
_STREAM_SECONDS = 0.3  # A slow link can leave gaps in a stream.
_MOST_TYPED_AHEAD = 2


class RepeatGuard:
    """Holds back quick repeats of a key that saves. A few are applied, and a stream is dropped as a held key."""

    def __init__(self) -> None:
        self._key: str | None = None
        self._pressed_at = 0.0
        self._repeats = 0

    @property
    def is_holding(self) -> bool:
        return bool(self._repeats)

    def holds_back(self, key: str, now: float) -> bool:
        if key != self._key or now - self._pressed_at >= QUIET_SECONDS:
            return False
        self._repeats += 1
        self._pressed_at = now
        return True

    def watch(self, key: str | None, now: float) -> None:
        self._key, self._pressed_at = key, now

    def quiet(self, now: float) -> bool:
        pause = _STREAM_SECONDS if self._repeats > _MOST_TYPED_AHEAD else HOLD_SECONDS
        return self.is_holding and now - self._pressed_at >= pause

    def release(self) -> tuple[list[str], bool]:
        """Returns the repeats to apply now, and whether a held key was dropped instead."""
        repeats, self._repeats = self._repeats, 0
        held = repeats > _MOST_TYPED_AHEAD
        return [self._key] * repeats if self._key and not held else [], held
