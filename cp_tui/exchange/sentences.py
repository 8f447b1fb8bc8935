"""A lab's own sentences as study items."""

from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.exchange import tables
from cp_tui.exchange.tables import Row
from cp_tui.study.items import Item, item_uid, role_of
from cp_tui.study.settings import Settings
from cp_tui.tasks import Task
from cp_tui.text import conllu, files
from cp_tui.text.query import BLANK, Query

OWN = "own sentences"


def read_sentences(path: Path, task: Task, settings: Settings) -> list[Item]:
    """One item for each distinct sentence. One with nothing marked gets a random word, as a corpus's do."""
    files.require_size(path, limits.TABLE_BYTES)
    found: dict[str, Item] = {}
    if conllu.is_conllu(path):
        return _treebank_items(path, task, settings)
    for row in tables.read(path):
        item = item_from(row, task, settings, row["original"] or row["answer"], may_draw=True)
        if found.setdefault(item.uid, item).original != item.original:
            raise row.fault("this sentence came earlier with another answer. For people's answers use `cp-tui import`.")
    if not found:
        raise CpTuiError(f"{path} has no sentences.")
    return list(found.values())


def _treebank_items(path: Path, task: Task, settings: Settings) -> list[Item]:
    """The file's own words are kept, and its label of the drawn one is the known answer."""
    found: dict[str, Item] = {}
    for sentence in conllu.read(path):
        whole = sentence.query()
        if len(whole.text) > limits.SENTENCE_CHARACTERS:
            problem = (
                f"the sentence has {len(whole.text):,} characters, and the limit is {limits.SENTENCE_CHARACTERS:,}."
            )
            raise files.fault(path, sentence.first_line, problem)
        if asked := task.unit.draw(whole.tokens, 1, (settings.seed, whole.text)):
            known = task.labels.in_conllu(sentence, path) if task.labels.column else sentence.forms
            original = " ".join(known[token] for token in asked)
            query = whole.asking(asked)
            query = Query.from_text(query.rewritten([BLANK] * len(asked))) if task.unit.hidden else query
            if task.unit.is_one(query):
                role = role_of(whole.text, settings.seed, settings.training_share)
                item = Item(
                    item_uid(task, query),
                    task.name,
                    role,
                    OWN,
                    None,
                    task.labels.read(original) if original else None,
                    query,
                )
                found.setdefault(item.uid, item)
    if not found:
        raise CpTuiError(f"{path} has no sentences with a word to ask about.")
    return list(found.values())


def item_from(row: Row, task: Task, settings: Settings, known: str, may_draw: bool) -> Item:
    try:
        query, original = _question(row["text"], task, known, settings.seed if may_draw else None)
    except CpTuiError as error:
        raise row.fault(error) from error
    # With the word put back, every blank made from one sentence has the same role.
    sentence = query.text
    if original and not task.labels.closed:
        sentence = sentence.replace(" ".join([BLANK] * len(query.asked)), original)
    role = role_of(sentence, settings.seed, settings.training_share)
    return Item(
        item_uid(task, query),
        task.name,
        role,
        OWN,
        row["genre"][: limits.NAME_CHARACTERS] or None,
        original,
        query,
    )


def _question(text: str, task: Task, known: str, seed: int | None) -> tuple[Query, str | None]:
    if not text:
        raise CpTuiError("the text is empty.")
    if len(text) > limits.SENTENCE_CHARACTERS:
        raise CpTuiError(f"the sentence has {len(text):,} characters, and the limit is {limits.SENTENCE_CHARACTERS:,}.")
    query = Query.from_text(text)
    if not query.asked:
        if known or seed is None:
            raise CpTuiError(f"a sentence with an answer needs {task.unit.marking}.")
        query = query.asking(task.unit.draw(query.tokens, 1, (seed, query.text)))
        if not query.asked:
            raise CpTuiError("the sentence has no whole word to ask about.")
    if task.unit.hidden and not query.masked:
        if not known and not task.labels.closed:
            known = " ".join(query.tokens[token] for token in query.asked)
        query = Query.from_text(query.rewritten([BLANK] * len(query.asked)))
    if not task.unit.is_one(query):
        raise CpTuiError(f"{task.name} needs {task.unit.item_rule}.")
    return query, task.labels.read(known) if known else None
