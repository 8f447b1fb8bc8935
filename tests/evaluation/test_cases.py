import hashlib
import math
from fractions import Fraction

import numpy as np
import pytest

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import BROWN
from cp_tui.corpora.drawing import Drawing
from cp_tui.guarantees import ACCEPTABLE, ORIGINAL
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.evaluation import corpus_cases, sources, study_cases
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.study.rounds import items, models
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
