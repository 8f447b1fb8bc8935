"""The public functions for sets, and for the judgments that calibrate them."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cp_tui import levels
from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.notices import listening, say
from cp_tui.render.stderr import StandardError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

    from cp_tui.conformal.calibration import Calibration


@listening(StandardError())
@gpu_faults_explained()
def fill(
    texts: Any,
    *,
    task: str = "word",
    models: Sequence[str] | None = None,
    confidence: float | str | None = None,
    target: str = "original",
    joint: bool = False,
    study: str | PathLike[str] | None = None,
    source: str | None = None,
    final_stop: bool = True,
    context: bool | None = None,
    score: str | Sequence[str] = (),
    group: str | None = None,
) -> list[dict[str, Any]]:
    """The sets for each text's blanks: one dictionary for each text, as `cp-tui fill --json` prints them.

    The calibration is the named study's, or with no study the shipped one. Each call loads the
    models, so pass many texts at once. A pair, or a text with its options, is a tuple within the list.
    A data frame has its texts in a column `text`. If no text has a blank, `word` gives way to the
    task that the command would choose, which for a study of whole texts is its own.
    """
    import msgspec

    from cp_tui._api import frames
    from cp_tui.guarantees import guarantee_named
    from cp_tui.sets.fill.filling import FillRequest, filler
    from cp_tui.tables.understanding import ReadOptions
    from cp_tui.tasks import WORD, task_named
    from cp_tui.text.marks import has_blank

    given = frames.rows_of([texts] if isinstance(texts, str) else texts)
    texts_alone = frames.texts_in(given, WORD.scope.fields)
    has_marks = any(isinstance(it, str) and (has_blank(it) or "[[" in it) for it in texts_alone)
    request = FillRequest(
        study=Path(study) if study else None,
        may_use_the_default_study=False,
        task=task_named(task) if task != WORD.name or has_marks else None,
        models=[models] if isinstance(models, str) else models,
        guarantee=guarantee_named(target),
        source=source,
        confidence=None if confidence is None else levels.parse(confidence),
        joint=joint,
        scored=[score] if isinstance(score, str) else score,
        context=context,
        group=group,
        how=ReadOptions(final_stop=final_stop),
    )
    ready = filler(request)
    results = [each.whole() for each in ready.of_texts(frames.texts_in(given, ready.task.scope.fields))]
    lacking = sum(not each.blanks for each in results)
    if lacking:
        advice = ' To label whole texts that have underscores, pass their task, as in task="labels".' if study else ""
        say(f"Texts with no blank, which get no sets: {lacking:,} of {len(results):,}.{advice}")
    return msgspec.to_builtins(results)


class CalibratedSets:
    """Sets and p-values for new rows of probabilities. `calibrate` makes one."""

    def __init__(self, calibration: Calibration, label_count: int) -> None:
        # Its scores are minus the probabilities. They order labels as -log p does, and need no logarithms.
        self._calibration = calibration
        self._label_count = label_count

    def threshold(self, confidence: float | str = 0.9) -> float:
        """The largest -log p in a set. It is infinite when only the set of everything is safe."""
        from cp_tui.conformal.scores import negative_log

        return float(negative_log(max(0.0, self._least_probability(confidence))))

    def _least_probability(self, confidence: float | str) -> float:
        return -self._calibration.threshold(levels.parse(confidence))

    def sets(self, probabilities: ArrayLike, confidence: float | str = 0.9) -> np.ndarray:
        """A Boolean table of the same shape, true for the labels in each row's set."""
        table = _probabilities(probabilities, self._label_count)
        least = self._least_probability(confidence)
        nearest = table.dtype.type(least)  # Comparing in the table's own precision saves converting all of it.
        return table >= nearest if float(nearest) >= least else table > nearest

    def p_values(self, probabilities: ArrayLike) -> np.ndarray:
        """A table of the same shape. A label is in a set exactly when its p-value exceeds 1 - confidence."""
        return self._calibration.p_values(-_probabilities(probabilities, self._label_count))


def calibrate(probabilities: ArrayLike, labels: ArrayLike) -> CalibratedSets:
    """Calibrate any classifier on held-out items.

    `probabilities` has a row for each item and a column for each label. `labels` holds each item's true
    column, or -1 for an answer that has no column, which stays in the data and can never be covered.
    """
    import numpy as np

    from cp_tui.conformal.calibration import Calibration

    table, columns = _table(probabilities), np.asarray(labels)
    if columns.shape != table.shape[:1] or columns.dtype.kind not in "iu":
        raise CpTuiError(f"labels must be {len(table)} whole numbers, one for each row of probabilities.")
    if columns.min() < -1 or columns.max() >= table.shape[1]:
        raise CpTuiError(f"Each label must be a column from 0 to {table.shape[1] - 1}, or -1.")
    true = _probabilities([np.where(columns < 0, 0, table[np.arange(len(table)), columns])])
    return CalibratedSets(Calibration(-true), table.shape[1])


def _table(values: ArrayLike, columns: int | None = None) -> np.ndarray:
    import numpy as np

    table = np.asarray(values)
    if table.ndim != 2 or not table.size or table.dtype.kind not in "fiu" or columns not in (None, table.shape[1]):
        raise CpTuiError(
            f"probabilities must be a table of numbers with a row for each item and {columns or 'some'} columns."
        )
    return table if table.dtype == np.float32 else table.astype(np.float64, copy=False)


def _probabilities(values: ArrayLike, columns: int | None = None) -> np.ndarray:
    import numpy as np

    table = _table(values, columns)
    # Read as unsigned integers, negatives and NaN exceed 1.0 too, so one pass over a large table usually settles it.
    bits = f"u{table.itemsize}"
    if table.view(bits).max() > np.ones(1, table.dtype).view(bits)[0] and not (table.min() >= 0 and table.max() <= 1):
        raise CpTuiError("probabilities must lie between 0 and 1, with no NaN. Apply softmax to logits first.")
    return table


@listening(StandardError())
def read_judgments(study: str | PathLike[str], *, history: bool = False) -> list[dict[str, Any]]:
    """The judgments that count, with the fields of the CSV export. `history` adds all other revisions."""
    import msgspec

    from cp_tui.exports.exporting import judgment_records
    from cp_tui.study.storage.file import Study

    with Study.open(Path(study)) as opened, opened.reading():
        return msgspec.to_builtins([record for record in judgment_records(opened) if history or record.counts])
