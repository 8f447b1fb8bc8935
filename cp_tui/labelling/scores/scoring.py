"""How a kind of answer is scored for `compare-models`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cp_tui.labelling.scores.label_report import label_report
from cp_tui.labelling.scores.label_results import label_results
from cp_tui.render.report import Report
from cp_tui.study.storage.file import Study


class Scoring(NamedTuple):
    compute: Callable[[Study], Any]  # Its result is what --json prints, and what `report` takes.
    report: Callable[[Any], Report]


BY_LABEL = Scoring(label_results, label_report)
