"""The features that release 0.2 stored have every array after the upgrade."""

import io
import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest

from cp_tui.labelling.learning.features import Features
from cp_tui.study.labelling import corpus
from cp_tui.study.storage.file import Study
from tests.compatibility.releases import RELEASES


def stored_in(path):
    with closing(sqlite3.connect(path)) as db:
        return [packed for (packed,) in db.execute("SELECT evidence FROM blocks ORDER BY first_unit")]


def upgraded(path):
    with Study.open(path) as study:
        return list(corpus.packed_features(study))


@pytest.mark.parametrize("name", ["words-unfinished.db", "table-unfinished.db"])
def test_they_are_what_numpy_would_have_written(tmp_path, name):
    path = RELEASES["0.2.0"].unpack(name, tmp_path)
    expected = []
    for packed in stored_in(path):
        content = io.BytesIO(zlib.decompress(packed))
        arrays = [np.load(content) for _ in range(5)]
        shape = (len(arrays[0]), 0)
        expected.append(Features(*arrays, np.zeros(shape, np.uint32), np.zeros(shape, np.float16)).packed())
    assert expected
    assert upgraded(path) == expected


def test_those_of_release_0_3_stay_as_they_are(tmp_path):
    path = RELEASES["0.3.0"].unpack("table-unfinished.db", tmp_path)
    before = stored_in(path)
    assert upgraded(path) == before


@pytest.mark.parametrize("damaged", [b"rubbish", zlib.compress(b"\x93NUMPY"), zlib.compress(b"rubbish" * 9)])
def test_a_damaged_block_does_not_stop_the_upgrade(tmp_path, damaged):
    path = RELEASES["0.2.0"].unpack("table-finished.db", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE blocks SET evidence = ?", [damaged])
    assert set(upgraded(path)) == {damaged}
