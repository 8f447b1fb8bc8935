"""The labels about which a bound on all errors together says little."""

from collections import Counter

from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import needs
from cp_tui.tables.understanding import listed
from cp_tui.text.display import counted


def could_vanish(state: LabellingState) -> dict[str, int]:
    """By name, the counts of the labels that have no more units than the bound allows errors, the smallest first."""
    labelling, freeze = state.labelling, state.freeze
    if not freeze or not labelling.goal.covers_every_label or not freeze.most_wrong:
        return {}
    known = {unit: it.answer for unit, it in state.labelled.items() if not needs(freeze, it)}
    counts = Counter(label for answer in known.values() for label in answer.labels)
    counts.update(freeze.suggestions.labels_without(known))
    labels = labelling.task.labels
    small = (label for label in labels.ids if counts[label] <= freeze.most_wrong and labels.is_offered(label, True))
    return {labels.name_of(label): counts[label] for label in sorted(small, key=counts.__getitem__)}


def in_words(state: LabellingState) -> list[str]:
    small = could_vanish(state)
    if not small:
        return []
    labelling = state.labelling
    named = listed([f"{name} ({count:,})" for name, count in small.items()])
    kind = counted(len(small), labelling.task.labels.noun)
    can_find = labelling.kind.can_be_sought and not labelling.audit
    return [
        f"The bound says little about {kind} with no more {labelling.noun}s than it allows errors. Most of the "
        f"{labelling.noun}s that deserve {'it' if len(small) == 1 else 'one of them'} could have been missed: {named}."
        + (" `cp-tui label --find` certifies the recall of one label." if can_find else "")
    ]
