"""The part of the upgrade to format 6 that withdraws certificates whose proof does not hold."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.storage import reading
from cp_tui.study.storage.migrations.rows import NO_SAMPLE_DRAWN, Row, freeze_in_force, rows, setting

_UNREAD_ROWS = """
    SELECT count(*) FROM (
        SELECT 1 FROM verdicts LEFT JOIN repeats USING (unit)
        WHERE NOT set_aside AND annotator NOT IN excluded AND json_type(answer, '$.flagged') IS NULL
        GROUP BY coalesce(first, unit) HAVING max(additions) <= ?)"""


def withdraw(db: sqlite3.Connection, study: Path) -> None:
    """A withdrawn attempt gives way to a new one. Every answer stays."""
    freeze = freeze_in_force(db)
    if not freeze:
        return
    (labelling,) = rows(db, "SELECT * FROM labelling")
    reason = _about_unread_rows(db, freeze)
    caution = ""
    if not reason and freeze["allowed"] != NO_SAMPLE_DRAWN:
        reason, caution = _about_the_older_study(labelling, freeze, study)
        if not any(name.endswith(".db") for name in json.loads(labelling["taggers"])) and not reason:
            reason, caution = _about_an_exported_model(db, labelling)
    if reason:
        db.execute("UPDATE freezes SET withdrawn = ? WHERE uid = ?", [reason, freeze["uid"]])
        db.execute("UPDATE labelling SET attempt = 1 + (SELECT max(attempt) FROM freezes)")
        db.execute("DELETE FROM waiting")
        say(f"{study.name} needs a new sample, because {reason}. Any certificate is withdrawn. No answer is lost.")
    elif caution:
        db.execute("UPDATE freezes SET caution = ? WHERE uid = ?", [caution, freeze["uid"]])
        say(f"{caution} `cp-tui label` with --again draws a sample that is sound either way.")


def _about_unread_rows(db: sqlite3.Connection, freeze: Row) -> str:
    """A search with one opinion never sampled the rows that were answered before its label existed."""
    changes = rows(db, "SELECT label FROM label_changes WHERE kind = 'add' ORDER BY rowid")
    added = [change["label"] for change in changes]
    if freeze["overlap"] > 1 or freeze["find"] not in added:
        return ""
    (unread,) = db.execute(_UNREAD_ROWS, [added.index(freeze["find"])]).fetchone()
    if not unread:
        return ""
    return f"its sample left out the rows that were answered before the sought label existed ({unread:,} of them)"


def _about_the_older_study(labelling: Row, freeze: Row, study: Path) -> tuple[str, str]:
    """The reason to withdraw, and else a caution if the study that the model came from cannot be examined."""
    for name in json.loads(labelling["taggers"]):
        # Only the file's name was stored, so it is looked for wherever a study is likely to be.
        files = [folder / name for folder in (study.parent, Path.cwd(), paths.home())]
        findings = {_drew_the_same_sample(file, labelling, freeze) for file in files}
        if True in findings:
            return f"its model came from {name}, and had learned from the same sample of the same file", ""
        if name.endswith(".db") and False not in findings:
            return "", (
                f"The model came from {name}, which was not at hand when this study was upgraded. "
                "If that study labelled this same file, the bound does not hold."
            )
    return "", ""


def _drew_the_same_sample(file: Path, labelling: Row, freeze: Row) -> bool | None:
    """It is None if the file is not that study. A sample followed from the corpus, the seed and the attempt alone."""
    with suppress(OSError, sqlite3.Error, CpTuiError), closing(reading.private_copy(file)) as older:
        corpora = rows(older, "SELECT uid, created_at FROM labelling")
        if any(row["created_at"] > freeze["created_at"] for row in corpora):
            return None  # It only has the same name.
        if labelling["uid"] not in [row["uid"] for row in corpora]:
            return False
        seed = str(setting(older, "seed", 0))
        return any(
            (theirs.get("seed", seed), theirs.get("attempt", 1)) == (freeze["seed"], freeze["attempt"])
            and theirs["created_at"] < freeze["created_at"]
            for theirs in rows(older, "SELECT * FROM freezes")
        )
    return None


def _about_an_exported_model(db: sqlite3.Connection, labelling: Row) -> tuple[str, str]:
    """The same for a model in a folder. An exported model's card names its file, and may say how many rows that had."""
    folder, card = Path(setting(db, "encoder", "")), ""
    if not folder.is_absolute():
        return "", ""
    with suppress(OSError, UnicodeError):
        card = (folder / "README.md").read_text(encoding="utf-8").replace("\\", "")
    if "has no complete random sample yet" in card:
        return "", ""
    if f"\n# A classifier for the labels of {labelling['file']}\n" in card:
        return f"its model {folder.name} was exported from a study of the same file, and had learned its sample", ""
    is_a_plain_encoder = folder.is_dir() and not (folder / "labels.txt").exists()
    their_rows = re.search(r"of the ([\d,]+) rows in", card)
    if is_a_plain_encoder or (their_rows and their_rows[1] != f"{labelling['units']:,}"):
        return "", ""
    return "", (
        f"The model came from the folder {folder.name}, whose origin could not be told when this study was upgraded. "
        "If it was exported from a study of this same file, the bound does not hold."
    )
