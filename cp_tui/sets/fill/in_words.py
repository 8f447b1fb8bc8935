"""What the command and the screen both say about the guarantee of `fill`'s sets."""

from fractions import Fraction

from cp_tui import levels
from cp_tui.sets.fill.results import NOT_YOUR_TEXT, Blank, Filled, Origin


def sized_elsewhere(origin: Origin, level: Fraction) -> str:
    """The one line about sets that were sized on other text than the user's."""
    provisional = ", provisional" if origin.provisional else ""
    which = f" (the study's calibration {origin.version}{provisional})" if origin.version else ""
    return f"{levels.percent(level)} sets, sized on {origin.sized_on}{which}, with no guarantee for your text."


def claims(filled: Filled) -> list[str]:
    level = Fraction(str(filled.confidence))
    origins = filled.calibrations.values()
    return list(dict.fromkeys(sized_elsewhere(each, level) if each.sized_on else each.claim for each in origins))


def caution(blank: Blank, filled: Filled) -> str:
    """What stands beside a blank. If the opening line denies every guarantee, only a further doubt is added."""
    if blank.guaranteed:
        return ""
    if not all(origin.sized_on for origin in filled.calibrations.values()):
        return f" (no guarantee: {blank.reason})"
    return "" if blank.reason == NOT_YOUR_TEXT else f" ({blank.reason})"
