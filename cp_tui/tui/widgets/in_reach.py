"""The lines below the candidates, with the labels that are always in reach."""

from collections.abc import Container, Mapping

from textual.content import Content

from cp_tui.study.answering.in_reach import COMMONEST_KEY
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.display import abridged, printable
from cp_tui.tui.text import fit, plain
from cp_tui.tui.widgets.panel import clickable

_LONGEST_NAME, _SHORTEST_NAME, _ROOMY_NAME = 50, 3, 16


def lines(
    labels: LabelSet, by_key: Mapping[str, str], chosen: Container[str], width: int, most_lines: int
) -> list[Content]:
    """Names are shortened until every label has room."""
    found: list[Content] = []
    for room in range(_LONGEST_NAME, _SHORTEST_NAME - 1, -1):
        entries = [_entry(key, labels.name_of(label), label in chosen, room) for key, label in by_key.items()]
        found = _flowed(entries, width)
        if len(found) <= most_lines:
            break
    return [fit(line, width) for line in found]


def _entry(key: str, name: str, is_chosen: bool, room: int) -> Content:
    entry = plain(f" {key} ", "bold $accent") + plain(
        abridged(printable(name), room), "bold $success" if is_chosen else ""
    )
    if key == COMMONEST_KEY and room >= _ROOMY_NAME:
        entry += plain(" (your commonest)", "dim")
    return clickable(entry, f"choose_in_reach('{key}')")


def _flowed(entries: list[Content], width: int) -> list[Content]:
    found: list[Content] = []
    for entry in entries:
        if found and found[-1].cell_length + 1 + entry.cell_length <= width:
            found[-1] = Content.assemble(found[-1], " ", entry)
        else:
            found.append(entry)
    return found
