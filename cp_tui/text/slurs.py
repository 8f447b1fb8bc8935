"""Words that are kept from people's eyes. The list is Darius Kazemi's wordfilter, matched by whole words."""

import functools

# The list is made for bots, and also has words whose everyday sense an annotator needs.
_EVERYDAY = "crazy crazie dumb idiot insane insanity insanitie lame lunatic gash nip spade spook prostitute"
_MORE = "darkie darky honky injun nigra redskin retarded whitey"


@functools.cache
def _slurs() -> frozenset[str]:
    from wordfilter import Wordfilter

    words = {*Wordfilter().blacklist, *_MORE.split()} - set(_EVERYDAY.split())
    return frozenset(form for word in words for form in (word, f"{word}s", _other_plural(word)))


def _other_plural(word: str) -> str:
    if word.endswith("y"):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("o", "ch", "ss")) else word


def is_slur(label: str) -> bool:
    return any(word.removesuffix("'s") in _slurs() for word in label.split())


def masked(label: str) -> str:
    return " ".join("***" if is_slur(word) else word for word in label.split(" "))
