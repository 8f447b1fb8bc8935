"""The table `exposures`: who has seen an item's known answer, or what their colleagues said about it."""

from collections import defaultdict
from collections.abc import Iterable

from cp_tui.study.storage.file import Study

ORIGINAL, COLLEAGUES = KINDS = ("original", "colleagues")


def record(study: Study, annotator: str, items: Iterable[str], kind: str) -> None:
    with study.writing():
        seen_at = study.stamp("judgments", "created_at")
        for item in items:
            row = {"item": item, "annotator": annotator, "kind": kind, "created_at": seen_at}
            study.insert("exposures", [row], "DO NOTHING")
            # Their answer could no longer count, so a place that they hold in a round goes back to everyone.
            if study.db.execute("DELETE FROM claims WHERE item = ? AND annotator = ?", [item, annotator]).rowcount:
                study.db.execute("DELETE FROM cursors")


def has_seen(study: Study, item: str, annotator: str) -> bool:
    return bool(study.value("SELECT 1 FROM exposures WHERE item = ? AND annotator = ?", item, annotator))


def seen_by(study: Study, annotator: str) -> set[str]:
    return set(study.column("SELECT item FROM exposures WHERE annotator = ?", annotator))


def names_by_item(study: Study) -> dict[str, list[str]]:
    names = defaultdict(list)
    for item, name in study.db.execute("SELECT DISTINCT item, annotator FROM exposures"):
        names[item].append(name)
    return dict(names)
