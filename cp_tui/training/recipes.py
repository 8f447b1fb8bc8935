"""Reading a training recipe."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.predictors.catalog import KINDS
from cp_tui.tasks import task_named

if TYPE_CHECKING:
    import torch

    from cp_tui.corpus.splits import Splits

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: str
    calibration: dict[str, int]  # each task that the model answers, and how many sentences calibrate it
    several_blanks: int = 1_000
    split: str = "sentence"
    seed: int = 1
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """What a trainer works with. It writes the model's files into `output`."""

    recipe: Recipe
    splits: "Splits"
    device: "torch.device"
    checkpoints: Path
    output: Path


def names() -> list[str]:
    return sorted(file.stem for file in paths.shipped("train").glob("*.toml"))


def read_settings(shape: type[Settings], table: dict[str, Any]) -> Settings:
    """Fill a dataclass from a TOML table, refusing unknown names and values of the wrong type."""
    for name, value in table.items():
        if name not in shape.__annotations__:
            raise CpTuiError(f"The recipe has an unknown setting '{name}'. Known: {', '.join(shape.__annotations__)}.")
        declared = shape.__annotations__[name]
        expected: Any = getattr(declared, "__origin__", declared)
        if not isinstance(value, (int, float) if expected is float else expected):
            raise CpTuiError(f"The recipe's '{name}' must be of type {expected.__name__}, not {value!r}.")
        if expected in (int, float) and value < 0:
            raise CpTuiError(f"The recipe's '{name}' cannot be negative.")
    try:
        return shape(**table)
    except TypeError as error:
        raise CpTuiError(
            f"The recipe is {str(error).partition('() ')[2].replace('positional argument', 'setting')}."
        ) from error


def load(name_or_file: str) -> Recipe:
    file = paths.shipped("train") / f"{name_or_file}.toml" if name_or_file in names() else Path(name_or_file)
    if not file.is_file():
        raise CpTuiError(f"There is no recipe '{name_or_file}'. Give a TOML file or one of: {', '.join(names())}.")
    try:
        recipe = read_settings(Recipe, tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise CpTuiError(f"{file} is not valid UTF-8 TOML: {error}") from error
    if recipe.kind not in (*KINDS, "adapter"):
        raise CpTuiError(f"{file} has the unknown kind '{recipe.kind}'. Choose one of: {', '.join(KINDS)}.")
    if recipe.split not in ("sentence", "document"):
        raise CpTuiError(f"{file}: split must be sentence or document.")
    if not recipe.name.replace("-", "").replace("_", "").isalnum() or recipe.name == "revisions":
        raise CpTuiError(f"{file}: '{recipe.name}' cannot name a model. Use letters, digits and hyphens.")
    for task, sentences in recipe.calibration.items():
        if not isinstance(sentences, int) or sentences < 1:
            raise CpTuiError(f"{file}: calibration.{task_named(task).name} must be a number of sentences.")
        task_named(task)
    return recipe
