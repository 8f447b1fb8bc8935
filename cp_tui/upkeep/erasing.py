"""Erasing someone who has withdrawn their consent, from a study and from all the copies that it knows of."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.requests import StudyRequest
from cp_tui.study.answering import unsaved
from cp_tui.study.labelling import waiting
from cp_tui.study.people import erasure, names
from cp_tui.study.storage import backups
from cp_tui.study.storage.whereabouts import Whereabouts
from cp_tui.upkeep.leftovers import Sweep

Aliases = list[tuple[str, str]]  # each former name with the present one


@dataclass
class Erasing:
    study: Path
    secret: str
    names: set[str]  # every name that the person has had in any copy of the study
    copies: list[Path]
    failures: dict[Path, str | None] = field(default_factory=dict)
    out_of_reach: list[Path] = field(default_factory=list)  # exports, reports, and named backups that have moved


def find(request: StudyRequest, who: str) -> Erasing:
    """Lists everything that `erase` would remove, so that a person can confirm it first."""
    written = who if who in names.RESERVED_NAMES else names.annotator_name(who)
    with request.open() as study:
        path, secret, directory = study.path, study.settings.secret, names.Directory(study)
        if study.refusal:
            raise study.refusal
        waiting.bring_up_to_date(study)
    backups.require_idle(path)
    copies, (here, aliases_here) = backups.every_copy(path), erasure.names_in(path)
    known, aliases = set(here), dict[Path, Aliases]()
    for file in copies:
        with suppress(CpTuiError, OSError):  # Erasing it will say what is wrong.
            in_use, aliases[file] = erasure.names_in(file)
            known |= in_use
    elsewhere, pseudonym = list(chain(*aliases.values())), names.pseudonym(secret, written)
    theirs = {name for name in known if name.casefold() == written.casefold() or name == pseudonym}
    if not theirs & here:  # It is a name that they have only in some copy.
        theirs = _with_linked_names(theirs, elsewhere)
    if not theirs and not directory.is_erased(written):
        raise CpTuiError(
            f"Nobody in the study or its backups is called '{written}'.", "`cp-tui annotators` lists the names."
        )
    # The study itself says who is who. A copy may hold a merge of two people that was undone.
    others = here - _with_linked_names(theirs, aliases_here)
    theirs = _with_linked_names(theirs, [*aliases_here, *(pair for pair in elsewhere if others.isdisjoint(pair))])
    plan = Erasing(path, secret, theirs or {written}, copies)
    for file, pairs in aliases.items():
        merged = others & _with_linked_names(theirs, pairs)
        if merged:
            plan.failures[file] = f"it has them merged with {min(merged)}, who is someone else in the study"
    return plan


def _with_linked_names(start: set[str], aliases: Aliases) -> set[str]:
    found = set(start)
    while linked := {name for pair in aliases if found.intersection(pair) for name in pair} - found:
        found |= linked
    return found


def erase(plan: Erasing) -> erasure.Erased:
    """Copies that cannot be cleaned are added to the plan's failures, and it can be run again for those."""
    backups.require_idle(plan.study)
    marks = {mark for name in plan.names for mark in names.marks(plan.secret, name)}
    erased = erasure.erase_file(plan.study, plan.names, marks)
    all_marks = set(erasure.marks_in(plan.study)[1])  # A copy may still have someone who was erased earlier.
    for file in [each for each in plan.copies if each not in plan.failures]:
        try:
            backups.require_idle(file)
            earlier = {name for name in erasure.names_in(file)[0] if names.is_marked(plan.secret, all_marks, name)}
            erasure.erase_file(file, plan.names | earlier, all_marks)
        except (CpTuiError, OSError) as error:
            plan.failures[file] = error.cause if isinstance(error, CpTuiError) else error.strerror
    for name in plan.names:
        unsaved.discard(plan.secret, name)
    whereabouts = Whereabouts(plan.study)
    other_studies = whereabouts.related_studies()
    plan.failures |= _still_in(other_studies, plan.names)
    leftovers = Sweep(plan.study, plan.secret, plan.names, [*plan.copies, *other_studies]).run()
    plan.failures |= leftovers.failures
    plan.out_of_reach = [*leftovers.outputs, *whereabouts.missing_backups()]
    return erased


def _still_in(studies: list[Path], theirs: set[str]) -> dict[Path, str]:
    """A copy that may be a study of its own is changed only by a command that names it."""
    failures = {}
    for study in studies:
        for file in (study, *backups.folder(study).glob("*.db")):
            try:
                found = erasure.names_in(file)[0] & theirs
            except (CpTuiError, OSError):
                found = theirs
            if found:
                command = paths.command_on(study, "annotators", "--erase", min(found))
                failures[study] = f"it may be a study of its own, so run `{command}`"
    return failures


def erase_again(path: Path) -> int:
    """After a restore, erase everyone who was erased from the study since. Returns the number of answers."""
    path = path.resolve()
    secret, own = erasure.marks_in(path)
    marks: set[str] = set()
    for copy in Whereabouts(path).own_backups():
        with suppress(CpTuiError, OSError):
            theirs, found = erasure.marks_in(copy)
            marks.update(found if theirs == secret else ())
    if marks <= set(own):
        return 0
    marked = {name for name in erasure.names_in(path)[0] if names.is_marked(secret, marks, name)}
    return erasure.erase_file(path, marked, marks).answers
