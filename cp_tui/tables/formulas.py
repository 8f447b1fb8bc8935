"""Telling the text that a spreadsheet would run, and guarding it in a way that can be undone."""

import re

_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?")


def is_formula(text: str) -> bool:
    return text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _PLAIN_NUMBER.fullmatch(text)


def guarded(text: str) -> str:
    """A text that only looks guarded gets an apostrophe too, or it would lose its own when it is read again."""
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if is_formula(text.lstrip("'")) else text
