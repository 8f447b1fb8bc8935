"""Finding models by name or checksum, and loading each once."""

import os
import shutil
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import folders
from cp_tui.predictors.core.folders import HALF, local_name
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, CONFIG, KEPT, stored_fields, write_config
from cp_tui.predictors.migrations import model_json
from cp_tui.tasks import Task

if TYPE_CHECKING:
    import torch

Loaded = TypeVar("Loaded")


class Catalog:
    """The models on this host, for one device. A command makes one, and so loads nothing twice."""

    def __init__(self, device: str, other_homes: Sequence[Path] = ()) -> None:
        self.wanted_device = device
        self.data_folders = [*paths.data_folders(), *other_homes]
        self._loaded: dict[Hashable, Any] = {}

    @classmethod
    def from_environment(cls, device: str | None = None) -> "Catalog":
        return cls(device or os.environ.get("CP_TUI_DEVICE") or "auto")

    @cached_property
    def device(self) -> "torch.device":
        from cp_tui.predictors.core.devices import choose_device

        return choose_device(self.wanted_device)

    def once(self, key: Hashable, load: Callable[[], Loaded]) -> Loaded:
        if key not in self._loaded:
            self._loaded[key] = load()
        return self._loaded[key]

    def _stores(self) -> list[Path]:
        return folders.stores(self.data_folders)

    def installed(self) -> dict[str, Model]:
        """Every named model. One trained by this user hides the host's, which hides the shipped one."""
        found = [folder for store in reversed(self._stores()) for folder in folders.models_in(store)]
        return {folder.name: Model(folder.name, folder.resolve(), self) for folder in found}

    def find(self, name: str, task: Task | None = None) -> Model | None:
        """Returns the model with this name or folder. If it does not answer `task`, NAME-TASK stands in for it."""
        plain, half = name.removesuffix(HALF), name.endswith(HALF)
        installed = self.installed()
        model = installed.get(local_name(plain))
        if not model and (Path(plain) / CONFIG).is_file():
            model = Model(plain, Path(plain).resolve(), self)
        if model and half and model.config.kind == "bilstm":
            raise CpTuiError(f"{plain} has no half precision.", f"Leave out {HALF}.")
        if model and task and task.name not in model.config.tasks:
            model = installed.get(f"{local_name(plain)}-{task.name}", model)
        return replace(model, name=name, half=half) if model else None

    def find_exact(self, name: str, checksum: str) -> Model | None:
        """Returns the model with this checksum, even if `name` has since been given to other weights."""
        places = _places(self._stores(), name, checksum)
        models = (Model(name, folder.resolve(), self, name.endswith(HALF)) for folder in places)
        return next((model for model in models if model.checksum == checksum), None)

    def keep(self, model: Model) -> Model:
        """Copy a model to where neither retraining nor an upgrade will replace its weights."""
        for member in model.members:
            self.keep(member)
        kept = replace(model, folder=paths.home() / "models" / KEPT / model.checksum)
        if kept.folder.exists() and kept.checksum != model.checksum:  # A damaged copy gives way to a sound one.
            shutil.rmtree(kept.folder)
            self._loaded.pop(("checksum", kept.folder))
        if kept.folder.exists():
            _add_tasks(kept, model)
        else:
            with outputs.scratch_folder(kept.folder.parent) as scratch:
                copy = shutil.copytree(model.folder, scratch / "copy", copy_function=shutil.copyfile)
                if not kept.folder.exists():
                    copy.rename(kept.folder)
        return replace(kept)  # A new object reads its model.json afresh.

    def publish(self, model: Model) -> Model:
        """Keeps a copy of `model` and points its name at that copy, in one atomic step."""
        kept = self.keep(model)
        link = paths.home() / "models" / local_name(model.name)
        outputs.point(link, kept.folder.relative_to(link.parent))
        return kept


def _places(stores: Sequence[Path], name: str, checksum: str) -> Iterator[Path]:
    """Yields folders to search. The named one is first, since a kept copy may predate a task that it gained."""
    yield from (store / local_name(name.removesuffix(HALF)) for store in stores)
    yield from (store / KEPT / checksum for store in stores)
    yield from (config.parent for store in stores for config in store.glob(f"*/{CONFIG}"))


def _add_tasks(kept: Model, model: Model) -> None:
    """Give a kept copy the tasks and calibrations that the same weights have now. It loses none of its tasks."""
    old, new = kept.config, model.config
    tasks = list(dict.fromkeys([*old.tasks, *new.tasks]))
    sentences = old.calibration | new.calibration
    unchanged = (tasks, sentences, new.several_blanks) == (old.tasks, old.calibration, old.several_blanks)
    fields = stored_fields(model.folder)
    if unchanged or model_json.is_hashed_whole(fields):
        return
    (kept.folder / CALIBRATIONS).mkdir(exist_ok=True)
    for file in (model.folder / CALIBRATIONS).glob("*.npz"):
        with outputs.replacing(kept.folder / CALIBRATIONS / file.name) as scratch:
            shutil.copyfile(file, scratch)
    write_config(kept.folder, fields, {"tasks": tasks, "calibration": sentences})
