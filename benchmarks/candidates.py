"""How good the ten candidates are, by people's answers, and the fit of the models' weights on Brown.

FILE is the output.md of Peelle et al. (2020), or a table with the columns text, answer and weight. A candidate is good
if someone gave it. Without FILE, the steepness of the weights is fitted on Brown's development slice.
"""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from benchmarks.cloze import as_a_table
from cp_tui.corpora import BROWN, examples
from cp_tui.predictors.core import development
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.sets.own_items.answers import read_answers
from cp_tui.sets.own_items.item_maker import ItemMaker
from cp_tui.sets.preparing.candidates import POOLED_FROM_EACH
from cp_tui.sets.preparing.importing import import_answers
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import opened_or_created
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import POS, WORD

FITTING_SENTENCES = 1_000


def pools(pair, task):
    """For each sentence whose answer is among the pooled labels, their scores by model, and the answer's column."""
    chosen = examples.first(FITTING_SENTENCES, task, BROWN.splits().development)
    streams = [distributions(model, task, [each.query for each in chosen]) for model in pair]
    for example, *found in zip(chosen, *streams, strict=True):
        labels = sorted({label for (each,) in found for label in each.best(POOLED_FROM_EACH)[0]})
        if example.answers[0] in labels:
            scores = [[min(each.score(label), development.WORST_SCORE) for label in labels] for (each,) in found]
            yield np.array(scores), labels.index(example.answers[0])


def log_loss(found, weights):
    """Of the answers within their pools. Only the order of labels matters, so the best overall scale is used."""

    def at(scale):
        rows = ((-scale * (weights @ scores), answer) for scores, answer in found)
        return np.mean([logsumexp(logits) - logits[answer] for logits, answer in rows])

    return minimize_scalar(at, bounds=(0.2, 2), method="bounded", options={"xatol": 0.02}).fun


def fit(models):
    cases = [(pair, task, list(pools(pair, task))) for pair in combinations(models, 2) for task in (WORD, POS)]
    for steepness in range(9):
        development.STEEPNESS = steepness
        each = [log_loss(found, np.array(development.weights(pair, task))) for pair, task, found in cases]
        print(f"Steepness {steepness}: log loss {np.mean(each):.4f}, from", np.round(each, 4), flush=True)


def measure(file, catalog, names):
    with tempfile.TemporaryDirectory() as folder, opened_or_created(Path(folder) / "cloze.db", 0, 0.0) as study:
        maker = ItemMaker(WORD, study.settings, ReadOptions())
        import_answers(study, catalog, WORD, names, *read_answers(as_a_table(file, Path(folder)), maker, unaided=True))
        snapshot = Snapshot.take(study, WORD)
        good = np.array([len(snapshot.accepted(item).intersection(item.candidates)) for item in snapshot.items])
        shown = sum(len(item.candidates) for item in snapshot.items)
    print(f"{len(good):,} items: {good.sum() / shown:.1%} of candidates are good, and {np.mean(good > 0):.1%} have one")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--models", default="bilstm,bert")
    parser.add_argument("--steepness", type=float, default=development.STEEPNESS, help="0 gives equal weights")
    arguments = parser.parse_args()
    development.STEEPNESS = arguments.steepness
    catalog, names = Catalog.from_environment(), arguments.models.split(",")
    models = [catalog.find(name) for name in names]
    print("Weights for words:", dict(zip(names, np.round(development.weights(models, WORD), 3).tolist(), strict=True)))
    if arguments.file:
        measure(arguments.file, catalog, names)
    else:
        fit(models)


if __name__ == "__main__":
    main()
