"""The judgments of a round's items: storing them, and finding those that count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import REVIEW
from cp_tui.seeding import digest
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


def _content(judgment: Judgment) -> tuple:
    weights = {**judgment.unaided, "": judgment.shown.get("unanswered", 0)}
    rounded = {label: f"{weight:.9g}" for label, weight in weights.items()}
    return judgment.outcome, set(judgment.typed), rounded, judgment.picked, judgment.none_unrecorded


def unless_repeated(study: Study, task: Task, imported: Judgment) -> Judgment | None:
    """The judgment to store, or None if it repeats that annotator's last import of the item."""
    rest = "WHERE item = ? AND annotator = ? AND mode = ? ORDER BY revision, created_at"
    earlier = list(stored.read(study, rest, imported.item, imported.annotator, Mode.IMPORT))
    if earlier and _content(earlier[-1].as_counted(task.labels)) == _content(imported):
        return None
    if stored.has(study, imported.uid):
        return replace(imported, uid=digest(imported.uid, *(judgment.uid for judgment in earlier)))
    return imported


def append(study: Study, judgment: Judgment) -> None:
    """Store a judgment, and take its item out of what waits for its annotator."""
    pair = (judgment.item, judgment.annotator)
    with study.writing():
        earlier = stored.latest(study, *pair)
        if earlier:
            is_asked_again = study.value("SELECT 1 FROM second_looks WHERE item = ? AND annotator = ?", *pair)
            judgment.surplus = earlier.surplus
            judgment.edit = not is_asked_again
        stored.append(study, judgment)
        for table in ("claims", "sightings", "second_looks"):
            study.db.execute(f"DELETE FROM {table} WHERE item = ? AND annotator = ?", pair)


def history(study: Study, task: Task) -> Iterator[Judgment]:
    """Yields every revision of annotators' judgments for a task, the older first."""
    rest = """JOIN items ON items.uid = item WHERE task = ? AND stage != ?
              ORDER BY position, annotator, revision, created_at, judgments.uid"""
    return stored.read(study, rest, task.name, REVIEW)


def counted_history(study: Study, task: Task) -> Iterator[Judgment]:
    """Every revision but those of excluded people, with written answers read by today's rules."""
    excluded = names.excluded(study)
    return (each.as_counted(task.labels) for each in history(study, task) if each.annotator not in excluded)


def counting(revisions: Iterable[Judgment]) -> dict[str, list[Judgment]]:
    """Returns, by item, each annotator's last answer from before they saw the original or a colleague's."""
    last: dict[str, dict[str, Judgment]] = defaultdict(dict)
    for judgment in revisions:
        if not judgment.informed and not judgment.surplus:
            last[judgment.item][judgment.annotator] = judgment
    return {item: list(by_annotator.values()) for item, by_annotator in last.items()}
