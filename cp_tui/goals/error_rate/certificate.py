"""What a certificate says of a bound on errors."""

import math
from fractions import Fraction

from cp_tui import levels
from cp_tui.labelling.certificate import claims, kept_labels
from cp_tui.study.labelling.goal import Claim
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from cp_tui.study.labelling.steps import NO_SAMPLE
from cp_tui.text.display import counted


def claim(state: LabellingState, most_wrong: int, confidence: float) -> Claim:
    assert state.standing
    skipped = len(state.standing.skipped)
    return Claim(_in_words(state, most_wrong, confidence, skipped), is_met=not skipped)


def _in_words(state: LabellingState, most_wrong: int, confidence: float, skipped: int) -> list[str]:
    labelling, sentences = state.labelling, []
    units = f"{counted(labelling.units, labelling.noun)} in {labelling.file}"
    if skipped:
        goal = levels.percent(labelling.error)
        sentences.append(f"The goal of {goal} was missed through {counted(skipped, 'skip')}, counted as wrong.")
    if most_wrong == labelling.units:
        return [*sentences, f"No bound can be given for the {units}."]

    share = _rounded_up(Fraction(most_wrong, labelling.units))
    start = f"{claims.opening(state, confidence)} most {most_wrong:,} of the {units} ({share})"
    noun = labelling.kind.noun
    if labelling.overlap > 1:
        claim = f"{start} would change their {noun} if the remaining {labelling.noun}s were settled too."
        return [*sentences, claim, *claims.what_settling_covers(state)]
    source = "the file or the model" if labelling.audit else "the model"
    if state.freeze and state.freeze.from_people:
        source += f", or from before a {labelling.task.labels.noun} was added,"
    article = "an" if noun[0] == "a" else "a"
    claim = (
        f"{start} carry {article} {noun} from {source} other than the one that {claims.judges(state)} would have given."
    )
    return [*sentences, claim]


def _rounded_up(share: Fraction) -> str:
    return levels.percent(Fraction(math.ceil(share * 10_000), 10_000))


def method(state: LabellingState) -> list[str]:
    labelling, freeze, now = state.labelling, state.freeze, state.standing
    assert freeze and now
    sentences, noun, before = [], labelling.kind.noun, labelling.units - freeze.pool
    whose = f"The file's own {noun}s (the model's where it had none)" if labelling.audit else f"The model's {noun}s"
    if freeze.overlap > 1:
        whose, done = f"{whose}, or a person's where there was one,", "settled by two opinions"
    else:
        if freeze.from_people:
            whose = f"{whose}, or the earlier answer where there was one,"
        chosen = before - kept_labels.outside_the_pool(state)
        if chosen and (state.arrivals or state.carryovers):
            sentences.append(f"Before the freeze, people had been asked about {counted(chosen, labelling.noun)}.")
        elif chosen:
            sentences.append(f"While it learned, it chose {counted(chosen, labelling.noun)} for people to judge.")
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
