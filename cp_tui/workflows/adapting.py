"""A light adapter: temperatures and mixture weights for a study's models, fitted on its training items."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE, ANNOTATOR
from cp_tui.predictors.catalog import Catalog
from cp_tui.predictors.corpus_scores import DEFAULT_SENTENCES
from cp_tui.predictors.ensemble import EnsembleConfig, Panel
from cp_tui.predictors.model import Model
from cp_tui.progress import say
from cp_tui.study import models
from cp_tui.study.file import Study
from cp_tui.study.items import Item
from cp_tui.study.judgments import Judgment
from cp_tui.study.snapshot import Snapshot
from cp_tui.tasks import Task
from cp_tui.training import ensemble, runner
from cp_tui.training.recipes import ADAPTER, Count, Recipe, Table, read_table
from cp_tui.workflows import preparing, study_models


class Settings(Table, frozen=True):
    fewest_items: Count = 10
    most_items: Count = 2_000


def train_adapter(study: Study, catalog: Catalog, task: Task, recipe: Recipe) -> Model:
    """Add the adapter to the study, off screen. It has no name outside it, where its items might be test items."""
    settings = read_table(Settings, recipe.settings)
    snapshot = Snapshot.take(study, task)
    by_item = snapshot.judgments
    chosen = [item for item in snapshot.items if item.role == "training" and item.uid in by_item]
    if len(chosen) < settings.fewest_items:
        how = "Judge more." if study.settings.training_share else "Only a study made with --training-share has any."
        raise CpTuiError(
            f"An adapter needs {settings.fewest_items} judged items that were set aside for training, "
            f"and this study has {len(chosen)} for {task.name}.",
            how,
        )
    chosen = chosen[: settings.most_items]
    answers = [blank for item in chosen for blank in _weighted_answers(task, item, by_item[item.uid])]
    stored = [model for name, model in models.current(study, task).items() if name != ADAPTER]
    members = [study_models.existing(catalog, model).model for model in stored]
    mix = ensemble.fit_mix(Panel(members), list(range(len(members))), task, [item.query for item in chosen], answers)
    say(f"Fitted on {len(chosen)} training items: {ensemble.describe(mix, members)}")
    by_document = any(member.config.split == "document" for member in members)
    as_ensemble = Recipe(
        ADAPTER,
        "ensemble",
        {task.name: DEFAULT_SENTENCES},
        corpus=members[0].config.corpus,
        split="document" if by_document else "sentence",
    )
    with tempfile.TemporaryDirectory() as folder:
        runner.describe(Path(folder), as_ensemble, EnsembleConfig([member.pin for member in members], {task.head: mix}))
        adapter = catalog.keep(Model(ADAPTER, Path(folder), catalog))
    preparing.extend(study, task, [study_models.newcomer(adapter, task, on_screen=False)])
    return adapter


def _weighted_answers(task: Task, item: Item, given: Sequence[Judgment]) -> list[dict[str, float]]:
    """For each blank, what people typed unaided or else accepted. The item weighs one."""
    wanted = ANNOTATOR.weighted_demands(item, given) or ACCEPTABLE.weighted_demands(item, given)
    blanks: list[dict[str, float]] = [defaultdict(float) for _ in item.query.asked]
    for labels, weight in wanted:
        for label in sorted(labels):
            parts = task.unit.token_labels(label)
            if len(parts) == len(blanks):
                for blank, part in zip(blanks, parts, strict=True):
                    blank[part] += weight / len(labels)
    return blanks
