"""What was done after a backup. Its samples are kept, so that restoring it is no way to try again for free."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.errors import CpTuiError
from cp_tui.notices import Listener, listening
from cp_tui.study.copies import joining_corpora, portable
from cp_tui.study.labelling import corpus, opinions, steps
from cp_tui.study.storage import migrations, reading
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study


def keep_samples(study: Study, copies: Iterable[Path]) -> None:
    """Take in the freezes and cuts that other copies of a labelling have, and none of their answers."""
    if not corpus.find(study):
        return
    for file in copies:
        copy = _opened(file, study.path)
        if not copy:
            continue
        with closing(copy.db), study.writing():
            if corpus.started_at(copy) == corpus.started_at(study):
                _take_from(copy, study)


class LaterAnswers(NamedTuple):
    by_people: int = 0
    can_be_merged: bool = True  # The copy has no simulated answers, or the study has some too.


def answers_only_in(file: Path, study: Study) -> LaterAnswers:
    """People's answers that a copy has and the study lacks. There are none if the copy cannot be read."""
    copy = _opened(file, study.path)
    if not copy:
        return LaterAnswers()
    sql = "SELECT uid FROM judgments WHERE annotator NOT IN (SELECT value FROM json_each(?))"
    simulated = to_json(SIMULATED)
    with closing(copy.db), suppress(sqlite3.Error):
        lacking = set(copy.column(sql, simulated)) - set(study.column(sql, simulated))
        return LaterAnswers(len(lacking), opinions.has_simulated(study) or not opinions.has_simulated(copy))
    return LaterAnswers()


def _opened(file: Path, study: Path) -> Study | None:
    """A copy in memory, in today's format, so that the file stays as it is. It is None if the file is damaged."""
    with suppress(CpTuiError, OSError, sqlite3.Error), listening(Listener()):
        db = reading.private_copy(file)
        if migrations.format_of(db) <= migrations.current_format():
            migrations.migrate(db, study)
            return Study(file, db)
    return None


def _take_from(copy: Study, study: Study) -> None:
    known = set(study.column("SELECT uid FROM freezes"))
    new = [row for row in portable.stored_rows(copy, "freezes") if row["uid"] not in known]
    simulated_from = None if opinions.has_simulated(study) else opinions.first_simulated(copy)
    for row in new:
        if simulated_from and simulated_from <= row["created_at"]:
            row["rehearsal"] = 1
    one_stands = joining_corpora.make_way(study, corpus.require(copy), [row for row in new if not row["rehearsal"]])
    study.insert("freezes", new)
    if one_stands:
        used = study.value("SELECT tuning FROM freezes WHERE uid = ?", steps.freeze_uid(study))
        study.insert("tunings", (it for it in portable.stored_rows(copy, "tunings") if it["uid"] == used), "DO NOTHING")
    if not simulated_from:
        study.insert("cuts", portable.stored_rows(copy, "cuts"), "DO NOTHING")
