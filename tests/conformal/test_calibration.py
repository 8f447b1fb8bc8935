import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cp_tui import CpTuiError, calibrate, levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.groups import Grouping
from cp_tui.conformal.scores import adaptive

scores = st.sampled_from([0.0, 0.5, 1.0, 2.0, math.inf]) | st.floats(0, 50)
confidences = st.integers(1, 999).map(lambda n: Fraction(n, 1000)) | st.sampled_from(levels.GRID)
weighted_items = st.lists(st.lists(st.tuples(scores, st.integers(1, 7)), min_size=1, max_size=3), max_size=25)


def of_items(items):
    pairs = [(score, weight / sum(w for _, w in item)) for item in items for score, weight in item]
    return Calibration([score for score, _ in pairs], [weight for _, weight in pairs])


@given(st.lists(scores, max_size=60), confidences)
def test_threshold_is_the_kth_smallest_score(values, level):
    rank = math.ceil((len(values) + 1) * level)
    assert Calibration(values).threshold(level) == (sorted(values)[rank - 1] if rank <= len(values) else math.inf)


@given(weighted_items, confidences)
def test_weighted_threshold_matches_exact_arithmetic(items, level):
    pairs = sorted((score, Fraction(weight, sum(w for _, w in item))) for item in items for score, weight in item)
    reached = [s for s, _ in pairs if sum(w for other, w in pairs if other <= s) >= (len(items) + 1) * level]
    assert of_items(items).threshold(level) == min(reached, default=math.inf)


@given(weighted_items, scores, confidences)
def test_a_label_is_in_the_set_exactly_when_its_p_value_exceeds_alpha(items, score, level):
    calibration = of_items(items)
    assert (score <= calibration.threshold(level)) == (calibration.p_values(score) > float(1 - level))


@given(weighted_items, confidences, confidences)
def test_sets_nest(items, first, second):
    calibration = of_items(items)
    assert calibration.threshold(min(first, second)) <= calibration.threshold(max(first, second))


@given(st.lists(scores, min_size=2, max_size=30), confidences)
def test_leaving_each_item_out_in_turn_covers_at_least_the_level(values, level):
    covered = sum(value <= Calibration(values[:i] + values[i + 1 :]).threshold(level) for i, value in enumerate(values))
    assert Fraction(covered, len(values)) >= level


@pytest.mark.parametrize(("written", "fewest"), [("90", 9), ("95%", 19), ("0.99", 99), ("99.9", 999)])
def test_fewest_items_for_a_finite_set(written, fewest):
    level = levels.parse(written)
    assert levels.items_needed(level) == fewest
    assert Calibration(range(fewest)).threshold(level) == fewest - 1
    assert Calibration(range(fewest - 1)).threshold(level) == math.inf
    assert f"needs {fewest} calibration items" in Calibration(range(fewest - 1)).why_trivial(level)


def test_unreachable_answers_stay_in_the_data_and_cap_the_level():
    calibration = Calibration([*range(87), *[math.inf] * 12])
    assert calibration.threshold(Fraction(87, 100)) == 86
    assert "12.1% of calibration items" in calibration.why_trivial(Fraction(9, 10))
    assert "within reach is 87%" in calibration.why_trivial(Fraction(9, 10))


def test_counts_past_float32_stay_exact():
    count = 2**24 + 1
    assert Calibration(np.zeros(count, np.float32)).items == count


def test_a_group_missing_from_calibration_gets_everything():
    groups = Calibration(range(20), facts={"group": ["noun"] * 20}, grouping=Grouping("class"))
    assert groups.of("noun").threshold(Fraction(9, 10)) == 18
    assert groups.of("verb").threshold(Fraction(9, 10)) == math.inf


def test_aps_is_the_mass_ahead_plus_a_share_of_ones_own():
    result = adaptive(-np.log(np.array([0.2, 0.5, 0.3], np.float32)), draw=0.25)
    assert 1 - np.exp(-result) == pytest.approx([0.85, 0.125, 0.575], abs=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_probabilities_of_zero_and_one(dtype):
    table = np.array([[1, 0]] * 19, dtype)
    assert calibrate(table, [0] * 19).sets([[1, 0], [0.5, 0.5]]).tolist() == [[True, False], [False, False]]
    assert calibrate(table, [1] * 19).sets(table[:1]).tolist() == [[True, True]]
    assert calibrate(table, [-1] * 19).threshold() == math.inf


@pytest.mark.parametrize("written", ["150", "0", "1", "100%", "-5", "nan", "1e9999", "ninety", ""])
def test_bad_confidence(written):
    with pytest.raises(CpTuiError, match="between 0 and 100%"):
        levels.parse(written)


@pytest.mark.parametrize(
    ("table", "labels"), [([[2.0, -1.0]], [0]), ([[np.nan, 1]], [0]), ([[0.5, 0.5]], [2]), ([0.5], [0])]
)
def test_bad_probabilities(table, labels):
    with pytest.raises(CpTuiError):
        calibrate(table, labels)


@pytest.mark.parametrize("calibrated_in", [np.float32, np.float64])
@pytest.mark.parametrize("asked_in", [np.float32, np.float64])
@pytest.mark.parametrize("edge", [0.1, 0.7])  # In float32 the first rounds up, and the second down.
def test_sets_agree_with_p_values_to_the_last_bit(calibrated_in, asked_in, edge):
    calibrated = calibrate(np.full((19, 3), edge, calibrated_in), [0] * 19)
    nearest = asked_in(calibrated_in(edge))
    table = np.array([[np.nextafter(nearest, asked_in(0)), nearest, np.nextafter(nearest, asked_in(1))]], asked_in)
    found = calibrated.sets(table)
    assert np.array_equal(found, calibrated.p_values(table) > 0.1)
    assert found[0, 2] and not found[0, 0]
