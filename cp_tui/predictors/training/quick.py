"""A small run of any recipe, to see that it works."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from cp_tui.predictors.core.folders import QUICK
from cp_tui.predictors.encoders.fetching import BERT
from cp_tui.predictors.training.recipes import Recipe

_CALIBRATION_SENTENCES = 200  # A set at 99% needs at least 99.
_SEVERAL_BLANKS = 50
# `fill` sizes a set for each place in a sentence, and a rare place needs this many. Only a BiLSTM scores them quickly.
_BILSTM_CALIBRATION_SENTENCES = {"word": 1_000, "pos": 1_000}

# For each kind of model, the most that a quick run allows of each setting
_LIMITS: dict[str, dict[str, int]] = {
    "bilstm": {"sentences": 4_000, "epochs": 2, "features": 8_000, "development_sentences": 80},
    "transformer": {"development_sentences": 150},
    "span-boundary": {"sentences": 300, "epochs": 2, "development_sentences": 50},
    "ensemble": {"development_sentences": 100},
    "tagger": {"most_sentences": 300},
    "in-context": {"training_sentences": 3_000, "development_sentences": 150},
    "pooled": {"most_sentences": 600},
    "successors": {"training_sentences": 60, "development_sentences": 30},
}
_FINE_TUNING_LIMITS = {"epochs": 1, "sentences": 300}
_OPTIONAL_HEADS = {"masked_tag_sentences": 300, "visible_tag_sentences": 300}  # A recipe that omits one trains none.


def quickened(recipe: Recipe) -> Recipe:
    """The model gets a name of its own, so that it neither replaces a full one nor shares its checkpoints."""
    settings = _limited(recipe.settings, _LIMITS.get(recipe.kind, {}))
    if recipe.kind == "transformer":
        settings = _limited(settings, {name: most for name, most in _OPTIONAL_HEADS.items() if name in settings})
        fine_tuning = settings.get("fine_tune")
        if fine_tuning and isinstance(fine_tuning, dict):
            settings["fine_tune"] = _limited(fine_tuning, _FINE_TUNING_LIMITS)
    if recipe.kind == "bilstm" and settings.get("dictionary") == BERT:
        settings["dictionary"] = "bilstm"  # The shipped model has BERT's words, and needs no download.
    larger = _BILSTM_CALIBRATION_SENTENCES if recipe.kind == "bilstm" else {}
    calibration = {
        task: min(count, larger.get(task, _CALIBRATION_SENTENCES)) for task, count in recipe.calibration.items()
    }
    return replace(
        recipe,
        name=recipe.name + QUICK,
        calibration=calibration,
        several_blanks=min(recipe.several_blanks, _SEVERAL_BLANKS),
        settings=settings,
    )


def _limited(settings: Mapping[str, Any], limits: Mapping[str, int]) -> dict[str, Any]:
    limited = dict(settings)
    for name, most in limits.items():
        given = settings.get(name, most)
        if isinstance(given, int):  # The trainer refuses anything else, in its own words.
            limited[name] = min(given, most)
    return limited
