"""fastText's lines, in which each label is a word that starts with __label__."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cp_tui.text.files import lines

# The first line begins or ends with a label.
OPENING = re.compile(r"\A(__label__\S|.*\s__label__\S+$)", re.MULTILINE)
_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def read(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, written in enumerate(lines(path), start=1):
        line = written.lstrip("\ufeff")
        if line.strip():
            labels = _LABEL.findall(line)
            label = labels if len(labels) > 1 else next(iter(labels), None)
            yield number, {"text": _LABEL.sub("", line).strip(), "label": label}
