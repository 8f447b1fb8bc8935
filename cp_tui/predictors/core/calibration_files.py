"""Files of arrays that belong to one model and task: shipped beside its weights, or kept in a data folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, SIGNS_OF_DAMAGE
from cp_tui.tasks import Task


def computed_folder(model: Model, data_folder: Path) -> Path:
    return data_folder / "calibrations" / model.fingerprint


def own_folder(model: Model) -> Path:
    return computed_folder(model, paths.home())


def folders(model: Model) -> list[Path]:
    return [model.folder / CALIBRATIONS, *(computed_folder(model, data) for data in paths.data_folders())]


def read(file: Path, model: Model, task: Task) -> dict[str, np.ndarray] | None:
    """The arrays in `file`, provided that they came from exactly this model and task."""
    try:
        with np.load(file, allow_pickle=False) as saved:
            parts = dict(saved)
        return parts if parts.pop("belongs_to").tolist() == [model.fingerprint, task.name] else None
    except (FileNotFoundError, PermissionError):
        return None
    except (OSError, *SIGNS_OF_DAMAGE) as error:
        raise CpTuiError(f"The calibration {file} is damaged.", "Delete it, and it will be computed again.") from error


def write(parts: Mapping[str, Any], model: Model, task: Task, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with outputs.replacing(file) as scratch, scratch.open("wb") as content:
        np.savez_compressed(content, belongs_to=[model.fingerprint, task.name], **parts)
