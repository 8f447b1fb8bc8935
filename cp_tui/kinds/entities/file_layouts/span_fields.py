"""Which fields of a record hold its known entities."""

from typing import Any

from cp_tui.kinds.entities.file_layouts import known_entities
from cp_tui.tables.cells import is_missing, turned_into_objects, unpacked
from cp_tui.tables.rows import FileRow
from cp_tui.tables.understanding import LABEL, ReadOptions

TAGS, ANNOTATIONS = "ner_tags", "annotations"
_OF_SPANS = ("spans", "entities", LABEL, "labels")
SPAN_FIELDS = (*_OF_SPANS, TAGS)


def entities_in(row: FileRow, how: ReadOptions, has_tokens: bool) -> tuple[str, object]:
    """The field and its value. It is the one that --columns names, or else the first usual one that holds any."""
    if LABEL in how.columns:
        return LABEL, row.value(LABEL)
    if has_tokens and not is_missing(row.value(TAGS)):
        return TAGS, row.value(TAGS)
    is_an_export = row.value("label_simulated") is not None  # It still has Label Studio's fields, which are older.
    controls = {} if is_an_export else _label_studio_controls(row)
    if controls:
        return " and ".join(controls), [span for spans in controls.values() for span in spans]
    empty = ""
    for field in _OF_SPANS if is_an_export else (*_OF_SPANS, ANNOTATIONS):
        given = turned_into_objects(row.value(field))
        is_a_faulty_list = isinstance(given, str) and given.startswith("[")
        if not isinstance(given, list) and not is_a_faulty_list:
            continue
        if known_entities.are_tags(given) and (empty or field in (LABEL, "labels")):  # classes of the whole text
            continue
        if given:
            return field, given
        empty = empty or field
    return empty, [] if empty else None


def _label_studio_controls(row: FileRow) -> dict[str, list[Any]]:
    """JSON-MIN and CSV have a field for each control of the project, under whatever name the project gave it."""
    if row.value("annotation_id") is None:
        return {}
    cells = {name: unpacked(cell) for name, cell in row.written}
    return {name: cell for name, cell in cells.items() if isinstance(cell, list) and any(map(_is_a_region, cell))}


def _is_a_region(given: object) -> bool:
    return isinstance(given, dict) and "start" in given and ("labels" in given or "taxonomy" in given)
