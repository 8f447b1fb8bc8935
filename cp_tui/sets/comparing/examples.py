"""The examples in a comparison's report."""

from cp_tui.render.report import Table
from cp_tui.sets.comparing import notable, tables
from cp_tui.sets.comparing.notable import Notable
from cp_tui.sets.comparing.results import Comparison, targets_in
from cp_tui.text.display import counted

_SHOWN_OF_EACH = 5


def worth_reading(result: Comparison, target: str) -> list[Table]:
    """The start of each list of notable items, for `target` or else the first target that has any."""
    found = []
    for key, title in notable.LISTS.items():
        for name in (target, *targets_in(result)):
            listed = notable.items_for(result, key, name, result.main_confidence)
            if listed:
                found.append(_table(title, name, listed))
                break
    return found + tables.first_sets(result, target)


def _table(title: str, target: str, listed: list[Notable]) -> Table:
    shown = listed[:_SHOWN_OF_EACH]
    rows = [[item.text, _answers(item.known, item.accepted), why] for item, why in shown]
    lead = f"These are {len(shown)} of {counted(len(listed), 'finished item')}, for the target {target}."
    return Table(title, ["Text", "Answers", "Why it is listed"], rows, text_columns=3, prose_column=0, lead=lead)


def _answers(known: str | None, accepted: list[str]) -> str:
    parts = [f"Known: {known}."] if known else []
    if accepted:
        parts.append(f"Accepted: {', '.join(accepted)}.")
    return " ".join(parts) or "(none)"
