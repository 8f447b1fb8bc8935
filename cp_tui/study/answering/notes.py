"""The notes that people leave on a corpus's units or a round's items. Each person's latest on a subject stands."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cp_tui.annotation.opinions import Settled
from cp_tui.study.judgments.record import is_a_unit, unit_of
from cp_tui.study.storage.file import Study, new_uid

NOTED = "It has a note."


class Note(NamedTuple):
    annotator: str
    text: str
    created_at: str


def leave(study: Study, subject: str, annotator: str, text: str) -> None:
    """An empty text takes the note back."""
    with study.writing():
        row = {"uid": new_uid(), "subject": subject, "annotator": annotator, "text": text}
        study.insert("notes", [row | {"created_at": study.stamp("notes", "created_at")}])


def own(study: Study, subject: str, annotator: str) -> str:
    sql = "SELECT text FROM notes WHERE subject = ? AND annotator = ? ORDER BY created_at DESC LIMIT 1"
    return study.value(sql, subject, annotator) or ""


def by_subject(study: Study, excluded_too: bool = False) -> dict[str, list[Note]]:
    found = defaultdict(list)
    sql = """SELECT subject, annotator, text, max(created_at) FROM notes WHERE ? OR annotator NOT IN excluded
             GROUP BY subject, annotator ORDER BY 4"""
    for subject, *note in study.db.execute(sql, [excluded_too]):
        if note[1]:
            found[subject].append(Note(*note))
    return dict(found)


def on_units(study: Study) -> dict[int, list[Note]]:
    return {unit_of(subject): left for subject, left in by_subject(study).items() if is_a_unit(subject)}


def are_unseen(left: Iterable[Note], settled: Settled) -> bool:
    """Whether any came after the last review, and from someone other than its reviewer."""
    review = settled.by if settled.is_reviewed else None
    return any(not review or (it.created_at > review.created_at and it.annotator != review.annotator) for it in left)


def joined(left: Iterable[Note]) -> str:
    return " | ".join(note.text for note in left)
