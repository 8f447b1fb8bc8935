"""What even a hurried reader must know about a study's figures, a line each. The notes say it in full."""

from collections.abc import Iterator

from cp_tui.sets.evaluation.caveats import conditions, models_without_candidates
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.study.rounds import calibrations, withdrawals
from cp_tui.study.storage.file import Study
from cp_tui.text.display import counted, model_title


def about(study: Study, evidence: Evidence) -> list[str]:
    found = []
    if evidence.provisional:
        left = counted(len(evidence.snapshot.unfinished), "item")
        found.append(f"Provisional, with {left} left. Judge them all anyway.")
    found += _about_withdrawals(study, evidence)
    if evidence.note:
        found.append(f"This is about the source {evidence.source.name} alone. --source chooses another.")
    if evidence.guarantee.from_judgments:
        found += _about_judgments(evidence)
    left_out = evidence.snapshot.left_out
    if left_out.excluded_people:
        found.append(f"Excluded from every figure: {counted(left_out.excluded_people, 'annotator')}.")
    if left_out.retired:
        found.append(f"Retired: {counted(left_out.retired, 'item')}, which can bias coverage.")
    return found + evidence.guarantee.caveats(evidence.basis)


def _about_withdrawals(study: Study, evidence: Evidence) -> Iterator[str]:
    """A withdrawal matters until a later calibration is in use."""
    task = evidence.snapshot.task
    active = calibrations.active(study, task)
    for uid, withdrawal in withdrawals.every(study).items():
        is_replaced = active and active.version > withdrawal.version
        if calibrations.get(study, uid).task == task.name and not is_replaced:
            yield f"Calibration {withdrawal.version} is withdrawn. `cp-tui calibrations` says why."


def _about_judgments(evidence: Evidence) -> Iterator[str]:
    facts = conditions(evidence.snapshot)
    if evidence.guarantee.from_ticks and evidence.basis.none_unrecorded:
        yield "If rows where nothing fitted were left out, coverage may be far lower."
    if facts.annotators > 1:
        yield f"Coverage is an average over {facts.annotators:,} annotators. A strict one gets less."
    if facts.marks_visible:
        yield "The models' choices were in view, which can sway judgments."
    unseen = models_without_candidates(evidence)
    if unseen:
        yield f"No candidate came from {', '.join(map(model_title, unseen))}, which works against it."
