"""A study's items, and the hidden role of each."""

import json
import math
import sqlite3
from dataclasses import dataclass, field, fields
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest, uniform
from cp_tui.study.answering import label_lists
from cp_tui.study.storage.file import Study
from cp_tui.tasks import TASKS, WORD, Task
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.context import Context
from cp_tui.text.query import Query

ROLES = ("calibration", "test", "training", "practice", "check")
MOST_CANDIDATES = 10
EVERYONE = 1_000_000  # the overlap of a practice or a check item


@dataclass
class Item:
    uid: str
    task: str
    role: str
    source: str
    genre: str | None
    original: str | None
    query: Query
    round: str = ""
    overlap: int = 1
    candidates: list[str] = field(default_factory=list)
    suppliers: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)  # It lists only the candidates that have capitals.
    document: str | None = None
    place: int | None = None  # This numbers its sentence in that document, from 1.
    wrong: str | None = None  # an attention check's plainly wrong candidate

    @property
    def counts(self) -> bool:
        return self.role not in ("practice", "check")

    def relabelled(self, labels: LabelSet) -> "Item":
        """Bring it up to date with any changes of the labels. Those that were added become candidates."""
        if labels.added_at or labels.has_former_labels:
            added = [label for label in labels.all_present(labels.added_at) if label not in self.candidates]
            kept = labels.all_present(self.candidates)[: max(1, MOST_CANDIDATES - len(added))]
            self.candidates = labels.all_present([*kept, *added])[:MOST_CANDIDATES]
            self.original, self.wrong = (labels.stored(each or "") for each in (self.original, self.wrong))
        return self

    def row(self) -> dict[str, object]:
        query = self.query
        stored = {"text": query.text, "tokens": query.tokens, "spans": query.spans, "targets": query.asked}
        stored |= {name: value for name, value in {"pair": query.pair, "options": query.options}.items() if value}
        context = query.context and vars(query.context)
        return vars(self) | {"query": stored, "text": query.marked_text, "context": context}

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Item":
        stored = json.loads(row["query"])
        spans = tuple((start, end) for start, end in stored["spans"])
        context = Context(**json.loads(row["context"])) if row["context"] else None
        tokens, asked, options = (tuple(stored.get(name, ())) for name in ("tokens", "targets", "options"))
        values: dict[str, Any] = {each.name: row[each.name] for each in fields(cls)}
        values |= {name: json.loads(row[name]) for name in ("candidates", "suppliers", "spellings")}
        values["query"] = Query(stored["text"], tokens, spans, asked, context, stored.get("pair", ""), options)
        return cls(**values)


def letters(text: str) -> str:
    """Text without the case and spacing in which copies of a sentence differ."""
    return "".join(text.casefold().split())


def item_uid(task: Task, query: Query, *around: str) -> str:
    """The same sentence with other text `around` it is another item."""
    return digest(task.name, *map(letters, (query.marked_text, *around)))


def role_hash(sentence: str, seed: int) -> float:
    """A number from 0 to 1 for a sentence. Where documents must stay whole, pass the document's name."""
    return uniform("role", seed, letters(sentence))


def role_of(sentence: str, seed: int, training_share: float) -> str:
    share = role_hash(sentence, seed)
    if share < training_share:
        return "training"
    return "calibration" if share < (1 + training_share) / 2 else "test"


def needed_for(usable_items: int, training_share: float) -> int:
    """About how many items it takes for this many not to be set aside for training."""
    return math.ceil(usable_items / (1 - training_share))


def get(study: Study, task: Task, uid: str) -> Item:
    return Item.from_row(study.db.execute("SELECT * FROM items WHERE uid = ?", [uid]).fetchone()).relabelled(
        task.labels
    )


def task_of(study: Study, uid: str) -> str | None:
    return study.value("SELECT task FROM items WHERE uid = ?", uid)


def of_task(study: Study, task: Task) -> list[Item]:
    rows = study.db.execute("SELECT * FROM items WHERE task = ? ORDER BY position", [task.name])
    return [Item.from_row(row).relabelled(task.labels) for row in rows]


def uids(study: Study) -> set[str]:
    return set(study.column("SELECT uid FROM items"))


def tasks(study: Study) -> list[Task]:
    """The tasks that have items, the default first."""
    names = set(study.column("SELECT DISTINCT task FROM rounds"))
    unknown = sorted(names - TASKS.keys())
    if unknown:
        raise CpTuiError(
            f"{study.path} has items of the task '{unknown[0]}', which this cp-tui lacks.",
            "Open it with the copy of cp-tui that made it.",
        )
    return [label_lists.bound(study, task) for task in TASKS.values() if task.name in names]


def first_task(study: Study | None) -> Task:
    """The task for a command that names none."""
    if study and (prepared := tasks(study)):
        return prepared[0]
    return label_lists.present(study) if study and study.settings.labels else WORD


def drawing_is_fixed(study: Study) -> bool:
    """Whether it has items that were drawn under its settings for context and words."""
    return any(task.takes_context for task in tasks(study))
