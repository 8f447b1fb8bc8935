"""Erasing a person from a study file of any format, so that no byte of their name or answers is left."""

import json
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.study.people import names
from cp_tui.study.people.roster import unguarded
from cp_tui.study.storage.connection import Connection, connect, to_json, transaction
from cp_tui.study.storage.migrations import former_tables
from cp_tui.study.storage.soundness import check, explained
from cp_tui.tasks import WORD

# A frozen round stays frozen, to the calibration that was in use before it began.
_EARLIER = """(SELECT calibration FROM activations JOIN calibrations ON calibrations.uid = calibration
               WHERE calibrations.task = rounds.task AND activations.created_at <= rounds.created_at
               ORDER BY activations.created_at DESC)"""

_AMONG = "IN (SELECT value FROM json_each(?))"
_WITHOUT_IT = "json((SELECT json_group_array(value) FROM json_each({}) WHERE value != :label))"
_OUT_OF_REVIEWS = f"""UPDATE judgments SET
    ticked = {_WITHOUT_IT.format("ticked")},
    answer = json_object('labels', {_WITHOUT_IT.format("answer, '$.labels'")}),
    shown = json_set(shown, '$.rows', {_WITHOUT_IT.format("shown, '$.rows'")})
    WHERE item = :item AND stage = 'review'"""
# Without its only word a review would say that nothing fits, which its reviewer never said.
_REVIEWS_OF_IT_ALONE = """DELETE FROM judgments
    WHERE item = :item AND stage = 'review' AND json_extract(answer, '$.labels') = json_array(:label)"""


class Erased(NamedTuple):
    answers: int
    calibrations: list[int]  # the versions that were withdrawn


def _setting(db: sqlite3.Connection, name: str) -> object:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def _set(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, to_json(value)])


def _forms_of_answers(typed: str, unaided: str) -> set[str]:
    """Returns what someone wrote in one judgment, both as it is stored and as it is counted."""
    stored = {*json.loads(typed), *json.loads(unaided)}
    return stored.union(*(WORD.labels.answers(each) for each in stored if len(each) <= limits.ANSWER_CHARACTERS))


def names_in(file: Path) -> tuple[set[str], list[tuple[str, str]]]:
    """Every name in a study file, and each former name with the present one."""
    with explained(file), closing(connect(file)) as db:
        check(db, file, "header")
        has_aliases = ("aliases", "alias") in names.columns(db)
        return names.in_use(db), db.execute("SELECT * FROM aliases").fetchall() if has_aliases else []


def marks_in(file: Path) -> tuple[str, list[str]]:
    """A study file's secret, and the hashes of those who were erased from it."""
    with explained(file), closing(connect(file)) as db:
        check(db, file, "header")
        marks = _setting(db, "erased")
        return str(_setting(db, "secret")), marks if isinstance(marks, list) else []


def erase_file(file: Path, theirs: Collection[str], marks: Collection[str]) -> Erased:
    """Erase a person, given all of their names. Nobody else may have the file open."""
    with explained(file), closing(connect(file)) as db:
        check(db, file, "pages")
        db.execute("PRAGMA secure_delete = ON")
        # With the file to itself, no reader can keep old pages in the log, and no writer can race the checkpoint.
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        with transaction(db, "BEGIN IMMEDIATE"):
            erased = erase_rows(db, theirs.__contains__)
            known = _setting(db, "erased")
            _set(db, "erased", sorted({*marks, *(known if isinstance(known, list) else ())}))
        db.execute("VACUUM")  # Pages that were freed long ago may hold them too.
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return erased


def erase_rows(db: Connection, is_theirs: Callable[[str], bool]) -> Erased:
    """Delete all of a person's rows. The caller must have begun a transaction."""
    found = [name for name in names.in_use(db) if is_theirs(name)]
    if not found:
        return Erased(0, [])
    theirs = [to_json(found)]
    written = _written(db, f"annotator {_AMONG}", theirs)
    withdrawn, answers = _withdraw_calibrations(db, theirs), 0
    with unguarded(db):
        for table, column in names.columns(db):
            deleted = db.execute(f"DELETE FROM {table} WHERE {column} {_AMONG}", theirs).rowcount
            if table in former_tables.tables_of_answers(db):
                answers += deleted
        _forget_words(db, written)
    db.execute("DELETE FROM cursors")
    return Erased(answers, withdrawn)


def _written(db: Connection, wanted: str, parameters: Sequence[str] = ()) -> set[tuple[str, str]]:
    """Each item of a round with each answer that was typed for it, in the wanted judgments."""
    sql = f"SELECT item, typed, unaided FROM judgments WHERE item IN (SELECT uid FROM items) AND ({wanted})"
    return {(item, label) for item, *answers in db.execute(sql, parameters) for label in _forms_of_answers(*answers)}


def _withdraw_calibrations(db: Connection, theirs: list[str]) -> list[int]:
    """Delete every calibration that may have used these people's judgments, and return their versions."""
    rests_on_it = "role = 'calibration' AND judgments.created_at <= calibrations.created_at"
    # Older formats do not list a calibration's judgments, and used those of calibration items alone.
    if db.execute("SELECT 1 FROM pragma_table_info('calibrations') WHERE name = 'judgment_ids'").fetchone():
        rests_on_it += " OR judgments.uid IN (SELECT value FROM json_each(judgment_ids))"
    used = db.execute(
        f"""SELECT version, uid FROM calibrations WHERE source = 'study' AND target != 'original' AND EXISTS (
               SELECT 1 FROM judgments JOIN finished USING (item, annotator) JOIN items ON items.uid = item
               WHERE annotator {_AMONG} AND items.task = calibrations.task AND ({rests_on_it}))""",
        theirs,
    ).fetchall()
    db.executemany("DELETE FROM activations WHERE calibration = ?", [(uid,) for _, uid in used])
    for _, uid in used:
        db.execute(f"UPDATE rounds SET frozen_calibration = {_EARLIER} WHERE frozen_calibration = ?", [uid])
        db.execute("DELETE FROM calibration_scores WHERE calibration = ?", [uid])
        db.execute("DELETE FROM calibrations WHERE uid = ?", [uid])
    return [version for version, _ in used]


def _forget_words(db: Connection, written: set[tuple[str, str]]) -> None:
    """Remove the words that only an erased person wrote from the models' scores, reviews and merged spellings."""
    others = _written(db, "typed != '[]' OR unaided != '{}'")
    for item, label in written - others:
        candidates, original = db.execute("SELECT candidates, original FROM items WHERE uid = ?", [item]).fetchone()
        if label != original and label not in json.loads(candidates):
            scores = "SELECT score FROM tail_scores WHERE item = :item AND label = :label"
            pair = {"item": item, "label": label}
            db.execute(f"DELETE FROM tail_sizes WHERE item = :item AND threshold IN ({scores})", pair)
            db.execute("DELETE FROM tail_scores WHERE item = :item AND label = :label", pair)
            if not former_tables.take_out_of_resolutions(db, item, label):
                db.execute(_REVIEWS_OF_IT_ALONE, pair)
                db.execute(_OUT_OF_REVIEWS, pair)
    spellings = _setting(db, "merged_spellings")
    if isinstance(spellings, dict):
        gone = {label for _, label in written} - {label for _, label in others}
        _set(db, "merged_spellings", {one: other for one, other in spellings.items() if one not in gone})
