"""The same answers as two independent libraries."""

import numpy as np
import pytest
from crepes import ConformalClassifier

from benchmarks.peers import mapie
from cp_tui import calibrate


def sample(count, seed, ties):
    generator = np.random.default_rng(seed)
    table = generator.dirichlet(np.full(6, 0.6), count)
    if ties:
        table = generator.multinomial(8, table) / 8
    return table, generator.multinomial(1, 0.9 * table + 0.1 / 6).argmax(axis=1)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("count", "confidence"), [(99, 0.9), (100, 0.9), (199, 0.95), (500, 0.8), (57, 0.75)])
def test_threshold_and_sets_match_mapie(count, confidence, ties):
    table, labels = sample(count, count, ties)
    fresh, _ = sample(200, 1, ties)
    peer, ours = mapie(table, labels, confidence), calibrate(table, labels)
    assert np.array_equal(peer.predict_set(fresh)[1][:, :, 0], ours.sets(fresh, confidence))
    assert 1 - np.exp(-ours.threshold(confidence)) == pytest.approx(peer._mapie_classifier.quantiles_[0], abs=1e-12)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("count", [5, 9, 19, 99, 200])
def test_p_values_and_sets_match_crepes(count, ties):
    table, labels = sample(count, count, ties)
    fresh, _ = sample(100, 2, ties)
    expected = ConformalClassifier().fit(1 - table[np.arange(count), labels]).predict_p(1 - fresh, smoothing=False)
    ours = calibrate(table, labels)
    assert ours.p_values(fresh) == pytest.approx(expected, abs=1e-12)
    assert np.array_equal(ours.sets(fresh, 0.9), expected > 0.1)
