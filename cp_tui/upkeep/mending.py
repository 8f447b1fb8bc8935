"""`annotators` and `retire`: mending who counts in a study, and which items do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.requests import StudyRequest, back_up_first
from cp_tui.sets import withdrawing
from cp_tui.sets.trial import analysis
from cp_tui.study.judgments import work
from cp_tui.study.judgments.work import Person
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.people import names, roster
from cp_tui.study.rounds import items, judgments, models, retirements, reviews, rounds
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study


class Renamed(NamedTuple):
    old: str
    new: str
    merged: bool  # Someone had the new name already.
    judged_twice: int  # the number of items judged under both names


@dataclass(frozen=True, kw_only=True)
class RetireRequest(StudyRequest):
    ids: Sequence[str] = ()
    number: int | None = None  # of a round
    flagged: bool = False
    unjudged: bool = False
    undo: bool = False


def people(request: StudyRequest, exclude: Sequence[str], include: Sequence[str]) -> list[Person]:
    """Excludes and includes the named people, and returns them. If none is named, it returns everyone."""
    with request.open() as study:
        wanted = {roster.named(study, name): name in exclude for name in (*include, *exclude)}
        if wanted:
            back_up_first(study)
            with withdrawing.announced(study), study.writing():
                waiting.bring_up_to_date(study)
                for name, holds in wanted.items():
                    roster.set_excluded(study, name, holds)
            _tell_of_adapters(study, [name for name, holds in wanted.items() if holds])
        return [person for person in work.everyone(study) if not wanted or person.name in wanted]


def _tell_of_adapters(study: Study, excluded: Sequence[str]) -> None:
    """A set keeps its promise whatever its model learned from, so an adapter stays. It may only be a worse model."""
    for task in items.tasks(study):
        if not excluded or ADAPTER not in models.current(study, task):
            continue
        for_training = set(models.current(study, task)[ADAPTER].learned_from)
        if any(each.annotator in excluded and each.item in for_training for each in judgments.history(study, task)):
            say(
                "The adapter may have learned from their answers, which can make its sets larger but no less valid. "
                f"`cp-tui train adapter --task {task.name}` fits it again without them."
            )


def rename(request: StudyRequest, old: str, new: str) -> Renamed:
    with request.open() as study:
        old, new, directory = roster.named(study, old), names.annotator_name(new), names.Directory(study)
        if directory.is_erased(new):
            raise CpTuiError(f"The name {new} was erased from this study.", "Choose another.")
        other = directory.find(new)
        merged = other not in (None, old)
        new = other if other and merged else new
        if new == old:
            raise CpTuiError(f"{old} has that name already.")
        back_up_first(study)
        with withdrawing.announced(study), study.writing():
            waiting.bring_up_to_date(study)
            return Renamed(old, new, merged, roster.rename(study, old, new))


def retire(request: RetireRequest) -> tuple[int, int]:
    """Returns how many items were retired or brought back, and how many of those had been judged."""
    if not (request.ids or request.number or request.flagged):
        raise CpTuiError("Say which items: --item ID, --round N or --flagged.")
    with request.open() as study:
        labelling = corpus.find(study)
        if labelling and not items.tasks(study):
            raise CpTuiError(
                f"Only a round's items can be retired, since a certificate is about every {labelling.noun} of "
                "its corpus.",
                f"`cp-tui review` gives a flagged {labelling.noun} its label.",
            )
        judged, chosen = retirements.judged(study), [retirements.item_named(study, each) for each in request.ids]
        chosen += retirements.in_round(study, rounds.numbered(study, request.number).uid) if request.number else []
        chosen += reviews.flagged(study) if request.flagged else []
        back_up_first(study)
        wanted = (uid for uid in chosen if not request.unjudged or uid not in judged)
        with withdrawing.announced(study):
            changed = retirements.set_retired(study, wanted, not request.undo)
        _warn_of_trials_cut_short(study)
    return len(changed), len(judged.intersection(changed))


def _warn_of_trials_cut_short(study: Study) -> None:
    for task in items.tasks(study):
        trials = [each for each in rounds.of_task(study, task) if each.trial]
        if not trials:
            continue
        snapshot = Snapshot.take(study, task)
        for each in trials:
            if analysis.is_cut_short(snapshot, each):
                say(f"The trial in round {each.number} is cut short, so its results will stay provisional.")
