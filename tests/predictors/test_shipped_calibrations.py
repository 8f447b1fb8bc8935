"""Every shipped calibration must be what today's code computes, or its guarantee is void."""

from itertools import islice

import numpy as np
import pytest

from cp_tui import paths
from cp_tui.corpora import BROWN, examples
from cp_tui.predictors.core import corpus_scores, development, difficulty
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import fetching
from cp_tui.tasks import TASKS

SENTENCES = 8
SHIPPED = sorted(config.parent.name for config in paths.shipped("models").glob("*/model.json"))


def bases(model):
    return {model.config.base, *(base for member in model.members for base in bases(member))} - {""}


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "xlmr"])  # Its scores promise nothing.
def test_a_sample_of_each_is_computed_again(corpus, name):
    model = Catalog("cpu").find(name)
    if absent := [base for base in bases(model) - {fetching.BERT} if not fetching.find_local(base)]:
        pytest.skip(f"{', '.join(absent)} would be a large download")
    checked = set()
    for task in map(TASKS.get, model.config.tasks):
        measured = development.stored(model, task)
        if measured is not None:
            chosen = examples.first(SENTENCES, task, BROWN.splits(model.config.split).development)
            again = corpus_scores.score_examples(model, task, chosen)
            assert np.allclose(again.scores, measured[:SENTENCES], atol=2e-3)
            checked.add(development.file_name(task))
        for units, drawing in corpus_scores.made_in_training(model, task):
            chosen = list(islice(corpus_scores.calibration_examples(model, task, units, drawing=drawing), SENTENCES))
            again, shipped = (
                corpus_scores.score_examples(model, task, chosen),
                corpus_scores.stored(model, task, units, drawing=drawing),
            )
            checked |= {corpus_scores.file_name(task, units, drawing), difficulty.file_name(task, drawing)}
            if shipped.tested is not None:  # Its other scores are from the heads of folds, which are not kept.
                tested = examples.first(SENTENCES, task, BROWN.splits(task.split).test)
                again = corpus_scores.score_examples(model, task, tested)
                assert np.allclose(again.scores, shipped.tested[:SENTENCES], atol=2e-3)
                continue
            count = len(again.scores)
            assert shipped.best is None or np.allclose(again.best, shipped.best[:count], atol=2e-3)
            for part in ("scores", "aps"):
                assert np.allclose(getattr(again, part), getattr(shipped, part)[:count], atol=2e-3), (task, units, part)
            assert (again.places == shipped.places[:count]).all()
            assert (again.sentences == shipped.sentences[:count]).all()
            if units <= 1:  # Only these make top-k lists.
                assert np.allclose(again.ranks, shipped.ranks[:count], rtol=0.01)
    assert checked >= {file.name for file in (model.folder / "calibration").iterdir()}
