"""How the labelling of a corpus is getting on."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from cp_tui.evaluation.certificate import certificate
from cp_tui.evaluation.results.corpus_status import Labeller, LabellingStatus
from cp_tui.study.labelling import corpus, steps, verdicts
from cp_tui.study.labelling.prospect import PACE_VERDICTS, prospect
from cp_tui.study.labelling.verdicts import Answer
from cp_tui.study.people.names import SIMULATED
from cp_tui.study.storage.file import Study


def labelling_status(study: Study) -> LabellingStatus | None:
    with study.reading():
        if not (labelling := corpus.find(study)):
            return None
        answers, freeze = verdicts.counting(study), steps.freeze(study)
        ahead, seconds = prospect(study, verdicts.recent_seconds(study, PACE_VERDICTS)), verdicts.seconds_by_name(study)
        everyones, conflicts = verdicts.last_of_each(study), verdicts.conflicts(study)
    by_name = defaultdict(list)
    for answer in everyones.values():
        by_name[answer.annotator].append(answer)
    certified = certificate(labelling, freeze, answers, conflicts) if freeze else None
    return LabellingStatus(
        units=labelling.units,
        judged=sum(bool(answer.label) for answer in answers.values()),
        remaining=ahead.remaining,
        stage=ahead.stage,
        certified=bool(certified),
        file=labelling.file,
        task=labelling.task.name,
        check=labelling.audit,
        error=float(labelling.error),
        models=labelling.taggers,
        remaining_is_exact=ahead.exact,
        minutes=ahead.minutes,
        simulated=sum(answer.annotator == SIMULATED for answer in answers.values() if answer.label),
        conflicts=conflicts,
        annotators=[_checker(name, given, seconds.get(name, ())) for name, given in sorted(by_name.items())],
        certificate=certified,
        unit=labelling.noun,
    )


def _checker(name: str, given: Sequence[Answer], seconds: Sequence[float]) -> Labeller:
    labelled = sum(bool(answer.label) for answer in given)
    return Labeller(name, name == SIMULATED, labelled, len(given) - labelled, median(seconds) if seconds else None)
