"""Sentences with entities, from column files, JSONL, tables, CoNLL-U and plain text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from cp_tui import limits
from cp_tui.annotation.answers import Entities
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import RECORD_FIELDS, BesideALabel, Display, DocumentFormat, Labelled, LabelledCorpus
from cp_tui.formats.table import FORMAT as TABLE
from cp_tui.formats.table import TABLES, TableRow, about_other_labels, set_aside
from cp_tui.kinds.entities.file_layouts import columns, records
from cp_tui.kinds.entities.file_layouts.sentences import EntitySentence
from cp_tui.notices import say
from cp_tui.tables.cells import from_json, to_json
from cp_tui.tables.understanding import LABEL, TOKENS, ReadOptions, ReadReport
from cp_tui.tasks import Task
from cp_tui.tasks.own_labels import list_of
from cp_tui.text import conllu, files
from cp_tui.text.display import counted


class EntityFormat(DocumentFormat[EntitySentence]):
    name = "entities"
    title, suffixes = "sentences", (*columns.SUFFIXES, *TABLES, ".txt", ".conllu")
    reads_folders = True
    has_label_columns = True
    unit, document, block_units, output = "sentence", "sentence", 200, "entities.jsonl"

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[EntitySentence]:
        files.require_size(path, limits.TABLE_BYTES)
        count = words = known = 0
        for sentence in _sentences(path, task, how, _type_reader(task) if with_labels else None):
            count, words, known = count + 1, words + len(sentence.words), known + bool(sentence.known)
            if words > limits.CORPUS_UNITS["word"]:
                raise files.fault(
                    path, sentence.first_line, f"a corpus may have {limits.CORPUS_UNITS['word']:,} words."
                )
            yield sentence
        if not count:
            raise CpTuiError(f"{path} has no words.")
        if with_labels and not known:
            raise CpTuiError(f"{path} has no tags or spans to check or to simulate from.")
        say(f"Read {counted(words, 'word')} in {counted(count, 'sentence')}.")

    def shown(self, document: EntitySentence, columns: Any) -> Display:
        return Display(identity=(document.prose, *map(tuple, document.words)))

    def textless(self, document: EntitySentence) -> int:
        return sum(len(document.source.get(side, ())) for side in ("before", "after"))

    def beside_labels(self, documents: Sequence[EntitySentence]) -> Iterator[BesideALabel]:
        """Tools give an unread text an empty list of spans, unless the file shows that its unread texts have none."""
        texts: list[list[EntitySentence]] = []
        for sentence in documents:
            if _begins_a_text(sentence):
                texts.append([])
            texts[-1].append(sentence)
        tells_them_apart = not all(each.known for each in documents)
        for sentences in texts:
            record = sentences[0].source.get("record", {})
            is_empty = bool(record) and all(each.known == Entities(()).key for each in sentences)
            is_blank = is_empty and ("labelled_by" in record or not tells_them_apart)
            yield from [BesideALabel(record, is_blank)] * len(sentences)

    def from_stored(self, text: str) -> list[EntitySentence]:
        return [EntitySentence(**from_json(line)) for line in text.splitlines()]

    def write(self, corpus: LabelledCorpus[EntitySentence], file: TextIO, suffix: str) -> None:
        has_lines = "lines" in next(iter(corpus.documents())).source
        if suffix in columns.SUFFIXES or (has_lines and suffix in (".tsv", ".txt")):
            if any(each.simulated or each.note for each in corpus.labels):
                say("A column file has no room for notes, or for marking simulated answers. JSONL has both.")
            for sentence, (labelled,) in corpus:
                file.write(columns.written(sentence, _entities(labelled), corpus.task.labels.name_of))
        elif suffix == ".jsonl":
            for record, spans, about in _records(corpus):
                file.write(to_json(record | {"spans": spans} | about.fields) + "\n")
        elif suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
            found = list(_records(corpus))
            rows = [TableRow([], "", [*record.items()]) for record, _, _ in found]
            labels = [about._replace(label=to_json(spans)) for _, spans, about in found]
            TABLE.write(LabelledCorpus(corpus.task, lambda: rows, labels), file, suffix)
        else:
            raise CpTuiError(f"Entities cannot be written as {suffix}.", "End the name in .jsonl, .iob2 or .csv.")


def _type_reader(task: Task) -> Callable[[str], str]:
    """A tag cannot hold a space, and has an underscore in its place."""
    labels = list_of(task)

    def read(name: str) -> str:
        spaced = name.replace("_", " ")
        return labels.id_as_written(spaced if labels.find(spaced) else name)

    return read


def _sentences(
    path: Path, task: Task, how: ReadOptions, type_id: Callable[[str], str] | None
) -> Iterator[EntitySentence]:
    suffix, types = path.suffix.lower(), [each.name for each in list_of(task).first]
    if suffix in columns.SUFFIXES or (suffix in (".tsv", ".txt") and columns.looks_like_one(path)):
        yield from columns.read(path, type_id, how.columns.get("label"))
    elif suffix == ".conllu":
        queries = ((each.query(), each.first_line) for each in conllu.read(path))
        yield from (EntitySentence(query.text, query.spans, first_line=line) for query, line in queries)
    else:
        yield from _of_records(path, how, types, type_id)


def _of_records(
    path: Path, how: ReadOptions, types: Sequence[str], type_id: Callable[[str], str] | None
) -> Iterator[EntitySentence]:
    """A record with no text is kept for the export with the next sentence, or else with the last."""
    from cp_tui.tables import reading  # The screen only needs stored sentences, and must start quickly.
    from cp_tui.text import prose

    how = replace(how, more_fields=(LABEL, TOKENS), marks_text=True, keeps_empty_texts=True)
    if how.wrapped is None and path.suffix.lower() == ".txt" and path.is_file():
        how = replace(how, wrapped=prose.is_wrapped(path))
    read_report = ReadReport(["text", LABEL] if type_id else ["text"])
    divider = records.RecordDivider(how, read_report, types, type_id)
    waiting, textless, held, has_entities = list[dict[str, Any]](), [], list[EntitySentence](), False
    for row in reading.read(path, ("text",), how, read_report):
        with read_report.faults.on_line(row.line):
            found = divider.sentences(row)
            if not found:
                waiting.append(records.as_record(row))
                textless.append(row.line)
                continue
            has_entities = has_entities or bool(found[0].known)
            yield from held
            held, waiting = [_carrying(found[0], "before", waiting), *found[1:]], []
    if textless and not held:
        raise CpTuiError(f"{path} has no texts.", "Name their field text, or add --columns text=NAME.")
    if type_id and read_report.names and held and not has_entities:
        raise CpTuiError(f"{path} has no tags or spans to check or to simulate from.", about_other_labels(read_report))
    yield from [*held[:-1], *(_carrying(last, "after", waiting) for last in held[-1:])]
    if textless:
        say(f"Rows with no text, which stay in the export: {len(textless):,} ({files.numbered(textless)}).")
    for note in (*read_report.notes, *(read_report.tallied if type_id else ())):
        say(note)


def _carrying(sentence: EntitySentence, side: str, textless: list[dict[str, Any]]) -> EntitySentence:
    return replace(sentence, source={**sentence.source, side: textless}) if textless else sentence


def _entities(labelled: Labelled) -> Entities:
    return labelled.label if isinstance(labelled.label, Entities) else Entities(())


def _begins_a_text(sentence: EntitySentence) -> bool:
    return "offset" not in sentence.source or "text" in sentence.source


def _records(corpus: LabelledCorpus[EntitySentence]) -> Iterator[tuple[dict[str, Any], list[dict], Labelled]]:
    """Each text as its file had it, with the spans of all its sentences, and who gave those."""
    groups: list[list[tuple[EntitySentence, Labelled]]] = []
    for sentence, (labelled,) in corpus:
        if _begins_a_text(sentence):
            groups.append([])
        groups[-1].append((sentence, labelled))
    for group in groups:
        first, given, name_of = group[0][0], [each for _, each in group], corpus.task.labels.name_of
        own, text = first.source.get("record", {}), first.source.get("text", first.prose)
        replaced = [*records.SPAN_FIELDS, *RECORD_FIELDS]
        if own.get("text", text) != text:
            replaced.append("text")
        record = set_aside(own, replaced)
        spans = [
            {"start": start + shift, "end": end + shift, "label": name_of(label)}
            for sentence, labelled in group
            for shift in [sentence.source.get("offset", 0)]
            for start, end, label, _ in _entities(labelled).entities
        ]
        givers, note = {each.by for each in given}, " | ".join(each.note for each in given if each.note)
        about = Labelled(
            "", givers.pop() if len(givers) == 1 else "mixed", None, note, any(it.simulated for it in given)
        )
        about = about._replace(opinions=min(it.opinions for it in given), settled=all(it.settled for it in given))
        yield from _textless(first, "before")
        yield record | {"text": text}, spans, about
        yield from _textless(group[-1][0], "after")


def _textless(sentence: EntitySentence, side: str) -> Iterator[tuple[dict[str, Any], list[dict], Labelled]]:
    return (
        (set_aside(it, [*records.SPAN_FIELDS, *RECORD_FIELDS]), [], Labelled("", ""))
        for it in sentence.source.get(side, ())
    )


FORMAT = EntityFormat()
