"""Finding models by name or revision, without loading them."""

import hashlib
import json
import os
import pkgutil
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.predictors.base import Predictor


class Kind(NamedTuple):
    predictor: str
    trainer: str


KINDS = {
    "bilstm": Kind("cp_tui.predictors.bilstm:BiLstmPredictor", "cp_tui.training.bilstm:train"),
    "transformer": Kind("cp_tui.predictors.transformer:TransformerPredictor", "cp_tui.training.transformer:train"),
    "span-boundary": Kind("cp_tui.predictors.span_boundary:SpanPredictor", "cp_tui.training.span_boundary:train"),
    "ensemble": Kind("cp_tui.predictors.ensemble:Ensemble", "cp_tui.training.ensemble:train"),
}
DEFAULT_MODELS = ("bilstm", "bert")
CONFIG = "model.json"
CALIBRATIONS = "calibration"
_HALF = ":half"
# Raise this with any change to how text reaches a model: it retires every stored calibration.
_TEXT_PREPARATION = 1


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    half: bool = False

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return json.loads((self.folder / CONFIG).read_text(encoding="utf-8"))
        except ValueError as error:
            raise self._damaged() from error

    @cached_property
    def revision(self) -> str:
        """A hash of the weights and settings. The config holds the hash of any pretrained weights."""
        total = hashlib.sha256()
        for file in sorted(self.folder.rglob("*")):
            if file.is_file() and file.parent.name != CALIBRATIONS and file.name != "README.md":
                with file.open("rb") as content:
                    total.update(hashlib.file_digest(content, "sha256").digest())
        return total.hexdigest()[:20]

    @property
    def fingerprint(self) -> str:
        """Everything that a calibration depends on, apart from the task."""
        return digest(self.revision, "float16" if self.half else "float32", _TEXT_PREPARATION)

    @cached_property
    def predictor(self) -> "Predictor":
        from safetensors import SafetensorError

        try:
            return pkgutil.resolve_name(KINDS[self.config["kind"]].predictor)(self)
        except (SafetensorError, EOFError) as error:
            raise self._damaged() from error

    def _damaged(self) -> CpTuiError:
        return CpTuiError(f"The model in {self.folder} is damaged. Delete that folder, then install or train it.")

    def require(self, task: Task) -> "Model":
        if task.name not in self.config["tasks"]:
            raise CpTuiError(f"{self.name} does not answer {task.name}, only {', '.join(self.config['tasks'])}.")
        return self


def _stores() -> list[Path]:
    stores = [*(folder / "models" for folder in paths.data_folders()), paths.shipped("models")]
    return [store for store in stores if os.access(store, os.R_OK | os.X_OK)]


def installed() -> dict[str, Model]:
    """Every named model. One trained by this user hides the host's, which hides the shipped one."""
    folders = [config.parent for store in reversed(_stores()) for config in sorted(store.glob(f"*/{CONFIG}"))]
    return {folder.name: Model(folder.name, folder.resolve()) for folder in folders}


def local_name(name: str) -> str:
    """The folder name for a Hugging Face name."""
    return name.strip("/").replace("/", "--")


def find(name: str) -> Model | None:
    plain = name.removesuffix(_HALF)
    model = installed().get(local_name(plain))
    if not model and (Path(plain) / CONFIG).is_file():
        model = Model(plain, Path(plain).resolve())
    if model and plain != name and model.config["kind"] == "bilstm":
        raise CpTuiError(f"{plain} has no half precision. Leave out {_HALF}.")
    return replace(model, name=name, half=plain != name) if model else None


def _candidates(revision: str) -> Iterator[Path]:
    yield from (store / "revisions" / revision for store in _stores())
    yield from (config.parent for store in _stores() for config in store.glob(f"*/{CONFIG}"))


def find_revision(name: str, revision: str) -> Model | None:
    """The exact weights that a study or an ensemble was made with, whatever `name` means today."""
    models = (Model(name, folder, name.endswith(_HALF)) for folder in _candidates(revision))
    return next((model for model in models if model.revision == revision), None)


def members(model: Model) -> list[Model]:
    """The models that an ensemble or a span head is built on."""
    found = []
    for member in model.config.get("members", []):
        exact = find_revision(member["name"], member["revision"])
        if not exact:
            raise CpTuiError(f"{model.name} needs the weights of {member['name']} that it was fitted with. Retrain it.")
        found.append(replace(exact, half=exact.half or model.half))
    return found


def keep(model: Model) -> Model:
    """Copy a model's revision to where neither retraining nor an upgrade will replace it."""
    for member in members(model):
        keep(member)
    kept = paths.home() / "models" / "revisions" / model.revision
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            copy = shutil.copytree(model.folder, Path(scratch) / "copy", copy_function=shutil.copyfile)
            if not kept.exists():
                copy.rename(kept)
    return replace(model, folder=kept)


def publish(model: Model) -> Model:
    """Make `model` what its name means, in one atomic step."""
    kept = keep(model)
    link = paths.home() / "models" / local_name(model.name)
    paths.point(link, kept.folder.relative_to(link.parent))
    return kept
