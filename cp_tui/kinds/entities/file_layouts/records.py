"""Texts with character spans: lines of JSON, and the rows of a table. Each text is divided into sentences."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.kinds.entities.file_layouts.sentences import EntitySentence, Marked, entities_of, require_sound
from cp_tui.tables.cells import to_json
from cp_tui.text import languages
from cp_tui.text.extracts import words_in
from cp_tui.text.query import Query
from cp_tui.text.tokens import Span

SPAN_FIELDS = ("spans", "entities", "label", "labels", "ner_tags")


def _character_spans(text: str, given: object) -> list[Marked]:
    """They may be objects, as spaCy and Prodigy write them, or doccano's triples."""
    found = []
    for each in given if isinstance(given, list) else [given]:
        parts = each
        if isinstance(each, dict):
            parts = [
                each.get("start", each.get("start_offset")),
                each.get("end", each.get("end_offset")),
                each.get("label"),
            ]
        if not isinstance(parts, list) or list(map(type, parts)) != [int, int, str]:
            raise CpTuiError(f"{to_json(each)[:60]} is no span.", "A span has a start, an end and a label.")
        there = text[parts[0] : parts[1]]
        if isinstance(each, dict) and each.get("text", there) != there:
            raise CpTuiError(f"the span {parts[0]}-{parts[1]} says '{each['text']}', but the text has '{there}' there.")
        found.append((parts[0], parts[1], parts[2]))
    return found


def _tagged_spans(words: Sequence[Span], given: object, types: Sequence[str]) -> list[Marked]:
    """Numbers stand for O and then B and I of each type in turn, as in most of Hugging Face's data sets."""
    names = ["O", *(f"{letter}-{name}" for name in types for letter in "BI")]
    if not isinstance(given, list) or len(given) != len(words):
        raise CpTuiError(f"ner_tags must have a tag for each of the {len(words)} tokens.")
    tags = [names[tag] if type(tag) is int and 0 <= tag < len(names) else str(tag) for tag in given]
    odd = [tag for tag in tags if not tagging.TAG.fullmatch(tag)]
    if odd:
        raise CpTuiError(f"'{odd[0][:40]}' is no tag such as O or B-PER, nor a number below {len(names)}.")
    return [(words[first][0], words[end - 1][1], name) for first, end, name in tagging.chunks(tags)]


def _places_in(text: str, tokens: Sequence[str]) -> list[Span] | None:
    """None unless the text is those tokens with nothing but space between them."""
    found, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(token)
        found.append((start, end))
    return None if text[end:].strip() else found


def _text_and_spans(
    record: Mapping[str, Any], text: object, types: Sequence[str]
) -> tuple[str, list[Span] | None, list[Marked] | None]:
    tokens, words = record.get("tokens"), None
    if isinstance(tokens, list) and tokens and all(isinstance(it, str) and it.strip() for it in tokens):
        words = _places_in(text, tokens) if isinstance(text, str) else None
        if not words and (not text or "ner_tags" in record):
            query = Query.from_words(tokens)
            text, words = query.text, list(query.spans)
        if words and "ner_tags" in record:
            return str(text), words, _tagged_spans(words, record["ner_tags"], types)
    if not isinstance(text, str) or not text.strip():
        raise CpTuiError("it has no text.", "Give it text, or a list of tokens.")
    for name in SPAN_FIELDS[:-1]:
        given = record.get(name)
        if isinstance(given, str) and given.startswith("["):
            try:
                given = json.loads(given)
            except ValueError as error:
                raise CpTuiError(f"its {name} are not JSON.") from error
        if isinstance(given, list) and (
            name in ("spans", "entities") or not all(isinstance(it, str) for it in given) or not given
        ):
            return text, words, _character_spans(text, given)
    return text, words, None


def _sentences(text: str, words: Sequence[Span], marked: Sequence[Marked], language: str) -> Iterator[Sequence[Span]]:
    """The words of each. No sentence ends inside one of the file's spans."""
    starts = {start for start, _ in languages.sentences(text, language)}
    starts -= {place for start, end, _ in marked for place in range(start + 1, end)}
    firsts = [at for at, (start, _) in enumerate(words) if not at or start in starts]
    return (words[first:end] for first, end in zip(firsts, [*firsts[1:], len(words)], strict=True))


def read(
    record: Mapping[str, Any],
    given_text: object,
    line: int,
    language: str,
    types: Sequence[str],
    type_id: Callable[[str], str] | None,
) -> list[EntitySentence]:
    """`type_id` is None if the file's entities are not wanted. They are checked against the text all the same."""
    text, tokens, marked = _text_and_spans(record, given_text, types)
    words = tokens or words_in(text)
    require_sound(text, words, marked or ())
    found: list[EntitySentence] = []
    for own in [words] if tokens else _sentences(text, words, marked or (), language):
        start, end = own[0][0], own[-1][1]
        prose, known = text[start:end], ""
        if type_id and marked is not None:
            inside = (
                (first - start, last - start, type_id(name)) for first, last, name in marked if start <= first < end
            )
            known = entities_of(prose, inside).key
        source = {"offset": start} | ({} if found else {"record": record, "text": text})
        found.append(EntitySentence(prose, [(first - start, last - start) for first, last in own], known, source, line))
    return found
