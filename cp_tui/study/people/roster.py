"""The people of a study, and a lead's ways of mending mistakes about them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from cp_tui.errors import CpTuiError
from cp_tui.study.people import names
from cp_tui.study.people.names import RESERVED_NAMES, annotator_name, excluded
from cp_tui.study.storage.file import Study, new_uid
from cp_tui.study.storage.holders import has_left

# In a corpus, someone who answered before seeing their colleagues' answers may still change their own.
# An exposure from format 5 or earlier may have no time, and then proves nothing.
_ANSWERED_AFTER_SEEING = """SELECT DISTINCT uid FROM exposures AS seen CROSS JOIN judgments USING (item, annotator)
    WHERE seen.created_at != '' AND seen.created_at < judgments.created_at AND stage != 'review' AND NOT set_aside
    AND iif(unit IS NULL, NOT informed, NOT EXISTS (
        SELECT 1 FROM judgments AS earlier WHERE earlier.item = seen.item AND earlier.annotator = seen.annotator
        AND earlier.stage != 'review' AND NOT earlier.set_aside AND earlier.created_at <= seen.created_at))"""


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
        twice = _set_aside_second_answers(study, both)
        for table, column in names.columns(study.db):
            study.db.execute(f"UPDATE OR IGNORE {table} SET {column} = :new WHERE {column} = :old", both)
            study.db.execute(f"DELETE FROM {table} WHERE {column} = :old", both)
        study.insert("aliases", [{"alias": old, "annotator": new}], "DO NOTHING")
        study.db.execute("DELETE FROM aliases WHERE alias = annotator")
        set_aside_informed_answers(study)
        study.db.execute("DELETE FROM claims WHERE (item, annotator) IN (SELECT item, annotator FROM finished)")
        study.db.execute("DELETE FROM cursors")
    return twice


def set_aside_informed_answers(study: Study) -> int:
    """Stops counting answers that followed a sight of other answers under another name, or in another copy.

    Call it in the transaction that brings the two together. It returns how many answers there were.
    """
    uids = study.column(_ANSWERED_AFTER_SEEING)
    if uids:
        with unguarded(study.db):
            sql = "UPDATE judgments SET set_aside = 1, informed = 1 WHERE uid = ?"
            study.db.executemany(sql, [(uid,) for uid in uids])
    return len(uids)


def _set_aside_second_answers(study: Study, both: dict[str, str]) -> int:
    """Stops counting a person's second answer to an item judged under both names, and returns how many there were.

    In a corpus a skip gives way to a label. In a round it does not, since whoever skipped had seen the candidates.
    """
    own = "stage != 'review' AND NOT set_aside"
    firsts = study.db.execute(
        f"""SELECT item, annotator, max(revision) FROM judgments WHERE annotator IN (:old, :new) AND {own}
            GROUP BY item, annotator
            ORDER BY item, min(unit NOT NULL AND outcome IN ('skipped', 'flagged')), min(created_at)""",
        both,
    ).fetchall()
    pairs = [(first, second) for first, second in pairwise(firsts) if first["item"] == second["item"]]
    for (item, _, revisions), (_, later, _) in pairs:
        sql = f"""UPDATE judgments SET set_aside = 1, informed = 1, revision = revision + ?
                  WHERE item = ? AND annotator = ? AND {own}"""
        study.db.execute(sql, [revisions, item, later])
    return len(pairs)
