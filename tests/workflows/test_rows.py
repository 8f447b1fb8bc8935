"""The ten rows: whose they are, and how they are written."""

import numpy as np
import pytest

from cp_tui.predictors.core import calibration_files, development
from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.preparing import candidates
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import UPOS, WORD
from tests.support import world as made_up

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


def chosen(text, weights=None, **found):
    item = Item("uid", "word", "test", "own", None, None, WORD.scope.questions(text, context=True)[0].query)
    candidates.choose(
        WORD, item, found, weights or dict.fromkeys(found, 1), Catalog("cpu").find("bilstm").lexicon, Settings()
    )
    return [item.spellings.get(row, row) for row in item.candidates]


def test_each_model_keeps_its_best_and_the_surer_one_leads_the_rest():
    found = chosen("I saw a ___ there.", sure=liking(ANIMALS), vague=liking(ANIMALS[::-1], 0.1))
    assert set(found[:4]) == {"ant", "bear", "sheep", "rabbit"}
    assert found[4:] == ANIMALS[2:8]


def test_a_weak_model_keeps_its_best_two_but_cannot_lead_the_rest_by_being_sure():
    found = chosen("I saw a ___ there.", {"good": 1, "weak": 0.1}, good=liking(ANIMALS), weak=liking(ANIMALS[::-1], 3))
    assert set(found[:4]) == {"ant", "bear", "sheep", "rabbit"}
    assert found[4:] == ANIMALS[2:8]


def test_weights_follow_the_development_slice_under_a_context_head_too():
    find = Catalog("cpu").find
    plain = development.weights([find("bilstm"), find("bert"), find("gpt2")], WORD)
    assert plain == pytest.approx([0.12, 1, 0.115], abs=0.01)
    assert development.weights([find("bilstm-context"), find("bert-context:half")], WORD) == plain[:2]


def test_an_unmeasured_model_counts_as_bert_and_a_task_without_figures_has_equal_weights():
    find = Catalog("cpu").find
    beside_bert = development.weights([find("bilstm"), find("bert")], WORD)
    assert development.weights([find("bilstm"), find("large-roberta")], WORD) == beside_bert
    assert development.weights([find("xlmr"), find("xlmr")], UPOS) == [1, 1]


def test_a_study_takes_most_of_its_candidates_from_the_better_model(world):
    made_up.install_model("noisy", blur=1, amount=4)
    for name, loss in (("oracle", 2.0), ("noisy", 6.0)):
        model = Catalog("cpu").find(name)
        file = model.folder / "calibration" / development.file_name(WORD)
        calibration_files.write({"scores": np.full(50, loss)}, model, WORD, file)
    prepared = world().prepare(made_up.blanks(20), models="noisy,oracle")
    with Study.open(prepared.path) as study:
        items = Snapshot.take(study, WORD).items
    assert len(items) == 20
    for item in items:
        assert set(made_up.blank_in(item.query.text).ranking[:6]) <= set(item.candidates)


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
