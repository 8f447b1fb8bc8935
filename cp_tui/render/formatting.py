"""Figures as text, alike in the terminal, HTML and LaTeX."""

from collections.abc import Callable

from cp_tui.figures import Agreement, Bounds, Interval, SetFigures, TopK
from cp_tui.text.display import counted

_ITEMS_FOR_TWO_DIGITS = 10_000


def level(value: float) -> str:
    return f"{value * 100:.10g}%"


def share(value: float | None, digits: int = 1) -> str:
    return "-" if value is None else f"{value * 100:.{digits}f}"


def size(value: float | None, like: float | None = None) -> str:
    """Formats a set size, with fewer decimals the larger it is. If given, `like` sets the decimals instead."""
    if value is None:
        return "-"
    scale = abs(value if like is None else like)
    digits = next(digits for digits, least in enumerate((100, 10, 1.5, 0)) if scale >= least)
    return f"{value:,.{digits}f}" if scale or value else "0"


def _with_interval(value: float | None, interval: Interval | None, show: Callable[[float | None], str]) -> str:
    if value is None or not interval:
        return show(value)
    return f"{show(value)} ({show(interval[0])}-{show(interval[1])})"


def seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def digits_for(items: int) -> int:
    return 2 if items > _ITEMS_FOR_TWO_DIGITS else 1


def share_with_interval(value: float | None, interval: Interval | None, items: int = 0) -> str:
    return _with_interval(value, interval, lambda each: share(each, digits_for(items)))


def whole_share_with_interval(value: float | None, interval: Interval | None) -> str:
    return _with_interval(value, interval, lambda each: share(each, 0))


def coverage(figures: SetFigures, items: int = 0) -> str:
    if figures.everything == figures.coverage == 1:
        return "100 (trivially)"
    return share_with_interval(figures.coverage, figures.coverage_interval, items)


def mean_size(figures: SetFigures) -> str:
    if figures.everything:
        return "everything"
    return _with_interval(figures.mean_size, figures.mean_size_interval, lambda each: size(each, figures.mean_size))


def median_size(value: float | None) -> str:
    return "-" if value is None else f"{value:,.10g}"


def easy_and_hard(figures: SetFigures | TopK | None) -> str:
    if not figures or figures.easy_coverage is None:
        return "-"
    return f"{share(figures.easy_coverage, 0)}/{share(figures.hard_coverage, 0)}"


def list_length(top_k: TopK | None) -> str:
    if not top_k:
        return "-"
    return "all" if top_k.k is None else f"{top_k.k:,}"


def bounds(found: Bounds | None, briefly: bool = False) -> str:
    if not found:
        return "-"
    low, high, judged = (share(value, 0) for value in (found.low, found.high, found.judged))
    if briefly:
        return f"{low} ({judged})" if low == high else f"{low}-{high} ({judged})"
    return f"{low} (all judged)" if found.judged == 1 else f"{low} to {high} ({judged}% judged)"


def agreement(found: Agreement | None) -> str:
    if not found:
        return "Agreement cannot be measured: it needs items that two people have judged, with both yes and no."
    interval = f", 95% interval {found.interval[0]:.2f} to {found.interval[1]:.2f}" if found.interval else ""
    return f"Agreement: Krippendorff's alpha {found.alpha:.2f}{interval}, over {counted(found.items, 'item')}."
