"""The certificate of a labelled corpus: its bound, and a paragraph on how it was reached."""

import math
from collections.abc import Mapping
from fractions import Fraction

from cp_tui import levels
from cp_tui.annotation.opinions import SAMPLING, SIMULATED, Settled
from cp_tui.evaluation.results.corpus_status import Certificate
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import FINISHED, Standing
from cp_tui.study.labelling.steps import FAILURE_CHANCE, Freeze
from cp_tui.text.display import counted, model_title


def certificate(state: LabellingState) -> Certificate | None:
    """There is none until every unit that it needs has been judged."""
    labelling, freeze, now = state.labelling, state.freeze, state.standing
    if not freeze or not now or now.stage != FINISHED:
        return None
    most_wrong = min(labelling.units, freeze.most_wrong + len(now.skipped))
    sentences = [*_claim(labelling, freeze, state.settled, most_wrong), *_method(labelling, freeze, state.settled, now)]
    if reviewed := sum(each.is_reviewed for each in state.settled.values()):
        sentences.append(f"A review, with the judges' answers in view, settled {counted(reviewed, labelling.noun)}.")
    if unreviewed := sum(each.disputed and not each.is_reviewed for each in state.settled.values()):
        sentences.append(f"Judges differed on {counted(unreviewed, labelling.noun)}, where a person's latest stood.")
    sentences += [
        "The bound measures agreement with those judgments, not their correctness.",
        f"The work was done with cp-tui {freeze.program}.",
    ]
    return Certificate(
        most_wrong=most_wrong,
        bound=most_wrong / labelling.units,
        confidence=1 - FAILURE_CHANCE if freeze.sample else 1.0,
        pool=freeze.pool,
        sample=len(freeze.sample),
        sampled_errors=now.sampled_errors,
        allowed_errors=freeze.allowed if freeze.sample else None,
        after_cut=freeze.pool - now.cut,
        skipped=len(now.skipped),
        text=" ".join(sentences),
    )


def _rounded_up(share: Fraction) -> str:
    return levels.percent(Fraction(math.ceil(share * 10_000), 10_000))


def _claim(labelling: Labelling, freeze: Freeze, settled: Mapping[int, Settled], most_wrong: int) -> list[str]:
    names = {each.by.annotator for each in settled.values()}
    names |= {opinion.annotator for each in settled.values() if each.is_reviewed for opinion in each.opinions}
    people, simulated = names - {SIMULATED}, SIMULATED in names
    labelled = [each.by for each in settled.values() if not each.answer.is_skip]
    judges = [f"its {len(people)} annotators" if len(people) > 1 else "its annotator"] if people else []
    judges += ["a simulated checker"] if simulated else []
    who, noun = " and ".join(judges) or "any annotator", labelling.task.labels.noun
    sure = f"With probability {1 - FAILURE_CHANCE:.0%} over the sample, at" if freeze.sample else "At"
    claim = (
        f"{sure} most {most_wrong:,} of the {counted(labelling.units, labelling.noun)} in {labelling.file} "
        f"({_rounded_up(Fraction(most_wrong, labelling.units))}) carry a {noun} other than the one that {who} "
        "would have given."
    )
    share = len(labelled) / labelling.units
    work = f"In all, {counted(len(labelled), labelling.noun)} ({share:.1%}) were labelled by judgment"
    if simulated:
        count = sum(answer.annotator == SIMULATED for answer in labelled)
        work += f", {count:,} of them simulated from known answers"
    missed = []
    if skips := most_wrong - freeze.most_wrong:
        missed = [
            f"The goal of {levels.percent(freeze.error)} was missed through {counted(skips, 'skip')}, counted as wrong."
        ]
    return [claim, *missed, f"{work}{', as a rule once each' if len(people) > 1 else ''}."]


def _saw_probabilities(settled: Settled) -> bool:
    return any(opinion.stage != SAMPLING for opinion in (settled.opinions if settled.is_reviewed else [settled.by]))


def _method(labelling: Labelling, freeze: Freeze, settled: Mapping[int, Settled], now: Standing) -> list[str]:
    units, noun = freeze.suggestions.units, labelling.task.labels.noun
    models = " and ".join(f"{model_title(name)} ({fingerprint})" for name, fingerprint in labelling.taggers.items())
    if not freeze.pool:
        return [f"Every {labelling.noun} was judged or skipped, with suggestions from {models}."]
    before = labelling.units - freeze.pool
    whose = f"The file's own {noun}s (the model's where it had none)" if labelling.audit else f"The model's {noun}s"
    sentences = [
        f"The model was {models}.",
        *(
            [f"It first picked {counted(before, labelling.noun)} for judgment, learning as answers came."]
            if before
            else []
        ),
        f"{whose} for the {'other ' if before else ''}{counted(freeze.pool, labelling.noun)} were frozen, "
        "and ordered by its doubt.",
    ]
    if freeze.sample:
        sighted = sum(_saw_probabilities(settled[units[place]]) for place in freeze.sample)
        sentences.append(
            f"In a uniform sample of {len(freeze.sample):,} of them, judged with the model's probabilities hidden"
            f"{f' (except for {sighted:,})' if sighted else ''}, {now.sampled_errors:,} differed or were skipped. "
            f"An exact hypergeometric test (after PAC labels, arXiv 2506.10908) allowed {freeze.allowed:,} of those "
            f"before a cut in the order, which left {counted(freeze.pool - now.cut, labelling.noun)} after it, each "
            "judged or skipped."
        )
    else:
        sentences.append(f"All but the {now.cut:,} least doubted were judged or skipped, so no sample was needed.")
    return sentences
