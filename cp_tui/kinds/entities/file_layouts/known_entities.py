"""The entities that a record came with, as spans of characters or as a tag for each token."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.kinds.entities.file_layouts.sentences import Marked
from cp_tui.tables.cells import as_text, to_json, turned_into_objects, whole_number
from cp_tui.tables.understanding import listed
from cp_tui.text.tokens import Span

_A_SPAN = "A span has a start, an end and one label."


def are_tags(given: object) -> bool:
    return isinstance(given, list) and bool(given) and not any(isinstance(each, list | dict) for each in given)


def of_spans(text: str, given: object, tally: Counter[str]) -> list[Marked] | None:
    """None if Label Studio's annotations do not settle them."""
    spans = turned_into_objects(given)
    if not isinstance(spans, list):
        raise CpTuiError(f"'{as_text(given)[:60]}' is no list of spans.", f"Write it as JSON. {_A_SPAN}")
    if spans and all(isinstance(each, dict) and isinstance(each.get("result"), list) for each in spans):
        return _of_annotations(text, spans, tally)
    return _marked(text, spans, tally)


def _of_annotations(text: str, annotations: Sequence[dict[str, Any]], tally: Counter[str]) -> list[Marked] | None:
    """Label Studio has one for each person who annotated the text or skipped it."""
    opinions = [sorted(_marked(text, each["result"], tally)) for each in annotations if not each.get("was_cancelled")]
    if any(each != opinions[0] for each in opinions):
        tally["Texts whose annotators differ, and which were read as having no known entities"] += 1
        return None
    return opinions[0] if opinions else None


def _marked(text: str, spans: Sequence[object], tally: Counter[str]) -> list[Marked]:
    return [_without_edge_space(text, _span(text, each), tally) for each in spans if not _is_another_result(each)]


def _is_another_result(given: object) -> bool:
    """Label Studio lists relations, choices and comments together with the spans."""
    if not isinstance(given, dict):
        return False
    if isinstance(given.get("value"), dict):
        return not any(name.endswith(("label", "labels")) for name in given["value"])
    return given.get("type") == "relation"


def _span(text: str, given: object) -> Marked:
    """It may be an object, as spaCy, Prodigy and Label Studio write them, or doccano's triple."""
    if isinstance(given, dict) and isinstance(given.get("value"), dict):
        given = given["value"]
    parts, words = given, None
    if isinstance(given, dict):
        labels = [given["label"]] if "label" in given else given.get("labels")
        offsets = [given.get("start", given.get("start_offset")), given.get("end", given.get("end_offset"))]
        parts, words = [*offsets, *labels] if isinstance(labels, list) else None, given.get("text")
    if not isinstance(parts, list) or len(parts) != 3 or [isinstance(it, str) for it in parts] != [False, False, True]:
        raise CpTuiError(f"{to_json(given)[:60]} is no span.", _A_SPAN)
    start, end = whole_number(parts[0]), whole_number(parts[1])
    if start is None or end is None:
        raise CpTuiError(f"{to_json(given)[:60]} is no span.", "Its start and its end must be whole numbers.")
    if words is not None and _loosely(as_text(words)) != _loosely(text[start:end]):
        raise CpTuiError(
            f"the span {start}-{end} says '{as_text(words)[:60]}', but the text has '{text[start:end][:60]}' there.",
            "Offsets count code points, and the end is excluded.",
        )
    return start, end, parts[2]


def _loosely(words: str) -> list[str]:
    """Label Studio writes a line break within a span as a backslash and an n."""
    return words.replace("\\n", " ").split()


def _without_edge_space(text: str, span: Marked, tally: Counter[str]) -> Marked:
    """A selection with the mouse often takes a space along."""
    start, end, label = span
    words = text[start:end]
    if words == words.strip() or not words.strip() or start < 0 or end > len(text):
        return span
    tally["Spans with space at an edge, which were read without it"] += 1
    start += len(words) - len(words.lstrip())
    return start, start + len(words.strip()), label


def of_tags(words: Sequence[Span], given: Sequence[object], names: Sequence[str]) -> list[Marked]:
    """`names` are the tags that numbers stand for."""
    tags = [_tag(each, names) for each in given]
    return [(words[first][0], words[end - 1][1], name) for first, end, name in tagging.chunks(tags)]


def _tag(given: object, names: Sequence[str]) -> str:
    number = whole_number(given)
    if number is not None and not 0 <= number < len(names):
        raise CpTuiError(
            f"the tag {number} stands for nothing, since the numbers from 0 stand only for {listed(names)}.",
            "List every type with --labels FILE, in the order of their numbers.",
        )
    tag = as_text(given) if number is None else names[number]
    if not tagging.TAG.fullmatch(tag):
        raise CpTuiError(f"'{tag[:40]}' is no tag such as O or B-PER.", "Write B- or I- before each type.")
    return tag
