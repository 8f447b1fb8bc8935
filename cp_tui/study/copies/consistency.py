"""Whether the parts of a labelling that came from outside fit together."""

import zlib

from cp_tui.study.labelling import corpus, earlier_work, opinions, steps
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.tasks.own_labels import list_of


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _former(task: Task) -> list[str]:
    return list(list_of(task).labels) if task.labels.has_former_labels else []


def check(study: Study) -> None:
    """Raises ValueError if a labelling's parts do not fit together. A damaged part may raise other errors."""
    labelling = corpus.find(study)
    if not labelling:
        _require(not steps.count(study) and not any(opinions.history(study)), "it is missing")
        return
    known, units, start = {*labelling.task.labels.ids, *_former(labelling.task)}, range(labelling.units), 0
    _require(0 < labelling.error < 1, "its error rate is no share")
    for block, features in zip(corpus.blocks(study), corpus.packed_features(study), strict=True):
        lengths = list(map(len, block.documents(labelling.format)))
        _require(block.first_unit == start and lengths == block.lengths, "a block differs")
        _require(zlib.decompress(features) or labelling.is_unread, "a block has no features")
        start = block.units.stop
    _require(start == labelling.units, "a block is missing")
    order = earlier_work.file_order(study)
    _require(not order or sorted(order) == [*range(len(corpus.document_starts(study)) - 1)], "its order is not whole")
    state = LabellingState(study)
    numberings = [each.suggestions.label_ids for each in (*state.batches, state.freeze) if each]
    _require(all(set(ids) <= known for ids in numberings), "its labels differ")
    _require(set(labelling.first_ids) <= known, "its labels differ")
    _require(all(0 <= first < unit < len(units) for unit, first in state.repeats.items()), "a repeated row is unknown")
    for batch in state.batches:
        _require(max(batch.suggestions.units, default=0) in units, "a batch has unknown words")
    freeze = state.freeze
    if freeze:
        _require(sorted(freeze.suggestions.units) == list(units), "the freeze has other words")
        _require(freeze.sample == sorted(set(freeze.sample) & set(range(freeze.pool))), "the sample has other words")
        same_terms = freeze.overlap == labelling.overlap and freeze.goal.terms == labelling.goal.terms
        _require(same_terms, "the freeze has other terms")
        _require(freeze.pool <= len(units) and freeze.allowed < len(freeze.sample) + bool(freeze.sample), "the cut")
    for opinion in opinions.history(study):
        fits = opinion.answer.is_skip or labelling.kind.fits(opinion.answer)
        offered = opinion.offered if not labelling.kind.mode.marks_text else ()
        _require(
            fits and opinion.unit in units and {*opinion.answer.labels, *offered} <= known,
            f"an opinion has an unknown {labelling.noun} or {labelling.task.labels.noun}",
        )
