"""Telling the text that a spreadsheet would run."""

import re

_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?")


def is_formula(text: str) -> bool:
    return text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _PLAIN_NUMBER.fullmatch(text)
