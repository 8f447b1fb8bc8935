"""How the labelling of a corpus is getting on."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from cp_tui.annotation.answers import Answer
from cp_tui.annotation.opinions import SIMULATED
from cp_tui.evaluation.certificate import certificate
from cp_tui.evaluation.results.corpus_status import Labeller, LabellingStatus
from cp_tui.study.labelling import opinions
from cp_tui.study.labelling.progress import PACE_ANSWERS, LabellingState
from cp_tui.study.storage.file import Study


def labelling_status(study: Study) -> LabellingStatus:
    with study.reading():
        state, seconds = LabellingState(study), opinions.seconds_by_name(study)
        recent_seconds = opinions.recent_seconds(study, PACE_ANSWERS)
    labelling, progress, certified, settled = (
        state.labelling,
        state.progress,
        certificate(state),
        state.settled.values(),
    )
    by_name = defaultdict(list)
    for opinion in (opinion for each in settled for opinion in each.opinions):
        by_name[opinion.annotator].append(opinion.answer)
    return LabellingStatus(
        units=labelling.units,
        judged=len(state.labelled),
        remaining=progress.remaining,
        stage=progress.stage,
        certified=bool(certified),
        file=labelling.file,
        task=labelling.task.name,
        check=labelling.audit,
        error=float(labelling.error),
        models=labelling.taggers,
        remaining_is_exact=progress.is_exact,
        minutes=progress.minutes(recent_seconds),
        simulated=sum(each.by.annotator == SIMULATED for each in settled if not each.answer.is_skip),
        conflicts=state.disputes,
        annotators=[_labeller(name, given, seconds.get(name, ())) for name, given in sorted(by_name.items())],
        certificate=certified,
        unit=labelling.noun,
        output=labelling.format.output,
        reviewed=sum(each.is_reviewed for each in settled),
        to_review=sum(bool(each.reason_to_review) for each in settled),
    )


def _labeller(name: str, given: Sequence[Answer], seconds: Sequence[float]) -> Labeller:
    skipped = sum(answer.is_skip for answer in given)
    return Labeller(name, name == SIMULATED, len(given) - skipped, skipped, median(seconds) if seconds else None)
