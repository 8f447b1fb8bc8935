"""Which option comes next: in a corpus the true successor and three others of its document, or a lab's own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.tasks.label_sets import ClosedLabels, LabelSet
from cp_tui.tasks.scopes import Example, Question, is_judgeable
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.display import shortened
from cp_tui.text.query import SEPARATOR, Query, Written
from cp_tui.text.sentence import Sentence
from cp_tui.text.tidying import tidy

MOST_OPTIONS = 9
_DRAWN_OPTIONS = 4
_YOUR_OWN = "calibrated on options drawn at random from one document, and not on options that you chose"
_LONGEST = 200  # characters in a corpus's sentence, so that five fit a small screen


class Options(ClosedLabels):
    """An option's label is its number, from 1."""

    in_any_corpus = True

    def __init__(self, texts: Sequence[str] = ("",) * MOST_OPTIONS) -> None:
        super().__init__("options", "option", {str(number): text for number, text in enumerate(texts, start=1)})
        self.prompt = "Its number, or some of its words:"
        self.search_tip = "Type its number."

    def of_item(self, query: Query) -> "Options":
        return Options(query.options)

    def read(self, answer: str) -> str:
        """An option may be given by its number, its letter or its text, as long as those agree."""
        tidied = tidy(answer)
        written = self.folded(tidied).lower()
        meant = {name for name, text in self.descriptions.items() if text and self.folded(text) == self.folded(tidied)}
        match = re.fullmatch(r"\(?(?:([1-9])(?:\.0)?|([a-i]))[.)]?", written)
        if match:
            meant |= {match[1] or str(ord(match[2]) - ord("a") + 1)} & set(self.ids)
        if len(meant) > 1:
            raise CpTuiError(f"'{tidied}' could mean option {' or '.join(sorted(meant))}.", "Write it as: option 2")
        named = re.fullmatch("option ?([1-9])", written)
        if named:
            meant = {named[1]} & set(self.ids)
        if not meant:
            raise CpTuiError(
                f"'{shortened(tidied, 40)}' is none of the {len(self.ids)} options.",
                "Give its number, counting from 1, its letter, or its text.",
            )
        return meant.pop()

    def answers(self, written: str) -> list[str]:
        is_one = self.folded(tidy(written)) in map(self.folded, self.descriptions.values())
        return [self.read(written)] if is_one else super().answers(written)


def _fits(sentence: Sentence) -> bool:
    return is_judgeable(sentence) and len(sentence.query().text) <= _LONGEST


class WithOptions(WholeText):
    fields = ("text", *(f"option{number}" for number in range(1, MOST_OPTIONS + 1)))
    tip = f"On one line, write the text and its options as: text{SEPARATOR}one{SEPARATOR}other."
    scored_text = f"{_DRAWN_OPTIONS} options for the successor"
    calibrated_among = "for a sentence's true successor among three others of its document"

    def ask(self, labels: LabelSet, sentence: Sentence, count: int, seed: object) -> Example | None:
        document = {each.number: each for each in sentence.in_document}
        successor = document.get(sentence.number + 1)
        if not successor or not (_fits(sentence) and _fits(successor)):
            return None
        others = filter(_fits, map(document.__getitem__, shuffled(document, "others", seed)[:30]))
        distinct: dict[str, tuple[int, Query]] = {}
        for each in (sentence, successor, *others):
            query = each.query()
            distinct.setdefault(query.text.casefold(), (each.number, query))
        (_, own), *rest = islice(distinct.values(), 1 + _DRAWN_OPTIONS)
        options = dict(rest)
        numbers = shuffled(options, "order", seed)
        if len(numbers) < _DRAWN_OPTIONS or successor.number not in numbers:
            return None
        query = replace(own, options=tuple(options[number].text for number in numbers))
        return Example(sentence, query, (str(numbers.index(successor.number) + 1),), tuple(numbers))

    def query(self, written: Written) -> Query:
        text, *options = self.parts(written)
        if len(options) < 2:
            raise CpTuiError(
                f"an item needs 2 to {MOST_OPTIONS} options.",
                f"A table has them in the columns option1, option2 and so on. {self.tip}",
            )
        twice = next((option for option in options if options.count(option) > 1), None)
        if twice:
            raise CpTuiError(f"the option '{shortened(twice, 40)}' appears twice.")
        return replace(Query.from_prose(text), options=tuple(options))

    def doubts(self, question: Question) -> list[str]:
        query = question.query
        if len(query.options) != _DRAWN_OPTIONS:
            return [f"calibrated only for {_DRAWN_OPTIONS} options"]
        if max(map(len, query.parts)) > _LONGEST:
            return [f"not calibrated for a sentence of over {_LONGEST} characters"]
        return [next(filter(None, (self._sentence_doubt(Query.from_prose(part)) for part in query.parts)), _YOUR_OWN)]


NEXT_SENTENCE = Task(
    name="next-sentence",
    labels=Options(),
    scope=WithOptions(),
    head="next-sentence",
    question="Which could come next?",
    instructions="""\
Mark every option that could plausibly come straight after the text. More than one may.

    She put the kettle on.

    [x] While it boiled, she read the letter.   follows well
    [ ] The third goal came in extra time.      does not""",
    models=("bert", "gpt2"),
)
