"""People's names: in any letter case, after a renaming, and across copies that may be pseudonymised."""

import getpass
import hmac
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from cp_tui import limits
from cp_tui.annotation.opinions import SIMULATED
from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.migrations import former_tables

CROWD = "(crowd)"
RESERVED_NAMES = {CROWD, *SIMULATED}
NAME_COLUMNS = ("annotator", "alias")
_PSEUDONYM = re.compile("annotator-[0-9a-f]{10}")


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def annotator_name(name: str) -> str:
    name = tidy_name(name)
    if name in SIMULATED:
        raise CpTuiError(f"The name {name} is kept for `cp-tui simulate`.")
    if not name or len(name) > limits.NAME_CHARACTERS or name == CROWD or not name.isprintable():
        raise CpTuiError(f"An annotator's name needs 1 to {limits.NAME_CHARACTERS} printable characters.")
    return name


def given_or_own(name: str | None) -> str:
    """None means the account's name."""
    try:
        return annotator_name(getpass.getuser() if name is None else name)
    except (KeyError, OSError) as error:
        raise CpTuiError("Your account has no name. Give one with --annotator.") from error


def pseudonym(secret: str, name: str) -> str:
    if name in RESERVED_NAMES:
        return name
    return f"annotator-{hmac.new(secret.encode(), name.encode(), 'sha256').hexdigest()[:10]}"


def marks(secret: str, name: str) -> set[str]:
    """The hashes that stand for an erased name. They also match the pseudonym that the name had."""
    return {digest("erased", code) for code in (pseudonym(secret, name), pseudonym(secret, name.casefold()))}


def is_marked(secret: str, erased: set[str], written: str) -> bool:
    """Whether a name or a pseudonym is among the erased."""
    return not erased.isdisjoint({*marks(secret, written), digest("erased", written)})


def columns(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Every table and column that holds names, in a file of any format."""
    sql = "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
    wanted = (*NAME_COLUMNS, *former_tables.NAME_COLUMNS)
    return [(table, column) for table, column in db.execute(sql).fetchall() if column in wanted]


def in_use(db: sqlite3.Connection) -> set[str]:
    found = (db.execute(f"SELECT DISTINCT {column} FROM {table}") for table, column in columns(db))
    return {name for rows in found for (name,) in rows if name}


def everyone(study: Study) -> set[str]:
    """The names of all who have answered, reviewed or been excluded."""
    sql = """SELECT DISTINCT annotator FROM judgments UNION SELECT annotator FROM exclusions
             UNION SELECT annotator FROM claims UNION SELECT annotator FROM sightings"""
    return set(study.column(sql))


class Directory:
    """Finds the person that a written name means."""

    def __init__(self, study: Study) -> None:
        settings = study.settings
        self._secret, self._erased = settings.secret, set(settings.erased)
        self._exact = dict(study.db.execute("SELECT * FROM aliases"))
        self._exact |= {name: name for name in everyone(study)}
        self._folded = {written.casefold(): self._exact[written] for written in sorted(self._exact)}

    def find(self, written: str) -> str | None:
        """Returns the person's name in the study, which is a pseudonym if their work was imported under one."""
        known = self._exact.get(written) or self._folded.get(written.casefold())
        return known or self._exact.get(pseudonym(self._secret, written))

    def is_erased(self, written: str) -> bool:
        return is_marked(self._secret, self._erased, written)

    def resolved(self, written: Iterable[str]) -> dict[str, str]:
        """The study's name for each written one. A newcomer keeps the first of their spellings."""
        first: dict[str, str] = {}
        return {name: self.find(name) or first.setdefault(name.casefold(), name) for name in written}


def excluded(study: Study) -> set[str]:
    return set(study.column("SELECT annotator FROM excluded"))


def admitted(study: Study, written: str) -> str:
    """Returns the name under which someone may work, and refuses anyone who was erased or excluded."""
    directory = Directory(study)
    if directory.is_erased(written):
        raise CpTuiError(
            f"The name {written} was erased from this study.", "To take part again, give another with --annotator."
        )
    name = directory.find(written) or written
    why = why_stopped(study, name)
    if why:
        raise CpTuiError(why)
    return name


def why_stopped(study: Study, name: str) -> str:
    """Says why a screen that is open under this name may take no more answers, or returns ""."""
    new = study.value("SELECT annotator FROM aliases WHERE alias = ?", name)
    if new:
        return f"Your name in this study is now {new}. Quit, and start again to go on."
    if study.value("SELECT 1 FROM excluded WHERE annotator = ?", name):
        return f"{name}'s part in this study has ended. Please speak to the lab lead."
    return ""


def has_pseudonyms(study: Study) -> bool:
    annotators = study.column("SELECT DISTINCT annotator FROM judgments")
    return any(map(_PSEUDONYM.fullmatch, annotators))


def take_aliases(study: Study, other: Study, renamed: Mapping[str, str], people: Set[str]) -> None:
    """Let each name from a copy lead to that person's name here, unless it is the name of one of the study's people."""
    for former, present in other.db.execute("SELECT alias, annotator FROM aliases").fetchall():
        here = renamed.get(present, present)
        for alias in {former, present} - {here} - people:
            study.insert("aliases", [{"alias": alias, "annotator": here}], "DO NOTHING")


def merged_elsewhere(study: Study, other: Study, renamed: Mapping[str, str]) -> list[tuple[str, str]]:
    """Pairs of this study's names that are one person in the other copy. The name that it kept comes second."""
    here = dict(study.db.execute("SELECT uid, annotator FROM judgments"))
    names_here: dict[str, set[str]] = defaultdict(set)
    for uid, name in other.db.execute("SELECT uid, annotator FROM judgments"):
        if uid in here:
            names_here[renamed.get(name, name)].add(here[uid])
    return [
        (former, kept)
        for kept, found in sorted(names_here.items())
        if kept in found
        for former in sorted(found - names_here.keys() - RESERVED_NAMES)
    ]


def matched(study: Study, other: Study) -> dict[str, str]:
    """This study's name for each person whom the other copy calls something else."""
    here, there = (dict(copy.db.execute("SELECT uid, annotator FROM judgments")) for copy in (study, other))
    ours, theirs = set(here.values()) - RESERVED_NAMES, set(there.values()) - RESERVED_NAMES
    directory, former = Directory(study), dict(other.db.execute("SELECT * FROM aliases").fetchall())
    names = {present: known for alias, present in former.items() if (known := directory.find(alias))}
    names |= {there[uid]: here[uid] for uid in here.keys() & there.keys()}
    names |= {name: known for name in theirs if (known := directory.find(name))}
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
