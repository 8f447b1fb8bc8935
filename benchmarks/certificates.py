"""How often a certificate's bound fails, and how well `label --check` finds wrong tags beside cleanlab.

python -m benchmarks.certificates UD_FOLDER [failures] [audit]

The audit needs `pip install cleanlab`.
"""

import argparse
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks import corpus_studies as studies
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.planning.planner import Planner
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks import UPOS
from cp_tui.text import conllu
from tests.support.certifying import errors_left, made_up_errors, said

RUNS = 500
NAMES = UPOS.labels.ids


def _report(name, wrong, risk, pool, error=Fraction(2, 100)):
    left = np.array([errors_left(wrong, risk, pool, error, seed) for seed in range(RUNS)])
    failures = int(np.sum(left > error * len(wrong)))
    low, high = binomtest(failures, RUNS).proportion_ci()
    print(f"{name}: {failures} of {RUNS} fail ({100 * low:.1f}-{100 * high:.1f}%); {left.mean() / len(wrong):.2%} left")


def failures(ud, folder):
    for language in ("de", "hi"):
        file = studies.treebank(ud, language, folder, development=False)
        studies.run("label", file, "--study", path := folder / f"{language}.db")
        studies.run("simulate", file, "--study", path)
        truth = np.array([NAMES.index(tag) for tag in studies.tags(file)])
        with Study.open(path) as study:
            state = LabellingState(study)
            features = Planner(study).features(state.labelling)
        taught = {unit: said(NAMES[truth[unit]]) for unit in state.freeze.suggestions.units[state.freeze.pool :]}
        for stage, labelled in (("with no learning", {}), ("after learning", taught)):
            predictions = LabelPredictions.after(features, Lessons.of(labelled, state.labelling), state.labelling)
            pool = np.array([unit for unit in np.argsort(predictions.doubt, kind="stable") if unit not in labelled])
            _report(f"{language}, {stage}", predictions.guesses[:, 0] != truth, predictions.risk, pool)
    for name, run_length in (("scattered", 1), ("in whole sentences", 20)):
        _report(f"made up: one error too many, hidden from the model, {name}", *made_up_errors(20_000, 401, run_length))


def _spoiled(file, destination, seed):
    """2% of the tags changed at random. Returns which."""
    truth, generator = studies.tags(file), np.random.default_rng(seed)
    given = truth.copy()
    for unit in generator.choice(len(truth), round(0.02 * len(truth)), replace=False):
        given[unit] = generator.choice([name for name in NAMES if name != truth[unit]])
    remaining = iter(given)
    sentences = (
        each.labelled("UPOS", [(next(remaining), "file", False) for _ in each.parts]) for each in conllu.read(file)
    )
    destination.write_text("".join(sentence.text for sentence in sentences), encoding="utf-8")
    return given != truth


def audit(ud, folder):
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    file = ud / "en_ewt-ud-test.conllu"
    for seed in range(3):
        changed = _spoiled(file, spoiled := folder / "spoiled.conllu", seed)
        studies.run("label", spoiled, "--check", "--error", "0.1%", "--study", path := folder / f"audit-{seed}.db")
        studies.run("simulate", file, "--study", path)
        with Study.open(path) as study:
            features = Planner(study).features(corpus.require(study))
            asked = [opinion.unit for opinion in opinions.history(study)]
        p = np.zeros((features.count, len(NAMES)))
        np.put_along_axis(p, features.candidates.astype(int), np.exp(features.log_p), axis=1)
        p, given = p / p.sum(axis=1, keepdims=True), features.given.astype(int)
        flagged, count = find_label_issues(given, p, n_jobs=1), changed.sum()
        ranked = {
            method: int(changed[np.argsort(get_label_quality_scores(given, p, method=method))[:count]].sum())
            for method in ("self_confidence", "normalized_margin")
        }
        print(
            f"cleanlab flags {flagged.sum()} and finds {changed[flagged].sum()}; in as many checks cp-tui finds "
            f"{changed[asked[: flagged.sum()]].sum()}. "
            f"In {count} checks: cp-tui {changed[asked[:count]].sum()}, {ranked}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (failures, audit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ud", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options.ud, Path(folder))
