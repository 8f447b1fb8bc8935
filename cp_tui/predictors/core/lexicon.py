"""The whole words that models can produce, with how the training sentences tag them."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from cp_tui.predictors.core.base import OutputLabels
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.text.query import is_word
from cp_tui.text.sentence import Sentence

LEXICON_FILE = "lexicon.json.gz"
_RARE = 2
_LONGEST_ENDING = 4
_ENDING_WEIGHT = 0.3


class Lexicon:
    def __init__(
        self, tags: ClosedLabels, tag_counts: dict[str, dict[str, int]], listed: list[str], derived: list[str]
    ) -> None:
        """`listed` words come from a dictionary and `derived` ones from inflection; training saw neither."""
        self.tags = tags
        self.tag_counts = tag_counts
        self.listed = listed
        self.derived = derived
        self.words = OutputLabels([*sorted(w for w in tag_counts if w.isalpha() and w != "af"), *listed, *derived])

    @classmethod
    def build(cls, sentences: Iterable[Sentence], tags: ClosedLabels, dictionary: Iterable[str]) -> "Lexicon":
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for token, tag in zip(sentence.tokens, tags.of(sentence), strict=True):
                counts[token.lower()][tag] += 1
        listed = {word for word in dictionary if is_word(word)} - counts.keys()
        derived = {form for word, seen in counts.items() for form in _related_forms(word, seen)}
        tag_counts = {word: dict(seen) for word, seen in counts.items()}
        return cls(tags, tag_counts, sorted(listed), sorted(derived - listed - counts.keys()))

    @classmethod
    def load(cls, folder: Path, tags: ClosedLabels) -> "Lexicon":
        return cls(tags, **json.loads(gzip.decompress((folder / LEXICON_FILE).read_bytes())))

    def save(self, folder: Path) -> None:
        content = {"tag_counts": self.tag_counts, "listed": self.listed, "derived": self.derived}
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        (folder / LEXICON_FILE).write_bytes(gzip.compress(text.encode(), mtime=0))

    def count(self, word: str) -> int:
        return sum(self.tag_counts.get(word, {}).values())

    def tag_probabilities(self, words: Sequence[str], leave_out: Sequence[str] | None = None) -> np.ndarray:
        """P(tag | word), leaning on the word's ending when it is rare.

        `leave_out` holds the true tags of training tokens, which must not count towards their own answer.
        """
        counts = np.zeros((len(words), len(self.tags.ids)), dtype=np.float32)
        seen = ((row, self.tag_counts.get(word, {})) for row, word in enumerate(words))
        cells = [(row, self.tags.positions[tag], count) for row, tags in seen for tag, count in tags.items()]
        rows, columns, values = np.array(cells, dtype=int).reshape(-1, 3).T
        counts[rows, columns] = values
        if leave_out:
            counts[np.arange(len(words)), [self.tags.positions[tag] for tag in leave_out]] -= 1
        counts += _ENDING_WEIGHT * self._guesses(words)
        return counts / counts.sum(axis=1, keepdims=True)

    def _guesses(self, words: Sequence[str]) -> np.ndarray:
        """Guesses each word's tags from its longest known ending, looking up each distinct ending once."""
        known, lasts = self._ending_tags, [word[-_LONGEST_ENDING:] for word in words]
        rows = {last: row for row, last in enumerate(dict.fromkeys(lasts))}
        table = np.stack([next(known[ending] for ending in _endings(last) if ending in known) for last in rows])
        return table[[rows[last] for last in lasts]]

    @cached_property
    def _ending_tags(self) -> dict[str, np.ndarray]:
        """How rare words with each ending are tagged, smoothed towards the next shorter ending."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for word, tags in self.tag_counts.items():
            if sum(tags.values()) <= _RARE:
                for ending in _endings(word):
                    counts[ending].update(tags)
        table = {"": np.full(len(self.tags.ids), 1 / len(self.tags.ids), dtype=np.float32)}
        for ending in sorted(counts, key=len):
            # An ending with few words would give a training token's own tag back to it.
            if counts[ending].total() >= 10:
                smoothed = 5 * table[ending[1:]]
                for tag, count in counts[ending].items():
                    smoothed[self.tags.positions[tag]] += count
                table[ending] = smoothed / smoothed.sum()
        return table


def _endings(word: str) -> list[str]:
    shape = re.sub(r"\d", "0", word[-_LONGEST_ENDING:])
    return [shape[start:] for start in range(len(shape) + 1)]


def _related_forms(word: str, tags: Counter[str]) -> Iterator[str]:
    """Regular inflections of a word, and the parts of a hyphenated or possessive one."""
    if not word.isalpha():
        yield from (part for part in re.split("[-']", word) if part.isalpha() and len(part) > 3)
        return
    if len(word) < 4:
        return
    stem = re.sub("(?<=[^aeiou])y$", "i", word)
    if ("NN" in tags or "VB" in tags) and not word.endswith(("ness", "ing", "ism", "is", "us", "man")):
        yield stem + ("es" if stem != word or word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    # A final consonant after one vowel may double, which spelling alone cannot decide.
    if "VB" in tags and not re.search("[^aeiou][aeiou][^aeiouwxy]$", word):
        yield re.sub("(?<=[^eio])e$", "", word) + "ing"
        if not word.endswith(("ake", "ite", "ive", "ow", "ind", "ing", "eep")):
            yield stem.removesuffix("e") + "ed"
    if "JJ" in tags and word.endswith(("ous", "ive", "ful", "less", "ent", "ant", "al", "ish")):
        yield word + "ly"
    if ("NNS" in tags or "VBZ" in tags) and re.search("[^eius]s$|[^ihsxo]es$", word):
        yield word[:-1]
