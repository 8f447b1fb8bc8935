"""Items that a lead has taken out of the queue and of every figure."""

from collections.abc import Iterable

from cp_tui.errors import CpTuiError
from cp_tui.study.storage.file import Study, new_uid

_SHORTEST_ID = 4
# A condition on a row of items.
IS_RETIRED = "ifnull((SELECT holds FROM retirements WHERE item = items.uid ORDER BY created_at DESC LIMIT 1), 0)"


def retired(study: Study) -> set[str]:
    sql = f"SELECT uid FROM items WHERE uid IN (SELECT item FROM retirements) AND {IS_RETIRED}"
    return {uid for (uid,) in study.db.execute(sql)}


def item_named(study: Study, written: str) -> str:
    """By its id, or the start of it."""
    start = written.strip().lower()
    found = study.db.execute(
        "SELECT uid FROM items WHERE substr(uid, 1, ?) = ? LIMIT 2", [len(start), start]
    ).fetchall()
    if len(found) != 1 or len(start) < _SHORTEST_ID:
        raise CpTuiError(
            f"'{written}' is not the id of {'just one' if found else 'an'} item.",
            "Ids are in `cp-tui review`'s heading, and in the column item of an export.",
        )
    return found[0][0]


def in_round(study: Study, uid: str) -> list[str]:
    return [item for (item,) in study.db.execute("SELECT uid FROM items WHERE round = ?", [uid])]


def judged(study: Study) -> set[str]:
    return {item for (item,) in study.db.execute("SELECT DISTINCT item FROM finished")}


def set_retired(study: Study, uids: Iterable[str], holds: bool) -> list[str]:
    """Returns those that changed."""
    with study.writing():
        already, stamp = retired(study), study.stamp("retirements", "created_at")
        changed = [uid for uid in dict.fromkeys(uids) if (uid in already) != holds]
        study.insert(
            "retirements", ({"uid": new_uid(), "item": uid, "holds": holds, "created_at": stamp} for uid in changed)
        )
        study.db.executemany("DELETE FROM claims WHERE item = ?", ([uid] for uid in changed))
        study.db.execute("DELETE FROM cursors")
    return changed
