"""Handing out items so that each reaches exactly its overlap, and nobody gets one twice."""

import time
from collections import defaultdict
from collections.abc import Iterator

from cp_tui.seeding import shuffled
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import judgments, rounds
from cp_tui.study.rounds.retirements import IS_RETIRED, in_round
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, new_holder
from cp_tui.tasks import Task

LEASE_SECONDS = 30 * 60
_ANYONE = ""  # This name's cursor stands before the first item that is not full.
_COUNTED = f"role NOT IN ('practice', 'check') AND NOT {IS_RETIRED}"
# Someone who is excluded, or had seen another answer before giving their first, takes no place.
_PLACES_FILLED = """(SELECT count(*) FROM finished WHERE item = items.uid AND annotator NOT IN excluded AND NOT EXISTS (
    SELECT 1 FROM exposures CROSS JOIN judgments USING (item, annotator)
    WHERE item = finished.item AND annotator = finished.annotator AND revision = 1 AND informed))"""
_PLACES_TAKEN = f"{_PLACES_FILLED} + (SELECT count(*) FROM claims WHERE item = items.uid)"
_NOT_MINE = """NOT EXISTS (SELECT 1 FROM finished WHERE item = items.uid AND annotator = :annotator)
           AND NOT EXISTS (SELECT 1 FROM claims AS mine WHERE mine.item = items.uid AND mine.annotator = :annotator)
           AND NOT EXISTS (SELECT 1 FROM exposures WHERE item = items.uid AND annotator = :annotator)"""
_OPEN_TO_ME = f"overlap > {_PLACES_TAKEN} AND {_NOT_MINE} AND NOT {IS_RETIRED}"
_MAY_COME_TO_ME = f"""SELECT uid FROM items WHERE task = :task AND NOT {IS_RETIRED} AND (
    overlap > {_PLACES_FILLED} AND {_NOT_MINE}
    OR EXISTS (SELECT 1 FROM claims WHERE item = items.uid AND annotator = :annotator))"""


Claim = tuple[str, str]  # an item's uid, and the annotator


def _has_expired(end: float) -> bool:
    return not 0 < end - time.time() < 2 * LEASE_SECONDS  # A wrong clock can set an end years ahead.


class RoundQueue:
    """One terminal's view of a task's items.

    An item on screen is claimed. The claim waits for its annotator for LEASE_SECONDS, so that they resume
    at the same place; after that, or once they have left and nothing else remains, anyone may take it.
    """

    def __init__(self, study: Study, task: Task, annotator: str) -> None:
        self._study = study
        self._me = {"annotator": annotator, "task": task.name}
        self._holder = new_holder()
        self._own_orders: dict[str, list[str]] = {}  # Each round's list has the next item last.

    def claim(self) -> str | None:
        """The uid of the next item for this terminal, or None at the end of the queue."""
        with self._study.writing():
            chosen = next(self._choices(), None)
            if not chosen:
                return None
            self._study.db.execute("DELETE FROM claims WHERE item = ? AND annotator = ?", chosen)
            row = {"item": chosen[0], "annotator": self._me["annotator"], "holder": self._holder}
            self._study.insert("claims", [row | {"expires_at": time.time() + LEASE_SECONDS}])
            return chosen[0]

    def _choices(self) -> Iterator[Claim]:
        """Yields the claims to try, the best first. Checking for an ended process is slow, so it is done lazily."""
        name = self._me["annotator"]
        sql = f"""SELECT item, annotator, holder, expires_at FROM claims CROSS JOIN items ON items.uid = claims.item
                  WHERE task = :task AND (annotator = :annotator OR {_COUNTED} AND {_NOT_MINE}) ORDER BY position"""
        held = self._study.db.execute(sql, self._me).fetchall()
        yield from ((item, who) for item, who, holder, _ in held if who == name and self._is_gone(holder))
        yield from ((item, who) for item, who, _, end in held if who != name and _has_expired(end))
        yield from filter(None, [self._fresh()])
        yield from ((item, who) for item, who, holder, end in held if _has_expired(end) or self._is_gone(holder))

    def _is_gone(self, holder: str | None) -> bool:
        return holder == self._holder or has_left(holder)

    def _fresh(self) -> Claim | None:
        """Finds an unclaimed item. The search starts at the first that is not full, to skip the finished work."""
        first_open = self._advance(_ANYONE, f"{_COUNTED} AND overlap > {_PLACES_FILLED}")
        start = (first_open[0] if first_open else self._last_position()) - 1
        due = f"FROM items WHERE task = :task AND {_NOT_MINE} AND NOT {IS_RETIRED} AND role ="
        last_judged = """SELECT position FROM finished CROSS JOIN items ON items.uid = item
                         WHERE annotator = :annotator AND finished.task = :task ORDER BY number DESC LIMIT 1"""
        # All the practice comes first. Of the checks that colleagues have worked past, they get the last.
        for passed in (
            f"SELECT min(position) - 1 {due} 'practice'",
            f"SELECT max(position) - 1 {due} 'check' AND position > ({last_judged}) AND position <= :start",
        ):
            position = self._study.value(passed, start=start, **self._me)
            if position is not None:
                start = min(start, position)
        found = self._advance(self._me["annotator"], _OPEN_TO_ME, start)
        return (self._in_own_order(found[1]), self._me["annotator"]) if found else None

    def _in_own_order(self, first_open: str) -> str:
        """Returns `first_open`, or in a cloze round the next item in this annotator's own shuffled order."""
        study, name = self._study, self._me["annotator"]
        own_round, role = study.db.execute("SELECT round, role FROM items WHERE uid = ?", [first_open]).fetchone()
        if role == "practice" or not rounds.get(study, own_round).mode.has_own_order:
            return first_open
        if own_round not in self._own_orders:
            uids = in_round(study, own_round)
            self._own_orders[own_round] = shuffled(uids, "own order", study.settings.seed, name)[::-1]
        order, is_open = self._own_orders[own_round], f"SELECT 1 FROM items WHERE uid = :item AND {_OPEN_TO_ME}"
        while order and not study.value(is_open, item=order[-1], **self._me):
            order.pop()
        return order[-1] if order else first_open

    def _advance(self, whose: str, wanted: str, start: int = 0) -> tuple[int, str] | None:
        """Move a cursor to just before the next wanted item, and return that item's position and uid."""
        study, task = self._study, self._me["task"]
        cursor = study.value("SELECT position FROM cursors WHERE annotator = ? AND task = ?", whose, task) or 0
        # The plus keeps SQLite on the position index, which stops at the first match.
        row = study.db.execute(
            f"SELECT position, uid FROM items WHERE position > :after AND +task = :task AND {wanted} "
            "ORDER BY position LIMIT 1",
            self._me | {"after": max(cursor, start)},
        ).fetchone()
        position = row["position"] - 1 if row else self._last_position()
        if position != cursor:
            moved = {"annotator": whose, "task": task, "position": position}
            study.insert("cursors", [moved], "(annotator, task) DO UPDATE SET position = excluded.position")
        return tuple(row) if row else None

    def _last_position(self) -> int:
        return self._study.value("SELECT ifnull(max(position), 0) FROM items")

    def submit(self, judgment: Judgment) -> None:
        """Store a judgment. One for an item that has since gone to someone else is kept, as surplus."""
        with self._study.writing():
            sql = f"SELECT overlap <= {_PLACES_TAKEN} AND {_NOT_MINE} FROM items WHERE uid = :item"
            judgment.surplus = bool(self._study.value(sql, item=judgment.item, **self._me))
            judgments.append(self._study, judgment)

    def leave(self) -> None:
        with self._study.writing():
            self._study.db.execute("UPDATE claims SET holder = NULL WHERE holder = ?", [self._holder])

    def length(self) -> int:
        sql = f"""SELECT count(*) FROM items WHERE task = :task AND overlap > 0 AND uid NOT IN (
                      SELECT uid FROM items WHERE uid IN (SELECT item FROM retirements)
                      AND {IS_RETIRED} AND {_NOT_MINE})"""
        return self._study.value(sql, **self._me) + self._study.settings.to_come.get(self._me["task"], 0)


