"""Labels with their descriptions, for a row of a list or in full."""

from collections.abc import Iterable

from rich.cells import cell_len
from textual.content import Content

from cp_tui import limits
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.display import abridged, printable
from cp_tui.tui.text import hanging, plain

_ALIGNED_NAME = 16


def in_a_row(labels: LabelSet, label: str, room: int = limits.LABEL_CHARACTERS, aligned: int = 0) -> Content:
    """A label's name and any description, within `room`. In a list, names are `aligned` to one width."""
    name, explanation = printable(labels.name_of(label)), printable(labels.explain(label))
    if labels.closed:
        name = abridged(name, room)
    if not explanation:
        return Content(name)
    start = f"{name}{' ' * (aligned - cell_len(name))}  " if aligned else f"{name}: "
    return Content.assemble((start, "bold"), _with_whole_examples(explanation, room - cell_len(start)))


def _with_whole_examples(explanation: str, room: int) -> str:
    """Examples follow a colon. Those that do not fit are left out, so that none is cut short."""
    description, colon, listed = explanation.partition(": ")
    examples = listed.split(", ")
    while examples and len(f"{description}: {', '.join(examples)}") > room:
        examples.pop()
    return f"{description}{colon}{', '.join(examples)}" if examples else description


def examples_left_out(labels: LabelSet, label: str, shown: Content) -> str:
    """Its examples, if a row had room for none of them."""
    explanation = labels.explain(label)
    description, _, examples = explanation.partition(": ")
    return examples if shown.plain.endswith(printable(description)) else ""


def in_full(labels: LabelSet, wanted: Iterable[str], width: int, takes_letters: bool) -> list[Content]:
    """Each label with its key, its whole description and its examples."""
    listed = [label for label in wanted if labels.is_offered(label, True)]
    aligned = min(_ALIGNED_NAME, max((len(labels.name_of(label)) for label in listed), default=0))
    has_keys, lines = any(map(labels.key_of, listed)), []
    for label in listed:
        key = labels.key_of(label) if takes_letters or labels.key_of(label).isdigit() else ""
        start = plain(key.ljust(2) if has_keys else "", "bold $accent")
        name, explanation = plain(labels.name_of(label).ljust(aligned), "bold"), plain(labels.explain(label))
        if explanation and name.cell_length > width // 3:  # Beside it, there would be no room to describe it.
            lines += [*hanging(start, name, width), *hanging(Content("    "), explanation, width)]
        elif explanation:
            lines += hanging(Content.assemble(start, name, "  "), explanation, width)
        else:
            lines += hanging(start, name, width)
        for example in labels.examples_of(label):
            lines += hanging(plain("    For example: ", "dim"), plain(example), width)
    return lines
