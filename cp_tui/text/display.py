"""Text as it may safely reach a terminal."""

import os
import re

# Control characters, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out every character that a terminal would obey instead of showing."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def unicode_terminal() -> bool:
    # LANG outranks LC_CTYPE here because Python rewrites LC_CTYPE to C.UTF-8 under LANG=C.
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG") or os.environ.get("LC_CTYPE", "")
    return "utf" in locale.lower()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def abridged(name: str, room: int) -> str:
    """Long labels often differ only at their ends, so it is the middle that goes."""
    if len(name) <= room:
        return name
    return f"{name[: room // 3]}{glyph('…', '~')}{name[room // 3 + 1 - room :]}"


def duration(minutes: int) -> str:
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:,.0f} h"


def glyph(preferred: str, plain: str) -> str:
    return preferred if unicode_terminal() else plain


def model_title(name: str) -> str:
    titles = {
        "bilstm": "BiLSTM",
        "bert": "BERT",
        "roberta": "RoBERTa",
        "modernbert": "ModernBERT",
        "large-roberta": "RoBERTa large",
        "large-modernbert": "ModernBERT large",
        "gpt2": "GPT-2",
        "xlmr": "XLM-R",
        "minilm": "MiniLM",
        "multilingual": "Multilingual MiniLM",
    }
    return titles.get(name, printable(name))


def dotted(*parts: object) -> str:
    return glyph(" · ", " | ").join(str(part) for part in parts if part)
