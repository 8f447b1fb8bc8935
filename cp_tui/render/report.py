"""A report as plain data. A feature builds one, and a drawer shows it without knowing what it is about.

All text is literal, and each drawer escapes it in its own way. A report survives `msgspec.json.encode` and
`msgspec.json.decode(..., type=Report)`, so one process can build it and another draw it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

Record = dict[str, str | bool | int | float | None]


@dataclass(frozen=True)
class Table:
    title: str  # empty where it continues the table before it
    header: Sequence[str]  # Line breaks in headings are for narrow pages.
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    prose_column: int | None = None  # the column whose text may wrap
    lead: str = ""  # a sentence to print above the table
    remarks: Sequence[str] = field(default_factory=list)
    best_break: int | None = None  # If the table is too wide, a second part should start at this column.

    @classmethod
    def of_columns(cls, title: str, columns: Mapping[str, Sequence[str]], **layout: Any) -> "Table":
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return cls(title, list(columns), rows, **layout)

    @property
    def flat_header(self) -> list[str]:
        return [name.replace("/\n", "/").replace("\n", " ") for name in self.header]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    logarithmic: bool = False
    categories: list[str] = field(default_factory=list)  # for a y axis: its rows, which points number from the top


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    interval: tuple[float, float] | None = None  # of y, or of x where y is a category


@dataclass(frozen=True)
class Series:
    name: str  # It decides the colour, so a model's series has the model's name.
    title: str  # for the legend
    points: list[Point]


@dataclass(frozen=True)
class ReferenceLine:
    title: str
    start: Point
    end: Point


@dataclass(frozen=True)
class PlotPanel:
    """Each series is a curve. Where the y axis has categories, it is instead a dot and an interval in each row."""

    caption: str
    x: Axis
    y: Axis
    series: list[Series]
    references: list[ReferenceLine] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not any(series.points for series in self.series)


@dataclass(frozen=True)
class Plot:
    """Panels that share a legend."""

    title: str
    panels: list[PlotPanel]

    @property
    def legend(self) -> dict[str, str]:
        """Each series' title, under its name."""
        return {series.name: series.title for panel in self.panels for series in panel.series}

    @property
    def drawn_panels(self) -> list[PlotPanel]:
        return [panel for panel in self.panels if not panel.is_empty]


@dataclass(frozen=True)
class Paragraph:
    text: str
    stressed: bool = False


class Visibility(Enum):
    """A terminal shows a report in brief unless it is asked for details. A file always has the details."""

    ALWAYS = "always"
    IN_BRIEF = "in brief"  # The details say the same at more length.
    IN_DETAIL = "in detail"


@dataclass(frozen=True, kw_only=True)
class Section:
    """Its parts are drawn in the order of these fields."""

    heading: str = ""
    paragraphs: list[Paragraph] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    shown: Visibility = Visibility.ALWAYS


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str = ""
    verdict: list[str] = field(default_factory=list)  # the answer, in a sentence or a few
    sections: list[Section] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)  # the figures unrounded, under the names of their CSV columns

    def shown_sections(self, details: bool) -> list[Section]:
        hidden = Visibility.IN_BRIEF if details else Visibility.IN_DETAIL
        return [section for section in self.sections if section.shown is not hidden]


def with_ends(name: str, value: float | None, interval: tuple[float, float] | None) -> Record:
    """A figure and its interval, as three columns of a record."""
    low, high = interval or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def in_percent(interval: tuple[float, float] | None) -> tuple[float, float] | None:
    return (100 * interval[0], 100 * interval[1]) if interval else None
