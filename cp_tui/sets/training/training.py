"""`train`: a model from a recipe, or an adapter from a study."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training import recipes, runner
from cp_tui.requests import TaskRequest, back_up_first
from cp_tui.sets.training.adapter_results import Adaptation
from cp_tui.sets.training.adapting import train_adapter


@dataclass(frozen=True, kw_only=True)
class TrainRequest(TaskRequest):
    recipe: str = "bilstm"
    device: str | None = None
    resume: bool = False
    split: str | None = None
    file: Path | None = None  # a treebank to learn from


def train(request: TrainRequest) -> tuple[str, Path] | Adaptation:
    """Returns the model's name and folder. An adapter exists only in its study, so it has a result of its own."""
    recipe, catalog = recipes.load(request.recipe), Catalog.from_environment(request.device)
    if recipe.kind == recipes.ADAPTER:
        with request.open() as study:
            back_up_first(study)
            return train_adapter(study, catalog, request.task_in(study), recipe)
    if request.split and request.split != recipe.split:
        recipe = replace(recipe, split=request.split, name=f"{recipe.name}-{request.split}")
    try:
        model = runner.train(catalog, recipe, request.resume, file=request.file)
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The model in use is unchanged; add --resume to carry on.") from None
    return model.name, model.folder
