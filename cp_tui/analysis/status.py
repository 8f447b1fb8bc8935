"""How a study is getting on: progress, pace, agreement, and how far its precision has to go."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median
from typing import Any

from cp_tui.conformal.agreement import krippendorff
from cp_tui.conformal.intervals import items_for_precision
from cp_tui.study import calibrations, disputes, items, judgments, queue
from cp_tui.study.file import Study
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.tasks import Task

# Faster than this, nobody has read both the sentence and the rows.
_GLANCE_SECONDS = 1.0
_SECONDS_PER_TOKEN = 0.06
_SUSPICIOUS_SHARE = 0.25
_SUSPICIOUS_RUN = 15


def status(study: Study, margin: float) -> dict[str, Any]:
    with study.reading():
        tasks = [_task_status(study, task, margin) for task in items.tasks(study)]
    totals = {name: sum(task[name] for task in tasks) for name in ("items", "judgments")}
    return totals | {"study": str(study.path), "tasks": tasks}


def agreement(by_item: Mapping[str, Sequence[Judgment]]) -> dict[str, Any] | None:
    """Over the rows that two or more people judged. A row after the pick in `first` mode was not judged."""
    counts = []
    for given in by_item.values():
        if len(given) > 1:
            verdicts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
            for judgment in given:
                for row in set(judgment.shown.get("rows", ())).intersection(judgment.accepted):
                    verdicts[row][0] += 1
                for row in judgment.rejected:
                    verdicts[row][1] += 1
            counts.append([(yes, no) for _, (yes, no) in sorted(verdicts.items())])
    result = krippendorff(counts)
    return result._asdict() if result else None


def _task_status(study: Study, task: Task, margin: float) -> dict[str, Any]:
    real = {item.uid: item for item in items.of_task(study, task) if item.role != "practice"}
    by_item = judgments.counting(j for j in judgments.history(study, task) if j.item in real)
    by_annotator = defaultdict(list)
    for given in by_item.values():
        for judgment in given:
            by_annotator[judgment.annotator].append(judgment)
    active = calibrations.active(study, task)
    have = sum(real[uid].role == "calibration" for uid in by_item)
    needed = items_for_precision(task.confidence, margin)
    settled = disputes.settlements(study)
    return {
        "task": task.name,
        "items": len(real),
        "judgments": sum(judgment.answered for given in by_item.values() for judgment in given),
        "calibration": {"version": active.version, "target": active.target} if active else None,
        "rounds": _rounds(study, task, list(real.values())),
        "annotators": [_annotator(name, given, real, task) for name, given in sorted(by_annotator.items())],
        "agreement": agreement(by_item),
        "to_review": sum(
            uid not in settled and bool(disputes.reason(task, real[uid], by_item[uid])) for uid in by_item
        ),
        "precision": {
            "confidence": float(task.confidence),
            "margin": margin,
            "calibration_items": have,
            "calibration_items_needed": needed,
            "more_items": max(0, math.ceil((needed - have) * 2 / (1 - study.settings["training_share"]))),
        },
    }


def _rounds(study: Study, task: Task, real: Sequence[Item]) -> list[dict[str, Any]]:
    unfinished = queue.unfinished(study, task)
    sql = """SELECT number, rounds.uid, version FROM rounds
             LEFT JOIN calibrations ON calibrations.uid = frozen_calibration
             WHERE rounds.task = ? ORDER BY number"""
    rounds = []
    for number, uid, frozen in study.db.execute(sql, [task.name]):
        done = [item.uid not in unfinished for item in real if item.round == uid]
        rounds.append({"round": number, "items": len(done), "finished": sum(done), "frozen_to": frozen})
    return rounds


def _annotator(name: str, given: Sequence[Judgment], real: Mapping[str, Item], task: Task) -> dict[str, Any]:
    # An edit takes a moment however carefully it is made, so only first answers show the pace.
    timed = [(j.seconds, real[j.item]) for j in given if j.seconds is not None and j.answered and j.revision == 1]
    hurried = sum(seconds < _GLANCE_SECONDS + _SECONDS_PER_TOKEN * len(item.query.tokens) for seconds, item in timed)
    on_screen = sorted((j for j in given if j.mode != "import"), key=lambda judgment: judgment.created_at)
    keys = [(j.outcome, [row in j.ticked for row in j.shown.get("rows", ())]) for j in on_screen]
    longest_run = max((len(list(run)) for _, run in groupby(keys)), default=0)
    signs = []
    if timed and hurried / len(timed) > _SUSPICIOUS_SHARE:
        signs.append(f"{hurried / len(timed):.0%} of answers came faster than reading")
    # With the word visible, the first row is right nearly every time.
    if task.masked and longest_run >= _SUSPICIOUS_RUN:
        signs.append(f"the same keys {longest_run} times running")
    return {
        "name": name,
        "answered": sum(judgment.answered for judgment in given),
        **{
            outcome: sum(judgment.outcome == outcome for judgment in given)
            for outcome in ("none", "skipped", "flagged")
        },
        "median_seconds": median(seconds for seconds, _ in timed) if timed else None,
        "rushing": signs,
    }
