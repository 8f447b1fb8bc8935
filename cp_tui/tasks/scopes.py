"""Scopes: which part of a text a task asks about. One such part, which gets one answer, is a unit."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.documents import RunningText
from cp_tui.text.places import place_of
from cp_tui.text.query import BLANK, Query, Written, is_word
from cp_tui.text.sentence import Sentence
from cp_tui.text.splitting import sentence_bounds

EVERY_TOKEN = 0  # As a number of units, this asks about every token of a sentence.
WINDOW = 90  # tokens on each side of a unit, so that Brown's longest sentence would fit
FEWEST_WORDS = 4  # Units are drawn only from sentences with this many words.
_NUMBER_SIGNS = tuple("$£€%°#")
PART_OF_A_WORD = "not calibrated for a blank that is part of a word, as beside a hyphen or a possessive"
_TOO_LONG = "not calibrated for so long a sentence"


@dataclass(frozen=True)
class Question:
    """A part of a user's text, of the size that models were calibrated on."""

    query: Query
    hidden: int = 1  # the units hidden in it, which may be more than it asks about
    claims: int = 1  # how many shares of a joint guarantee's error rate it takes
    stop_assumed: bool = False  # A full stop was added after a blank that ended the text.
    windowed: bool = False  # Its sentence is longer than any that was calibrated.


@dataclass(frozen=True)
class Example:
    """An example is a corpus's sentence as a question with known answers."""

    sentence: Sentence
    query: Query
    answers: tuple[str, ...]
    beside: tuple[int, ...] = ()  # the numbers of other sentences that it shows


def is_judgeable(sentence: Sentence) -> bool:
    return sentence.intact and sum(map(is_word, sentence.tokens)) >= FEWEST_WORDS


