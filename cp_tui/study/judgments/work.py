"""How much each person has done. Every command that counts someone's work counts it here."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from cp_tui.study.judgments.stored import IN_ORDER, OWN_ANSWER
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_IN_THE_CORPUS = "unit NOT NULL"
# Practice, attention checks and retired items are no work, and nor is a change made after seeing another answer.
_IN_ROUNDS = """NOT informed AND NOT surplus AND item IN (
    SELECT uid FROM items WHERE task = ifnull(:task, task) AND role NOT IN ('practice', 'check')
    AND uid NOT IN retired)"""


class WorkDone(NamedTuple):
    """Each item counts once, by the person's last answer to it."""

    answered: int = 0  # This includes `none`.
    none: int = 0
    skipped: int = 0
    flagged: int = 0
    median_seconds: float | None = None


class Person(NamedTuple):
    name: str
    judgments: int  # the items and units that they have answered
    last_seen: str | None
    excluded: bool


def in_rounds(study: Study, task: Task) -> dict[str, WorkDone]:
    """By name, without excluded people."""
    return _by_name(study, f"{_IN_ROUNDS} AND annotator NOT IN excluded", task)


def in_the_corpus(study: Study) -> dict[str, WorkDone]:
    """By name, without excluded people."""
    return _by_name(study, f"{_IN_THE_CORPUS} AND annotator NOT IN excluded")


def last_seen(study: Study) -> dict[str, str]:
    """By name, when each person last answered or reviewed anything."""
    return dict(study.db.execute("SELECT annotator, max(created_at) FROM judgments GROUP BY annotator"))


def everyone(study: Study) -> list[Person]:
    done, excluded = _by_name(study, f"{_IN_THE_CORPUS} OR {_IN_ROUNDS}"), names.excluded(study)
    seen = last_seen(study)
    return [
        Person(name, done.get(name, WorkDone()).answered, seen.get(name), name in excluded)
        for name in sorted(names.everyone(study), key=str.casefold)
    ]


def _by_name(study: Study, wanted: str, task: Task | None = None) -> dict[str, WorkDone]:
    sql = f"""SELECT annotator, item, outcome, edit, seconds FROM judgments
              WHERE {OWN_ANSWER} AND ({wanted}) ORDER BY {IN_ORDER}"""
    outcomes: dict[str, dict[str, str]] = defaultdict(dict)
    seconds: dict[str, list[float]] = defaultdict(list)
    for name, item, outcome, is_an_edit, taken in study.db.execute(sql, {"task": task.name if task else None}):
        outcomes[name][item] = outcome
        # An edit takes a moment however carefully it is made, so only first answers show the pace.
        if taken is not None and not is_an_edit and outcome in ("answered", "none"):
            seconds[name].append(taken)
    return {name: _work(Counter(outcomes[name].values()), seconds[name]) for name in sorted(outcomes)}


def _work(outcomes: Counter[str], seconds: list[float]) -> WorkDone:
    answered = outcomes["answered"] + outcomes["none"]
    pace = median(seconds) if seconds else None
    return WorkDone(answered, outcomes["none"], outcomes["skipped"], outcomes["flagged"], pace)
