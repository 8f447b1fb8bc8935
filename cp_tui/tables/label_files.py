"""A file of a lab's own labels: a list with one on each line, or a table of them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.tables import grids, records
from cp_tui.tables.cells import as_text, from_json
from cp_tui.tables.understanding import listed, plain_name
from cp_tui.tasks import OWN_LABELS, Task
from cp_tui.tasks.label_list import COMMAND_KEYS, KEY, Change, Label, LabelList, problem_with
from cp_tui.tasks.own_labels import fewest, numbered_tags, require_writable, task_with
from cp_tui.text import files
from cp_tui.text.tidying import tidy

_NAMES = ("label", "labels", "name", "category", "categories", "class", "type", "tag", "text", "code")
_DESCRIPTIONS = ("description", "descriptions", "definition", "definitions", "meaning")
_KEYS = ("key", "suffix_key", "suffixkey", "shortcut")
_ONLY_IN_A_HEADER = (*_DESCRIPTIONS, *_KEYS, "id", "index", "number", "no", "#")
_HEADER = re.compile(r"labels?|category|categories|(labels?|name|category|class)[ ,;]+(description|definition)s?", re.I)
_BULLET, _HEADING = re.compile(r"(?:[-*•]|\d+[.)])\s+"), re.compile(r"#+\s")
_SEPARATORS = (re.compile(r":\s"), re.compile(r"[,;](?!\s)"), re.compile(r"\s[-–—=]\s"))
_FENCES = ("```", "~~~")
_TABLE_RULE = re.compile(r"\|? *:?-{3,}:? *\|[-:| ]*|\| *:?-{3,}:? *")
_ENCLOSED = re.compile(r""""((?:[^"]|"")*)"|'([^']+)'|“([^”]+)”|‘([^’]+)’|`([^`]+)`|\*\*([^*]+)\*\*""")
_TAG = re.compile(r"[BIESLU]-(.+)")


class LabelLine(NamedTuple):
    line: int
    name: str
    description: str = ""
    key: str = ""


def read(path: Path, task: Task = OWN_LABELS, column: str = "") -> Task:
    files.require_size(path, limits.LABELS_BYTES)
    entries = _listed(path)
    if task.scope.noun == "sentence":  # One type of entity is enough, so their number shows no mistake.
        if len(entries) == 1 and not entries[0].description and re.search("[,;|]", entries[0].name):
            raise _on_one_line(path, entries[0].line)
        entries = _as_types(path, entries)
    return of_listed(path, entries, task, column)


def _on_one_line(path: Path, line: int) -> CpTuiError:
    remedy = "Put each on a line of its own. If it is one label, follow it with one tab and a description."
    return files.fault(path, line, f"this seems to be several labels on one line. {remedy}")


def _as_types(path: Path, entries: Sequence[LabelLine]) -> Sequence[LabelLine]:
    """People bring a list of tags, such as O, B-PER and I-PER, where one of the types of entity is wanted."""
    names = [each.name for each in entries]
    if "O" not in names and not any(name.startswith("I-") and f"B-{name[2:]}" in names for name in names):
        return entries
    types: dict[str, LabelLine] = {}
    for each in entries:
        tag = _TAG.fullmatch(each.name)
        name = tag[1] if tag else each.name
        if each.name != "O":
            types.setdefault(name, each._replace(name=name))
    # A study keeps only the types, so tags in any other order would not match the numbers in a file.
    if names != numbered_tags(list(types)):
        raise CpTuiError(
            f"{path} lists tags, and O, B- and I- are no part of a type. List only the types: {listed([*types])}.",
            "Tags that a file gives as numbers are read as O and then B and I of each type, so write them as names if "
            "they have another order.",
        )
    say(f"{path} lists tags, so the types are the names after B- and I-: {listed([*types])}.")
    return list(types.values())


def of_listed(source: object, entries: Iterable[LabelLine], task: Task, column: str) -> Task:
    found, faults, lines, keys = [], files.Faults(), dict[str, int](), dict[str, Change]()
    for line, name, description, key in entries:
        problem = problem_with(name, description, key)
        if problem:
            faults.add(line, f"{problem} Write the label, a tab and any description.")
        elif key and keys.setdefault(key, Change(KEY, name, key)).label != name:
            faults.add(line, f"the key {key} is already that of '{keys[key].label}'.")
        elif (first := lines.setdefault(LabelList.folded(name), line)) != line:
            faults.add(line, f"the label '{name}' repeats that of line {first}. Case is ignored.")
        found.append(Label(name, name, description))
    faults.raise_any(source)
    if not fewest(task) <= len(found) <= limits.LABELS:
        raise CpTuiError(
            f"There must be {fewest(task)} to {limits.LABELS} labels, one on each line, and {source} has "
            f"{len(found):,}."
        )
    return require_writable(task_with(tuple(found), tuple(keys.values()), task, column))


