"""The table `judgments`. Its rows are appended, and never changed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cp_tui.annotation.answers import Answer, read_answer
from cp_tui.annotation.opinions import REVIEW
from cp_tui.study.judgments import exposures
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

OWN_ANSWER = f"stage != '{REVIEW}' AND NOT set_aside"
# One person's answers to one item, the oldest first. A corpus's are settled by time alone, even from two copies.
IN_ORDER = "iif(unit IS NULL, revision, 0), created_at, uid"


def read(study: Study, rest: str, *parameters: object, **named: object) -> Iterator[Judgment]:
    """`rest` is the SQL that follows the table's name."""
    rows = study.db.execute(f"SELECT judgments.* FROM judgments {rest}", named or parameters)
    return map(Judgment.from_row, rows)


def append(study: Study, judgment: Judgment) -> None:
    """Store a judgment as its annotator's next revision, marked as informed if they have seen another answer."""
    pair = (judgment.item, judgment.annotator)
    with study.writing():
        last = study.value("SELECT max(revision) FROM judgments WHERE item = ? AND annotator = ?", *pair)
        judgment.revision = (last or 0) + 1
        judgment.informed = judgment.is_a_review or exposures.has_seen(study, *pair)
        study.insert("judgments", [judgment.as_row()])


def has(study: Study, uid: str) -> bool:
    return bool(study.value("SELECT 1 FROM judgments WHERE uid = ?", uid))


def latest(study: Study, item: str, annotator: str) -> Judgment | None:
    """Someone's present answer to an item."""
    given = list(read(study, f"WHERE item = ? AND annotator = ? AND {OWN_ANSWER} ORDER BY {IN_ORDER}", item, annotator))
    return given[-1] if given else None


def next_time(study: Study) -> str:
    """A time that is later than every judgment's, even if some clock ran fast."""
    return study.stamp("judgments", "created_at")


def last_number(study: Study) -> int:
    return study.value("SELECT ifnull(max(rowid), 0) FROM judgments")


def added_since(study: Study, item: str, number: int) -> list[Judgment]:
    """The judgments of an item that came after `last_number` was `number`."""
    return list(read(study, "WHERE item = ? AND +rowid > ?", item, number))


def count_and_last_time(study: Study) -> tuple[int, str | None]:
    count, last = study.db.execute("SELECT count(*), max(created_at) FROM judgments").fetchone()
    return count, last


class OwnAnswers(NamedTuple):
    """One person's answers to the rounds of a task, or to the corpus if `task` is None."""

    study: Study
    annotator: str
    task: Task | None

    @property
    def _where(self) -> str:
        asked = "(SELECT task FROM items WHERE uid = item) = :task" if self.task else "unit NOT NULL"
        return f"WHERE annotator = :name AND {asked} AND {OWN_ANSWER}"

    @property
    def _named(self) -> dict[str, Any]:
        return {"name": self.annotator, "task": self.task.name if self.task else None}

    @property
    def _questions(self) -> str:
        return f"SELECT item FROM judgments {self._where} AND edit = 0 ORDER BY rowid DESC"

    def item_count(self) -> int:
        if self.task:  # This index gives the count at once, which every start of the screen needs.
            return self.study.value(
                "SELECT count(*) FROM finished WHERE annotator = :name AND task = :task", **self._named
            )
        return self.study.value(f"SELECT count(DISTINCT item) FROM judgments {self._where} AND edit = 0", **self._named)

    def answers(self) -> list[tuple[str, Answer]]:
        """Each with its item, changes among them, in the order in which they were given."""
        rows = self.study.db.execute(
            f"SELECT item, answer FROM judgments {self._where} ORDER BY created_at", self._named
        )
        return [(item, read_answer(answer)) for item, answer in rows]

    def has_answered(self, item: str) -> bool:
        sql = f"SELECT 1 FROM judgments WHERE item = ? AND annotator = ? AND {OWN_ANSWER}"
        return bool(self.study.value(sql, item, self.annotator))

    def item_asked(self, back: int) -> str | None:
        """The item that they were asked about `back` questions ago, counting from 1."""
        return self.study.value(f"{self._questions} LIMIT 1 OFFSET :skipped", skipped=back - 1, **self._named)

    def items_asked(self, count: int) -> list[str]:
        """The last so many, the latest first."""
        rows = self.study.db.execute(f"{self._questions} LIMIT :count", self._named | {"count": count})
        return [item for (item,) in rows]

    def latest_first(self) -> list[tuple[int, Judgment]]:
        """Their present answer to each item, with the number that `item_asked` finds it by."""
        present = {each.item: each for each in read(self.study, f"{self._where} ORDER BY {IN_ORDER}", **self._named)}
        asked = self.study.db.execute(self._questions, self._named)
        return [(back, present.pop(item)) for back, (item,) in enumerate(asked, start=1) if item in present]
