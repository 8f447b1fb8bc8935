"""A lab's own sentences as study items."""

from pathlib import Path
from typing import Any

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.exchange import tables
from cp_tui.exchange.tables import Row
from cp_tui.study.items import Item, item_uid, role_of
from cp_tui.tasks import Task
from cp_tui.tasks.span import LONGEST
from cp_tui.text.query import BLANK, Query

OWN = "own sentences"


def read_sentences(path: Path, task: Task, settings: dict[str, Any]) -> list[Item]:
    """One item for each distinct sentence. One with nothing marked gets a random word, as Brown's do."""
    tables.require_size(path, limits.TABLE_BYTES)
    found: dict[str, Item] = {}
    for row in tables.read(path):
        item = item_from(row, task, settings, row["original"] or row["answer"], may_draw=True)
        if found.setdefault(item.uid, item).original != item.original:
            raise row.fault("this sentence came earlier with another answer. For people's answers use `cp-tui import`.")
    if not found:
        raise CpTuiError(f"{path} has no sentences.")
    return list(found.values())


def item_from(row: Row, task: Task, settings: dict[str, Any], known: str, may_draw: bool) -> Item:
    try:
        query, original = _question(row["text"], task, known, settings["seed"] if may_draw else None)
    except CpTuiError as error:
        raise row.fault(error) from error
    # With the word put back, every blank made from one sentence has the same role.
    sentence = (
        query.text.replace(" ".join([BLANK] * len(query.targets)), original)
        if original and not task.tagged
        else query.text
    )
    role = role_of(sentence, settings["seed"], settings["training_share"])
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
    how = "one blank, written [BLANK], [MASK] or ___" if task.masked else "one word marked like [[this]]"
    if not query.targets:
        if known or seed is None:
            raise CpTuiError(f"a sentence with an answer needs {how}.")
        query = query.asking(task.draw(query.tokens, 1, (seed, query.text)))
        if not query.targets:
            raise CpTuiError("the sentence has no whole word to ask about.")
    if task.masked and not query.masked:
        known = known or ("" if task.tagged else " ".join(query.tokens[target] for target in query.targets))
        query = Query.from_text(query.rewritten([BLANK] * len(query.targets)))
    count = len(query.targets)
    one_run = count <= (LONGEST if task.joins_blanks else 1) and query.targets[-1] - query.targets[0] < count
    if query.masked != task.masked or not one_run:
        raise CpTuiError(
            f"{task.name} needs {f'1 to {LONGEST} blanks in a row' if task.joins_blanks else f'exactly {how}'}."
        )
    return query, task.label(known) if known else None
