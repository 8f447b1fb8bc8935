"""The records of an evaluation that several commands report."""

from msgspec import Struct

from cp_tui.figures import Interval


class Gap(Struct):
    difference: float
    interval: Interval | None


class Conditions(Struct):
    """How the judgments that count were collected."""

    judgments: int
    annotators: int
    modes: dict[str, int]
    skipped_or_flagged: int
    none_fits: int
    on_screen: int
    marks_visible: int
    viewed_sets: int
    viewed_attention: int
    informed_edits: int
    surplus: int
    sources: dict[str, int]
    settled: int
    excluded_people: int
    excluded_judgments: int
    retired: int
    retired_after_judging: int
