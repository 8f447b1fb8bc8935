"""Confidence levels, kept as exact fractions."""

import re
from fractions import Fraction

from cp_tui.errors import CpTuiError

GRID = [Fraction(level, 1000) for level in (200, 300, 400, 500, 600, 700, 750, 800, 850, 900, 950, 980, 990, 999)]
_FLOAT_ERROR = 1e-13
USUAL_MARGIN = 3.0  # the wanted precision of coverage, in points
_LARGEST_ERROR = Fraction(40, 100)


def parse(written: str | float | Fraction) -> Fraction:
    """Read 0.9, 90 or 90%."""
    level = written if isinstance(written, Fraction) else Fraction(0)
    match = re.fullmatch(r"(\d{0,3}\.?\d{1,20}) ?(%?)", str(written).strip())
    if match:
        number = Fraction(match[1])
        level = number / 100 if match[2] or number > 1 else number
        # Arithmetic on floats gives 0.9500000000000004, which would need a rank more than 0.95.
        nearest = level.limit_denominator(10**6)
        if abs(nearest - level) < _FLOAT_ERROR:
            level = nearest
    if not 0 < level < 1:
        raise CpTuiError(f"A confidence lies strictly between 0 and 100%, such as 0.9, 90 or 90%; got '{written}'.")
    return level


def _share(written: str) -> Fraction:
    """Read 2% or 0.02. Anything else gives -1."""
    match = re.fullmatch(r"(\d{0,3}\.?\d{1,10}) ?(%?)", written.strip().replace(",", "."))
    return Fraction(match[1]) / (100 if match[2] else 1) if match else Fraction(-1)


def parse_share(written: str) -> float:
    share = _share(written)
    if not 0 <= share <= 1:
        raise CpTuiError(f"A share is from 0 to 100%, such as 5% or 0.05; got '{written}'.")
    return float(share)


def parse_error(written: str) -> Fraction:
    """A bare 0.5 is refused, since it could mean either a half or half a percent."""
    share = _share(written)
    if not 0 < share <= _LARGEST_ERROR:
        raise CpTuiError(
            f"An error rate is above 0 and at most {percent(_LARGEST_ERROR)}, such as 2% or 0.02; got '{written}'."
        )
    return share


def percent(level: Fraction) -> str:
    return f"{float(level * 100):.10g}%"


def items_needed(level: Fraction) -> int:
    """The fewest calibration items that can give a finite set: the smallest n with (n + 1) level <= n."""
    return -(-level // (1 - level))


def around(level: Fraction) -> list[Fraction]:
    """A level with a lower and a higher one, for tables."""
    if level > Fraction(95, 100):
        return sorted({Fraction(95, 100), level, Fraction(999, 1000)})
    if level <= Fraction(1, 2):
        return sorted({Fraction(3, 10), level, Fraction(7, 10)})
    return sorted({Fraction(8, 10), level, Fraction(95, 100)})
