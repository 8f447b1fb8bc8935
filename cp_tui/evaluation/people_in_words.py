"""The sentences of a certificate that say what people did, what they could see, and how far they agreed."""

from cp_tui.annotation.adjudication import are_alike
from cp_tui.annotation.opinions import SIMULATED
from cp_tui.evaluation import corpus_agreement
from cp_tui.evaluation.results.corpus_status import AgreementFigures, Interval
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import MOST_CANDIDATES
from cp_tui.text.display import counted


def work(state: LabellingState) -> list[str]:
    labelling, labelled = state.labelling, state.labelled.values()
    units = f"{counted(len(labelled), labelling.noun)} ({len(labelled) / labelling.units:.1%})"
    given = [opinion for each in state.settled.values() for opinion in each.opinions]
    simulated = sum(each.annotator in SIMULATED for each in given)
    sentences = [f"Of the {counted(len(given), 'opinion')}, {simulated:,} were simulated from known answers."] * bool(
        simulated
    )
    if labelling.overlap > 1:
        twice = sum(not each.needs for each in labelled)
        return [
            f"In all, {units} were labelled by judgment, and {twice:,} of those were settled in that way.",
            *sentences,
        ]
    more = sum(len(each.opinions) > 1 or each.is_reviewed for each in labelled)
    but = f", although {more:,} had another opinion or a review" if more else ""
    unchecked = (
        f"Those {labelling.task.labels.noun}s were not checked{but}, and the bound does not cover mistakes in them."
    )
    return [f"In all, {units} were labelled by judgment.", unchecked, *sentences]


def in_view(state: LabellingState) -> str:
    labelling, labels = state.labelling, state.labelling.task.labels
    sighted = {unit for unit, given in state.histories.items() if any(each.suggested for each in given)}
    sampled = len(sighted & state.freeze.sampled_units) if state.freeze else 0
    choice = (
        f"the file's {labels.noun} and the model's probabilities" if labelling.audit else "the model's probabilities"
    )
    short = len(labels.ids) > MOST_CANDIDATES
    listed = (
        f"the model's {MOST_CANDIDATES} likeliest {labels.noun}s" if short else f"all {len(labels.ids)} {labels.noun}s"
    )
    others = ", and could type any other" if short else ""
    if sighted:
        return (
            f"Judges saw {listed}{others}. They had {choice} in view for {counted(len(sighted), labelling.noun)} "
            f"({f'{sampled:,}' if sampled else 'none'} of them in the sample), and otherwise a list in a fixed order."
        )
    hidden = "nor each other's answers" if labelling.overlap > 1 else ""
    favoured = f"which {labels.noun} the model favoured{' or the file had' * labelling.audit}"
    return f"Judges saw {listed} in a fixed order{others}. They did not see {favoured}{hidden and f', {hidden}'}."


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
    noun, sample = state.labelling.noun, state.freeze.sampled_units if state.freeze and state.freeze.overlap > 1 else ()
    sentences = []
    if found := corpus_agreement.overall(corpus_agreement.blind_answers(state, state.pilot, ())):
        sentences.append(f"In a pilot of {counted(found.n, f'random {noun}')}, {figures(found)}.")
    if found := corpus_agreement.overall(corpus_agreement.blind_answers(state, (), sample)):
        sentences.append(f"Between the first two opinions on {counted(found.n, f'sampled {noun}')}, {figures(found)}.")
    return [*sentences, "The intervals are 95% ones."] if sentences else ["Agreement between people was not measured."]


def adjudication(state: LabellingState) -> list[str]:
    noun, settled, sentences = state.labelling.noun, state.settled.values(), []
    split = [
        each for each in settled if len(each.opinions) > 1 and not are_alike(*(it.answer for it in each.opinions[:2]))
    ]
    if state.labelling.overlap > 1:
        thirds = sum(not each.needs and not each.is_reviewed for each in split)
        sentences.append(
            f"The first two opinions differed on {counted(len(split), noun)}, of which a third opinion decided "
            f"{thirds:,}."
        )
    if reviews := [each for each in settled if each.is_reviewed]:
        own = sum(each.by.annotator in [it.annotator for it in each.opinions[:2]] for each in reviews)
        by_whom = f", {own:,} of them by someone who had given one of its first two opinions" if own else ""
        sentences.append(f"A review, with the judges' answers in view, settled {counted(len(reviews), noun)}{by_whom}.")
    disputes = counted(state.disputes, noun)
    if state.disputes and state.labelling.overlap > 1:
        sentences.append(f"On {disputes} no answer had a majority, and no review has looked at that.")
    elif state.disputes:
        rule = "an earlier review stood, or else a pilot's commonest answer, or else the latest"
        sentences.append(f"On {disputes} judges still differ, and there {rule}.")
    return sentences
