"""The certificate of a labelled corpus: its bound, and a methods paragraph on how it was reached."""

from bisect import bisect

from cp_tui.annotation.opinions import KEPT, SIMULATED
from cp_tui.labelling.certificate import earlier_in_words, kept_labels, people_in_words, small_labels
from cp_tui.labelling.results import Certificate
from cp_tui.study.labelling.earlier_work import EarlierCertificate
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.labelling.steps import FAILURE_CHANCE, NO_SAMPLE, Attempt, Freeze, confidence_after
from cp_tui.tasks.label_list import LabelList
from cp_tui.text.display import counted, model_title


def certificate(state: LabellingState) -> Certificate | None:
    """There is none until every unit that it needs has been judged."""
    labelling, freeze, now = state.labelling, state.freeze, state.standing
    if not freeze or not now or now.stage != FINISHED:
        return None
    most_wrong, is_certain = min(labelling.units, freeze.most_wrong + len(now.skipped)), freeze.allowed == NO_SAMPLE
    confidence = 1.0 if is_certain else confidence_after(len(state.attempts))
    claim = labelling.goal.claim(state, most_wrong, confidence)
    opening = [*claim.sentences, *filter(None, [freeze.caution, labelling.kind.rule])]
    sentences = [
        *opening,
        *small_labels.in_words(state),
        *people_in_words.work(state),
        *kept_labels.in_words(state),
        *_rows_without_text(state),
        *_repeats(state),
        *_label_changes(state, freeze),
        *_method(state, freeze),
        *earlier_in_words.sentences(state),
        *_attempts(state, freeze, confidence),
        *(f"An earlier sample is not counted, since {reason}." for reason in state.withdrawals),
        *people_in_words.in_view(state),
        *people_in_words.left_out(state),
        *people_in_words.agreement(state),
        *people_in_words.adjudication(state),
        "The bound measures agreement with those judgments, not their correctness.",
        f"The work was done with cp-tui {freeze.program}.",
        *_seed(freeze),
    ]
    return Certificate(
        most_wrong=most_wrong,
        bound=most_wrong / labelling.units,
        confidence=confidence,
        pool=freeze.pool,
        sample=len(freeze.sample),
        sampled_errors=now.sampled_errors,
        allowed_errors=None if is_certain else freeze.allowed,
        after_cut=freeze.pool - now.cut,
        skipped=len(now.skipped),
        text=" ".join(sentences),
        claim=" ".join(opening),
        seed=int(freeze.seed),
        attempts=len(state.attempts),
        goal_met=claim.is_met,
        recall=claim.recall,
    )


def as_an_earlier_one(state: LabellingState) -> EarlierCertificate | None:
    """What a later certificate will say of this labelling, if it has reached its goal."""
    found, labelling = certificate(state), state.labelling
    if not found or not found.goal_met or _a_simulation_took_over(state):
        return None
    return EarlierCertificate(
        file=labelling.file,
        units=labelling.units,
        goal=labelling.goal_in_words,
        confidence=found.confidence,
        seed=str(found.seed) if found.sample else "",
        simulated=any(it.annotator in SIMULATED for given in state.given.values() for it in given),
        text=found.text,
    )


def _a_simulation_took_over(state: LabellingState) -> bool:
    """People who dislike how their sample began could have it finished by `simulate`, and so try again for free."""
    frozen_at = state.freeze.created_at if state.freeze else ""
    since = [it for given in state.given.values() for it in given if it.created_at >= frozen_at and it.stage != KEPT]
    simulated = [it for it in since if it.annotator in SIMULATED]
    return 0 < len(simulated) < len(since)


def _rows_without_text(state: LabellingState) -> list[str]:
    count = state.labelling.textless
    return [f"The file's {counted(count, 'row')} with no text had no part in this."] if count else []


def _repeats(state: LabellingState) -> list[str]:
    if not state.repeats:
        return []
    distinct = counted(state.labelling.units - len(state.repeats), "distinct text")
    shared = "identical ones shared their answers, so one answer may count as several rows judged"
    return [f"The {state.labelling.noun}s hold {distinct}, and {shared}."]


def _label_changes(state: LabellingState, freeze: Freeze) -> list[str]:
    labels, given = state.labelling.task.labels, state.given.values()
    times = sorted(it.created_at for each in given for it in each if not it.edit)
    earlier = [each for each in given if any(labels.added_since(it.additions) for it in each)]
    changes = [
        f"{words} after {counted(count, 'answer')}"
        for change, words in (labels.history if isinstance(labels, LabelList) else [])
        if (count := bisect(times, change.created_at)) or earlier
    ]
    sentences = [f"The labels changed during the work: {'; '.join(changes)}."] if changes else []
    if earlier:
        again = sum(any(not labels.added_since(it.additions) for it in each) for each in earlier)
        fate = "settled nothing, and the sample tested them too" if freeze.tests_earlier_answers else "stood"
        sentences.append(
            f"Of the {counted(len(earlier), people_in_words.distinct_noun(state))} answered before the last label was "
            f"added, {again:,} were looked at again, and the others' answers {fate}."
        )
    return sentences


def _method(state: LabellingState, freeze: Freeze) -> list[str]:
    labelling = state.labelling
    models = " and ".join(f"{model_title(name)} ({fingerprint})" for name, fingerprint in labelling.taggers.items())
    sentences, tuning = [f"The model was {models}, and it learned as answers came."], state.tuning
    if tuning:
        sentences.append(
            f"Its encoder was fine-tuned ({tuning.uid[:12]}) on {len(tuning.units):,} answers that came before "
            "the sample."
        )
    if not freeze.pool:
        return [*sentences, f"Every {labelling.noun} was judged or skipped."]
    return [*sentences, *labelling.goal.method(state)]


def _seed(freeze: Freeze) -> list[str]:
    if not freeze.sample:
        return []
    if freeze.seed == freeze.chosen_seed:
        return [f"The sample followed from the file and the study's seed, {freeze.seed}."]
    origin = f"follows from --seed {freeze.chosen_seed}" if freeze.chosen_seed else "was drawn at random"
    return [f"The sample's seed, {freeze.seed}, {origin}."]


def _attempts(state: LabellingState, freeze: Freeze, confidence: float) -> list[str]:
    def described(attempt: Attempt) -> str:
        terms = f"{attempt.goal.in_brief} with {'one opinion' if attempt.overlap == 1 else 'two opinions'}"
        if attempt.study:
            terms += f", in {attempt.study}"
        elif attempt.units != state.labelling.units:
            terms += f", when the file had {counted(attempt.units, state.labelling.noun)}"
        return f"a sample of {attempt.sample:,} for {terms} ({'this one' if attempt.is_present else 'not used'})"

    was_certified = any(each.certificate for each in state.arrivals)
    when = "since the last certificate" if was_certified else "in this study"
    if all(attempt.is_present for attempt in state.attempts):
        return [] if freeze.allowed == NO_SAMPLE else [f"This was the only attempt {when}."]
    listed = (
        f"{when.capitalize() if was_certified else 'In all'}, {counted(len(state.attempts), 'attempt')} drew a sample: "
        f"{'; '.join(map(described, state.attempts))}."
    )
    joint = f"Each could fail with probability {FAILURE_CHANCE:.0%}, so their joint confidence is {confidence:.0%}."
    return [listed, joint] if confidence < 1 else [listed]
