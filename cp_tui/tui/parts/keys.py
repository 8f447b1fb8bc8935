"""A page's keys as one table, from which its footer and its help are made too."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

NOT_UTF8 = "\ufffd"  # what a key becomes when the terminal does not send UTF-8
DIGITS = tuple("1234567890")
ARROWS = ("up", "down")
PAGES = ("pageup", "pagedown")
LEVEL_KEYS = ("+", "=", "-")


@dataclass(frozen=True)
class Key:
    names: Sequence[str]  # each a printable character, or a name such as "enter"
    action: Callable[[str], object]  # it gets the name that was pressed
    hint: str = ""  # for the footer
    help: tuple[str, str] | None = None  # the keys as people know them, and what they do
    works: bool = True  # in the page's present state
    advances: bool = False  # it can save and move on, and so must not repeat when held
    spare: bool = False  # Its hint is left out where the footer has no room for it, the last such first.


def find(keys: Sequence[Key], name: str) -> Key | None:
    return next((key for key in keys if key.works and name in key.names), None)


def hints(keys: Sequence[Key], room: int) -> str:
    shown = [key for key in keys if key.works and key.hint]
    for key in [key for key in reversed(shown) if key.spare]:
        if sum(len(each.hint) + 2 for each in shown) > room + 2:
            shown.remove(key)
    return "  ".join(key.hint for key in shown)


def help_text(keys: Sequence[Key]) -> str:
    return "\n".join(f"{key.help[0]:<13}{key.help[1]}" for key in keys if key.help and key.works)


def in_brief(keys: Collection[str]) -> str:
    """As in "1-4,6", or "keys" where that would be long."""
    runs = "".join(digit if digit in keys else " " for digit in DIGITS).split()
    brief = ",".join(
        [*(f"{run[0]}-{run[-1]}" if len(run) > 1 else run for run in runs), *sorted(set(keys) - set(DIGITS))]
    )
    return brief if len(brief) < 8 else "keys"
