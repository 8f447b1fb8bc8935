"""`annotators` and `retire`: mending who counts in a study, and which items do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.people import names, roster
from cp_tui.study.people.roster import Person
from cp_tui.study.rounds import calibrations, retirements, reviews, rounds
from cp_tui.workflows.requests import StudyRequest, back_up_first


@dataclass(frozen=True, kw_only=True)
class PeopleRequest(StudyRequest):
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class RenameRequest(StudyRequest):
    old: str
    new: str


class Renamed(NamedTuple):
    old: str
    new: str
    merged: bool  # Someone had the new name already.
    judged_twice: int  # items


@dataclass(frozen=True, kw_only=True)
class RetireRequest(StudyRequest):
    ids: Sequence[str] = ()
    number: int | None = None  # of a round
    flagged: bool = False
    unjudged: bool = False
    undo: bool = False


class Retired(NamedTuple):
    items: int
    judged: int  # among them


def people(request: PeopleRequest) -> list[Person]:
    """Everyone in the study, or if the request excludes or includes some, only those."""
    with request.open() as study:
        wanted = {roster.named(study, name): name in request.exclude for name in (*request.include, *request.exclude)}
        if wanted:
            back_up_first(study)
            with study.writing():
                for name, holds in wanted.items():
                    roster.set_excluded(study, name, holds)
            if any(version.from_study for version in calibrations.versions(study)):
                say("Stored calibrations are as they were made. Run `cp-tui recalibrate` for the screen and `fill`.")
        return [person for person in roster.every(study) if not wanted or person.name in wanted]


def rename(request: RenameRequest) -> Renamed:
    with request.open() as study:
        old, new, directory = (
            roster.named(study, request.old),
            names.annotator_name(request.new),
            names.Directory(study),
        )
        if directory.is_erased(new):
            raise CpTuiError(f"The name {new} was erased from this study.", "Choose another.")
        other = directory.find(new)
        merged = other not in (None, old)
        if (new := other if other and merged else new) == old:
            raise CpTuiError(f"{old} has that name already.")
        back_up_first(study)
        return Renamed(old, new, merged, roster.rename(study, old, new))


def retire(request: RetireRequest) -> Retired:
    if not (request.ids or request.number or request.flagged):
        raise CpTuiError("Say which items: --item ID, --round N or --flagged.")
    with request.open() as study:
        judged, chosen = retirements.judged(study), [retirements.item_named(study, each) for each in request.ids]
        chosen += retirements.in_round(study, rounds.numbered(study, request.number).uid) if request.number else []
        chosen += reviews.flagged(study) if request.flagged else []
        back_up_first(study)
        wanted = (uid for uid in chosen if not request.unjudged or uid not in judged)
        changed = retirements.set_retired(study, wanted, not request.undo)
    return Retired(len(changed), len(judged.intersection(changed)))
