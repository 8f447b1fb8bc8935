"""Scopes that ask about all of a text: a sentence, a pair, or a sentence with options."""

from collections.abc import Sequence
from typing import Any

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.scopes import Example, Question, Scope
from cp_tui.text.query import SEPARATOR, Query, Written
from cp_tui.text.sentence import Sentence
from cp_tui.text.tidying import tidy


class WholeText(Scope):
    """One text, with one answer. Underscores and brackets in it are not read as blanks."""

    noun = "row"
    hidden = False
    answer_fields = ("label",)
    groupings = ("difficulty", "genre")
    calibrated_counts = (1,)
    scored_text = "the whole"
    how_to_read = "Read the text, or the pair A and B."
    tip = "Write one text."
    calibrated_among = "for a sentence picked at random"

    def drawn_among(self, content_only: bool) -> str:
        return self.calibrated_among

    def ask(self, labels: LabelSet, sentence: Sentence, count: int, seed: object) -> Example | None:
        return Example(sentence, sentence.query(), tuple(labels.of(sentence)))

    def places(self, query: Query) -> list[str]:
        return [""]

    def is_one(self, query: Query) -> bool:
        return not query.asked

    def written(self, cells: Sequence[str], in_a_table: bool) -> Written:
        """A plain line stays one string, which `parts` divides at its separators."""
        return cells if in_a_table else cells[0]

    def parts(self, written: Written) -> list[str]:
        """The text, and any pair or options, each tidied. Empty ones at the end are left out."""
        split = written.split(SEPARATOR.strip()) if isinstance(written, str) and len(self.fields) > 1 else written
        parts: list[Any] = list(split) if isinstance(split, list | tuple) else [split]
        if not all(isinstance(part, str) for part in parts):
            raise CpTuiError("A text, and each of its parts, must be a string.")
        length = sum(map(len, parts))
        if length > limits.ROW_CHARACTERS:
            raise CpTuiError(
                f"the text has {length:,} characters, and the limit is {limits.ROW_CHARACTERS:,}.",
                "Shorten it, or divide it into several.",
            )
        parts = [tidy(part.encode(errors="replace").decode()) for part in parts]
        while len(parts) > 1 and not parts[-1]:
            parts.pop()
        if len(parts) > len(self.fields):
            raise CpTuiError(f"this has {len(parts)} parts, and the task takes {len(self.fields)} at most.", self.tip)
        if not all(parts or [""]):
            raise CpTuiError(f"the {self.fields[(parts or ['']).index('')]} is empty.")
        return parts

    def query(self, written: Written) -> Query:
        return Query.from_prose(self.parts(written)[0])

    def questions(self, text: Written, final_stop: bool = True, context: bool = False) -> list[Question]:
        return [Question(self.query(text))]

    def doubts(self, question: Question) -> list[str]:
        return [self._sentence_doubt(question.query)]


class TextOrPair(WholeText):
    fields = ("text", "text_pair")
    tip = f"Write one text, or a pair as: one{SEPARATOR}other."

    def query(self, written: Written) -> Query:
        return Query.of_texts(*self.parts(written))

    def shape(self, query: Query) -> str:
        return "a pair" if query.pair else "one text"

    def doubts(self, question: Question) -> list[str]:
        return [""]
