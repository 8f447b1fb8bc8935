"""How the labelling of a corpus is getting on."""

from collections import Counter

from cp_tui.annotation.opinions import KEPT, LEARNING, PILOT, SIMULATED
from cp_tui.labelling.certificate import kept_labels, small_labels
from cp_tui.labelling.certificate.certificate import certificate
from cp_tui.labelling.corpus_agreement import agreement
from cp_tui.labelling.results import Labeller, LabellingStatus
from cp_tui.labelling.status.prices import work_ahead
from cp_tui.study.judgments import work
from cp_tui.study.judgments.work import WorkDone
from cp_tui.study.labelling import awaited, opinions, queue
from cp_tui.study.labelling.progress import PACE_ANSWERS, LabellingState
from cp_tui.study.storage.file import Study


def labelling_status(study: Study) -> LabellingStatus:
    with study.reading():
        state, by_name = LabellingState(study), work.in_the_corpus(study)
        recent_seconds = opinions.recent_seconds(study, PACE_ANSWERS)
        last_seen = work.last_seen(study)
        people = [_labeller(study, name, done, last_seen.get(name)) for name, done in by_name.items()]
        seen_by = awaited.who_has_seen(study, state.begun)
    labelling, progress, settled, found = state.labelling, state.progress, state.distinct.values(), certificate(state)
    given, reviewed = [it for each in state.given.values() for it in each], sum(it.is_reviewed for it in settled)
    in_pilot = progress.stage == LEARNING and state.pilot and all(it.stage in (PILOT, KEPT) or it.edit for it in given)
    counts = Counter(label for each in state.labelled.values() for label in dict.fromkeys(each.answer.labels))
    return LabellingStatus(
        units=labelling.units,
        label_counts={labelling.task.labels.name_of(label): count for label, count in counts.most_common()},
        judged=len(state.labelled),
        remaining=progress.remaining.expected,
        stage=PILOT if in_pilot else progress.stage,
        certified=bool(found and found.goal_met),
        file=labelling.file,
        task=labelling.task.name,
        check=labelling.audit,
        error=float(labelling.error),
        models=labelling.taggers,
        remaining_is_exact=progress.is_exact,
        minutes=progress.minutes(recent_seconds),
        simulated=sum(each.by.annotator in SIMULATED for each in state.labelled.values()),
        kept=len(kept_labels.units(state)),
        conflicts=state.disputes,
        annotators=people,
        certificate=found,
        unit=labelling.noun,
        output=labelling.format.output,
        reviewed=reviewed,
        to_review=len(state.reasons_to_review),
        remaining_range=(progress.remaining.least, progress.remaining.most),
        work_ahead=work_ahead(state, recent_seconds),
        opinions=sum(not each.edit for each in given) + reviewed,
        agreement=agreement(state),
        overlap=labelling.overlap,
        pilot=len(state.pilot),
        suggest=labelling.suggest,
        attempt=labelling.attempt,
        awaited=awaited.in_words(state.begun.values(), by_name, labelling.noun, seen_by),
        rows_without_text=labelling.textless,
        unread=labelling.is_unread,
        several=labelling.several,
        goal=labelling.goal_in_words,
        **labelling.goal.finds(state)._asdict(),
        tuned_on=len(state.tuning.units) if state.tuning else None,
        tunings=len(state.tunings),
        could_vanish=list(small_labels.could_vanish(state)),
        withdrawn=state.withdrawals[-1] if state.withdrawals and not found else None,
    )


def _labeller(study: Study, name: str, done: WorkDone, last_seen: str | None) -> Labeller:
    skipped, is_working = done.skipped + done.flagged, queue.is_working(study, name)
    return Labeller(name, name in SIMULATED, done.answered, skipped, done.median_seconds, last_seen, is_working)
