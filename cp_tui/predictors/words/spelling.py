"""A model's lower-case labels as people write them, by an American dictionary and the text itself."""

import functools
import gzip
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.query import BLANK, Query

_SHORT = 3  # The dictionary has many abbreviations of this length, so training must have seen such a word too.
_FEWEST_SIGHTINGS = 3
_NAME_SHARE = 0.9  # A word counts as a name if more than this share of its uses in training were names.


@functools.cache
def _dictionary() -> dict[str, list[str]]:
    """Each word's written forms, by its lower case.

    The list is the alphabetic words of Hunspell's en_US, as `unmunch` lists them.
    """
    found = defaultdict(list)
    for form in gzip.decompress(Path(__file__).with_name("american.txt.gz").read_bytes()).decode().split():
        found[form.lower()].append(form)
    return dict(found)


def _listed(word: str, as_a_name: bool) -> str:
    """Returns the word in the dictionary's letter case, or an empty string if the dictionary lacks it."""
    forms = _dictionary().get(word, [])
    if word in forms and not as_a_name:
        return word
    names = sorted((form for form in forms if form != word), key=str.isupper)
    if names:
        return names[0]
    return word.capitalize() if forms else ""


class Speller:
    """A speller writes labels as they would stand in one query's blank, and gives "" for a label that is no word."""

    def __init__(self, lexicon: Lexicon, query: Query) -> None:
        self._lexicon = lexicon
        before, after = query.tokens[: query.asked[0]], query.tokens[query.asked[-1] + 1 :]
        self._opens = not any(token[-1].isalnum() or token == BLANK for token in before) and bool(after)
        context = query.context
        sides = [Query.from_prose(side) for side in (context.before, context.after)] if context else []
        self._in_document = set(context.counts) if context else set()
        self._nearby: dict[str, str] = {}  # how each word is written in mid-sentence, where a capital matters
        for previous, token in (pair for part in (*sides, query) for pair in pairwise(part.tokens)):
            if token.islower() or (previous.islower() and token.lower() not in self._nearby):
                self._nearby[token.lower()] = token

    def __call__(self, label: str) -> str:
        words = [self._word(word) for word in label.split(" ")]
        written = " ".join(words) if all(words) else ""
        return written[:1].upper() + written[1:] if self._opens else written

    def _word(self, word: str) -> str:
        if word in CONTRACTIONS or len(word) == 1:
            return word.capitalize() if word.partition("'")[0] == "i" else word if word == "a" or "'" in word else ""
        tags = self._lexicon.tag_counts.get(word, {})
        as_a_name = sum(count for tag, count in tags.items() if tag.startswith("NP")) > _NAME_SHARE * sum(tags.values())
        listed = _listed(word, as_a_name)
        if listed.isupper() and len(word) <= _SHORT and not as_a_name:
            listed = ""  # "et" is no abbreviation just because "ET" is one.
        if word in self._nearby:
            return self._nearby[word] if listed != word or not tags else word
        if word in self._in_document:
            return listed or (word.capitalize() if as_a_name else word)
        return listed if len(word) > _SHORT or sum(tags.values()) >= _FEWEST_SIGHTINGS else ""
