"""Coefficients of agreement against `krippendorff` and scikit-learn, and their intervals against the truth."""

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from cp_tui.annotation import coefficients
from cp_tui.annotation.coefficients import coefficient


def rated(generator, units, people, shares=(0.6, 0.3, 0.1), slips=0.2):
    truth, guesses = (
        generator.choice(len(shares), units, p=shares),
        generator.integers(len(shares), size=(people, units)),
    )
    return np.where(generator.random((people, units)) < slips, guesses, truth)


@pytest.mark.parametrize("people", [2, 5])
def test_alpha_with_missing_answers(people):
    table = rated(generator := np.random.default_rng(people), 60, people).astype(float)
    table[generator.random(table.shape) < 0.25] = np.nan
    ratings = [given for unit in table.T if len(given := tuple(unit[~np.isnan(unit)])) > 1]
    expected = krippendorff.alpha(table, level_of_measurement="nominal")
    assert coefficient(ratings, coefficients.krippendorff).value == pytest.approx(expected)


def test_cohens_kappa():
    first, second = rated(np.random.default_rng(0), 80, 2)
    second[:10] = 2
    found = coefficient(zip(first, second, strict=True), coefficients.cohen).value
    assert found == pytest.approx(cohen_kappa_score(first, second))


def test_fleiss_kappa_by_hand():
    """Of the pairs, 7 in 9 agree. The labels' shares of 5/9 and 4/9 would give 41/81 by chance."""
    found = coefficient(map(tuple, ["aaa", "aab", "bbb"]), coefficients.fleiss).value
    assert found == pytest.approx((7 / 9 - 41 / 81) / (1 - 41 / 81))


def test_perfect_agreement_has_a_wide_interval_and_one_answer_has_no_coefficient():
    value, (low, high) = coefficient([("a", "a"), ("b", "b")] * 5, coefficients.cohen)
    assert value == 1 and low < 0.5 and high == pytest.approx(1)
    assert coefficient([("a", "a")] * 9, coefficients.krippendorff) == (None, None)


@pytest.mark.parametrize(("shares", "slips", "widest"), [((0.6, 0.3, 0.1), 0.2, 0.45), ((0.93, 0.07), 0.04, 1)])
def test_the_intervals_hold_the_truth(shares, slips, widest):
    generator = np.random.default_rng(1)
    truth = cohen_kappa_score(*rated(generator, 400_000, 2, shares, slips))
    found = [coefficient(map(tuple, rated(generator, 50, 2, shares, slips).T), coefficients.cohen) for _ in range(400)]
    intervals = [each.interval for each in found if each.interval]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.93
    assert np.median([high - low for low, high in intervals]) < widest
