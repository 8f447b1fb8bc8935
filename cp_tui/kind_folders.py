"""Finding what the folders of `kinds` and `goals` define, so that no other code has to list them."""

import importlib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def defined(file: str, name: str, package: str = "kinds") -> list[Any]:
    """The value of `name` from each of the package's folders that has this file."""
    files = sorted(Path(__file__).with_name(package).glob(f"*/{file}.py"))
    return [getattr(importlib.import_module(f"cp_tui.{package}.{each.parent.name}.{file}"), name) for each in files]
