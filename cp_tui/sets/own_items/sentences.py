"""A lab's file of sentences as study items."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.sets.own_items.item_maker import ItemMaker, require_short
from cp_tui.study.rounds.items import Item, item_uid
from cp_tui.study.rounds.stimuli import Stimulus
from cp_tui.tables import reading as tables
from cp_tui.tables.rows import UNSTORABLE, FileRow
from cp_tui.tables.understanding import LABEL, ReadOptions
from cp_tui.text import conllu, files, prose
from cp_tui.text.display import counted, shortened
from cp_tui.text.query import BLANK, Query
from cp_tui.text.splitting import sentence_bounds


def sample(item: Item, *details: str) -> str:
    text = shortened(item.query.marked_text.replace(BLANK, "___"), 150)
    return " | ".join([f"Sample: {text}", *details, *([f"known answer: {item.original}"] if item.original else [])])


def read_sentences(*sources: tuple[Path, ItemMaker]) -> list[list[Item]]:
    """Returns for each file one item for each of its distinct sentences."""
    read = [_read(path, maker) for path, maker in sources]
    for (_, maker), found in zip(sources, read, strict=True):
        maker.add_contexts(found, chain(*(others for others in read if others is not found)))
    return read


def _read(path: Path, maker: ItemMaker) -> list[Item]:
    files.require_size(path, limits.TABLE_BYTES)
    read_report = maker.read_report
    read_report.fields = [name for name in read_report.fields if name not in ("annotator", "weight", "outcome")]
    found = list((_treebank_items if conllu.is_conllu(path) and maker.reads_treebanks else _table_items)(path, maker))
    if not found:
        raise CpTuiError(f"{path} has no {maker.wanted}.", maker.left_out)
    read_report.counts, read_report.sample = f"Read {counted(len(found), maker.noun)} from {path}.", sample(found[0])
    read_report.answers = Counter(item.original for item in found if item.original)
    maker.note_what_was_decided(len(found))
    return found


def _table_items(path: Path, maker: ItemMaker) -> Iterable[Item]:
    rows = list(tables.read(path, ("text",), maker.how, maker.read_report))
    if not maker.read_report.names and not conllu.is_conllu(path):
        _require_a_sentence_on_each_line(path, rows, maker.how)
    found: dict[str, Item] = {}
    known = LABEL if LABEL in maker.read_report.names.values() else "answer"
    spare = [name for name, own in maker.read_report.names.items() if own == "answer" != known]
    maker.read_report.names |= dict.fromkeys(spare)
    faults = maker.read_report.faults
    for row in _usable(_sentences_within(rows, faults), maker) if maker.how.wrapped else rows:
        with faults.on_line(row.line):
            written = row["original"] or row[known]
            item = maker.from_row(row, "" if maker.task.labels.means_none(written) else written, may_draw=True)
            if not item:
                continue
            cells = [*row.others, *row.others.values()]
            if any(len(cell) > limits.SENTENCE_CHARACTERS or UNSTORABLE.search(cell) for cell in cells):
                raise CpTuiError(f"a cell is not plain text of up to {limits.SENTENCE_CHARACTERS:,} characters.")
            maker.stimuli.append(Stimulus(item.uid, item.original, row.others | dict.fromkeys(spare, row["answer"])))
            if found.setdefault(item.uid, item).original != item.original and not maker.keeps_the_first_answer:
                maker.require_room_for_two_answers(row)
                found[item.uid].original = None
    faults.raise_any(path)
    several = len({each.item for each in maker.stimuli if each.word and not found[each.item].original})
    if several:
        maker.read_report.notes.append(f"Frames with several endings, each asked once: {several:,}.")
    if any(each.columns for each in maker.stimuli):
        maker.read_report.notes.append(
            "Those columns are no part of an item, but they are kept for the exports and the norms."
        )
    return found.values()


def _require_a_sentence_on_each_line(path: Path, rows: list[FileRow], how: ReadOptions) -> None:
    tabbed = [row for row in rows if "\t" in row["text"]]
    if 2 * len(tabbed) > len(rows):
        raise tabbed[0].fault("this looks like a table. Name its columns in a first line, such as text and answer.")
    if how.wrapped is None and prose.is_wrapped(path):
        raise CpTuiError(
            f"The lines of {path} look wrapped, so that each would be a fragment.",
            "Add --wrapped to join them and find the sentences, or --no-wrapped to take each line as one.",
        )


def _sentences_within(rows: Iterable[FileRow], faults: files.Faults) -> Iterator[FileRow]:
    for row in rows:
        with faults.on_line(row.line):
            whole = Query.from_text(row["text"])
            for first, end in sentence_bounds(whole):
                cells = {"text": whole.excerpt(first, end).marked_text, "document": Path(row.file).name}
                yield FileRow(row.file, row.line, row.cells | cells)


def _usable(sentences: Iterable[FileRow], maker: ItemMaker) -> Iterator[FileRow]:
    """Running text has headings, figures and lists, which nobody marked and which can make no item."""
    seen, left_out = set(), 0
    for row in sentences:
        query = Query.from_text(row["text"])
        if query.asked or not maker.reads_treebanks:  # It is marked, or the task asks about whole texts.
            yield row
            continue
        drawn = maker.draw(query)
        uid = item_uid(maker.task, drawn.hiding() if maker.task.scope.hidden else drawn)
        if drawn.asked and uid not in seen and len(row["text"]) <= limits.SENTENCE_CHARACTERS:
            seen.add(uid)
            yield row
        else:
            left_out += 1
    if left_out:
        maker.read_report.notes.append(
            f"Sentences left out, as repeated, too long or without a word to ask about: {left_out:,}."
        )


def _treebank_items(path: Path, maker: ItemMaker) -> Iterable[Item]:
    """The file's own words are kept, and its label of the drawn one is the known answer."""
    found: dict[str, Item] = {}
    labels = maker.task.labels
    for sentence in conllu.read(path):
        whole, known = sentence.query(), labels.in_conllu(sentence, path) if labels.column else None
        try:
            require_short(whole.text)
        except CpTuiError as error:
            raise files.fault(path, sentence.first_line, error) from error
        label = "".join(known[token] for token in maker.draw(whole).asked) if known else ""
        item = maker.from_query(whole, label)
        if item:
            found.setdefault(item.uid, item)
    return found.values()
