"""Recipes, which say what to train and how."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import msgspec

from cp_tui.corpora import corpus_named
from cp_tui.corpora.corpus import Corpus, Splits
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import folders
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.kinds import KINDS
from cp_tui.predictors.core.model_files import KEPT
from cp_tui.tasks import Task, task_named

if TYPE_CHECKING:
    import torch

ADAPTER = "adapter"
Count = Annotated[int, msgspec.Meta(ge=0)]
Amount = Annotated[float, msgspec.Meta(ge=0)]


class RecipeTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every TOML table in a recipe, which refuses unknown fields."""


Shape = TypeVar("Shape", bound=RecipeTable)


class Recipe(RecipeTable, frozen=True):
    name: str
    kind: str
    calibration: dict[str, Annotated[int, msgspec.Meta(ge=1)]]  # how many sentences calibrate each task
    several_blanks: Count = 1_000
    corpus: str = "brown"
    split: Literal["sentence", "document"] = "sentence"
    seed: Count = 1
    settings: dict[str, object] = {}  # These depend on the kind, and its trainer reads them.
    file_digest: str | msgspec.UnsetType = msgspec.UNSET  # Training fills in the hash of the --from file.


@dataclass(frozen=True)
class Run:
    """What a trainer works with. It writes the model's files into `output`."""

    recipe: Recipe
    corpus: Corpus
    splits: Splits
    catalog: Catalog
    checkpoints: Path
    output: Path

    @property
    def device(self) -> "torch.device":
        return self.catalog.device

    @property
    def only_task(self) -> Task:
        if len(self.recipe.calibration) != 1:
            raise CpTuiError(f"A model of the kind {self.recipe.kind} answers one task.", "List one under calibration.")
        return task_named(*self.recipe.calibration)


def names() -> list[str]:
    return list(folders.shipped_recipes())


def read_table(shape: type[Shape], table: Mapping[str, object]) -> Shape:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        known = ", ".join(shape.__struct_fields__)
        raise CpTuiError(f"The recipe is not valid: {error}.", f"Known: {known}.") from error


def load(name_or_file: str) -> Recipe:
    file = folders.shipped_recipes().get(name_or_file, Path(name_or_file))
    if not file.is_file():
        raise CpTuiError(f"There is no recipe '{name_or_file}'.", f"Give a TOML file or one of: {', '.join(names())}.")
    try:
        recipe = read_table(Recipe, tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise CpTuiError(f"{file} is not valid UTF-8 TOML: {error}") from error
    kinds = [*(name for name, kind in KINDS.items() if kind.trainer), ADAPTER]
    if recipe.kind not in kinds:
        raise CpTuiError(f"{file} has the unknown kind '{recipe.kind}'.", f"Choose one of: {', '.join(kinds)}.")
    if not recipe.name.replace("-", "").replace("_", "").isalnum() or recipe.name == KEPT:
        raise CpTuiError(f"{file}: '{recipe.name}' cannot name a model.", "Use letters, digits and hyphens.")
    corpus = corpus_named(recipe.corpus)
    for task in map(task_named, recipe.calibration):
        if not corpus.knows(task.labels):
            raise CpTuiError(f"{file}: {corpus.title} lacks the {task.labels.noun}s that {task.name} asks for.")
    return recipe
