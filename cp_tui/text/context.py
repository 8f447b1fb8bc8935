"""What stands around a sentence: a passage, and the words of its document."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

# These say how much a model sees, from the least to the most. Stored calibrations use these names.
SENTENCE, PASSAGE, DOCUMENT = EXTENTS = ("sentence", "passage", "document")
_ENGLISH_WORD = re.compile(r"(?<![\w\['])[A-Za-z][A-Za-z']*\b")


@dataclass(frozen=True)
class Context:
    """A context leaves out its own sentence, so it cannot give away a word hidden there. It may have blanks."""

    before: str
    after: str
    words: str  # Word counts stay one string, such as "cat 3 the 12", until a model needs them.
    extent: str = PASSAGE

    @property
    def passage_words(self) -> int:
        return len(_ENGLISH_WORD.findall(f"{self.before} {self.after}"))

    @property
    def counts(self) -> dict[str, int]:
        parts = self.words.split()
        return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


def written_counts(words: Iterable[str]) -> str:
    return " ".join(f"{word} {count}" for word, count in sorted(Counter(words).items()))
