"""A model aligned to the language of a study's sentences. The alignment is part of its fingerprint."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cp_tui.notices import in_chunks
from cp_tui.predictors.core.kinds import ALIGNED, KINDS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.seeding import shuffled
from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.query import Query

_FEWEST_SENTENCES, _MOST_SENTENCES = 30, 2_000
_SENTENCES_AT_ONCE = 128


def aligned(model: Model, study: Study, task: Task, new_items: Sequence[Item] = ()) -> Model:
    """Returns the model aligned to the study's texts, using no labels and calibration and test items alike."""
    kind = KINDS.get(model.require(task).config.kind)
    if not kind or not kind.aligns:
        return model
    by_text = {item.query.text: item.query for item in (*items.of_task(study, task), *new_items)}
    if len(by_text) < _FEWEST_SENTENCES:
        return model
    queries = [part for text in shuffled(by_text, "align")[:_MOST_SENTENCES] for part in by_text[text].in_windows()]

    def text(doing: str) -> Iterator[Sequence[Query]]:
        return in_chunks(doing and f"Aligning {model.name}", queries, _SENTENCES_AT_ONCE)

    config = model.config
    with tempfile.TemporaryDirectory() as folder:
        model.predictor.save_alignment(text, Path(folder))
        recipe = Recipe(model.name, ALIGNED, config.calibration, corpus=config.corpus)
        runner.describe(Path(folder), recipe, {"members": [model.pin], "split": config.split})
        return model.catalog.keep(replace(model, folder=Path(folder)))
