"""One row of a lab's file as a study's item."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from cp_tui import limits
from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.sets.own_items import contexts
from cp_tui.study.rounds.items import Item, item_uid, role_of
from cp_tui.study.rounds.sources import OWN
from cp_tui.study.rounds.stimuli import Stimulus
from cp_tui.study.storage.settings import Settings
from cp_tui.tables.rows import FileRow
from cp_tui.tables.understanding import CONTEXT_FIELDS, FIELDS, ReadOptions, ReadReport
from cp_tui.tasks import ANSWERS, Task
from cp_tui.text.files import numbered
from cp_tui.text.marks import may_mean_a_blank
from cp_tui.text.query import BLANK, Query


class ItemMaker:
    """Turns one file's sentences into items, and counts what it had to decide."""

    noun, wanted = "sentence", "sentences with a word to ask about"
    reads_treebanks = True  # It keeps a CoNLL-U file's own words and tags.

    def __init__(
        self,
        task: Task,
        settings: Settings,
        how: ReadOptions,
        present: Sequence[Item] = (),
        may_hide: Callable[[str], bool] | None = None,
    ) -> None:
        """`present` are the study's items. Without `may_hide`, the task's scope says which tokens can be drawn."""
        self.task, self.settings, self.how = task, settings, how.for_task(task)
        self._with_context = task.takes_context and bool(settings.context)
        fields = [name for name in FIELDS if self._with_context or name not in CONTEXT_FIELDS]
        document = ["document"] if task.split == "document" else []
        self.read_report = ReadReport([*fields, *self.how.more_fields, *document])
        self._present, self._taken = present, {item.uid for item in present}
        self._may_hide = may_hide
        self.stimuli: list[Stimulus] = []
        self._drawn: set[str] = set()
        self._stopped: set[str] = set()
        self._parts_of_words: list[int] = []  # the lines with such a blank
        self._sides: dict[str, tuple[str, str]] = {}  # by item, the text before and after it

    def from_row(self, row: FileRow, known: str, may_draw: bool) -> Item | None:
        """None for a row that is left out, which a note then names."""
        if not row["text"]:
            raise CpTuiError("the text is empty.")
        return self._item(row, known, may_draw)

    def _item(self, row: FileRow, known: str, may_draw: bool) -> Item | None:
        require_short(row["text"])
        query = Query.from_text(row["text"])
        if self.task.scope.hidden and any(map(query.is_part_of_a_word, query.asked)):
            self._parts_of_words.append(row.line)
            return None
        if not query.asked and self.task.scope.hidden and may_mean_a_blank(query.text) and not self.how.wrapped:
            raise CpTuiError("its dots may or may not be a blank.", "Write a blank as ___, or add --fragments.")
        if not query.asked and (known or not may_draw):
            raise CpTuiError(
                f"a sentence with an answer needs {self.task.scope.marking}.",
                "If each text stops just before its blank, add --fragments." if self.task.scope.hidden else "",
            )
        item = self.from_query(query, known, row["genre"])
        if not item:
            kind = "content" if self.task.takes_context and self.settings.words == "content" else "whole"
            raise CpTuiError(f"the sentence has no {kind} word to ask about.", "Mark one, or remove the row.")
        if self._with_context:
            self._note_context(item, row)
        return item

    @property
    def keeps_the_first_answer(self) -> bool:
        return False

    def require_room_for_two_answers(self, row: FileRow) -> None:
        """Refuse a text that came earlier with another known answer, unless it is a cloze frame with two endings."""
        if self.settings.mode != Mode.CLOZE:
            raise row.fault(
                "this sentence came earlier with another answer. For people's answers use `cp-tui import`, "
                "and for one frame with two endings `--mode cloze`."
            )

    def _note_context(self, item: Item, row: FileRow) -> None:
        item.document, sides = row["document"][: limits.NAME_CHARACTERS] or None, (row["before"], row["after"])
        if max(map(len, sides)) > limits.CONTEXT_CHARACTERS:
            raise CpTuiError(f"before and after may each have {limits.CONTEXT_CHARACTERS:,} characters.")
        if any(sides):
            item.uid = item_uid(self.task, item.query, *(Query.from_text(side).text for side in sides))
            self._sides[item.uid] = sides

    def add_contexts(self, found: Collection[Item], alongside: Iterable[Item] = ()) -> None:
        """Gives items their passages, which hide every answer, including those of the items `alongside`."""
        documents = defaultdict(list)
        frames = contexts.Frames([*found, *alongside, *self._present])
        for item in found:
            if item.uid in self._sides:
                contexts.set_between(item, *self._sides[item.uid], frames)
            elif item.document and self._with_context:
                documents[item.document].append(item)
        for in_order in documents.values():
            contexts.set_in_order(in_order, frames)
        count = contexts.sharing_a_sentence(found)
        if count:
            self.read_report.notes.append(f"Items made from one sentence, which show each other's answers: {count:,}.")
        count = sum(bool(item.query.context) for item in found)
        if count:
            self.read_report.notes.append(f"Sentences with text around them: {count:,} of {len(found):,}.")

    def draw(self, query: Query) -> Query:
        seed = (self.settings.seed, query.text)
        if not self._may_hide:
            return query.asking(self.task.scope.draw(query.tokens, 1, seed))
        return query.asking(shuffled((n for n, token in enumerate(query.tokens) if self._may_hide(token)), seed)[:1])

    def from_query(self, marked: Query, known: str, genre: str = "") -> Item | None:
        """Makes an item, drawing a random unit if none is marked. Returns None if there is none to draw."""
        task, drawn = self.task, not marked.asked
        query = self.draw(marked) if drawn else marked
        if not query.asked:
            return None
        if not task.labels.closed and BLANK not in query.tokens:
            word = " ".join(query.tokens[token] for token in query.asked)
            if known and task.labels.read(known) != task.labels.read(word):
                raise CpTuiError(f"the marked word is '{word}', but the known answer is '{known}'.")
            known = word
        known = known if task.labels.closed or task.labels.answers(known) else ""
        query = query.hiding() if drawn and task.scope.hidden else task.scope.posed(query)
        if not task.scope.is_one(query):
            raise CpTuiError(f"{task.name} needs {task.scope.item_rule}.")
        # A study that has the sentence as it was written goes on with that one.
        if self.how.final_stop and not drawn and query.ends_at_a_blank and item_uid(task, query) not in self._taken:
            query = query.with_a_final_stop()
            self._stopped.add(query.text)
        self._drawn.update([query.marked_text] if drawn else [])
        original, sentence = task.labels.read(known) if known else None, query.text
        # With the word put back, every blank made from one sentence has the same role.
        if original and not task.labels.closed:
            sentence = query.filled_with(original)
        role = role_of(sentence, self.settings.seed, self.settings.training_share)
        genre = genre[: limits.NAME_CHARACTERS]
        return Item(item_uid(task, query), task.name, role, OWN, genre or None, original, query)

    @property
    def left_out(self) -> str:
        why = "A blank stands for a whole word, so the rows where one is part of a word were left out"
        return f"{why}: {numbered(sorted(set(self._parts_of_words)))}." if self._parts_of_words else ""

    def note_what_was_decided(self, count: int) -> None:
        notes = self.read_report.notes
        notes += filter(None, [self.left_out])
        if self._drawn:
            what = "Blanks" if self.task.scope.hidden else "Words"
            notes.append(f"{what} drawn at random, for lack of a mark: {len(self._drawn):,} of {count:,}.")
        if self._stopped:
            notes.append(
                f"Taken to end at their final blank: {len(self._stopped):,}. --no-final-stop leaves them open."
            )


