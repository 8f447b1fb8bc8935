"""The lines of a user's text file."""

import re
from collections.abc import Iterator
from pathlib import Path

from cp_tui.errors import CpTuiError


def fault(file: object, line: int, problem: object) -> CpTuiError:
    return CpTuiError(f"{file}, line {line}: {problem}")


def require_size(path: Path, most: int) -> None:
    if path.stat().st_size > most:
        raise CpTuiError(f"{path} is larger than the limit of {most // 2**20:,} MB. Split it into several files.")


def lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for "-", with their endings."""
    name = "Standard input" if str(path) == "-" else str(path)
    source = 0 if str(path) == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=source != 0) as file:
        for number, line in enumerate(file, start=1):
            if re.search("[\0\udc80-\udcff]", line):
                raise fault(name, number, 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").')
            yield line
