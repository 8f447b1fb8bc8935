"""Running a recipe: train in a work folder, calibrate, and only then replace the model in use."""

import hashlib
import pkgutil
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from cp_tui import outputs, paths
from cp_tui.corpora import corpus_named
from cp_tui.corpora.corpus import Corpus
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores, development
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.folders import STARTED_WITH, local_name, work_folder
from cp_tui.predictors.core.kinds import IN_CONTEXT, KINDS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, CONFIG, FORMAT, write_config
from cp_tui.predictors.training import readings
from cp_tui.predictors.training.recipes import Recipe, Run
from cp_tui.tasks import task_named


def train(catalog: Catalog, recipe: Recipe, calibrate: bool = True) -> Model:
    """Trains and publishes a model on its recipe's own corpus."""
    with unpublished(catalog, recipe, calibrate=calibrate) as (model, _):
        return publish(model)


@contextmanager
def unpublished(
    catalog: Catalog, recipe: Recipe, resume: bool = False, calibrate: bool = True, file: Path | None = None
) -> Iterator[tuple[Model, Corpus]]:
    """Gives a trained model in its work folder. The run can be resumed until the block has ended without a fault.

    `file` holds the sentences if the corpus has none of its own.
    """
    corpus = corpus_named(recipe.corpus).from_file(file) if file else corpus_named(recipe.corpus)
    if file:
        with file.open("rb") as content:
            recipe = replace(recipe, file_digest=hashlib.file_digest(content, "sha256").hexdigest())
    elif not corpus.is_known_text:
        raise CpTuiError(f"{recipe.name} trains on a file of yours.", "Add --from FILE.conllu.")
    work = work_folder(recipe.name)
    work.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{work}.lock", blocking=False):
            if work.exists() and not _is_a_work_folder(work):
                _keep_aside(work)
            model = _train_in(work, catalog, recipe, corpus, resume)
            if calibrate:
                _calibrate(model, Run(recipe, corpus, corpus.splits(recipe.split), catalog, work, model.folder))
            _measure(model, corpus)
            yield model, corpus
            shutil.rmtree(work)
    except Timeout as error:
        raise CpTuiError(f"{recipe.name} is already being trained by another process.") from error


def publish(model: Model) -> Model:
    named = paths.home() / "models" / local_name(model.name)
    if named.exists() and not named.is_symlink():  # Training leaves only links there.
        _keep_aside(named)
    return model.catalog.publish(model)


def _is_a_work_folder(folder: Path) -> bool:
    """Whether an interrupted run left it. CP_TUI_HOME may be a folder that also holds the user's own files."""
    if not folder.is_dir():
        return False
    return (folder / STARTED_WITH).is_file() or not any(entry.is_file() for entry in folder.rglob("*"))


def _keep_aside(path: Path) -> None:
    say(f"{path} was in the way, and is kept as {outputs.move_aside(path)}.")


def _train_in(work: Path, catalog: Catalog, recipe: Recipe, corpus: Corpus, resume: bool) -> Model:
    import torch

    device = catalog.device
    started_with = work / STARTED_WITH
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
    say(f"Training {recipe.name} on {device.type}.")
    readings.repeat(work)
    if not (output / CONFIG).exists():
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


def _measure(model: Model, corpus: Corpus) -> None:
    """Records how good the model is, for choosing candidates. A context head counts as the model under it."""
    if model.config.kind == IN_CONTEXT or not corpus.is_known_text:
        return
    for task in map(task_named, model.config.tasks):
        if development.stored(model, task) is None:
            development.measure(model, task, corpus, min(development.SENTENCES, model.config.calibration[task.name]))
