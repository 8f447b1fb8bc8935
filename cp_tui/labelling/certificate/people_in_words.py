"""The sentences of a certificate that say what people did, what they could see, and how far they agreed."""

from cp_tui.annotation.adjudication import are_alike
from cp_tui.annotation.opinions import KEPT, REVIEW, SIMULATED
from cp_tui.labelling import corpus_agreement
from cp_tui.labelling.results import AgreementFigures, Interval
from cp_tui.study.labelling.answer_kind import MOST_LISTED
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.text.display import counted


def distinct_noun(state: LabellingState) -> str:
    """For counts in which identical rows count once."""
    return "distinct text" if state.repeats else state.labelling.noun


def work(state: LabellingState) -> list[str]:
    labelling, labelled = state.labelling, state.labelled.values()
    units = f"{counted(len(labelled), labelling.noun)} ({len(labelled) / labelling.units:.1%})"
    given = [opinion for each in state.distinct.values() for opinion in each.opinions]
    simulated = sum(each.annotator in SIMULATED for each in given)
    sentences = []
    if simulated:
        sentences.append(f"Of the {counted(len(given), 'opinion')}, {simulated:,} were simulated from known answers.")
    if labelling.overlap > 1:
        twice = sum(not each.needs for each in labelled)
        return [
            f"In all, {units} were labelled by judgment, and {twice:,} of those were settled.",
            *sentences,
        ]
    more = sum(len(each.opinions) > 1 or each.is_reviewed for each in labelled)
    but = f", although {more:,} had another opinion or a review" if more else ""
    those = f"Those {labelling.kind.noun}s"
    if any(each.predates_a_label for each in labelled):
        those = f"The {labelling.kind.noun}s given since the last {labelling.task.labels.noun} was added"
    unchecked = f"{those} were not checked{but}, and the bound does not cover mistakes in them."
    return [f"In all, {units} were labelled by judgment.", unchecked, *sentences]


def in_view(state: LabellingState) -> list[str]:
    labelling, kind = state.labelling, state.labelling.kind
    words = kind.in_view(labelling.audit)
    shown = words.never_suggested
    sighted = {unit for unit, given in state.histories.items() if any(each.suggested for each in given)}
    if sighted:
        sampled = f"{len(sighted & state.sampled) or 'none'} of them in the sample"
        shown = (
            f"It showed {words.suggestion}, or that the model doubted an answer, for "
            f"{counted(len(sighted), labelling.noun)} ({sampled}), and otherwise {words.unaided}."
        )
    first = [each.suggestions for each in state.batches[:1] if len(labelling.label_ids) > MOST_LISTED]
    by_words = any(it.units and not any(map(it.chance, range(len(it.units)))) for it in first)
    sentences = [f"The screen {kind.on_screen}."]
    if state.had_labels_in_reach:
        sentences.append(
            f"Below that list it could show each {kind.noun} that had a key of its own, and the one that the person "
            "had given most often."
        )
    if by_words:
        sentences.append("Until the model had loaded, the list was of those that shared most words with the text.")
    return [*sentences, shown, *_independence(state)]


def _independence(state: LabellingState) -> list[str]:
    if state.labelling.overlap == 1:
        return []
    histories = {unit: [it for it in given if it.stage != REVIEW] for unit, given in state.histories.items()}
    late = {
        (unit, it.annotator)
        for unit, given in histories.items()
        for place, it in enumerate(given)
        if it.edit and any(other.annotator != it.annotator for other in given[:place])
    }
    changed = f", although {counted(len(late), 'opinion')} changed after a colleague had given theirs" if late else ""
    has_kept = any(it.stage == KEPT for given in histories.values() for it in given)
    return [f"{'On the screen, only' if has_kept else 'Only'} a review showed anyone else's answers{changed}."]


def left_out(state: LabellingState) -> list[str]:
    sentences = ["The answers of at least one person were erased from the study."] if state.has_erasures else []
    if state.left_out and state.freeze:
        answers = counted(sum(count for count, _ in state.left_out), "answer")
        late = sum(when > state.freeze.created_at for _, when in state.left_out)
        when = f"{late:,} of them after" if late else "before"
        people = counted(len(state.left_out), "annotator")
        sentences.append(f"The study excluded {people} with {answers}, {when} the last sample was drawn.")
    return sentences


def with_interval(value: float | None, interval: Interval | None, form: str = ".2f") -> str:
    return (
        "undefined"
        if value is None or not interval
        else f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"
    )


def figures(found: AgreementFigures) -> str:
    return (
        f"observed agreement was {with_interval(found.observed, found.observed_interval, '.1%')}, "
        f"Krippendorff's alpha {with_interval(found.alpha, found.alpha_interval)} and "
        f"{found.kappa_kind}'s kappa {with_interval(found.kappa, found.kappa_interval)}"
    ).replace("Fleiss's", "Fleiss'")


def agreement(state: LabellingState) -> list[str]:
    noun, sample = distinct_noun(state), state.sampled_for_agreement
    sentences = []
    found = corpus_agreement.overall(corpus_agreement.blind_answers(state, state.pilot, ()))
    if found:
        part = f", on the {found.n:,} with two answers" if found.n < len(state.pilot) else ""
        sentences.append(f"In a pilot of {counted(len(state.pilot), f'random {noun}')}{part}, {figures(found)}.")
    found = corpus_agreement.overall(corpus_agreement.blind_answers(state, (), sample))
    if found:
        sentences.append(f"Between the first two opinions on {counted(found.n, f'sampled {noun}')}, {figures(found)}.")
    return [*sentences, "The intervals are 95% ones."] if sentences else ["Agreement between people was not measured."]


def adjudication(state: LabellingState) -> list[str]:
    noun, settled, sentences = distinct_noun(state), state.distinct.values(), []
    split = [
        each for each in settled if len(each.opinions) > 1 and not are_alike(*(it.answer for it in each.opinions[:2]))
    ]
    if state.labelling.overlap > 1:
        thirds = sum(not each.needs and not each.is_reviewed for each in split)
        sentences.append(
            f"The first two opinions differed on {counted(len(split), noun)}, of which a third opinion decided "
            f"{thirds:,}."
        )
    reviews = [each for each in settled if each.is_reviewed]
    if reviews:
        own = sum(each.by.annotator in [it.annotator for it in each.opinions[:2]] for each in reviews)
        by_whom = f", {own:,} of them by someone who had given one of its first two opinions" if own else ""
        alone = state.labelling.overlap > 1 and sum(len(each.opinions) < 2 for each in reviews)
        if alone:
            by_whom += f", and {alone:,} without a second opinion"
        sentences.append(f"A review, with the judges' answers in view, settled {counted(len(reviews), noun)}{by_whom}.")
    disputes = counted(state.disputes, noun)
    if state.disputes and state.labelling.overlap > 1:
        sentences.append(f"On {disputes} no answer had a majority, and no review has looked at that.")
    elif state.disputes:
        rule = "an earlier review stood, or else a pilot's commonest answer, or else the latest"
        sentences.append(f"On {disputes} judges still differ, and there {rule}.")
    return sentences
