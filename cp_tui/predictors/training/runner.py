"""Running a recipe: train in a work folder, calibrate, and only then replace the model in use."""

import hashlib
import pkgutil
import shutil
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from cp_tui import outputs, paths
from cp_tui.corpora import corpus_named
from cp_tui.corpora.corpus import Corpus
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog, local_name
from cp_tui.predictors.core.kinds import KINDS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, CONFIG, FORMAT, write_config
from cp_tui.predictors.training.recipes import Recipe, Run
from cp_tui.tasks import task_named

_STARTED_WITH = "recipe.json"


def train(
    catalog: Catalog, recipe: Recipe, resume: bool = False, calibrate: bool = True, file: Path | None = None
) -> Model:
    """Trains, calibrates and publishes a model. `file` holds the sentences if the corpus has none of its own."""
    corpus = corpus_named(recipe.corpus).from_file(file) if file else corpus_named(recipe.corpus)
    if file:
        with file.open("rb") as content:
            recipe = replace(recipe, file_digest=hashlib.file_digest(content, "sha256").hexdigest())
    elif not corpus.is_known_text:
        raise CpTuiError(f"{recipe.name} trains on a file of yours.", "Add --from FILE.conllu.")
    work = paths.home() / "training" / local_name(recipe.name)
    work.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{work}.lock", blocking=False):
            if work.exists() and not _is_a_work_folder(work):
                _keep_aside(work)
            model = _train_in(work, catalog, recipe, corpus, resume)
            if calibrate:
                _calibrate(model, Run(recipe, corpus, corpus.splits(recipe.split), catalog, work, model.folder))
            named = paths.home() / "models" / local_name(model.name)
            if named.exists() and not named.is_symlink():  # Training leaves only links there.
                _keep_aside(named)
            published = catalog.publish(model)
            shutil.rmtree(work)
    except Timeout as error:
        raise CpTuiError(f"{recipe.name} is already being trained by another process.") from error
    return published


def _is_a_work_folder(folder: Path) -> bool:
    """Whether an interrupted run left it. CP_TUI_HOME may be a folder that also holds the user's own files."""
    if not folder.is_dir():
        return False
    return (folder / _STARTED_WITH).is_file() or not any(entry.is_file() for entry in folder.rglob("*"))


def _keep_aside(path: Path) -> None:
    say(f"{path} was in the way, and is kept as {outputs.move_aside(path)}.")


def _train_in(work: Path, catalog: Catalog, recipe: Recipe, corpus: Corpus, resume: bool) -> Model:
    import torch

    device = catalog.device
    started_with = work / _STARTED_WITH
    if not resume:
        shutil.rmtree(work, ignore_errors=True)
    elif not started_with.exists():
        say(f"There is no interrupted run of {recipe.name}, so it starts from the beginning.")
    elif msgspec.json.decode(started_with.read_bytes(), type=Recipe) != recipe:
        raise CpTuiError(
            f"The recipe or its file has changed since {recipe.name} was interrupted.", "Train without --resume."
        )
    output = work / "model"
    output.mkdir(parents=True, exist_ok=True)
    with outputs.replacing(started_with) as scratch:
        scratch.write_bytes(msgspec.json.encode(recipe))
    if not (output / CONFIG).exists():
        say(f"Training {recipe.name} on {device.type}.")
        torch.manual_seed(recipe.seed)
        trainer = pkgutil.resolve_name(KINDS[recipe.kind].trainer)
        describe(output, recipe, trainer(Run(recipe, corpus, corpus.splits(recipe.split), catalog, work, output)))
    return Model(recipe.name, output, catalog)


def describe(folder: Path, recipe: Recipe, learned: object) -> None:
    """Write a new model's model.json."""
    versions = {"format": FORMAT, "text_preparation": KINDS[recipe.kind].text_preparation}
    write_config(folder, versions, recipe, {"tasks": list(recipe.calibration)}, learned)


def _calibrate(model: Model, run: Run) -> None:
    folder, corpus = model.folder / CALIBRATIONS, run.corpus
    calibrator = KINDS[run.recipe.kind].calibrator
    if calibrator:
        pkgutil.resolve_name(calibrator)(run, model)
    for task in map(task_named, model.config.tasks):
        for units, drawing in corpus_scores.made_in_training(model, task):
            if not (folder / corpus_scores.file_name(task, units, drawing)).exists():
                corpus_scores.compute(model, task, units, folder, corpus, drawing)
