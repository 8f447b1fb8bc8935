"""An answer that could not be saved waits in a file of its own, which a study's upgrade cannot reach."""

import json

from cp_tui.annotation.answers import read_answer
from cp_tui.study.storage.migrations.rows import Row


def row_in(kept: Row) -> Row:
    """The row for `judgments` that a waiting file of any format holds."""
    if "judgment" in kept:
        return kept["judgment"] | {"unit": None, "answer": None}
    if "verdict" in kept:
        return _from_a_verdict(kept["verdict"])
    return kept["row"]


def _from_a_verdict(verdict: Row) -> Row:
    if "label" in verdict:  # Format 4 stored a label or none, and showed a suggestion in every stage but sampling.
        verdict["answer"] = {"label": verdict["label"]} if verdict["label"] else {"flagged": False}
        verdict["suggested"] = verdict["stage"] != "sampling"
    answer, offered = read_answer(json.dumps(verdict["answer"])), verdict["offered"]
    shown = {"rows": list(offered), "marks_visible": verdict["suggested"]}
    if any(chance is not None for chance in offered.values()):
        shown["probability"] = list(offered.values())
    same = ("uid", "unit", "answer", "stage", "edit", "seconds", "created_at")
    return {name: verdict[name] for name in same} | {
        "item": f"unit {verdict['unit']}",
        "mode": "label",
        "outcome": answer.outcome,
        "ticked": [label for label in answer.labels if label in offered],
        "typed": [label for label in answer.labels if label not in offered],
        "shown": shown,
        "additions": verdict.get("additions", 0),
    }
