"""The sentences of a certificate about the smaller files that this one grew from, and about answers carried over."""

from cp_tui.study.labelling.earlier_work import EarlierCertificate
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.text.display import counted


def sentences(state: LabellingState) -> list[str]:
    noun, found = state.labelling.noun, []
    if state.arrivals:
        first, times = counted(state.arrivals[0].former_units, noun), counted(len(state.arrivals), "addition")
        found.append(
            f"The file grew from {first} in {times}. Every answer was kept, and the labels were frozen for the whole "
            "file after the last addition."
        )
    for each in state.carryovers:
        found.append(
            f"The study began with {counted(each.answers, 'answer')} that people had given to identical {noun}s in "
            f"{each.study}."
        )
    earlier = [it.certificate for it in state.carryovers if it.certificate]
    earlier += [it.certificate for it in state.arrivals if it.certificate]
    if earlier:
        named = "; ".join(_named(each, noun) for each in earlier)
        opening = "Earlier certificates were" if len(earlier) > 1 else "An earlier certificate was"
        found.append(f"{opening} given for {named}.")
        found.append("This one is a claim of its own, and its confidence does not cover any earlier one.")
    return found


def _named(certificate: EarlierCertificate, noun: str) -> str:
    facts = [certificate.goal, f"confidence {certificate.confidence:.0%}"]
    if certificate.seed:
        facts.append(f"seed {certificate.seed}")
    if certificate.simulated:
        facts.append("with simulated answers")
    return f"{counted(certificate.units, noun)} of {certificate.file} ({', '.join(facts)})"
