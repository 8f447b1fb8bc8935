"""The certificate of a labelled corpus: its bound, and a methods paragraph on how it was reached."""

from bisect import bisect
from fractions import Fraction

from cp_tui import levels
from cp_tui.labelling.certificate import claims, people_in_words, small_labels
from cp_tui.labelling.results import Certificate
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import FINISHED, Standing, standing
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
    recall = Fraction(state.found, state.found + most_wrong) if state.found else Fraction(not most_wrong)
    if freeze.find:
        claim = claims.of_recall(state, most_wrong, confidence, recall)
    else:
        claim = claims.of_errors(state, most_wrong, confidence, len(now.skipped))
    sentences = [
        *claim,
        *filter(None, [freeze.caution, labelling.kind.rule]),
        *small_labels.in_words(state),
        *people_in_words.work(state),
        *_rows_without_text(state),
        *_repeats(state),
        *_label_changes(state, freeze),
        *_method(state, freeze, now),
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
        seed=int(freeze.seed),
        attempts=len(state.attempts),
        goal_met=recall >= freeze.recall if freeze.find else not now.skipped,
        recall=float(recall) if freeze.find else None,
    )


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


def _method(state: LabellingState, freeze: Freeze, now: Standing) -> list[str]:
    labelling, noun = state.labelling, state.labelling.kind.noun
    models = " and ".join(f"{model_title(name)} ({fingerprint})" for name, fingerprint in labelling.taggers.items())
    sentences, before = [f"The model was {models}, and it learned as answers came."], labelling.units - freeze.pool
    if tuning := state.tuning:
        sentences.append(
            f"Its encoder was fine-tuned ({tuning.uid[:12]}) on {len(tuning.units):,} answers that came before "
            "the sample."
        )
    if not freeze.pool:
        return [*sentences, f"Every {labelling.noun} was judged or skipped."]
    if freeze.find:
        return [*sentences, *_method_of_finding(state, freeze, now)]
    whose = f"The file's own {noun}s (the model's where it had none)" if labelling.audit else f"The model's {noun}s"
    if freeze.overlap > 1:
        whose, done = f"{whose}, or a person's where there was one,", "settled by two opinions"
    else:
        if freeze.from_people:
            whose = f"{whose}, or the earlier answer where there was one,"
        if before:
            sentences.append(f"While it learned, it chose {counted(before, labelling.noun)} for people to judge.")
        done = "judged or skipped"
    pool = f"{'the other' if before else 'all'} {counted(freeze.pool, labelling.noun)}"
    sentences.append(f"{whose} were {'then ' if before else ''}frozen for {pool}, and ordered by doubt.")
    if freeze.allowed == NO_SAMPLE and now.cut == freeze.pool:
        return [*sentences, "The bound allows all of those to be wrong, so it is certain."]
    if freeze.allowed == NO_SAMPLE:
        return [*sentences, f"All but the {now.cut:,} least doubted were {done}, so the bound is certain."]
    sentences.append(
        f"In a uniform sample of {len(freeze.sample):,} of them, {now.sampled_errors:,} differed from the "
        f"frozen {noun} "
        "or had been skipped. An exact hypergeometric test (after PAC labels, arXiv 2506.10908) allowed "
        f"{freeze.allowed:,} "
        f"of those before a cut in the order, which left {counted(freeze.pool - now.cut, labelling.noun)} after it"
        f"{f', each {done}' if now.cut < freeze.pool else ''}."
    )
    if now.cut < standing(freeze, state.settled).cut:
        sentences.append("Answers or labels changed after the cut was known, and it was not moved later for them.")
    return sentences


def _method_of_finding(state: LabellingState, freeze: Freeze, now: Standing) -> list[str]:
    if freeze.overlap > 1:
        which = "were not finds"
    elif freeze.from_people:
        which = "nobody had read since the last label was added"
    else:
        which = "were still unread"
    sentences = [
        f"People read the likeliest rows first. The {counted(freeze.pool, 'row')} that {which} were then ordered by "
        "their chance of having the label."
    ]
    if freeze.allowed == NO_SAMPLE:
        return [*sentences, f"All but the {now.cut:,} least likely were judged or skipped, so the bound is certain."]
    return [
        *sentences,
        f"A uniform sample of {len(freeze.sample):,} of them held {now.sampled_errors:,} that were finds or were "
        f"skipped. An exact hypergeometric test allowed {freeze.allowed:,} before a cut in the order, and the "
        f"{counted(freeze.pool - now.cut, 'row')} after that cut were all judged or skipped.",
    ]


def _seed(freeze: Freeze) -> list[str]:
    if not freeze.sample:
        return []
    if freeze.seed == freeze.chosen_seed:
        return [f"The sample followed from the file and the study's seed, {freeze.seed}."]
    origin = f"follows from --seed {freeze.chosen_seed}" if freeze.chosen_seed else "was drawn at random"
    return [f"The sample's seed, {freeze.seed}, {origin}."]


def _attempts(state: LabellingState, freeze: Freeze, confidence: float) -> list[str]:
    def described(attempt: Attempt) -> str:
        goal = f"{levels.percent(Fraction(attempt.recall))} recall" if attempt.find else levels.percent(attempt.error)
        terms = f"{goal} with {'one opinion' if attempt.overlap == 1 else 'two opinions'}"
        return f"a sample of {attempt.sample:,} for {terms} ({'this one' if attempt.is_present else 'not used'})"

    if all(attempt.is_present for attempt in state.attempts):
        return [] if freeze.allowed == NO_SAMPLE else ["This was the only attempt in this study."]
    listed = (
        f"In all, {counted(len(state.attempts), 'attempt')} drew a sample: {'; '.join(map(described, state.attempts))}."
    )
    joint = f"Each could fail with probability {FAILURE_CHANCE:.0%}, so their joint confidence is {confidence:.0%}."
    return [listed, joint] if confidence < 1 else [listed]
