"""The lines of a user's text file, and the faults on them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from cp_tui.errors import CpTuiError

_MOST_PROBLEMS, _MOST_LINES = 20, 200


class LineFault(CpTuiError):
    problem: object


def fault(file: object, line: int, problem: object) -> CpTuiError:
    error = LineFault(f"{file}, line {line}: {problem}")
    error.problem = problem
    return error


def require_size(path: Path, most: int) -> None:
    if sum(each.stat().st_size for each in (path.glob("*.txt") if path.is_dir() else [path])) > most:
        raise CpTuiError(f"{path} is larger than the limit of {most // 2**20:,} MB. Split it into several files.")


def lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for "-", with their endings."""
    name = "Standard input" if str(path) == "-" else str(path)
    source = 0 if str(path) == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=source != 0) as file:
        for number, line in enumerate(file, start=1):
            if re.search("[\udc80-\udcff]", line):
                raise fault(name, number, 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").')
            if "\0" in line:
                raise fault(name, number, "this holds a NUL character. Remove it, or save the file as UTF-8 text.")
            yield line


class Faults:
    """The faulty lines of one file, gathered so that a user can mend them all at once."""

    def __init__(self) -> None:
        self._lines: dict[str, list[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, line: int, problem: object) -> None:
        self._lines.setdefault(str(problem), []).append(line)

    @contextmanager
    def on_line(self, line: int) -> Iterator[None]:
        try:
            yield
        except CpTuiError as error:
            self.add(line, error.problem if isinstance(error, LineFault) else error)

    def raise_any(self, file: object) -> None:
        problems = sorted(self._lines.items(), key=lambda each: each[1][0])
        told = [
            f"{fault(file, first, problem)}{f' The same goes for {numbered(others)}.' if others else ''}"
            for problem, (first, *others) in problems[:_MOST_PROBLEMS]
        ]
        rest = sorted(line for _, found in problems[_MOST_PROBLEMS:] for line in found)
        if rest:
            told.append(f"There are more faults on {numbered(rest)}.")
        if told:
            raise CpTuiError("\n".join(told))


def numbered(found: Sequence[int]) -> str:
    """Some line numbers, in words. A long run is given by its ends."""
    runs = ([line for _, line in run] for _, run in groupby(enumerate(found), lambda each: each[1] - each[0]))
    parts = [part for run in runs for part in ([run] if len(run) > 5 else [[line] for line in run])]
    named = ", ".join(f"{part[0]} to {part[-1]}" if part[1:] else str(part[0]) for part in parts[:_MOST_LINES])
    more = sum(map(len, parts[_MOST_LINES:]))
    if more:
        named += f" and {more:,} more"
    return f"lines {named}" if len(found) > 1 else f"line {named}"
