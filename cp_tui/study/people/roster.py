"""The people of a study, and a lead's ways of mending mistakes about them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.study.people import names
from cp_tui.study.people.names import RESERVED_NAMES, annotator_name, excluded
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.study.storage.holders import has_left


class Person(NamedTuple):
    name: str
    judgments: int  # Each item or word counts once.
    last_seen: str | None
    excluded: bool


def every(study: Study) -> list[Person]:
    work = """SELECT annotator, count(DISTINCT subject), max(created_at) FROM (
        SELECT annotator, item AS subject, created_at FROM judgments
        UNION ALL SELECT annotator, unit, created_at FROM verdicts) GROUP BY annotator"""
    done, out = {name: (count, last) for name, count, last in study.db.execute(work)}, excluded(study)
    everyone = sorted(names.everyone(study), key=str.casefold)
    return [Person(name, *done.get(name, (0, None)), name in out) for name in everyone]


def named(study: Study, written: str) -> str:
    name = names.Directory(study).find(written if written in RESERVED_NAMES else annotator_name(written))
    if not name:
        raise CpTuiError(f"Nobody here is called '{written}'.", "`cp-tui annotators` lists the names.")
    return name


def set_excluded(study: Study, name: str, holds: bool) -> None:
    with study.writing():
        row = {"uid": new_uid(), "annotator": name, "holds": holds}
        study.insert("exclusions", [row | {"created_at": study.stamp("exclusions", "created_at")}])
        study.db.execute("DELETE FROM claims WHERE annotator = ?", [name])
        study.db.execute("DELETE FROM cursors")


@contextmanager
def unguarded(db: sqlite3.Connection) -> Iterator[None]:
    """Within a transaction, lifts the triggers that keep answers from being changed."""
    guards = db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND name LIKE '%never%'").fetchall()
    for name, _ in guards:
        db.execute(f"DROP TRIGGER {name}")
    yield
    for _, sql in guards:
        db.execute(sql)


def rename(study: Study, old: str, new: str) -> int:
    """Rename someone. If the new name is taken the two become one, and the items that both judged are counted."""
    if old in RESERVED_NAMES:
        raise CpTuiError(f"{old} is no person, and keeps its name.")
    both = {"old": old, "new": new}
    with study.writing(), unguarded(study.db):
        if not all(map(has_left, study.column("SELECT holder FROM claims WHERE annotator = ?", old))):
            raise CpTuiError(f"{old} is annotating now.", "Ask them to quit, then run this again.")
        if new in names.everyone(study) and len(excluded(study) & {old, new}) == 1:
            raise CpTuiError(f"Only one of {old} and {new} is excluded.", "Exclude or include both first.")
        twice = _set_aside_second_looks(study, both) + _set_aside_second_opinions(study, both)
        for table, column in names.columns(study.db):
            study.db.execute(f"UPDATE OR IGNORE {table} SET {column} = :new WHERE {column} = :old", both)
            study.db.execute(f"DELETE FROM {table} WHERE {column} = :old", both)
        study.insert("aliases", [{"alias": old, "annotator": new}], "DO NOTHING")
        study.db.execute("DELETE FROM aliases WHERE alias = annotator")
        study.db.execute("DELETE FROM claims WHERE (item, annotator) IN (SELECT item, annotator FROM finished)")
        study.db.execute("DELETE FROM cursors")
    return twice


def _set_aside_second_looks(study: Study, both: dict[str, str]) -> int:
    """Stops counting a person's second answer to an item judged under both names, and returns how many."""
    firsts = study.db.execute(
        """SELECT item, annotator, min(created_at), max(revision) FROM judgments WHERE annotator IN (:old, :new)
           GROUP BY item, annotator ORDER BY item, min(created_at)""",
        both,
    ).fetchall()
    pairs = [(first, second) for first, second in pairwise(firsts) if first[0] == second[0]]
    for (item, _, _, revisions), (_, later, _, _) in pairs:
        sql = "UPDATE judgments SET informed = 1, revision = revision + ? WHERE item = ? AND annotator = ?"
        study.db.execute(sql, [revisions, item, later])
    return len(pairs)


def _set_aside_second_opinions(study: Study, both: dict[str, str]) -> int:
    """The same for a corpus's units, where a skip gives way to a label. Returns how many had both names."""
    firsts = study.db.execute(
        """SELECT unit, annotator FROM verdicts WHERE annotator IN (:old, :new) AND stage != 'review' AND NOT set_aside
           GROUP BY unit, annotator ORDER BY unit, min(json_type(answer, '$.flagged') NOT NULL), min(created_at)""",
        both,
    ).fetchall()
    later = [tuple(second) for first, second in pairwise(firsts) if first[0] == second[0]]
    sql = "UPDATE verdicts SET set_aside = 1 WHERE unit = ? AND annotator = ? AND stage != 'review'"
    study.db.executemany(sql, later)
    return len(later)
