"""Whether the parts of a labelling that came from outside fit together."""

import zlib

from cp_tui.study.labelling import corpus, steps, verdicts
from cp_tui.study.storage.file import Study


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def check(study: Study) -> None:
    """Raises ValueError, or whatever unpacking a part raises."""
    if not (labelling := corpus.find(study)):
        _require(not steps.count(study) and not verdicts.counting(study), "it is missing")
        return
    names, units, start = labelling.task.labels.ids, range(labelling.units), 0
    _require(0 < labelling.error < 1, "its error rate is no share")
    for block, evidence in zip(corpus.blocks(study), corpus.packed_evidence(study), strict=True):
        _require(block.first_unit == start and list(map(len, block.records())) == block.lengths, "a block differs")
        zlib.decompress(evidence)
        start = block.units.stop
    _require(start == labelling.units, "a block is missing")
    for batch in steps.batches(study):
        _require(max(batch.suggestions.units, default=0) in units, "a batch has unknown words")
    if freeze := steps.freeze(study):
        _require(sorted(freeze.suggestions.units) == list(units), "the freeze has other words")
        _require(freeze.sample == sorted(set(freeze.sample) & set(range(freeze.pool))), "the sample has other words")
        _require(
            freeze.pool <= labelling.units and freeze.allowed < len(freeze.sample) + bool(freeze.sample), "the cut"
        )
    for verdict in verdicts.history(study):
        known = verdict.unit in units and {verdict.label, *verdict.offered} <= {None, *names}
        _require(known, f"a verdict has an unknown word or {labelling.task.labels.noun}")
