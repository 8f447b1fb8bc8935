"""Texts from lines of JSON and the rows of a table, each divided into sentences with their known entities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.file_layouts import known_entities
from cp_tui.kinds.entities.file_layouts.sentences import EntitySentence, Marked, entities_of, require_sound
from cp_tui.tables.cells import distinct, is_missing, turned_into_objects, whole_number
from cp_tui.tables.known_labels import is_rejected
from cp_tui.tables.rows import FileRow, require_storable
from cp_tui.tables.understanding import LABEL, TOKENS, ReadOptions, ReadReport, listed
from cp_tui.tasks.own_labels import numbered_tags
from cp_tui.text import languages
from cp_tui.text.extracts import words_in
from cp_tui.text.query import Query
from cp_tui.text.tokens import Span

_TAGS, _ANNOTATIONS = "ner_tags", "annotations"
SPAN_FIELDS = ("spans", "entities", LABEL, "labels", _TAGS)


def as_record(row: FileRow) -> dict[str, Any]:
    """All of its cells. A repeated name gets a number, unless it is only the empty end of a spreadsheet's row."""
    names = distinct([name for name, _ in row.written])
    return {own: cell for own, (name, cell) in zip(names, row.written, strict=True) if own == name or name or cell}


@dataclass(frozen=True)
class RecordDivider:
    how: ReadOptions
    read_report: ReadReport
    types: Sequence[str]
    type_id: Callable[[str], str] | None  # None if the file's entities are not wanted

    def sentences(self, row: FileRow) -> list[EntitySentence]:
        """A row with no text has none."""
        tokens = _tokens_in(row)
        field = self._field_of_entities(row, bool(tokens))
        has_tags = field == _TAGS or known_entities.are_tags(row.value(field))
        text, token_places = _text_and_places(row.cells.get("text", ""), tokens, has_tags)
        words = token_places or words_in(text)
        if not words or not text.strip():
            return []
        is_wanted = self.type_id and not is_rejected(row, self.how, self.read_report)
        try:
            marked = self._marked(row, field, text, words)
        except CpTuiError:
            if is_wanted:
                raise
            marked = None  # Entities that are not wanted only keep a sentence from ending inside them.
        if is_wanted:
            source = f"their known entities in {self._name_of(field)}" if marked is not None else "no known entities"
            self.read_report.tally[f"Texts with {source}"] += 1
        found: list[EntitySentence] = []
        for own in [words] if token_places else _sentences(text, words, marked or (), self.how.language):
            start, end = own[0][0], own[-1][1]
            known = self._key(text, start, end, marked) if is_wanted else ""
            origin = {"offset": start} | ({} if found else {"record": as_record(row), "text": text})
            places = [(first - start, last - start) for first, last in own]
            found.append(EntitySentence(text[start:end], places, known, origin, row.line))
        return found

    def _name_of(self, field: str) -> str:
        return self.how.columns.get(field, field)

    def _field_of_entities(self, row: FileRow, has_tokens: bool) -> str:
        """The one that --columns names, or else the first of the usual ones that holds any."""
        if LABEL in self.how.columns:
            return LABEL
        if has_tokens and not is_missing(row.value(_TAGS)):
            return _TAGS
        for field in (*SPAN_FIELDS[:-1], _ANNOTATIONS):
            given = turned_into_objects(row.value(field))
            are_classes = field in (LABEL, "labels") and known_entities.are_tags(given)  # of the whole text
            is_a_faulty_list = isinstance(given, str) and given.startswith("[")
            if is_a_faulty_list or (isinstance(given, list) and not are_classes):
                return field
        return ""

    def _marked(self, row: FileRow, field: str, text: str, words: Sequence[Span]) -> list[Marked] | None:
        given = row.value(field) if field else None
        is_unannotated = self._name_of(field) == _ANNOTATIONS and given == []
        if is_missing(given) or is_unannotated:
            return None
        tokens = _tokens_in(row)
        if field == _TAGS or (tokens and known_entities.are_tags(given)):
            if not isinstance(given, list) or len(given) != len(tokens):
                raise CpTuiError(f"{self._name_of(field)} must have a tag for each of the {len(tokens)} tokens.")
            tags = [tag for tag, token in zip(given, tokens, strict=True) if token.strip()]
            marked: list[Marked] | None = known_entities.of_tags(words, tags, self._tag_names(field, tags))
        else:
            marked = known_entities.of_spans(text, given, self.read_report.tally)
        require_sound(text, words, marked or ())
        return marked

    def _tag_names(self, field: str, tags: Sequence[object]) -> Sequence[str]:
        if field in self.read_report.class_names:
            return self.read_report.class_names[field]
        names = numbered_tags(self.types)
        if whole_number(tags[0]) is not None:
            self.read_report.tally[f"Texts whose tags are numbers, which from 0 were read as {listed(names)}"] += 1
        return names

    def _key(self, text: str, start: int, end: int, marked: Sequence[Marked] | None) -> str:
        """That of the entities of one sentence."""
        if marked is None or not self.type_id:
            return ""
        inside = [(first, last, name) for first, last, name in marked if start <= first < end]
        shifted = [(first - start, last - start, self.type_id(name)) for first, last, name in inside]
        return entities_of(text[start:end], shifted).key


def _tokens_in(row: FileRow) -> list[str]:
    """Beside a text they may be anything, such as a count or Prodigy's objects."""
    given = row.value(TOKENS)
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        require_storable("".join(given), TOKENS)
        return given if any(map(str.strip, given)) else []
    if not is_missing(given) and not row["text"] and not row[TOKENS].isdecimal():
        raise CpTuiError("it has no text, and its tokens are no list of strings.", "Give it one of those.")
    return []


def _text_and_places(text: str, tokens: Sequence[str], has_tags: bool) -> tuple[str, list[Span]]:
    """The places are those of the tokens, if they are used. Tags need them even where the text differs."""
    words = list(filter(str.strip, tokens))
    places = _places_in(text, words)
    if words and not places and (has_tags or not text.strip()):
        query = Query.from_words(words)
        return query.text, list(query.spans)
    return text, places


def _places_in(text: str, tokens: Sequence[str]) -> list[Span]:
    """There are none unless the text is those tokens with nothing but space between them."""
    found, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(token)
        found.append((start, end))
    return [] if text[end:].strip() else found


def _sentences(text: str, words: Sequence[Span], marked: Sequence[Marked], language: str) -> Iterator[Sequence[Span]]:
    """The words of each. No sentence ends inside one of the file's spans."""
    starts = {start for start, _ in languages.sentences(text, language)}
    starts -= {place for start, end, _ in marked for place in range(start + 1, end)}
    firsts = [at for at, (start, _) in enumerate(words) if not at or start in starts]
    return (words[first:end] for first, end in zip(firsts, [*firsts[1:], len(words)], strict=True))
