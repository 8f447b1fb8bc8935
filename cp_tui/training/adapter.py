"""A light adapter: temperatures and mixture weights for a study's models, fitted on its training items."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cp_tui.analysis import lineup, preparing
from cp_tui.analysis.study_comparison import ADAPTER
from cp_tui.analysis.targets import demands
from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog
from cp_tui.predictors.catalog import CONFIG, Model
from cp_tui.predictors.ensemble import Panel
from cp_tui.progress import say
from cp_tui.study import items, judgments, predictions
from cp_tui.study.file import Study
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.tasks import Task
from cp_tui.training.ensemble import describe, fit_mix, pinned
from cp_tui.training.recipes import Recipe, read_settings
from cp_tui.training.runner import write_json


@dataclass(frozen=True)
class Settings:
    fewest_items: int = 10
    most_items: int = 2_000


def train_adapter(study: Study, task: Task, recipe: Recipe) -> Model:
    """Add the adapter to the study, off screen. It has no name outside it, where its items might be test items."""
    settings = read_settings(Settings, recipe.settings)
    by_item = judgments.counting(judgments.history(study, task))
    chosen = [item for item in items.of_task(study, task) if item.role == "training" and item.uid in by_item]
    if len(chosen) < settings.fewest_items:
        how = "Judge more." if study.settings["training_share"] else "Only a study made with --training-share has any."
        raise CpTuiError(
            f"An adapter needs {settings.fewest_items} judged items that were set aside for training, "
            f"and this study has {len(chosen)} for {task.name}. {how}"
        )
    chosen = chosen[: settings.most_items]
    answers = [blank for item in chosen for blank in _weighted_answers(task, item, by_item[item.uid])]
    stored = [model for model in predictions.current_models(study, task) if model.name != ADAPTER]
    members = [lineup.existing(model).model for model in stored]
    mix = fit_mix(Panel(members), list(range(len(members))), task.head, [item.query for item in chosen], answers)
    say(f"Fitted on {len(chosen)} training items: {describe(mix, members)}")
    config = {
        "kind": "ensemble",
        "split": "document" if any(member.config["split"] == "document" for member in members) else "sentence",
        "tasks": [task.name],
        "calibration": {task.name: 1_000},
        "several_blanks": 1_000,
        "members": pinned(members),
        "mixes": {task.head: mix},
    }
    with tempfile.TemporaryDirectory() as folder:
        write_json(Path(folder) / CONFIG, config)
        adapter = catalog.keep(Model(ADAPTER, Path(folder)))
    preparing.extend(study, task, [lineup.newcomer(adapter, task, on_screen=False)])
    return adapter


def _weighted_answers(task: Task, item: Item, given: Sequence[Judgment]) -> list[dict[str, float]]:
    """For each blank, what people typed unaided or else accepted. The item weighs one."""
    wanted = demands(item, given, "annotator") or demands(item, given, "acceptable")
    total = sum(weight for _, weight in wanted)
    blanks: list[dict[str, float]] = [defaultdict(float) for _ in item.query.targets]
    for labels, weight in wanted:
        for label in sorted(labels):
            parts = label.split(" ") if task.joins_blanks else [label]
            if len(parts) == len(blanks):
                for blank, part in zip(blanks, parts, strict=True):
                    blank[part] += weight / total / len(labels)
    return blanks
