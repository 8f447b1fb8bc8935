"""A stored calibration is withdrawn for as long as what it rests on does not count. Nothing is deleted."""

from typing import NamedTuple

from cp_tui.study.rounds.retirements import IS_RETIRED
from cp_tui.study.storage.file import Study

# Without this share of its items, a 90% calibration still covers 89.5% of the rest. So one broken item changes nothing.
_MOST_RETIRED = 0.05
_JUDGMENTS_USED = """FROM calibrations, json_each(judgment_ids) AS used
                     CROSS JOIN judgments ON judgments.uid = used.value WHERE calibrations.uid = ?"""


class Withdrawal(NamedTuple):
    version: int
    reason: str
    remedy: str

    @property
    def cause(self) -> str:
        return f"Calibration {self.version} is withdrawn, since {self.reason}."

    @property
    def message(self) -> str:
        return f"{self.cause} {self.remedy}"


def of(study: Study, uid: str) -> Withdrawal | None:
    """Why the calibration with this uid may not be used, or None if it may."""
    found = _for_exclusions(study, uid) or _for_merges(study, uid) or _for_retirements(study, uid)
    if not found:
        return None
    reason, undoing = found
    sql = "SELECT version, task, target FROM calibrations WHERE uid = ?"
    version, task, target = study.db.execute(sql, [uid]).fetchone()
    remedy = f"`cp-tui recalibrate --task {task} --target {target}` makes a new one"
    return Withdrawal(version, reason, f"{remedy}, and {undoing} brings this one back." if undoing else f"{remedy}.")


def every(study: Study) -> dict[str, Withdrawal]:
    """The withdrawn calibrations, by uid."""
    found = ((uid, of(study, uid)) for uid in study.column("SELECT uid FROM calibrations ORDER BY version"))
    return {uid: withdrawal for uid, withdrawal in found if withdrawal}


def _has_rows(study: Study, table: str) -> bool:
    """The screen asks about its calibration for every item, and most studies have nothing to look for."""
    return bool(study.value(f"SELECT 1 FROM {table} LIMIT 1"))


def _for_exclusions(study: Study, uid: str) -> tuple[str, str] | None:
    """Like the two functions below, it returns a reason and the command that undoes it, if there is a reason."""
    if not _has_rows(study, "excluded"):
        return None
    people = study.column(f"SELECT DISTINCT annotator {_JUDGMENTS_USED} AND annotator IN excluded ORDER BY 1", uid)
    if not people:
        return None
    who = f"{' and '.join(people)}, who {'is' if len(people) == 1 else 'are'} excluded"
    return f"it rests on answers by {who}", "`cp-tui annotators --include NAME`"


def _for_merges(study: Study, uid: str) -> tuple[str, str] | None:
    """Only a merge, of two names or of two copies, marks a judgment as informed after it has counted."""
    has_merged = _has_rows(study, "aliases") or _has_rows(study, "judgments WHERE set_aside")
    if has_merged and study.value(f"SELECT 1 {_JUDGMENTS_USED} AND informed LIMIT 1", uid):
        return "it counts an answer by someone who had already answered that item, or had seen another answer", ""
    return None


def _for_retirements(study: Study, uid: str) -> tuple[str, str] | None:
    if not _has_rows(study, "retirements"):
        return None
    sql = f"""SELECT count(*), total({IS_RETIRED})
              FROM calibrations, json_each(item_ids) AS used CROSS JOIN items ON items.uid = used.value
              WHERE calibrations.uid = ?"""
    used, retired = study.db.execute(sql, [uid]).fetchone()
    # A model's threshold may rest on only some of the items, and all of the retired ones may be among those.
    fewest = study.value("SELECT min(items) FROM calibration_scores WHERE calibration = ?", uid)
    if retired <= _MOST_RETIRED * min(used, fewest or used):
        return None
    return f"{retired:,.0f} of its {used:,} items have been retired", "`cp-tui retire --undo` with those items"
