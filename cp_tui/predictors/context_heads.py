"""Giving a model a context head: its own if one was trained, and otherwise a shipped one."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from cp_tui import paths
from cp_tui.predictors.core.folders import QUICK
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import CALIBRATIONS, CONFIG
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.tasks import TASKS, WORD

_SUFFIX = "-context"
_CALIBRATION_SENTENCES = 2_000


def takes_a_head(model: Model) -> bool:
    """Whether a context head can be added. It looks right of a blank, which would spoil a causal model's surprisal."""
    if model.reads_context or WORD.name not in model.config.tasks or model.read_config(dict).get("causal"):
        return False
    return bool(model.lexicon)


def in_context(model: Model) -> Model:
    """Returns the model under a context head, with the same name. A model that takes no head is returned as it is."""
    catalog = model.catalog
    if not takes_a_head(model):
        return model
    for name, head in catalog.installed().items():
        is_a_head = _SUFFIX in name and not name.endswith(QUICK) and head.config.kind == IN_CONTEXT
        if is_a_head and head.config.members[0].checksum == model.checksum:
            return replace(head, name=model.name, half=model.half)
    if model.config.split != "sentence":  # The shipped heads were fitted on some of its test documents.
        recipe = _recipe(model, Path(model.name).name + _SUFFIX)
        return replace(runner.train(catalog, recipe, calibrate=False), name=model.name, half=model.half)
    alike = "bilstm" if model.config.kind == "bilstm" else "bert"
    return under_head_of(Model(alike, paths.shipped("models") / f"{alike}{_SUFFIX}", catalog), model)


def under_head_of(lender: Model, model: Model) -> Model:
    """Puts `model` under the context head of `lender`, which suits any model. The pair gets its own calibration."""
    member = replace(model.catalog.keep(model), name=model.folder.name if model.half else model.name)
    with tempfile.TemporaryDirectory() as scratch:
        ignored = shutil.ignore_patterns(CALIBRATIONS, CONFIG, "README.md")
        folder = shutil.copytree(lender.folder, Path(scratch) / "head", ignore=ignored)
        runner.describe(folder, _recipe(member, member.name), {"members": [member.pin]})
        return model.catalog.keep(replace(model, folder=folder))


def without_head(model: Model) -> Model:
    return model.members[0] if model.config.kind == IN_CONTEXT else model


def _recipe(member: Model, name: str) -> Recipe:
    config = member.config
    tasks = (task for task in config.tasks if task in TASKS and TASKS[task].takes_context)
    calibration = {task: min(config.calibration[task], _CALIBRATION_SENTENCES) for task in tasks}
    settings: dict[str, object] = {"member": member.name}
    return Recipe(name, IN_CONTEXT, calibration, config.several_blanks, config.corpus, config.split, settings=settings)
