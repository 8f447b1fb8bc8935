"""A screen's or a view's BINDINGS are the one table from which its keys, its footer, its help and the palette come."""

from collections.abc import Collection
from typing import ClassVar

from textual.binding import Binding

DIGITS = tuple("1234567890")
_CHARACTERS = {
    **{"space": " ", "comma": ",", "full_stop": ".", "slash": "/", "question_mark": "?"},
    **{"plus": "+", "minus": "-", "equals_sign": "=", "less_than_sign": "<", "greater_than_sign": ">"},
    **{"left_square_bracket": "[", "right_square_bracket": "]"},
}


def key(keys: str, action: str, footer: str = "", does: str = "", shown_as: str | None = None) -> Binding:
    """`footer` is the key's word in the footer, and `does` is its line in the help and the palette."""
    return Binding(keys, action, footer, show=bool(footer), key_display=shown_as, priority=True, tooltip=does)


def name_of(bound_key: str) -> str:
    """What a key is called outside Textual: the character that it types, or else a name such as "enter"."""
    return _CHARACTERS.get(bound_key, bound_key)


def in_brief(keys: Collection[str]) -> str:
    """As in "1-4,6", or "keys" where that would be long."""
    runs = "".join(digit if digit in keys else " " for digit in DIGITS).split()
    digits = [f"{run[0]}-{run[-1]}" if len(run) > 1 else run for run in runs]
    brief = ",".join([*digits, *sorted(set(keys) - set(DIGITS))])
    return brief if len(brief) < 8 else "keys"


class Keyed:
    """What the app asks about the bindings of a screen or a view, besides Textual's `check_action`."""

    ADVANCING: ClassVar[Collection[str]] = ()

    def advances(self, action: str) -> bool:
        """Whether an action can save and move on, and so must not repeat while its key is held."""
        return action in self.ADVANCING

    def reworded(self, binding: Binding) -> Binding:
        """The binding in the words that fit the present state."""
        return binding
