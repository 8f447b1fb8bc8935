"""How a kind of answer is scored for `compare-models`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui.labelling.scores import label_report, label_tables
from cp_tui.labelling.scores.label_results import label_results
from cp_tui.study.storage.file import Study


class Scoring(NamedTuple):
    compute: Callable[[Study], Any]  # Its result is what --json prints, and what the other two take.
    show: Callable[[Any], None]
    write: Callable[[str, Any, Path], None] | None = None  # as "html", "csv" or "latex"


BY_LABEL = Scoring(label_results, label_tables.print_results, label_report.write)
