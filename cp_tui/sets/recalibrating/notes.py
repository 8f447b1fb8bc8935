"""What a reader must know about how the figures of `recalibrate` relate to the thresholds that it stores."""

from collections.abc import Collection, Mapping
from fractions import Fraction

from cp_tui import levels
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.rounds.enough import items_for_a_first_calibration
from cp_tui.text.display import counted


def about_the_stored_threshold(evidence: Evidence, items_by_model: Mapping[str, int]) -> list[str]:
    most, in_the_split = max(items_by_model.values()), evidence.count("calibration")
    fewer = ", ".join(f"{name}'s on {count:,}" for name, count in items_by_model.items() if count < most)
    rests_on = counted(most, "item") + (f" ({fewer})" if fewer else "")
    if most < len(evidence.judged):
        return [f"The new thresholds rest on {rests_on}. The held-out items set the grades, and so stay out of them."]
    return [
        f"The new thresholds rest on all {rests_on}. The figures test thresholds from {in_the_split:,} of them "
        f"on {evidence.count('test'):,} others, so the sizes of the sets in use will differ."
    ]


def about_untested_levels(evidence: Evidence, untested: Collection[Fraction]) -> list[str]:
    """At these levels the stored sets are informative, but those from the split are not."""
    if not untested:
        return []
    lowest = min(untested)
    note = f"At {levels.percent(lowest)} the split gives only trivial sets, so it cannot test the new ones."
    enough = items_for_a_first_calibration(lowest)
    if len(evidence.used) < enough:
        note += f" {enough:,} judged items are enough for that."
    return [note]


def about_the_refitted(before: Version) -> str:
    return f"Calibration {before.version} rests on held-out items too, so its figures are for a refit without them."
