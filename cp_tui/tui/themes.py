"""The three themes, and remembering which one a person chose."""

from contextlib import suppress
from dataclasses import replace

from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from cp_tui import paths
from cp_tui.render import colours

_TERMINAL_HUES = {0: "red", 40: "yellow", 130: "green", 175: "cyan", 215: "blue", 305: "magenta", 360: "red"}


def _variable(colour: str) -> str:
    return f"series-{colour.removeprefix('#').lower()}"


def colour_style(colour: str) -> str:
    return f"${_variable(colour)}"


def model_style(name: str) -> str:
    """A model has the hue that it has in plots, made light or dark enough for the theme."""
    return colour_style(colours.colour_of(name))


def type_style(number: int) -> str:
    """For the labels of a list, by their place in it."""
    return colour_style(colours.DISTINCT[number % len(colours.DISTINCT)])


def _series(least: float, most: float) -> dict[str, str]:
    """Each series' colour, with its lightness brought within these limits."""
    variables = {}
    for colour in colours.EVERY:
        hue, saturation, lightness = Color.parse(colour).hsl
        variables[_variable(colour)] = Color.from_hsl(hue, saturation, max(least, min(most, lightness))).hex
    return variables


def _nearest_terminal_colour(colour: str) -> str:
    hue = 360 * Color.parse(colour).hsl.h
    return f"ansi_{_TERMINAL_HUES[min(_TERMINAL_HUES, key=lambda each: abs(each - hue))]}"


# These colours are among the 256 that most terminals have, so that the themes look the same without true colour.
DARK = Theme(
    "dark",
    primary="#af87ff",
    accent="#ffd75f",
    success="#87d787",
    error="#ff8787",
    foreground="#e4e4e4",
    background="#1c1c1c",
    surface="#262626",
    panel="#303030",
    variables={"frame": "#585858", "on-colour": "#1c1c1c", "row": "#3a3a3a", **_series(0.64, 0.75)},
)
LIGHT = Theme(
    "light",
    primary="#5f5faf",
    accent="#af005f",
    success="#008700",
    error="#d70000",
    foreground="#262626",
    background="#ffffff",
    surface="#eeeeee",
    panel="#e4e4e4",
    dark=False,
    variables={"frame": "#b2b2b2", "on-colour": "#ffffff", "row": "#dadada", **_series(0.2, 0.38)},
)
# Of the terminal's own colours, only magenta can be read on both black and white.
TERMINAL = replace(
    BUILTIN_THEMES["ansi-dark"],
    name="terminal",
    primary="ansi_magenta",
    accent="ansi_magenta",
    variables={
        **BUILTIN_THEMES["ansi-dark"].variables,
        **dict.fromkeys(["frame", "row"], "ansi_default"),
        "on-colour": "ansi_black",
        **{_variable(colour): _nearest_terminal_colour(colour) for colour in colours.EVERY},
    },
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT, TERMINAL)}


def remembered() -> str | None:
    with suppress(OSError, UnicodeError):
        name = (paths.home() / "theme").read_text(encoding="utf-8").strip()
        return name if name in THEMES else None
    return None


def remember(name: str) -> None:
    paths.home().mkdir(parents=True, exist_ok=True)
    (paths.home() / "theme").write_text(f"{name}\n", encoding="utf-8")
