"""Where a blank stands, judged only by what is visible around it.

A corpus's blanks are random words, and many are easy function words. People put theirs where the nouns are.
"""

from cp_tui.text.query import Query

ELSEWHERE = "elsewhere"
_ARTICLES_AND_POSSESSIVES = {"a", "an", "the", "my", "your", "his", "her", "its", "our", "their"}


def _is_mark(token: str) -> bool:
    return not any(map(str.isalnum, token))


def place_of(query: Query, first: int, last: int) -> str:
    """Names the place of a run of tokens. Stored calibrations use these names, so a changed rule needs new names."""
    previous, rest = query.tokens[first - 1].lower() if first else "", query.tokens[last + 1 :]
    if all(map(_is_mark, rest)):
        return "last in the sentence"
    if previous in _ARTICLES_AND_POSSESSIVES or previous.endswith(("'s", "s'")):
        return "after an article or possessive"
    return "before punctuation" if _is_mark(rest[0]) else ELSEWHERE
