"""Finding what the folders of `kinds` define, so that no other code has to list them."""

import importlib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def defined(file: str, name: str) -> list[Any]:
    """The value of `name` from each folder that has this file."""
    files = sorted(Path(__file__).with_name("kinds").glob(f"*/{file}.py"))
    return [getattr(importlib.import_module(f"cp_tui.kinds.{each.parent.name}.{file}"), name) for each in files]
