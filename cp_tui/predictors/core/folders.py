"""Where models, recipes and unfinished runs lie. The app reads these too, so nothing here loads NumPy."""

import os
from collections.abc import Sequence
from pathlib import Path

from cp_tui import paths
from cp_tui.predictors.core.model_files import CONFIG

HALF = ":half"  # ends the name of a model in half precision
QUICK = "-quick"  # ends the name of a model from a quick run
STARTED_WITH = "recipe.json"  # in a work folder


def local_name(name: str) -> str:
    """The folder name for a Hugging Face name."""
    return name.strip("/").replace("/", "--")


def stores(data_folders: Sequence[Path]) -> list[Path]:
    """The folders that hold models. A model in an earlier one hides its namesakes in the later ones."""
    found = [*(folder / "models" for folder in data_folders), paths.shipped("models")]
    return [store for store in found if os.access(store, os.R_OK | os.X_OK)]


def models_in(store: Path) -> list[Path]:
    return [config.parent for config in sorted(store.glob(f"*/{CONFIG}"))]


def shipped_recipes() -> dict[str, Path]:
    files = sorted(paths.shipped("train").glob("*.toml"), key=lambda file: file.stem)
    return {file.stem: file for file in files}


def work_folder(name: str) -> Path:
    """Holds the checkpoints of the run that trains this model, until the model is published."""
    return paths.home() / "training" / local_name(name)
