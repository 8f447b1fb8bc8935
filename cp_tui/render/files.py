"""What reports and exports share when they are written to a file."""

from pathlib import Path
from typing import Any

from cp_tui.study.storage.connection import to_json
from cp_tui.tables.formulas import is_formula


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, str) and (is_formula(value) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value


def save(content: str, scratch: Path) -> None:
    """The caller puts the scratch file in its place, through `destinations`."""
    scratch.write_text(content, encoding="utf-8", newline="")


def template(file: Path) -> Any:
    """A feature's own template, which may build on those in this folder."""
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader([file.parent, Path(__file__).parent])
    return Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(file.name)
