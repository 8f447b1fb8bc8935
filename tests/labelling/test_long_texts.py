"""Long rows are read in windows, and a study keeps the way in which it began."""

import numpy as np
import pytest
import torch

from cp_tui.kinds.rows import predicting
from cp_tui.labelling.reading.job import ToRead
from cp_tui.predictors.encoders.sentence_encoder import SentenceEncoder
from cp_tui.requests import StudyRequest
from cp_tui.study.labelling import corpus
from tests.support import tickets

OPENING = "This message was sent through the form on our site. " * 24  # more than MiniLM's 256 word pieces
ENDINGS = {"weather": "Rain, snow and storms are forecast. " * 25, "cooking": "Boil the soup and bake the bread. " * 25}
LABELS = "weather\ncooking\n"
ROWS = [(OPENING + ending, label) for label, ending in ENDINGS.items()]


@pytest.mark.slow
def test_a_vector_is_the_weighted_mean_of_its_windows_up_to_the_limit():
    encoder = SentenceEncoder("google/bert_uncased_L-2_H-128_A-2", torch.device("cpu"))
    first, second, third = "rain " * encoder.room, "soup " * encoder.room, "dog " * 51
    own = encoder.vectors([first, second, third, "A dog ran."])
    whole, short = encoder.pooled_vectors([first + second + third, "A dog ran."], 3)
    assert np.allclose(whole, np.average(own[:3], axis=0, weights=[10, 10, 1]), atol=1e-4)
    assert np.array_equal(short, own[3])
    assert np.allclose(encoder.pooled_vectors([first + second + third], 2)[0], own[:2].mean(axis=0), atol=1e-4)


def test_the_end_of_a_row_decides_its_label_and_that_of_a_new_text(cli, table, home, tmp_path):
    file = table(rows=ROWS, labels=LABELS)
    cli("export", "--labelled", out := tmp_path / "out.csv")
    header, *rows = tickets.read(out)
    assert [row[header.index("label")] for row in rows] == list(ENDINGS)
    cli("simulate", file)
    found = predicting.predict(StudyRequest(study=home / "study.db"), [f"{text} Thanks." for text, _ in ROWS])
    assert [each.label for each in found] == list(ENDINGS)


def test_a_study_from_before_windows_goes_on_reading_only_the_start(cli, table, opened, home, tmp_path):
    def windows_in(study):
        return ToRead(study, None, corpus.require(study), (), ()).windows

    cli("simulate", table(rows=ROWS, labels=LABELS))
    cli("export", copy := tmp_path / "all.jsonl")
    cli("import", copy, "--study", tmp_path / "copy.db")
    study = opened()
    assert windows_in(study) == windows_in(opened(tmp_path / "copy.db")) == 8
    with study.writing():
        study.db.execute("DELETE FROM settings WHERE name = 'windows'")
    assert windows_in(opened()) == 1
    one, other = predicting.predict(StudyRequest(study=home / "study.db"), [text for text, _ in ROWS])
    assert one.confidence == other.confidence
