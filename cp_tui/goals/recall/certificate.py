"""What a certificate says of a recall."""

import math
from fractions import Fraction

from cp_tui import levels
from cp_tui.goals.recall import screening
from cp_tui.labelling.certificate import claims, people_in_words
from cp_tui.study.labelling.goal import Claim
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import NO_SAMPLE
from cp_tui.text.display import counted


def claim(state: LabellingState, most_missed: int, confidence: float) -> Claim:
    labelling, found, sentences = state.labelling, screening.found(state), []
    recall = Fraction(found, found + most_missed) if found else Fraction(not most_missed)
    if recall < labelling.recall:
        sentences.append(
            f"The goal of {labelling.goal_in_words} was missed, through skips or answers that changed after the "
            "sample was drawn."
        )
    name, noun = labelling.task.labels.name_of(labelling.find), people_in_words.distinct_noun(state)
    if labelling.overlap > 1:
        which = f"that would have the label '{name}' if the remaining rows were settled too"
    else:
        which = f"that {claims.judges(state)} would label '{name}'"
    share = levels.percent(Fraction(math.floor(recall * 1_000), 1_000))
    among = counted(labelling.units - len(state.repeats), noun)
    sentences.append(
        f"{claims.opening(state, confidence)} least {share} of the {noun}s in {labelling.file} {which} have been "
        f"found: {found:,} were found among its {among}, and at most {most_missed:,} were missed, counting any skips."
    )
    if labelling.overlap > 1:
        sentences += claims.what_settling_covers(state)
    sentences.append("Every find was judged. No bound is given for the other labels.")
    return Claim(sentences, recall >= labelling.recall, float(recall))


def method(state: LabellingState) -> list[str]:
    freeze, now = state.freeze, state.standing
    assert freeze and now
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
