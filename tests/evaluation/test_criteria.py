from fractions import Fraction

import numpy as np
import pytest
from nltk.metrics.agreement import AnnotationTask
from scipy import stats

from cp_tui.conformal.intervals import expected_coverage, items_for_precision, share_interval
from cp_tui.sets.evaluation.agreement import krippendorff
from cp_tui.sets.evaluation.criteria import paired_difference, set_figures
from cp_tui.sets.evaluation.evaluator import AtLevel, Evaluation, Outcomes, Sets


def figures(covered, sizes):
    unknown = np.full(len(sizes), np.nan)
    outcomes = Outcomes(np.arange(len(sizes)), *[unknown] * (len(Outcomes._fields) - 1))
    level = AtLevel(
        Sets(np.array(covered), np.array(sizes), *[unknown] * (len(Sets._fields) - 2)), 1.0, np.nan, unknown
    )
    return set_figures(Evaluation(outcomes, {0.9: level}, {}, {}, None, None), 0.9)


def test_set_criteria():
    found = figures([0.0, 1, 0, 1, 1], [0.0, 1, 1, 3, 10])
    expected = {"coverage": 0.6, "mean_size": 3, "median_size": 1, "empty": 0.2, "pis": 0.4, "acds": 0.5}
    assert {name: getattr(found, name) for name in expected} == expected


def test_everything_covers_and_has_no_size():
    found = figures([1.0] * 5, [np.inf] * 5)
    assert (found.coverage, found.everything, found.mean_size, found.median_size) == (1, 1, None, None)


def test_a_share_from_a_few_documents_has_the_interval_of_so_few():
    values = (np.arange(100) < 75).astype(float)
    assert share_interval(values, np.arange(100) % 4) == pytest.approx(tuple(stats.binomtest(3, 4).proportion_ci()))


@pytest.mark.parametrize("hits", [0, 17, 20])
def test_share_interval_is_clopper_pearson(hits):
    values = (np.arange(20) < hits).astype(float)
    assert share_interval(values, np.arange(20)) == pytest.approx(tuple(stats.binomtest(hits, 20).proportion_ci()))


def test_pairing_removes_the_spread_between_items():
    sizes = np.random.default_rng(0).exponential(100, 50)
    assert paired_difference(sizes + 2, sizes, np.arange(50)).interval == pytest.approx((2, 2))


def test_expected_coverage_is_beta_binomial():
    expected = stats.betabinom(300, 181, 20).ppf([0.025, 0.975]) / 300
    assert expected_coverage([(200, 300)], Fraction(9, 10)) == pytest.approx(tuple(expected))


def test_items_for_precision():
    items = items_for_precision(Fraction(9, 10), 0.015)
    rank = -(-(items + 1) * 9 // 10)
    assert np.diff(stats.beta(rank, items + 1 - rank).cdf([0.885, 0.915]))[0] >= 0.9
    assert 1_000 < items < 1_150


def test_alpha_matches_nltk():
    generator = np.random.default_rng(0)
    ticks = generator.random((30, 4, 1)) + 0.6 * generator.random((30, 4, 3)) > 0.8
    triples = [(coder, (item, row), bool(ticks[item, row, coder])) for item, row, coder in np.ndindex(ticks.shape)]
    found = krippendorff([[(int(row.sum()), int((~row).sum())) for row in item] for item in ticks])
    assert found.alpha == pytest.approx(AnnotationTask(triples).alpha())
    assert found.interval[0] < found.alpha < found.interval[1]


@pytest.mark.parametrize("items", [[[(2, 0), (1, 1), (0, 2)], [(1, 1), (0, 2)]], [[(2, 0), (0, 2)]] * 30])
def test_alpha_has_no_interval_where_resampling_would_be_too_sure(items):
    assert krippendorff(items).interval is None


def test_random_tickers_do_not_agree():
    ticks = np.random.default_rng(1).random((400, 10, 2)) < 0.15
    assert abs(krippendorff([[(row.sum(), 2 - row.sum()) for row in item] for item in ticks]).alpha) < 0.05


@pytest.mark.parametrize("items", [[], [[(1, 0)]], [[(0, 2), (0, 2)]]])
def test_alpha_is_undefined_without_pairs_or_variation(items):
    assert krippendorff(items) is None
