"""Label sets: what can be an answer, and how a typed one is read."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.text import files
from cp_tui.text.answers import answers_in, bare
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.display import shortened
from cp_tui.text.query import Query
from cp_tui.text.sentence import Sentence
from cp_tui.text.slurs import is_slur
from cp_tui.text.tidying import tidy


def _plain(written: str) -> str:
    return unicodedata.normalize("NFKC", re.sub("[’´ʼ]", "'", written))


def _normalised(answer: str) -> str:
    if len(answer) > limits.ANSWER_CHARACTERS:
        raise CpTuiError(f"An answer may have at most {limits.ANSWER_CHARACTERS} characters.")
    return _plain(answer)


class LabelSet(ABC):
    noun: str  # what one label is called
    prompt: str  # stands before a typed answer
    ids: Sequence[str] = ()  # Answers hold these ids. An open label set lists none.
    column = ""  # where CoNLL-U holds them, if it does
    in_any_corpus = False  # A corpus's text and documents show them, with no annotation.
    added_at: Mapping[str, str] = MappingProxyType({})  # when each label that a study did not begin with was added
    former_keys: Collection[str] = ()  # those of labels that are gone
    has_former_labels = False  # Some were merged or removed.

    @property
    def closed(self) -> bool:
        return bool(self.ids)

    @property
    def plain_ones(self) -> Sequence[str]:
        """The labels that anyone can tell from the others."""
        return self.ids

    def of_item(self, query: Query) -> "LabelSet":
        """Returns the label set for one item, which differs from this one only if items have their own options."""
        return self

    @abstractmethod
    def read(self, answer: str) -> str:
        """Returns the id of the one label that someone wrote."""

    @abstractmethod
    def answers(self, written: str) -> list[str]:
        """The labels in what someone typed or a file holds: none for a placeholder, and several for a list."""

    def is_offered(self, label: str, with_slurs: bool) -> bool:
        """Whether it may be one of the candidates."""
        return True

    @abstractmethod
    def of(self, sentence: Sentence) -> Sequence[str]:
        """The known label of each token, or the one of the whole sentence."""

    def in_conllu(self, sentence: ConlluSentence, file: Path, required: bool = False) -> list[str]:
        """Each word's label, or "" where it has none."""
        found = []
        for word, cell in enumerate(sentence.labels_in(self.column)):
            try:
                if required and not cell:
                    raise CpTuiError(f"this word has no {self.noun} in {self.column}.")
                found.append(cell and self.id_as_written(cell))
            except CpTuiError as error:
                raise files.fault(file, sentence.line_of(word), error) from error
        return found

    def name_of(self, label: str) -> str:
        """What people call the label with this id."""
        return label

    def present(self, label: str) -> str | None:
        """The label that an id stands for after any merges, or None if it was removed."""
        return label

    def all_present(self, labels: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.present, labels))))

    def added_since(self, additions: int) -> list[str]:
        """The present labels that someone could not choose, if so many had been added by then."""
        return [label for label in list(self.added_at)[additions:] if self.present(label) == label]

    def id_as_written(self, written: str) -> str:
        """Like `read`, but a label that has since been merged or removed keeps its own id."""
        return self.read(written)

    def lists(self, written: str) -> bool:
        """Whether this is a name that one of a fixed list of labels has, or once had."""
        return False

    def means_none(self, cell: str) -> bool:
        """Whether a table's cell says that its row has no label."""
        return not cell

    def stored(self, cell: str) -> str | None:
        """The present label for one that a stored document holds, if any. A table holds ids, and CoNLL-U names."""
        return self.read(cell) if cell else None

    def key_of(self, label: str) -> str:
        """The key that always picks a label, if it has one."""
        return ""

    def examples_of(self, label: str) -> Sequence[str]:
        return ()

    def explain(self, label: str) -> str:
        """What a label means, unless it speaks for itself."""
        return ""

    def matching(self, typed: str) -> list[str]:
        """The labels that some typed words may mean, the likeliest first."""
        return []

    def choose(self, typed: str, match: int) -> list[str]:
        """The labels that someone means by typing this, with the cursor on one of its matches."""
        found = self.answers(typed)
        if not found:
            raise CpTuiError(f"That has no {self.noun} in it.", "To give none, clear it with ctrl+u, and then skip.")
        return found

    def word_class(self, label: str) -> str | None:
        """The coarse class that a label stands for, if it does."""
        return None


