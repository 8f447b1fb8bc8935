"""The search for each row's nearest rows, against scikit-learn's exact one."""

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from cp_tui.kinds.rows import neighbours


def on_topics(count, topics=60):
    generator = np.random.default_rng(0)
    centres = generator.normal(size=(topics, 16))[generator.integers(topics, size=count)]
    return normalize(generator.normal(centres, 0.7)).astype(np.float32)


def exact(vectors, asked, count):
    return NearestNeighbors(n_neighbors=count).fit(vectors).kneighbors(asked, return_distance=False)


@pytest.mark.parametrize("count", [4, 300])
def test_a_small_table_gets_the_very_nearest(count):
    vectors = on_topics(count)
    assert np.array_equal(neighbours.nearest(vectors, 6, lambda: None), exact(vectors, vectors, min(6, count)))


def test_a_large_table_gets_nearly_all_of_the_nearest():
    vectors = on_topics(25_000)
    found = neighbours.nearest(vectors, 6, lambda: None)
    assert np.array_equal(found[:, 0], np.arange(len(vectors)))
    nearest = exact(vectors, vectors[::25], 6)
    assert (found[::25, :, None] == nearest[:, None]).any(axis=2).mean() > 0.97


@pytest.mark.filterwarnings("error")
def test_a_large_table_of_few_distinct_vectors_gets_its_twins():
    vectors = on_topics(40)[np.arange(21_000) % 40]
    found = neighbours.nearest(vectors, 6, lambda: None)
    assert (found % 40 == np.arange(len(vectors))[:, None] % 40).all()
    assert (np.diff(np.sort(found), axis=1) > 0).all()