class Scope:
    """The base scope asks about one hidden word. Other scopes override what differs."""

    noun = "word"  # what one unit is called, where a whole corpus is labelled
    hidden = True
    fields: Sequence[str] = ("text",)  # the columns of a table that make its query
    answer_fields: Sequence[str] = ()  # the columns that may hold its known answer, besides the usual ones
    groupings: Sequence[str] = (
        "difficulty",
        "genre",
        "class",
        "place",
    )  # by which a corpus's units can be calibrated apart
    longest = 1  # in tokens
    calibrated_counts: Sequence[int] = (1, 2, 3)  # the numbers of units in a sentence that have a calibration
    scored_count = 1  # how many of a sentence's units a corpus figure uses
    scored_text = "one blank"
    marking = "one blank, written [BLANK], [MASK] or ___"
    how_to_read = "One word is marked, and is meant as this sentence uses it."
    tip = "Write ___ for each blank."
    calibrated_among = "among blanks in the same kind of place"

    @property
    def item_rule(self) -> str:
        return f"exactly {self.marking}"

    def drawn_among(self, content_only: bool) -> str:
        """The units that a study's calibration on a corpus speaks for."""
        which = "nouns, verbs, adjectives or adverbs" if content_only else "blanks or words"
        return f"provided that what you ask about is typical of {which} picked at random"

    def draw(self, tokens: Sequence[str], count: int, seed: object) -> list[int]:
        """The tokens of `count` random units, or none when the sentence has too few."""
        words = [number for number, token in enumerate(tokens) if is_word(token)]
        return sorted(shuffled(words, seed)[:count]) if len(words) >= count else []

    def ask(self, labels: LabelSet, sentence: Sentence, count: int, seed: object) -> Example | None:
        asked = self.draw(sentence.tokens, count, seed)
        return self.asking(labels, sentence, asked) if asked else None

    def asking(self, labels: LabelSet, sentence: Sentence, asked: Sequence[int]) -> Example:
        known, query = labels.of(sentence), Query.from_tokens(sentence.tokens, asked, hide=self.hidden)
        return Example(sentence, query, self.answers([known[token] for token in asked]))

    def answers(self, token_labels: Sequence[str]) -> tuple[str, ...]:
        """The answers that the labels of a query's asked tokens make."""
        return tuple(token_labels)

    def token_labels(self, answer: str) -> list[str]:
        return [answer]

    def shape(self, query: Query) -> str:
        """Names the form in which a user wrote a unit, such as its length. Each form is calibrated separately."""
        return ""

    def places(self, query: Query) -> list[str]:
        """Names the place of each answer in its sentence. A corpus calibrates each place separately."""
        return [place_of(query, token, token) for token in query.asked]

    def is_one(self, query: Query) -> bool:
        """Whether a query asks about exactly one unit, as a study's item must."""
        count = len(query.asked)
        adjacent = count > 0 and query.asked[-1] - query.asked[0] < count
        return query.masked == self.hidden and count <= self.longest and adjacent

    def questions(self, text: Written, final_stop: bool = True, context: bool = False) -> list[Question]:
        """Divides a user's text into questions whose answers, in order, are the text's units."""
        if not isinstance(text, str):
            raise CpTuiError("This task takes each text as one string.")
        if len(text) > limits.FILL_TEXT_CHARACTERS:
            raise CpTuiError(
                f"A text may have {limits.FILL_TEXT_CHARACTERS:,} characters.", "Put a paragraph on each line."
            )
        whole = self.posed(Query.from_text(text.encode(errors="replace").decode()))
        whole = whole.asking(whole.asked or self._unmarked_units(whole))
        assumed = final_stop and whole.ends_at_a_blank
        whole = whole.with_a_final_stop() if assumed else whole
        found: list[Question] = []
        bounds = list(sentence_bounds(whole))
        document = RunningText([whole.asking([]).excerpt(*pair) for pair in bounds] if context else [])
        for place, (first, end) in enumerate(bounds):
            asked = whole.asked[bisect_left(whole.asked, first) : bisect_left(whole.asked, end)]
            if asked:
                windowed = end - first > 2 * WINDOW
                around = document.around(place) if context and not windowed else None
                around = around if around and around.passage_words >= FEWEST_WORDS else None
                parts = (replace(part, context=around) for part in self._excerpts(whole.asking(asked), first, end))
                found += (replace(self._question(part), windowed=windowed) for part in parts)
        return [*found[:-1], replace(found[-1], stop_assumed=True)] if assumed else found

    def written(self, cells: Sequence[str], in_a_table: bool) -> Written:
        """The text of a file's row, from the cells of its `fields`."""
        return cells[0]

    def posed(self, marked: Query) -> Query:
        """Turns a user's marks into a query of this scope, and refuses a mark that it cannot ask about."""
        return marked.hiding()

    def doubts(self, question: Question) -> list[str]:
        """For each answer, how its question is unlike those drawn from an English corpus, if it is."""
        query = question.query
        return [self._doubt(query, token) or _TOO_LONG * question.windowed for token in query.asked]

    def _sentence_doubt(self, query: Query) -> str:
        words = [each for each in query.tokens if each == BLANK or is_word(each)]
        if len(words) < FEWEST_WORDS:
            return f"not calibrated for a sentence of under {FEWEST_WORDS} words"
        if 2 * sum(not each.isascii() for each in words) > len(words) or _is_shouted(words):
            return "not calibrated for text in capitals or in another script"
        return ""

    def _doubt(self, query: Query, token: int) -> str:
        if query.is_part_of_a_word(token):
            return PART_OF_A_WORD
        doubt = self._sentence_doubt(query)
        if doubt:
            return doubt
        if query.ends_at_a_blank:
            return "not calibrated for a sentence that breaks off at a blank"
        beside = [query.tokens[each] for each in (token - 1, token + 1) if 0 <= each < len(query.tokens)]
        if any(each in _NUMBER_SIGNS for each in beside):
            return "not calibrated for numbers"
        if query.masked and any(len(each) == 1 and each.islower() and each not in "ai" for each in beside):
            return "not calibrated for a blank with a letter as a cue"
        return ""

    def _unmarked_units(self, whole: Query) -> Sequence[int]:
        return ()

    def _excerpts(self, whole: Query, first: int, end: int) -> Iterator[Query]:
        """One sentence of a text: whole if it is short enough, and else a window around each unit."""
        if end - first <= 2 * WINDOW:
            yield whole.excerpt(first, end)
        else:
            yield from (window(whole.asking([token]), first, end) for token in whole.asked)

    def _question(self, query: Query) -> Question:
        return Question(query, hidden=query.tokens.count(BLANK))


def _is_shouted(words: Sequence[str]) -> bool:
    return all(word.isupper() for word in words) and any(word != BLANK for word in words)


def window(whole: Query, first: int, end: int) -> Query:
    """What lies near the asked tokens, within one sentence."""
    return whole.excerpt(max(first, whole.asked[0] - WINDOW), min(end, whole.asked[-1] + WINDOW))


class VisibleWord(Scope):
    hidden = False
    groupings = ("difficulty", "genre", "class")
    calibrated_counts = (EVERY_TOKEN, 1)
    scored_count = EVERY_TOKEN
    scored_text = "every token"
    marking = "one word marked like [[this]]"
    tip = "Mark a word like [[this]]."
    calibrated_among = "for a word picked at random, not one that you choose for being hard"

    def places(self, query: Query) -> list[str]:
        return [""] * len(query.asked)

    def posed(self, marked: Query) -> Query:
        if BLANK in marked.tokens:
            raise CpTuiError("This task tags words that are visible.", "Use --task pos for a blank.")
        return marked

    def _doubt(self, query: Query, token: int) -> str:
        if query.is_part_of_a_word(token) or not is_word(query.tokens[token]):
            return "calibrated only for whole words of letters"
        return super()._doubt(query, token)

    def _unmarked_units(self, whole: Query) -> Sequence[int]:
        return [number for number, token in enumerate(whole.tokens) if any(map(str.isalnum, token))]

    def _question(self, query: Query) -> Question:
        return Question(query, claims=len(query.asked))


HIDDEN_WORD = Scope()
VISIBLE_WORD = VisibleWord()