class TextItemMaker(ItemMaker):
    """Makes the items of a task that asks about whole texts."""

    noun, wanted = "text", "texts"
    reads_treebanks = False

    def _item(self, row: FileRow, known: str, may_draw: bool) -> Item:
        task, settings = self.task, self.settings
        query = task.scope.questions(row.text_for(task, self.read_report))[0].query
        genre, document = (row[name][: limits.NAME_CHARACTERS] or None for name in ("genre", "document"))
        if task.asks_for_the_genre:
            known, genre = known or row["genre"], None
        original = task.labels.of_item(query).read(known) if known else None
        document = document if task.split == "document" else None
        role = role_of(document or query.text, settings.seed, settings.training_share)
        return Item(item_uid(task, query), task.name, role, OWN, genre, original, query, document=document)

    def require_room_for_two_answers(self, row: FileRow) -> None:
        raise row.fault("this text came earlier with another answer. Keep one of the two.")

    @property
    def keeps_the_first_answer(self) -> bool:
        return self.task is ANSWERS  # Question sets often repeat a question, with another span that is right too.


def require_short(text: str) -> None:
    if len(text) > limits.SENTENCE_CHARACTERS:
        raise CpTuiError(f"the sentence has {len(text):,} characters, and the limit is {limits.SENTENCE_CHARACTERS:,}.")
