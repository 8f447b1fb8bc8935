"""`simulate`: answering a corpus's queue from known labels, just as a person at the screen would."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cp_tui.annotation.answers import SKIPPED, Answer, OneLabel
from cp_tui.annotation.opinions import SIMULATED
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.labelling_status import labelling_status
from cp_tui.evaluation.results.corpus_status import LabellingStatus
from cp_tui.formats import format_for
from cp_tui.labelling.planner import Planner
from cp_tui.notices import Listener, listening, say
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text.display import shortened
from cp_tui.workflows.requests import StudyRequest

_IN_A_TRANSACTION = 500


@dataclass(frozen=True, kw_only=True)
class SimulateRequest(StudyRequest):
    file: Path
    how: ReadOptions = field(default_factory=ReadOptions)


class Simulated(NamedTuple):
    answers: int  # counting any skips
    status: LabellingStatus


def simulate(request: SimulateRequest) -> Simulated:
    with request.open() as study:
        labelling, planner = corpus.require(study), Planner(study)
        known = _known_answers(study, labelling, request)
        with closing(CorpusSitting(study, labelling, SIMULATED)) as sitting:
            if opinions.seconds_by_name(study) and sitting.progress.stage != FINISHED:
                say(f"People's answers so far are also kept, with no simulated ones, in {backups.back_up(study.path)}.")
            before = sitting.judged
            while (ahead := sitting.progress).stage != FINISHED:
                done = f"{sitting.judged - before:,} answered, {ahead.remaining_in_words} left"
                say(f"{ahead.stage.capitalize()}: {done}", routine=True)
                if ahead.wants_a_step:
                    planner.take_a_step_if_due()
                elif not _answer_some(sitting, known):
                    left = f"The {labelling.noun}s that are left are on someone's screen."
                    raise CpTuiError(left, "Run this again when they quit.")
        return Simulated(sitting.judged - before, labelling_status(study))


def _known_answers(study: Study, labelling: Labelling, request: SimulateRequest) -> list[Answer]:
    """Each unit's answer in the file, which may have more documents, in any order. One with no label is skipped."""
    file, labels, by_parts = request.file, labelling.task.labels, defaultdict(list)
    with listening(Listener()):  # What `label` says about a file is of no use here.
        for document in format_for(file, labelling.task).read(file, labelling.task, request.how, with_labels=True):
            by_parts["\t".join(document.parts)].append(document.labels_in(labels.column))
    cells: list[str] = []
    for number, document in enumerate(corpus.documents(study, labelling), start=1):
        if not (uses := by_parts.get("\t".join(document.parts))):
            noun, start = labelling.format.document, shortened(" ".join(document.parts), 60)
            raise CpTuiError(
                f"{file} lacks {noun} {number:,} of {labelling.file}, which starts: {start}",
                f"\nIt must hold every {noun}, with the same words.",
            )
        cells += uses.pop(0) if len(uses) > 1 else uses[0]
    answers = {cell: OneLabel(labels.read(cell)) if cell else SKIPPED for cell in set(cells)}
    return [answers[cell] for cell in cells]


def _answer_some(sitting: CorpusSitting, known: Sequence[Answer]) -> int:
    answered = 0
    with sitting.study.writing():
        draft = sitting.next()
        while draft and answered < _IN_A_TRANSACTION and not sitting.progress.wants_a_step:
            draft = sitting.save(draft, known[draft.unit])
            answered += 1
    return answered
