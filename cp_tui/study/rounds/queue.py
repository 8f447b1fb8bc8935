"""Handing out items so that each reaches exactly its overlap, and nobody gets one twice."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from cp_tui.seeding import shuffled
from cp_tui.study.rounds import judgments, rounds
from cp_tui.study.rounds.judgments import Judgment
from cp_tui.study.rounds.retirements import IS_RETIRED
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.holders import has_left, new_holder
from cp_tui.tasks import Task

LEASE_SECONDS = 30 * 60
_ANYONE = ""  # whose cursor stands before the first item that is not full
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


Claim = tuple[str, str]  # an item's uid, and the annotator


class _Held(NamedTuple):
    claim: Claim
    own: bool
    holder: str | None
    expired: bool


class RoundQueue:
    """One terminal's view of a task's items.

    An item on screen is claimed. The claim waits for its annotator for LEASE_SECONDS, so that they resume
    at the same place; after that, or once they have left and nothing else remains, anyone may take it.
    """

    def __init__(self, study: Study, task: Task, annotator: str) -> None:
        self._study = study
        self._me = {"annotator": annotator, "task": task.name}
        self._holder = new_holder()
        self._own_orders: dict[str, list[str]] = {}  # by round, the next item last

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
        """The claims to try, the best first. Asking whether a process has ended is slow, so that comes late."""
        held = self._held()
        yield from (each.claim for each in held if each.own and self._is_gone(each.holder))
        yield from (each.claim for each in held if each.expired and not each.own)
        yield from filter(None, [self._fresh()])
        yield from (each.claim for each in held if each.expired or self._is_gone(each.holder))

    def _is_gone(self, holder: str | None) -> bool:
        return holder == self._holder or has_left(holder)

    def _held(self) -> list[_Held]:
        """The claims that this annotator might take over."""
        rows = self._study.db.execute(
            f"""SELECT item, annotator, holder, expires_at FROM claims CROSS JOIN items ON items.uid = claims.item
                WHERE task = :task AND (annotator = :annotator OR {_COUNTED} AND {_NOT_MINE})
                ORDER BY position""",
            self._me,
        )
        # A wrong clock can set an end years ahead.
        return [
            _Held((item, name), name == self._me["annotator"], holder, not 0 < end - time.time() < 2 * LEASE_SECONDS)
            for item, name, holder, end in rows
        ]

    def _fresh(self) -> Claim | None:
        """Starting from the first item that is not full, a newcomer need not look through all the finished work."""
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
            if (position := self._study.db.execute(passed, self._me | {"start": start}).fetchone()[0]) is not None:
                start = min(start, position)
        found = self._advance(self._me["annotator"], _OPEN_TO_ME, start)
        return (self._in_own_order(found[1]), self._me["annotator"]) if found else None

    def _in_own_order(self, first_open: str) -> str:
        """In a cloze round, their next item by an order of their own."""
        study, name = self._study, self._me["annotator"]
        own_round, role = study.db.execute("SELECT round, role FROM items WHERE uid = ?", [first_open]).fetchone()
        if role == "practice" or not rounds.get(study, own_round).mode.has_own_order:
            return first_open
        if own_round not in self._own_orders:
            uids = (uid for (uid,) in study.db.execute("SELECT uid FROM items WHERE round = ?", [own_round]))
            self._own_orders[own_round] = shuffled(uids, "own order", study.settings.seed, name)[::-1]
        order, is_open = self._own_orders[own_round], f"SELECT 1 FROM items WHERE uid = :item AND {_OPEN_TO_ME}"
        while order and not study.db.execute(is_open, self._me | {"item": order[-1]}).fetchone():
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
            judgment.surplus = bool(self._study.db.execute(sql, self._me | {"item": judgment.item}).fetchone()[0])
            judgments.append(self._study, judgment)

    def leave(self) -> None:
        with self._study.writing():
            self._study.db.execute("UPDATE claims SET holder = NULL WHERE holder = ?", [self._holder])

    def judged(self, back: int) -> str | None:
        """The item that this annotator first judged `back` items ago, counting from 1."""
        sql = "SELECT item FROM finished WHERE annotator = ? AND task = ? ORDER BY number DESC LIMIT 1 OFFSET ?"
        return self._study.value(sql, *self._me.values(), back - 1)

    def judged_count(self) -> int:
        return self._study.value("SELECT count(*) FROM finished WHERE annotator = ? AND task = ?", *self._me.values())

    def length(self) -> int:
        task = self._me["task"]
        sql = f"""SELECT count(*) FROM items WHERE task = :task AND overlap > 0 AND uid NOT IN (
                      SELECT uid FROM items WHERE uid IN (SELECT item FROM retirements)
                      AND {IS_RETIRED} AND {_NOT_MINE})"""
        present = self._study.db.execute(sql, self._me).fetchone()[0]
        return present + self._study.settings.to_come.get(task, 0)


def unfinished(study: Study, task: Task) -> set[str]:
    """The items that still lack some of their judgments, of those that count."""
    sql = f"SELECT uid FROM items WHERE task = ? AND {_COUNTED} AND overlap > {_PLACES_FILLED}"
    return {uid for (uid,) in study.db.execute(sql, [task.name])}


def tidy_after_import(study: Study) -> None:
    """Drop claims on places that imported judgments have filled, and let everyone see reopened items."""
    study.db.execute(
        f"""DELETE FROM claims WHERE (item, annotator) IN (SELECT item, annotator FROM finished)
            OR (SELECT overlap <= {_PLACES_FILLED} OR {IS_RETIRED} FROM items WHERE uid = claims.item)"""
    )
    study.db.execute("DELETE FROM cursors")
