"""Any Hugging Face masked language model as one of cp-tui's, fitted on its first use."""

from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders import fetching
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.tasks import Task
from cp_tui.tasks.whole_texts import WholeText

_SENTENCES = 1_000


def obtain(catalog: Catalog, name: str, task: Task | None = None) -> Model:
    """Returns the model with this name. An unknown one may be downloaded and fitted, which takes minutes."""
    plain = name.removesuffix(HALF)
    known = catalog.find(name, task)
    if known:
        return known
    if task and isinstance(task.scope, WholeText):  # Adopting fits heads for words only.
        able = (each for each, model in catalog.installed().items() if task.name in model.config.tasks)
        choices = ", ".join(each.removesuffix(f"-{task.name}") for each in able)
        raise CpTuiError(f"There is no model '{plain}' for {task.name}.", f"Choose from {choices}, or train one.")
    if (Path(plain) / "config.json").is_file():
        from cp_tui.predictors.encoders.encoder import shared_encoder

        # A folder's weights can change under the same path, so they are part of the name.
        base = str(Path(plain).resolve())
        stored_name = f"{Path(base).name}-{shared_encoder(catalog, base).digest[:8]}"
    elif "/" in plain and not plain.startswith(("/", ".")):
        base = stored_name = plain
    else:
        raise CpTuiError(
            f"There is no model '{plain}'.",
            f"Choose from {', '.join(catalog.installed())}, "
            "or give a Hugging Face name such as FacebookAI/roberta-base, or its folder.",
        )
    if not catalog.find(stored_name):
        fetching.locate(base)
        calibration = dict.fromkeys(("word", "pos", "span"), _SENTENCES)
        settings = {"base": base, "development_sentences": _SENTENCES // 2}
        runner.train(catalog, Recipe(stored_name, "transformer", calibration, settings=settings), calibrate=False)
    found = catalog.find(stored_name + name.removeprefix(plain))
    assert found
    return found


def for_split(catalog: Catalog, name: str, split: str, task: Task) -> Model:
    if task.split == "document" != split:
        raise CpTuiError(f"{task.name} needs the split by document, or the topic leaks.", "Leave out --split.")
    model = catalog.find(f"{name}-{split}")
    if not model or task.name not in model.config.tasks:
        model = obtain(catalog, name, task)
    if model.config.split != split:
        raise CpTuiError(
            f"{name} trained on the {model.config.split} split, which holds some of these test sentences.",
            f"Train it with `cp-tui train {name} --split {split}`.",
        )
    return model
