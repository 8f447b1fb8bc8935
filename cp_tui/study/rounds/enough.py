"""Whether there are enough judgments for a first calibration. The screen asks after every answer, so it is quick."""

import functools
import math
from collections import defaultdict
from contextlib import closing
from fractions import Fraction
from typing import NamedTuple

from cp_tui import levels
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people.names import CROWD
from cp_tui.study.rounds.retirements import IS_RETIRED
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_TIMES_IN = 100  # The split has too few calibration items at most once in so many studies.
# Stepping from name to name along the index passes over the work of other tasks without reading it.
_FINISHED = """WITH RECURSIVE people (name) AS (
        SELECT min(annotator) FROM finished
        UNION ALL SELECT (SELECT min(annotator) FROM finished WHERE annotator > name) FROM people WHERE name NOT NULL)
    SELECT item, annotator FROM people CROSS JOIN finished ON annotator = name AND task = ?
    WHERE name NOT IN excluded"""
_LAST_THAT_COUNTS = f"""SELECT source, outcome, ticked, judgments.uid
    FROM items CROSS JOIN judgments ON item = items.uid
    WHERE items.uid = ? AND annotator = ? AND role IN ('calibration', 'test') AND NOT {IS_RETIRED}
      AND stage != '{REVIEW}' AND mode != '{Mode.TRIAL}' AND NOT informed AND NOT surplus
    ORDER BY revision DESC, created_at DESC, judgments.uid DESC LIMIT 1"""


class Enough(NamedTuple):
    have: int  # the answered items of the source that has the most, counted no further than `needed`
    needed: int


@functools.cache
def items_for_a_first_calibration(level: Fraction) -> int:
    """The fewest judged items whose calibration half nearly always gives finite sets, for the other half to test."""
    in_the_half = levels.items_needed(level)
    count = 2 * in_the_half
    while _TIMES_IN * sum(math.comb(count, fewer) for fewer in range(in_the_half)) > 2**count:
        count += 1
    return count


def first_calibration(study: Study, task: Task) -> Enough:
    """Once `have` reaches `needed`, `recalibrate` succeeds with its defaults."""
    needed = items_for_a_first_calibration(task.confidence)
    counted: set[tuple[str, bool]] = set()
    by_source: dict[tuple[str, bool], int] = defaultdict(int)
    with closing(study.db.execute(_FINISHED, [task.name])) as finished:
        for item, annotator in finished:
            is_a_crowd = annotator == CROWD
            if (item, is_a_crowd) in counted:
                continue
            text = _text_if_answered(study, task, item, annotator)
            if text is None:
                continue
            counted.add((item, is_a_crowd))
            by_source[text, is_a_crowd] += 1
            if by_source[text, is_a_crowd] == needed:
                break
    return Enough(max(by_source.values(), default=0), needed)


def _text_if_answered(study: Study, task: Task, item: str, annotator: str) -> str | None:
    """The item's kind of text, if this person's judgment of it counts as an answer."""
    row = study.db.execute(_LAST_THAT_COUNTS, [item, annotator]).fetchone()
    if not row or row["outcome"] not in ("answered", "none"):
        return None
    may_now_be_a_skip = row["outcome"] == "answered" and (row["ticked"] == "[]" or task.labels.has_former_labels)
    if may_now_be_a_skip:
        whole = study.db.execute("SELECT * FROM judgments WHERE uid = ?", [row["uid"]]).fetchone()
        if not Judgment.from_row(whole).as_counted(task.labels).answered:
            return None
    return row["source"]
