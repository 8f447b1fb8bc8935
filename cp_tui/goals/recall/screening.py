"""The counts of a search, as a systematic review reports them."""

from cp_tui.labelling.scores.results import ScreeningCounts
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import needs


def found(state: LabellingState) -> int:
    """The distinct units that are settled as having the label that is sought. A duplicate is no new find."""
    return sum(state.labelling.find in each.answer.labels and not each.needs for each in state.distinct.values())


def counts(state: LabellingState) -> ScreeningCounts:
    labelling, freeze = state.labelling, state.freeze
    read = [each for each in state.distinct.values() if not each.predates_a_label]
    assert freeze
    included = sum(labelling.find in it.answer.labels and not it.needs for it in read)
    undecided = sum(
        it.answer.is_skip or (labelling.find in it.answer.labels and bool(needs(freeze, it))) for it in read
    )
    return ScreeningCounts(
        identified=labelling.units + labelling.textless,
        without_text=labelling.textless,
        duplicates=len(state.repeats),
        not_read=labelling.units - len(state.repeats) - len(read),
        screened=len(read),
        excluded=len(read) - included - undecided,
        undecided=undecided,
        included=included,
    )


def cautions(state: LabellingState) -> list[str]:
    sentences = [
        "The certificate's recall is a one-sided bound. The intervals here are two-sided and count duplicates, "
        "so they may reach below it."
    ]
    earlier = sum(each.predates_a_label for each in state.distinct.values())
    if earlier:
        sentences.append(f"Records that count as not read, since their answers predate a label: {earlier:,}.")
    return sentences
