"""What a certificate says of the labels that came from a file as people's answers."""

from cp_tui.annotation.opinions import KEPT
from cp_tui.labelling.certificate.people_in_words import distinct_noun
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.text.display import counted


def units(state: LabellingState, until: str | None = None) -> set[int]:
    """The distinct units with a kept label that still counts, or only those that were kept by that time."""
    return {
        unit
        for unit, history in state.histories.items()
        if any(each.stage == KEPT and (not until or each.created_at <= until) for each in history)
    }


def outside_the_pool(state: LabellingState) -> int:
    """How many units stayed out of the pool for having a kept label."""
    assert state.freeze
    kept, frozen = units(state, state.freeze.created_at), state.freeze.suggestions.units
    return sum(state.first_like(unit) in kept for unit in frozen[state.freeze.pool :])


def in_words(state: LabellingState) -> list[str]:
    kept, freeze, answers = units(state), state.freeze, f"{state.labelling.kind.noun}s"
    if not kept or not freeze:
        return []
    late = len(kept - units(state, freeze.created_at))
    when = f", {late:,} of them after the freeze and outside the sample" if late else ""
    role = "first opinions" if state.labelling.overlap > 1 else "answers"
    seen_again = sum(len({each.annotator for each in state.histories[unit]}) > 1 for unit in kept)
    but = f", except that {seen_again:,} had another opinion or a review" if seen_again else ""
    return [
        f"For {counted(len(kept), distinct_noun(state))}, {answers} from a file were kept as people's {role}{when}.",
        f"The kept {answers} were not checked{but}, and it is not known what their authors could see.",
    ]
