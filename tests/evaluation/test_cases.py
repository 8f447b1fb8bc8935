import hashlib
import math
from fractions import Fraction

import numpy as np
import pytest

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import BROWN
from cp_tui.corpora.drawing import Drawing
from cp_tui.guarantees import ACCEPTABLE, ORIGINAL
from cp_tui.guarantees.demands import NothingElse
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.evaluation import corpus_cases, sources, study_cases
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.sets.evaluation.stacked import Stacked
from cp_tui.study.rounds import items, models
from cp_tui.study.rounds.predictions import Prediction, pack_labels
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import POS, WORD
from tests.support.simulated import judge

LEVELS = [Fraction(1, 2), Fraction(9, 10), Fraction(999, 1000)]
CALIBRATION = Calibration(np.linspace(0, 6, 99))
ON_RANKS = Calibration(np.arange(99) // 20 + 1)


def test_a_study_and_the_corpus_give_the_same_figures_for_the_same_items(cli, corpus, home):
    cli("prepare", "--task", "pos", "--items", 30, "--models", "bilstm")
    with Study.open(home / "study.db") as study:
        (stored,) = models.current(study, POS).values()
        snapshot = Snapshot.take(study, POS, [stored])
    way = Drawing("document")
    drawn = {
        items.item_uid(POS, each.query): each for each in way.blanks(POS, BROWN, BROWN.splits().test, 1, "study 0")
    }
    same = list(way.in_context(BROWN, (drawn[item.uid] for item in snapshot.items), "study 0"))
    cases = corpus_cases.cases(in_context(Catalog("cpu").find("bilstm")), POS, same, corpus_cases.Method())
    from_corpus = evaluate(cases, CALIBRATION, LEVELS, ON_RANKS)
    from_study = evaluate(study_cases.cases(sources.choose(snapshot, ORIGINAL), stored), CALIBRATION, LEVELS, ON_RANKS)
    assert np.allclose(from_study.outcomes[1:], from_corpus.outcomes[1:], equal_nan=True)
    for level in LEVELS:
        assert np.array_equal(from_study.levels[level].sets[:3], from_corpus.levels[level].sets[:3])
        assert np.allclose(from_study.levels[level].resampled_sizes, from_corpus.levels[level].resampled_sizes)


def test_reading_a_studys_cases_runs_no_model_and_writes_nothing(brown_study, monkeypatch):
    with Study.open(brown_study) as study:
        judge(study, "ada", 80, answer=lambda draft, _: draft.typed.append("aardvark"))
    before = hashlib.sha256(brown_study.read_bytes()).digest()
    monkeypatch.setattr(Catalog, "once", lambda *_: pytest.fail("a model was touched"))
    with Study.open(brown_study) as study:
        snapshot = Snapshot.take(study, WORD, list(models.current(study, WORD).values()))
        cases = study_cases.cases(sources.choose(snapshot, ACCEPTABLE), snapshot.models[0])
        evaluate(cases, CALIBRATION, LEVELS)
    assert any(case.scores[0] == math.inf for case in cases), "the typed answer was not scored on the quiet"
    assert hashlib.sha256(brown_study.read_bytes()).digest() == before


def test_a_prediction_gives_the_wanted_labels_and_the_best_unwanted_one():
    labels = [f"word{number}" for number in range(10)]
    tail = {"tail_scores": {"rare": 20.0, "unranked": 30.0}, "tail_sizes": {20.0: 70}}
    prediction = Prediction("item", "model", 100, pack_labels(labels), [float(n) for n in range(10)], **tail)
    scores, ranks = prediction.scores_and_ranks({"word0", "word1"})
    assert NothingElse(frozenset(labels[:2])).score(scores) == -2
    assert NothingElse(frozenset(labels[:2])).score(ranks) == -3
    scores, ranks = prediction.scores_and_ranks({"word8", "rare", "absent"})
    assert (scores["word8"], ranks["word8"], scores["rare"], ranks["rare"]) == (8, 9, 20, 70)
    assert "absent" not in scores
    assert math.isnan(ranks["unranked"])


def test_stacked_cases_keep_their_own_thresholds_and_kinds_of_demand():
    stacked = Stacked()
    stacked.add(np.array([1.0, 2.0, 3.0]), np.full(3, 1 / 3))
    stacked.add_unknown()
    stacked.add(np.array([-2.0, -math.inf]), np.array([0.25, 0.75]), excluding=True)
    met = stacked.share_met(np.array([[0.0, 3.0], [0.0, 3.0], [1.0, math.inf]]))
    assert np.array_equal(met, [[0, 1], [math.nan, math.nan], [1, 0.75]], equal_nan=True)