def has_more_for(study: Study, task: Task, annotator: str) -> bool:
    return bool(study.value(f"{_MAY_COME_TO_ME} LIMIT 1", task=task.name, annotator=annotator))


def may_come_to(study: Study, task: Task, annotator: str) -> set[str]:
    """The items that someone may yet be asked about."""
    return {uid for (uid,) in study.db.execute(_MAY_COME_TO_ME, {"task": task.name, "annotator": annotator})}


def unfinished(study: Study, task: Task) -> set[str]:
    """The items that still lack some of their judgments, of those that count."""
    sql = f"SELECT uid FROM items WHERE task = ? AND {_COUNTED} AND overlap > {_PLACES_FILLED}"
    return set(study.column(sql, task.name))


def places_left(study: Study, task: Task) -> dict[str, int]:
    """How many more judgments each unfinished item needs."""
    sql = f"SELECT uid, overlap - {_PLACES_FILLED} AS places FROM items WHERE task = ? AND {_COUNTED} AND places > 0"
    return dict(study.db.execute(sql, [task.name]).fetchall())


def closed_to(study: Study, task: Task) -> dict[str, set[str]]:
    """By name, the items that someone has judged or whose answers they have seen."""
    closed = defaultdict(set)
    sql = "SELECT annotator, item FROM finished WHERE task = ? UNION ALL SELECT annotator, item FROM exposures"
    for name, item in study.db.execute(sql, [task.name]):
        closed[name].add(item)
    return closed


def working_now(study: Study, task: Task) -> set[str]:
    """The names of those who have an item on a screen that is still open."""
    sql = "SELECT annotator, holder, expires_at FROM claims CROSS JOIN items ON items.uid = item WHERE task = ?"
    held = study.db.execute(sql, [task.name]).fetchall()
    return {name for name, holder, end in held if not _has_expired(end) and not has_left(holder)}


def tidy_after_import(study: Study) -> None:
    """Drop claims on places that imported judgments have filled, and let everyone see reopened items."""
    study.db.execute(
        f"""DELETE FROM claims WHERE (item, annotator) IN (SELECT item, annotator FROM finished)
            OR (SELECT overlap <= {_PLACES_FILLED} OR {IS_RETIRED} FROM items WHERE uid = claims.item)"""
    )
    study.db.execute("DELETE FROM cursors")
