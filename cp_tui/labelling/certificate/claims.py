"""The phrases that open a certificate, whatever its goal."""

from cp_tui.annotation.opinions import SIMULATED
from cp_tui.study.labelling.progress import LabellingState


def opening(state: LabellingState, confidence: float) -> str:
    if confidence == 1:
        return "At"
    samples = "samples" if len(state.attempts) > 1 else "sample"
    return f"With probability {confidence:.0%} over the {samples}, at"


def what_settling_covers(state: LabellingState) -> list[str]:
    """The proof is about completing the opinions that exist, so a settled unit is right by definition."""
    noun = state.labelling.noun
    return [
        f"A {noun} is settled by two independent opinions, with a third opinion or a review deciding where those "
        f"differ, and the opinions came from {judges(state)}.",
        f"Mistakes in settled {noun}s are not covered, so a fresh annotation could differ on more {noun}s than that.",
    ]


def judges(state: LabellingState) -> str:
    names = {opinion.annotator for each in state.settled.values() for opinion in each.opinions}
    people, simulated = len(names.difference(SIMULATED)), len(names.intersection(SIMULATED))
    who = [f"its {people} annotators" if people > 1 else "its annotator"] if people else []
    who += [f"{simulated} simulated checkers" if simulated > 1 else "a simulated checker"] if simulated else []
    return " and ".join(who) or "its reviewer"
