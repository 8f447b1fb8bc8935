"""`simulate`: answering a corpus's queue from known labels, just as people at the screen would."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.labelling.models import tuning
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.reading import first_reading
from cp_tui.labelling.results import LabellingStatus
from cp_tui.labelling.simulation.columns import read_as_the_study_did
from cp_tui.labelling.simulation.known_answers import KnownAnswers
from cp_tui.labelling.status.progress import labelling_status
from cp_tui.notices import say
from cp_tui.requests import StudyRequest, labels_in
from cp_tui.study.labelling import corpus, opinions, queue, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import Waiting
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import task_named
from cp_tui.text.display import counted

_IN_A_TRANSACTION = 500


@dataclass(frozen=True, kw_only=True)
class SimulateRequest(StudyRequest):
    file: Path
    how: ReadOptions = field(default_factory=ReadOptions)
    labels_file: Path | None = None  # It is only checked against the study's labels.
    slips: float = 0.0
    stop_after: int | None = None


class Simulated(NamedTuple):
    answers: int  # counting any skips
    status: LabellingStatus


def simulate(request: SimulateRequest) -> Simulated:
    with request.open() as study:
        labelling, planner, given = corpus.require(study), Planner(study), 0
        if request.labels_file:
            labels_in(study, request.labels_file, task_named(labelling.task.name))
        known = _known_answers(study, labelling, request)
        differing = known.differing(LabellingState(study).repeats)
        if differing:
            say(
                f"Rows whose known label differs from that of an identical earlier row: {differing:,}. "
                "Identical rows are asked about once, so each gets the first one's."
            )
        if waiting.progress(study).stage != FINISHED:
            _protect_people(study)
        first_reading.read_the_rest(study)
        checkers = [CorpusSitting(study, labelling, name) for name in SIMULATED]
        piloting = [] if opinions.has_peoples(study) else checkers[:2]  # People's agreement must stay their own.
        can_tune = True
        while (ahead := waiting.progress(study)).stage != FINISHED and given != request.stop_after:
            say(
                f"{ahead.stage.capitalize()}: {given:,} answered, about {ahead.remaining.expected:,} left", routine=True
            )
            most = min(_IN_A_TRANSACTION, request.stop_after - given) if request.stop_after else _IN_A_TRANSACTION
            before = given
            with study.writing():
                for number, checker, asked in islice(_turns(study, checkers, piloting), most):
                    checker.record(checker.draft_of(asked), known.opinion(asked.unit, number))
                    given += 1
            if given == before:
                can_tune = can_tune and _has_tuned_if_due(study)
                planner.take_a_step_if_due()
        if known.lacking:
            say(f"{request.file} has too few votes for {counted(known.lacking, 'opinion')}, which became skips.")
        return Simulated(given, labelling_status(study))


def _known_answers(study: Study, labelling: Labelling, request: SimulateRequest) -> KnownAnswers:
    settings, how = study.settings, request.how
    if how.sheet is None and request.file.name == labelling.file:
        how = replace(how, sheet=settings.file_sheet or None)

    def read(how: ReadOptions) -> KnownAnswers:
        return KnownAnswers(study, labelling, request.file, how, request.slips)

    return read_as_the_study_did(read, how, settings.file_columns, labelling.audit)


def _has_tuned_if_due(study: Study) -> bool:
    """People would not wait for this, but then no two runs would be the same."""
    try:
        with gpu_faults_explained():
            tuning.tune_if_due(study)
    except CpTuiError as error:
        say(f"{error} The quick head carries on alone.")
        return False
    return True


def _protect_people(study: Study) -> None:
    if study.is_open_elsewhere:
        raise CpTuiError(
            f"Somebody has {study.path} open, and simulated answers would mix with theirs. Nothing was changed.",
            "Run this when they have quit, or on a copy from `cp-tui backup COPY.db`.",
        )
    if opinions.has_peoples(study) or not opinions.has_simulated(study):
        say(f"The study as it stands, before these simulated answers, is kept in {backups.back_up(study.path)}.")


def _turns(
    study: Study, checkers: list[CorpusSitting], piloting: list[CorpusSitting]
) -> Iterator[tuple[int, CorpusSitting, Waiting]]:
    """Each opinion to give, with its number among its unit's, until the learner is due."""
    while True:
        pilots = [
            (asked.unit, it) for it, checker in enumerate(piloting) for asked in islice(checker.pilot().values(), 1)
        ]
        if pilots:
            unit, number = min(pilots)
            yield number, checkers[number], checkers[number].pilot()[unit]
        elif not waiting.progress(study).wants_a_step and (asked := queue.first(study)):
            barred = waiting.barred_from(study, asked.unit)
            free = [each for each in (*checkers[len(barred) :], *checkers) if each.annotator not in barred]
            yield len(barred), free[0], asked
        else:
            return