def _listed(path: Path) -> Sequence[LabelLine]:
    suffix = path.suffix.lower()
    with suppress(ValueError):
        named = from_json("".join(files.lines(path))) if suffix == ".json" else None
        if isinstance(named, dict) and all(isinstance(it, str) for it in named.values()):
            return [LabelLine(at, tidy(name), tidy(it)) for at, (name, it) in enumerate(named.items(), start=1)]
    if suffix in (".json", ".jsonl"):
        faults = files.Faults()
        found = list(records.read(path, faults) or ())
        faults.raise_any(path)
        names = list({name: None for _, each in found for name in each})
        return _under_a_header(
            path, [(0, names), *((at, [as_text(it.get(name)) for name in names]) for at, it in found)]
        )
    if suffix in (".xlsx", ".xlsm"):
        from cp_tui.tables import workbooks

        return _of_rows(path, [row for sheet in workbooks.sheets(path, None)[:1] for row in sheet.rows_from(0)])
    lines = [(at, line) for at, line in enumerate(files.lines(path), start=1) if line.strip() and not _is_a_fence(line)]
    if suffix == ".csv" and lines:
        ways = grids.of_text(path, [*files.lines(path)], iter(()))
        return _of_rows(path, list(max(ways, key=lambda it: sum(len(row) > 1 for row in it.head)).rows_from(0)))
    for at, line in lines:
        if _TABLE_RULE.fullmatch(line.strip()):
            raise files.fault(
                path, at, "this is a Markdown table. Write on each line a label, a tab and any description."
            )
    rows = [(at, [_bare(tidy(cell)) for cell in line.split("\t")]) for at, line in lines]
    return _under_a_header(path, rows) if rows and _is_a_header(rows[0][1]) else _of_lines(path, lines)


def _is_a_fence(line: str) -> bool:
    return line.lstrip().startswith(_FENCES)


def _bare(cell: str) -> str:
    """It loses any quotation marks or Markdown that enclose the whole of it."""
    enclosed = _ENCLOSED.fullmatch(cell)
    return tidy("".join(filter(None, enclosed.groups())).replace('""', '"')) if enclosed else cell


def _is_a_header(cells: Sequence[str]) -> bool:
    names = [*filter(None, map(plain_name, cells))]
    return any(it in _NAMES for it in names) and any(it in _ONLY_IN_A_HEADER for it in names)


def _of_rows(path: Path, rows: Sequence[grids.Cells]) -> Sequence[LabelLine]:
    """A table's first row is its header if it has a name such as label."""
    rows = [(at, cells) for at, cells in rows if any(map(str.strip, cells)) and not _is_a_fence(cells[0])]
    for place, (_, cells) in enumerate(rows[: grids.HEAD_LINES]):
        if _is_a_header(cells) or (not place and _HEADER.fullmatch(" ".join(cells).strip())):
            return _under_a_header(path, rows[place:])
    return _tabbed(path, [(at, "\t".join(map(tidy, cells))) for at, cells in rows])


def _under_a_header(path: Path, rows: Sequence[grids.Cells]) -> list[LabelLine]:
    header = list(map(plain_name, rows[0][1]))
    wanted = [next((it for it in names if it in header), None) for names in (_NAMES, _DESCRIPTIONS, _KEYS)]
    if not wanted[0]:
        raise CpTuiError(f"{path} has no field that is named label or name.", f"It has: {listed(header) or 'none'}.")
    found = []
    for line, cells in rows[1:]:
        own = dict(zip(header, map(tidy, cells), strict=False))
        name, description, key = (own.get(it or "\0", "") for it in wanted)
        is_usable = wanted[2] == "key" or key.lower() not in COMMAND_KEYS  # Another tool's keys may be our commands.
        found += [LabelLine(line, name, description, key.lower() * is_usable)] if any(own.values()) else []
    return found


def _tabbed(path: Path, lines: Sequence[tuple[int, str]]) -> list[LabelLine]:
    found = []
    for number, line in lines:
        name, *rest = (_bare(tidy(cell)) for cell in line.rstrip().split("\t"))
        key = rest.pop().lower() if len(rest) > 1 and len(rest[-1]) == 1 else ""
        if len(lines) == 1 and sum(map(bool, rest)) > 1:
            raise _on_one_line(path, number)
        description = tidy(" ".join(rest))
        if description or name:
            found.append(LabelLine(number, name, description, key))
    return found


def _of_lines(path: Path, lines: Sequence[tuple[int, str]]) -> Sequence[LabelLine]:
    body = [(at, line) for at, line in lines if not _HEADING.match(line)]
    left_out = [at for at, line in lines if _HEADING.match(line)]
    if left_out:
        say(f"Headings in {path} are not labels, and were left out: {files.numbered(left_out)}.")
    if all(_BULLET.match(line.lstrip()) for _, line in body):
        body = [(at, _BULLET.sub("", line.lstrip(), 1)) for at, line in body]
    if len(body) > 1 and all(line.rstrip().endswith(",") for _, line in body[:-1]):  # as in a program's list
        body = [(at, line.rstrip().removesuffix(",")) for at, line in body]
    found = _tabbed(path, body)
    if found and _HEADER.fullmatch(f"{found[0].name} {found[0].description}".strip()):
        raise files.fault(
            path, found[0].line, "this looks like a header. List only labels, with a tab before a description."
        )
    if len(found) > 1 and not any("\t" in line for _, line in body):
        return _divided(path, found)
    return found


def _divided(path: Path, found: Sequence[LabelLine]) -> Sequence[LabelLine]:
    """With no tabs, a sign that most lines have sets the descriptions off, unless the labels would then repeat."""
    for sign in (*_SEPARATORS, re.compile(r",\s")):
        parts = [[*(_bare(tidy(part)) for part in sign.split(each.name, 1)), ""][:2] for each in found]
        described, names = sum(bool(description) for _, description in parts), {name for name, _ in parts}
        if 2 * described <= len(found) or len(names) < len(found):
            continue
        if described == len(found) and sign in _SEPARATORS:
            say(f"Each line of {path} was read as a label and its description. A tab at its end keeps a line whole.")
            return [
                LabelLine(each.line, name, description) for each, (name, description) in zip(found, parts, strict=True)
            ]
        say(f"Warning: each whole line of {path} was read as a label. Put a tab before a description.")
        break
    return found
