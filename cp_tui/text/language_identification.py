"""Whether some texts need a model for other languages than English, judged offline from a sample of them."""

import functools
import random
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

_SAMPLED_TEXTS, _CHARACTERS_READ = 400, 400
_ENGLISH, _NO_LANGUAGE = "en", "zxx"
# A few words of English often look most like another language, but seldom by this much.
_LEAST_ODDS_AGAINST_ENGLISH = 20
_LEAST_SHARE = 0.1
_NAMES = {
    "ar": "Arabic",
    "bn": "Bengali",
    "cs": "Czech",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "es": "Spanish",
    "fa": "Persian",
    "fi": "Finnish",
    "fr": "French",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
    "sw": "Swahili",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "ur": "Urdu",
    "vi": "Vietnamese",
    "zh": "Chinese",
}


class OtherLanguages(NamedTuple):
    """The texts of a sample that are clearly not in English."""

    counts: Counter[str]  # by ISO 639 code
    sampled: int

    @property
    def are_common(self) -> bool:
        return self.counts.total() >= max(1, _LEAST_SHARE * self.sampled)

    def __str__(self) -> str:
        ((code, count),) = self.counts.most_common(1)
        name = _NAMES.get(code, f"the language '{code}'")
        which = f"mostly in {name}" if 2 * count > self.counts.total() else "in several languages"
        return f"Of {self.sampled:,} sampled texts, {self.counts.total():,} are not in English, and those are {which}."


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _language_unless_english(text: str) -> str | None:
    ranked = _identifier().rank(text[:_CHARACTERS_READ])
    language, chance = ranked[0]
    if language == _NO_LANGUAGE or chance < _LEAST_ODDS_AGAINST_ENGLISH * dict(ranked)[_ENGLISH]:
        return None
    return language


def other_languages(texts: Sequence[str]) -> OtherLanguages:
    """The same texts always give the same sample. It is random, since a file may be sorted by language."""
    with_letters = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
    sample = random.Random(0).sample(with_letters, min(_SAMPLED_TEXTS, len(with_letters)))
    return OtherLanguages(Counter(filter(None, map(_language_unless_english, sample))), len(sample))
