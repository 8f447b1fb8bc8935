"""The ten rows: whose they are, and how they are written."""

import numpy as np
import pytest

from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.preparing import candidates
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import WORD

ANIMALS = [
    "ant",
    "bear",
    "cow",
    "deer",
    "eagle",
    "fox",
    "goat",
    "horse",
    "lion",
    "mouse",
    "owl",
    "pig",
    "rabbit",
    "sheep",
]


def liking(words, steepness=1.0):
    return Distribution(OutputLabels(words), steepness * np.arange(len(words), dtype=np.float32))


def chosen(text, **found):
    item = Item("uid", "word", "test", "own", None, None, WORD.scope.questions(text, context=True)[0].query)
    candidates.choose(WORD, item, found, Catalog("cpu").find("bilstm").lexicon, Settings())
    return [item.spellings.get(row, row) for row in item.candidates]


def test_each_model_keeps_its_best_and_the_surer_one_leads_the_rest():
    found = chosen("I saw a ___ there.", sure=liking(ANIMALS), vague=liking(ANIMALS[::-1], 0.1))
    assert set(found[:4]) == {"ant", "bear", "sheep", "rabbit"}
    assert found[4:] == ANIMALS[2:8]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw ___ there.", ["I", "I'm", "John", "McCarthy", "English", "a", "laptop", "don't", "will"]),
        (
            "We met old Tsem. I saw ___ there.",
            ["Tsem", "I", "I'm", "John", "McCarthy", "English", "a", "laptop", "don't", "will"],
        ),
    ],
)
def test_non_words_stay_out_and_names_have_capitals(text, expected):
    labels = [
        "tsem",
        "aj",
        "i",
        "didn",
        "i'm",
        "john",
        "ll",
        "mccarthy",
        "b",
        "english",
        "a",
        "laptop",
        "don't",
        "will",
    ]
    assert chosen(text, only=liking(labels)) == expected


def test_a_sentences_first_word_has_a_capital():
    assert chosen('"___ late," he said.', only=liking(["it's", "too", "et", "miss"])) == ["It's", "Too", "Miss"]
