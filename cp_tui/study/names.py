"""People's names across copies of a study, some of which may be pseudonymised."""

import hmac
import re

from cp_tui.errors import CpTuiError
from cp_tui.study.file import Study
from cp_tui.study.judgments import RESERVED_NAMES

NAME_COLUMNS = ("annotator", "reviewer")
_PSEUDONYM = re.compile("annotator-[0-9a-f]{10}")
_SIGNED_ROWS = """SELECT uid, annotator FROM judgments UNION ALL SELECT uid, annotator FROM verdicts
                  UNION ALL SELECT uid, reviewer FROM resolutions"""
_ANNOTATORS = "SELECT annotator FROM finished UNION ALL SELECT annotator FROM verdicts"


def pseudonym(secret: str, name: str) -> str:
    if name in RESERVED_NAMES:
        return name
    return f"annotator-{hmac.new(secret.encode(), name.encode(), 'sha256').hexdigest()[:10]}"


def known_as(study: Study, name: str) -> str:
    """Someone whose work came here under a pseudonym goes on under it."""
    code = pseudonym(study.settings.secret, name)
    return code if study.value(f"SELECT 1 FROM ({_ANNOTATORS}) WHERE annotator = ?", code) else name


def has_pseudonyms(study: Study) -> bool:
    return any(
        _PSEUDONYM.fullmatch(name) for (name,) in study.db.execute(f"SELECT DISTINCT annotator FROM ({_ANNOTATORS})")
    )


def matched(study: Study, other: Study) -> dict[str, str]:
    """This study's name for each person whom the other copy calls something else."""
    here, there = (dict(copy.db.execute(_SIGNED_ROWS).fetchall()) for copy in (study, other))
    ours, theirs = set(here.values()) - RESERVED_NAMES, set(there.values()) - RESERVED_NAMES
    names = {there[uid]: here[uid] for uid in here.keys() & there.keys()}
    names |= {name: name for name in ours & theirs}
    names |= {code: name for name in ours if (code := pseudonym(study.settings.secret, name)) in theirs}
    names |= {name: code for name in theirs if (code := pseudonym(other.settings.secret, name)) in ours}
    kinds_here = {bool(_PSEUDONYM.fullmatch(name)) for name in ours - set(names.values())}
    kinds_there = {bool(_PSEUDONYM.fullmatch(name)) for name in theirs - names.keys()}
    if any((not is_code) in kinds_here for is_code in kinds_there):
        raise CpTuiError(
            "One copy has pseudonyms where the other has names, so one person could be counted as two.",
            "Merge exports made without --pseudonymise, or import this one into a new study.",
        )
    return names
