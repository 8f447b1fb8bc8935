"""The words in what someone wrote as an answer."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote

from cp_tui.text.tidying import tidy, without_markup

_SEPARATOR = re.compile(r"[;\n\r|]|(?<!\d),|,(?!\d)|(?<!\d)(?<!\b\w)/|/(?!\d|\w\b)")
_MISSING = re.compile(r"#(n/a|[a-z/0]+[!?])|-9+")  # a spreadsheet's error, or a survey's code
_REMARK = re.compile(r"(?<=\w) ?\([^()]*\)")
_EDGES = " .,;:!?\"'`()[]{}<>*_-–—…«»„“”‘¿¡"
_NO_ANSWER = {"no response", "no answer", "n/a", "idk", "don't know", "i don't know", "dont know", "i dont know"}


def _unwrapped(written: str) -> str:
    """Decodes an answer that a survey program left in JSON, or percent-encoded as in a URL."""
    if written.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(written)
            parts = list(value.values()) if isinstance(value, dict) else value
            if all(isinstance(part, str) for part in parts):
                return "\n".join(parts)
    return unquote(written) if re.search("%(0[9ad]|2[0-9a-f])", written, re.IGNORECASE) else written


def bare(written: str) -> str:
    """Strips the punctuation around an answer, but "u.s." keeps its last stop and "boys'" its apostrophe."""
    written = tidy(written)
    word = written.strip(_EDGES)
    start = written.find(word)
    before, after = written[:start], written[start + len(word) :]
    if re.fullmatch(r"(\w{1,2}\.)+\w", word) and not word[-1].isdigit() and after.startswith("."):
        return f"{word}."
    return f"{word}'" if word.endswith("s") and after.startswith("'") and "'" not in before else word


def answers_in(written: str) -> list[str]:
    """Returns the answers in lower-case `written`: none for a placeholder, and several for a list."""
    written = without_markup(_unwrapped(written))
    if bare(written) in _NO_ANSWER or _MISSING.fullmatch(written.strip()):
        return []
    written = _REMARK.sub("", written)
    parts = (bare(part) for part in _SEPARATOR.split(written))
    return list(dict.fromkeys(part for part in parts if any(map(str.isalnum, part)) and part not in _NO_ANSWER))
