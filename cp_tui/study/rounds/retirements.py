"""Items that a lead has taken out of the queue and of every figure."""

from collections.abc import Iterable

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study, new_uid

_SHORTEST_ID = 4
# This SQL condition applies to a row of the table `items`.
IS_RETIRED = "ifnull((SELECT holds FROM retirements WHERE item = items.uid ORDER BY created_at DESC LIMIT 1), 0)"


def retired(study: Study) -> set[str]:
    return set(study.column("SELECT item FROM retired"))


def item_named(study: Study, written: str) -> str:
    """Finds an item by its id, or by the start of its id."""
    start = written.strip().lower()
    found = study.column("SELECT uid FROM items WHERE substr(uid, 1, ?) = ? LIMIT 2", len(start), start)
    if len(found) != 1 or len(start) < _SHORTEST_ID:
        raise CpTuiError(
            f"'{written}' is not the id of {'just one' if found else 'an'} item.",
            "Ids are in `cp-tui review`'s heading, and in the column item of an export.",
        )
    return found[0]


def in_round(study: Study, uid: str) -> list[str]:
    return study.column("SELECT uid FROM items WHERE round = ?", uid)


def judged(study: Study) -> set[str]:
    return set(study.column("SELECT DISTINCT item FROM finished"))


def set_retired(study: Study, uids: Iterable[str], holds: bool) -> list[str]:
    """Retires items or brings them back, and returns the uids of those that changed."""
    with study.writing():
        already, stamp = retired(study), study.stamp("retirements", "created_at")
        changed = [uid for uid in dict.fromkeys(uids) if (uid in already) != holds]
        rows = ({"uid": new_uid(), "item": uid, "holds": holds, "created_at": stamp} for uid in changed)
        study.insert("retirements", rows)
        study.db.executemany("DELETE FROM claims WHERE item = ?", ([uid] for uid in changed))
        study.db.execute("DELETE FROM cursors")
    return changed
