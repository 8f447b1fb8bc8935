"""Each label's share, precision and recall, for a labelling's export and for the labels that its file came with."""

from collections.abc import Sequence

from msgspec.structs import asdict

from cp_tui.annotation.opinions import SAMPLING
from cp_tui.errors import CpTuiError
from cp_tui.labelling.scores.label_estimates import Estimator
from cp_tui.labelling.scores.results import (
    ConfusionCell,
    LabelFigures,
    LabelResults,
    SourceFigures,
)
from cp_tui.labelling.scores.unit_kinds import Judged, kinds
from cp_tui.labelling.status.progress import labelling_status
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import FINISHED
from cp_tui.study.storage.file import Study
from cp_tui.text.display import counted

_FEWEST_SAMPLED = 30


def label_results(study: Study) -> LabelResults:
    with study.reading():
        state, status = LabellingState(study), labelling_status(study)
        labelling, freeze, now = state.labelling, state.freeze, state.standing
        in_file = _in_the_file(study, labelling)
    if not freeze or not now or now.stage == SAMPLING:
        raise CpTuiError(
            f"The sample is not complete yet, and only random {labelling.noun}s can measure the labels.",
            "Go on with `cp-tui annotate`.",
        )
    frozen, units, kind = freeze.suggestions.answer, freeze.suggestions.units, labelling.kind
    judged = Judged(state.distinct, state.repeats, state.settled_at_the_freeze)
    estimator = Estimator(kinds(freeze, now.cut, judged, frozen), corrected=True)
    exported = _figures(estimator, labelling)
    of_file = None
    if in_file:
        counts = kinds(freeze, now.cut, judged, lambda at: kind.answer(key) if (key := in_file[units[at]]) else None)
        of_file = _figures(Estimator(counts, corrected=False), labelling) if counts else None
    return LabelResults(
        **asdict(exported),
        claim=_claim(state, status.simulated > 0),
        cautions=_cautions(state, estimator, of_file),
        provisional=now.stage != FINISHED,
        file=of_file,
        prisma=labelling.goal.screening(state),
        labelling=status,
    )


def _in_the_file(study: Study, labelling: Labelling) -> Sequence[str | None]:
    labels, documents = labelling.task.labels, corpus.documents(study, labelling) if labelling.audit else ()
    return [labels.stored(cell) for each in documents for cell in each.labels_in(labels.column)]


def _figures(estimator: Estimator, labelling: Labelling) -> SourceFigures:
    labels, has_one = labelling.task.labels, labelling.kind.mode.picks_one
    listed = () if labelling.kind.mode.marks_text else labels.ids
    figures = [
        LabelFigures(labels.name_of(it), estimator.counted(it), *share, *precision, *recall)
        for it in listed
        for share, precision, recall in [estimator.of_label(it)]
    ]
    cells = estimator.confusions().most_common() if has_one else []
    confusion = [
        ConfusionCell(given.text(labels.name_of), true.text(labels.name_of), it) for (given, true), it in cells
    ]
    return SourceFigures(estimator.units, *estimator.accuracy(), figures, confusion)


def _claim(state: LabellingState, is_simulated: bool) -> str:
    labelling, freeze = state.labelling, state.freeze
    assert freeze
    noun, units = labelling.noun, f"{counted(labelling.units, labelling.noun)} of {labelling.file}"
    if labelling.overlap > 1:
        outcome, known = f"settling the rest of the {units} would give", "Settled"
    else:
        outcome, known = f"judging all {units} by one opinion would give", "Judged"
    if is_simulated:
        outcome += ", and some or all of the opinions were simulated"
    sample = (
        f"a random sample of {len(freeze.sample):,}" if freeze.sample else "no sample, so anything may be true of them"
    )
    return (
        f"These are estimates of what {outcome}. {known} {noun}s are counted as right, and the others are estimated "
        f"from {sample}. Each 95% interval holds by itself, and is about this file and not about a wider population."
    )


def _cautions(state: LabellingState, estimator: Estimator, of_file: SourceFigures | None) -> list[str]:
    labelling = state.labelling
    found, noun, (unjudged, sampled) = [], labelling.noun, estimator.before_the_cut
    if unjudged and sampled < _FEWEST_SAMPLED:
        found.append(
            f"Only {counted(sampled, f'sampled {noun}')} can speak for the {unjudged:,} that nobody judged, so the "
            "estimates may be far off. Go by the intervals."
        )
    lacking = labelling.units - of_file.units if of_file else 0
    if lacking:
        found.append(
            f"The file gave no label to {counted(lacking, noun)}, and the figures for its labels leave those out."
        )
    return found + labelling.goal.cautions(state)
