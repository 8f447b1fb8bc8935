"""A drawing says which words become blanks, and with how much context. Items and calibration share one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from cp_tui.corpora import examples
from cp_tui.corpora.corpus import Corpus
from cp_tui.corpora.examples import Example
from cp_tui.seeding import shuffled
from cp_tui.tasks import SPAN, WORD, Task
from cp_tui.tasks.scopes import is_judgeable
from cp_tui.text.context import DOCUMENT, PASSAGE, SENTENCE, Context
from cp_tui.text.documents import TOKENS_AFTER, TOKENS_BEFORE, RunningText
from cp_tui.text.query import Query, is_word, is_word_or_contraction
from cp_tui.text.sentence import Sentence

CONTENT_CLASSES = ("noun", "verb", "adjective", "adverb")


@dataclass(frozen=True)
class Drawing:
    extent: str = ""  # Without one a sentence stands alone and no contraction is hidden, as when models train.
    content: bool = False

    @classmethod
    def chosen(cls, task: Task, context: bool | None, words: str = "all") -> "Drawing":
        """Returns the drawing that a study's settings or a command's options ask for."""
        if context is None or not task.takes_context:
            return cls()
        return cls(DOCUMENT if context else SENTENCE, words == "content")

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.extent, "content" if self.content else ""]))

    @property
    def description(self) -> str:
        words = "a noun, verb, adjective or adverb" if self.content else "a word or a contraction"
        seen = "its sentence alone"
        if self.extent != SENTENCE:
            passage = f"up to {TOKENS_BEFORE + TOKENS_AFTER} tokens around it"
            seen = f"its sentence and, where there were any, {passage} and the words of its document"
        return self.extent and f"A random blank hid {words}, and models saw {seen}."

    def _may_hide(self, corpus: Corpus, sentence: Sentence) -> list[int]:
        if self.content:
            tagged = enumerate(zip(sentence.tokens, corpus.tags.of(sentence), strict=True))
            return [
                n for n, (token, tag) in tagged if is_word(token) and corpus.tags.word_class(tag) in CONTENT_CLASSES
            ]
        return [number for number, token in enumerate(sentence.tokens) if is_word_or_contraction(token)]

    def blanks(
        self, task: Task, corpus: Corpus, sentences: Iterable[Sentence], units: int = 1, seed: object = ""
    ) -> Iterator[Example]:
        """Yields examples without their context, which is slow to find and which `in_context` adds."""
        if not self.extent:
            yield from examples.draw(task, sentences, units, seed)
            return
        for sentence in filter(is_judgeable, sentences):
            chosen = shuffled(self._may_hide(corpus, sentence), (seed, sentence.number))[:units]
            if len(chosen) == units:
                yield examples.asking(task, sentence, sorted(chosen))

    def in_context(self, corpus: Corpus, chosen: Iterable[Example], seed: object = "") -> Iterator[Example]:
        if self.extent not in (PASSAGE, DOCUMENT):
            return iter(chosen)
        passages = Passages(corpus, seed)
        find = passages.whole if self.extent == DOCUMENT else passages.with_one_neighbour
        return (replace(each, query=replace(each.query, context=find(each.sentence))) for each in chosen)

    def examples(self, task: Task, corpus: Corpus, sentences: Iterable[Sentence], units: int = 1) -> Iterator[Example]:
        return self.in_context(corpus, self.blanks(task, corpus, sentences, units))


AS_TRAINED = Drawing()


def places(corpus: Corpus) -> list[int]:
    """For each sentence, its number within its document, from 1."""
    firsts: dict[str, int] = {}
    return [each.number - firsts.setdefault(each.document, each.number) + 1 for each in corpus.sentences()]


class Passages:
    """Finds the context of a corpus's sentences, hiding every word that a study with this seed might ask about."""

    def __init__(self, corpus: Corpus, seed: object) -> None:
        self._corpus, self._seed = corpus, seed
        self._by_document: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in corpus.sentences():
            self._by_document[sentence.document].append(sentence)
        splits = corpus.splits()
        self._possible_items: dict[tuple[str, ...], list[Sentence]] = defaultdict(list)  # Repeats share one key.
        for sentence in (*splits.test, *splits.development):
            self._possible_items[sentence.tokens].append(sentence)
        self._documents: dict[str, RunningText] = {}

    def _shown(self, sentence: Sentence) -> Query:
        ways = [(WORD, AS_TRAINED), (WORD, Drawing(SENTENCE)), (WORD, Drawing(SENTENCE, True)), (SPAN, AS_TRAINED)]
        items = self._possible_items.get(sentence.tokens, [])
        drawn = (each for task, way in ways for each in way.blanks(task, self._corpus, items, seed=self._seed))
        return Query.from_tokens(sentence.tokens, [token for each in drawn for token in each.query.asked], hide=True)

    def position(self, sentence: Sentence) -> int:
        """Returns the sentence's position in its document, from 0."""
        return sentence.number - self._by_document[sentence.document][0].number

    def whole(self, sentence: Sentence) -> Context | None:
        if sentence.document not in self._documents:
            self._documents[sentence.document] = RunningText([*map(self._shown, self._by_document[sentence.document])])
        return self._documents[sentence.document].around(self.position(sentence))

    def within(self, sentence: Sentence, before: int, after: int) -> Context | None:
        """Returns the context as if the document had only `before` and `after` sentences around this one."""
        place = self.position(sentence)
        part = self._by_document[sentence.document][max(0, place - before) : place + after + 1]
        return RunningText([*map(self._shown, part)]).around(min(before, place))

    def with_one_neighbour(self, sentence: Sentence) -> Context | None:
        sides = shuffled([(1, 0), (0, 1)], "side", sentence.number)
        return self.within(sentence, *sides[0]) or self.within(sentence, *sides[1])