class OpenLabels(LabelSet):
    """Any text, in lower case. A token is its own label."""

    in_any_corpus = True

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.prompt = f"Your {noun}:"

    def read(self, answer: str) -> str:
        written = " ".join(_normalised(answer).split())
        return bare(written.lower()) or written

    def answers(self, written: str) -> list[str]:
        return answers_in(_normalised(written).lower())

    def is_offered(self, label: str, with_slurs: bool) -> bool:
        return with_slurs or not is_slur(label)

    def of(self, sentence: Sentence) -> Sequence[str]:
        return [token.lower() for token in sentence.tokens]


class ClosedLabels(LabelSet):
    """A fixed list, each label with a description. A model's outputs are in this order."""

    one_of = ""  # ends the message "... is not"
    search_tip = "Try a word from its name or description."

    def __init__(self, name: str, noun: str, descriptions: Mapping[str, str]) -> None:
        self.name = name
        self.noun = noun
        self.prompt = f"Describe a {noun}:"
        self.descriptions = descriptions
        self.ids = list(descriptions)
        self.positions = {label: position for position, label in enumerate(self.ids)}
        self._by_spelling = {self.folded(form(label)): label for form in (str, self.name_of) for label in self.ids}

    @staticmethod
    def folded(written: str) -> str:
        """Returns a key that is the same for all the ways of writing one label."""
        return " ".join(_plain(written).split()).upper()

    def read(self, answer: str) -> str:
        written = tidy(answer)  # A label may be longer than the limit for a typed word.
        if self.folded(written) not in self._by_spelling:
            raise self._unknown(written)
        return self._by_spelling[self.folded(written)]

    def lists(self, written: str) -> bool:
        return self.folded(tidy(written)) in self._by_spelling

    def _unknown(self, written: str) -> CpTuiError:
        one_of = self.one_of or f"a {self.noun} of {self.name}, such as {' or '.join(self.ids[:2])}"
        return CpTuiError(f"'{shortened(written, 60)}' is not {one_of}.")

    def answers(self, written: str) -> list[str]:
        is_one = self.folded(written) in self._by_spelling  # A label may be a comma.
        return [self.read(part) for part in ([written] if is_one else answers_in(_normalised(written).lower()))]

    def of(self, sentence: Sentence) -> Sequence[str]:
        return sentence.labels[self.name]

    def explain(self, label: str) -> str:
        return self.descriptions.get(label, "")

    def matching(self, typed: str) -> list[str]:
        words = typed.lower().split()
        if not words:
            return []

        def remoteness(label: str) -> tuple[bool, bool, bool, bool, int]:
            named = self.name_of(label).upper() == typed.strip().upper()
            about = f"{self.name_of(label).replace('_', ' ').lower()} {self.descriptions[label]}"
            whole_words = set(words) <= set(re.findall(r"[\w'-]+", about))
            begun = self.name_of(label).upper().startswith(typed.strip().upper())
            return not named, self.is_compound(label), not whole_words, not begun, len(label)

        offered = (label for label in self.ids if self.is_offered(label, True))
        texts = {label: f"{self.name_of(label)} {self.explain(label)}".lower() for label in offered}
        return sorted((label for label, text in texts.items() if all(word in text for word in words)), key=remoteness)

    def is_compound(self, label: str) -> bool:
        """Whether a label joins others, which people seldom mean."""
        return False

    def choose(self, typed: str, match: int) -> list[str]:
        found = self.matching(typed)
        if not found:
            raise CpTuiError(f"No {self.noun} matches that.", self.search_tip)
        return [found[match]]
