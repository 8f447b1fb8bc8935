"""Running a recipe: train in a work folder, calibrate, and only then replace the model in use."""

import json
import pkgutil
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cp_tui import paths
from cp_tui.corpus.examples import EVERY_TOKEN
from cp_tui.corpus.splits import splits
from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog, pretrained, reference
from cp_tui.predictors.catalog import CALIBRATIONS, CONFIG, KINDS, Model
from cp_tui.progress import say
from cp_tui.tasks import Task, task_named
from cp_tui.training.recipes import Recipe, Run

_ADOPTED_SENTENCES = 1_000


def train(recipe: Recipe, resume: bool = False, calibrate: bool = True) -> Model:
    work = paths.home() / "training" / catalog.local_name(recipe.name)
    work.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{work}.lock", blocking=False):
            model = _train_in(work, recipe, resume)
            if calibrate:
                for task, blanks in _calibrations(recipe):
                    file = model.folder / CALIBRATIONS / reference.file_name(task, blanks)
                    if not file.exists():
                        reference.compute(model, task, blanks, file)
            published = catalog.publish(model)
            shutil.rmtree(work)
    except Timeout as error:
        raise CpTuiError(f"{recipe.name} is already being trained by another process.") from error
    return published


def _train_in(work: Path, recipe: Recipe, resume: bool) -> Model:
    import torch

    from cp_tui.predictors.devices import choose_device

    device = choose_device()
    started_with = work / "recipe.json"
    if resume and not started_with.exists():
        say(f"There is no interrupted run of {recipe.name}, so it starts from the beginning.")
    elif resume and json.loads(started_with.read_text(encoding="utf-8")) != asdict(recipe):
        raise CpTuiError(f"The recipe has changed since {recipe.name} was interrupted. Train without --resume.")
    elif not resume:
        shutil.rmtree(work, ignore_errors=True)
    output = work / "model"
    output.mkdir(parents=True, exist_ok=True)
    write_json(started_with, asdict(recipe))
    if not (output / CONFIG).exists():
        say(f"Training {recipe.name} on {device.type}.")
        torch.manual_seed(recipe.seed)
        trainer = pkgutil.resolve_name(KINDS[recipe.kind].trainer)
        learned = trainer(Run(recipe, splits(recipe.split), device, work, output))
        write_json(output / CONFIG, {**asdict(recipe), "tasks": list(recipe.calibration), **learned})
    return Model(recipe.name, output)


def write_json(file: Path, content: dict[str, Any]) -> None:
    with paths.replacing(file) as scratch:
        scratch.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _calibrations(recipe: Recipe) -> list[tuple[Task, int]]:
    wanted = []
    for task in map(task_named, recipe.calibration):
        if not task.masked:
            wanted += [(task, EVERY_TOKEN), (task, 1)]
        else:
            wanted += [(task, n) for n in range(1, 2 if task.joins_blanks else reference.MOST_BLANKS + 1)]
    return wanted


def obtain(name: str) -> Model:
    """A model by name. An unknown one is taken for a Hugging Face masked language model, and fitted once."""
    plain = name.removesuffix(":half")
    is_folder = not catalog.find(plain) and (Path(plain) / "config.json").is_file()
    if is_folder:
        # A folder's weights can change under the same path, so they are part of the name.
        digest = pretrained.weights_digest(pretrained.load_network(plain, causal=False))
        stored_name = f"{Path(plain).resolve().name}-{digest[:8]}"
    else:
        stored_name = plain
    if not catalog.find(stored_name):
        if not is_folder and ("/" not in plain or plain.startswith(("/", "."))):
            raise CpTuiError(
                f"There is no model '{plain}'. Choose from {', '.join(catalog.installed())}, "
                "or give a Hugging Face name such as FacebookAI/roberta-base, or its folder."
            )
        pretrained.locate(plain)
        base = str(Path(plain).resolve()) if is_folder else plain
        settings = {"base": base, "development_sentences": _ADOPTED_SENTENCES // 2}
        sentences = dict.fromkeys(("word", "pos", "span"), _ADOPTED_SENTENCES)
        train(Recipe(stored_name, "transformer", sentences, settings=settings), calibrate=False)
    found = catalog.find(stored_name + name.removeprefix(plain))
    assert found
    return found
