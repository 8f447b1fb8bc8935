"""`train`: a model from a recipe, or an adapter from a study."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.devices import describe_gpu
from cp_tui.predictors.training import recipes, runner
from cp_tui.predictors.training.quick import quickened
from cp_tui.requests import TaskRequest, back_up_first
from cp_tui.sets.training import held_out
from cp_tui.sets.training.adapter_results import Adaptation
from cp_tui.sets.training.adapting import train_adapter
from cp_tui.sets.training.results import TrainResult


@dataclass(frozen=True, kw_only=True)
class TrainRequest(TaskRequest):
    recipe: str = "bilstm"
    device: str | None = None
    resume: bool = False
    quick: bool = False
    split: str | None = None
    file: Path | None = None  # a treebank to learn from


def device_in_words(wanted: str | None) -> str:
    gpu = describe_gpu(Catalog.from_environment(wanted).device)
    return f"Models run on the GPU: {gpu}" if gpu else "Models run on the CPU"


def train(request: TrainRequest) -> TrainResult | Adaptation:
    recipe, catalog = recipes.load(request.recipe), Catalog.from_environment(request.device)
    if recipe.kind == recipes.ADAPTER:
        with request.open() as study:
            say(f"Training {recipe.name} on {catalog.device.type}.")
            back_up_first(study)
            return train_adapter(study, catalog, request.task_in(study), recipe)
    if request.split and request.split != recipe.split:
        recipe = replace(recipe, split=request.split, name=f"{recipe.name}-{request.split}")
    if request.quick:
        recipe = quickened(recipe)
    try:
        with runner.unpublished(catalog, recipe, request.resume, file=request.file) as (model, corpus):
            figures = held_out.figures(model, corpus)
            runner.publish(model)
    except KeyboardInterrupt:
        raise CpTuiError("Interrupted. The model in use is unchanged; add --resume to carry on.") from None
    return TrainResult(
        name=recipe.name,
        device=catalog.device.type,
        quick=request.quick,
        hides_shipped=(paths.shipped("models") / recipe.name).is_dir(),
        split=recipe.split,
        held_out=held_out.description(corpus),
        tasks=figures,
    )
