"""Prodigy's field `answer`, which says whether a person accepted a record's annotation."""

import re
from pathlib import Path

from cp_tui.tables.cells import as_text
from cp_tui.text.files import Faults, lines

REFUSALS = ("reject", "ignore")
_VERDICTS = {"accept", *REFUSALS}
_WRITTEN_VERDICT = re.compile(r'"answer"\s*:\s*"(accept|reject|ignore)"')


def has_verdicts(path: Path) -> bool:
    """Whether some records have an answer, and each of those is Prodigy's. Most files need not be parsed to tell."""
    if path.suffix.lower() not in (".jsonl", ".ndjson", ".json") or not path.is_file():
        return False
    if not any(map(_WRITTEN_VERDICT.search, lines(path))):
        return False
    from cp_tui.tables import records  # The screen starts sooner without it.

    answers = {as_text(record.get("answer")) for _, record in records.read(path, Faults()) or ()} - {""}
    return bool(answers) and answers <= _VERDICTS


def has_a_refused_span(spans: object) -> bool:
    return isinstance(spans, list) and any(isinstance(it, dict) and it.get("answer") in REFUSALS for it in spans)
