"""The opening sentences of a certificate: what it claims, and what it does not."""

import math
from fractions import Fraction

from cp_tui import levels
from cp_tui.annotation.opinions import SIMULATED
from cp_tui.labelling.certificate import people_in_words
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.text.display import counted


def of_errors(state: LabellingState, most_wrong: int, confidence: float, skipped: int) -> list[str]:
    labelling, sentences = state.labelling, []
    units = f"{counted(labelling.units, labelling.noun)} in {labelling.file}"
    if skipped:
        goal = levels.percent(labelling.error)
        sentences.append(f"The goal of {goal} was missed through {counted(skipped, 'skip')}, counted as wrong.")
    if most_wrong == labelling.units:
        return [*sentences, f"No bound can be given for the {units}."]

    share = _rounded_up(Fraction(most_wrong, labelling.units))
    start = f"{_opening(state, confidence)} most {most_wrong:,} of the {units} ({share})"
    noun = labelling.kind.noun
    if labelling.overlap > 1:
        claim = f"{start} would change their {noun} if the remaining {labelling.noun}s were settled too."
        return [*sentences, claim, *_what_settling_covers(state)]
    source = "the file or the model" if labelling.audit else "the model"
    if state.freeze and state.freeze.from_people:
        source += f", or from before a {labelling.task.labels.noun} was added,"
    article = "an" if noun[0] == "a" else "a"
    claim = f"{start} carry {article} {noun} from {source} other than the one that {_judges(state)} would have given."
    return [*sentences, claim]


def of_recall(state: LabellingState, most_missed: int, confidence: float, recall: Fraction) -> list[str]:
    labelling, sentences = state.labelling, []
    if recall < labelling.recall:
        sentences.append(
            f"The goal of {labelling.goal} was missed, through skips or answers that changed after the sample was "
            "drawn."
        )
    name, noun = labelling.task.labels.name_of(labelling.find), people_in_words.distinct_noun(state)
    if labelling.overlap > 1:
        which = f"that would have the label '{name}' if the remaining rows were settled too"
    else:
        which = f"that {_judges(state)} would label '{name}'"
    share = levels.percent(Fraction(math.floor(recall * 1_000), 1_000))
    among = counted(labelling.units - len(state.repeats), noun)
    sentences.append(
        f"{_opening(state, confidence)} least {share} of the {noun}s in {labelling.file} {which} have been found: "
        f"{state.found:,} were found among its {among}, and at most {most_missed:,} were missed, counting any skips."
    )
    if labelling.overlap > 1:
        sentences += _what_settling_covers(state)
    return [*sentences, "Every find was judged. No bound is given for the other labels."]


def _opening(state: LabellingState, confidence: float) -> str:
    if confidence == 1:
        return "At"
    samples = "samples" if len(state.attempts) > 1 else "sample"
    return f"With probability {confidence:.0%} over the {samples}, at"


def _what_settling_covers(state: LabellingState) -> list[str]:
    """The proof is about completing the opinions that exist, so a settled unit is right by definition."""
    noun = state.labelling.noun
    return [
        f"A {noun} is settled by two independent opinions, with a third opinion or a review deciding where those "
        f"differ, and the opinions came from {_judges(state)}.",
        f"Mistakes in settled {noun}s are not covered, so a fresh annotation could differ on more {noun}s than that.",
    ]


def _rounded_up(share: Fraction) -> str:
    return levels.percent(Fraction(math.ceil(share * 10_000), 10_000))


def _judges(state: LabellingState) -> str:
    names = {opinion.annotator for each in state.settled.values() for opinion in each.opinions}
    people, simulated = len(names.difference(SIMULATED)), len(names.intersection(SIMULATED))
    judges = [f"its {people} annotators" if people > 1 else "its annotator"] if people else []
    judges += [f"{simulated} simulated checkers" if simulated > 1 else "a simulated checker"] if simulated else []
    return " and ".join(judges) or "its reviewer"
