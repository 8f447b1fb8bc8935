"""A new table is read in int8, and a study keeps the precision that it began with."""

import numpy as np
import pytest
import torch

from cp_tui.labelling.models import own_models
from cp_tui.labelling.models.encoder_names import ENCODERS
from cp_tui.labelling.reading.job import ToRead
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import int8
from cp_tui.predictors.encoders.int8 import Int8Linear
from cp_tui.predictors.encoders.sentence_encoder import Int8SentenceEncoder, SentenceEncoder
from cp_tui.predictors.texts.label_similarity import OwnLabelsConfig
from cp_tui.study.labelling import corpus
from tests.support import tickets
from tests.support.tiny_bert import TINY

ROWS = tickets.rows()[:24]


def test_a_host_without_fast_integers_gets_the_same_products(monkeypatch):
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(1_536, 8), torch.randn(5, 1_536)
    layer.weight.data[0], inputs[0], inputs[1] = 1, 1, 0  # The largest products are the ones that could overflow.
    here = Int8Linear(layer)(inputs.clone())
    monkeypatch.setattr(int8, "has_fast_integers", lambda _: False)
    assert torch.allclose(Int8Linear(layer)(inputs.clone()), here, rtol=1e-5, atol=1e-6)
    exact = layer(inputs)
    assert ((here - exact).norm(dim=0) < 0.03 * exact.norm(dim=0)).all()


@pytest.mark.slow
def test_a_vector_is_near_that_of_float32_whatever_is_read_beside_it(request):
    encoder = Int8SentenceEncoder(ENCODERS["minilm"], torch.device("cpu"))
    texts = [*(text for text, _ in ROWS), "Yes", "It rained all night. " * 90]
    threads = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(threads))
    torch.set_num_threads(2)
    together, exact = encoder.vectors(texts), SentenceEncoder(ENCODERS["minilm"], torch.device("cpu")).vectors(texts)
    likeness = (together * exact).sum(axis=1)
    assert likeness.mean() > 0.99 and likeness.min() > 0.97
    assert likeness.max() < 0.9999, "they share no cache"
    torch.set_num_threads(1)
    assert np.allclose(encoder.run(texts[3:4]), together[3], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("is_older", [False, True])
def test_a_study_keeps_its_precision(cli, table, opened, home, monkeypatch, tmp_path, is_older):
    used, vectors = set(), SentenceEncoder.vectors

    def watched(encoder, texts):
        used.add("int8" if isinstance(encoder, Int8SentenceEncoder) else "float32")
        return vectors(encoder, texts)

    def precisions_of(work, *arguments, **options):
        used.clear()
        work(*arguments, **options)
        return " ".join(used)

    monkeypatch.setattr(SentenceEncoder, "vectors", watched)
    own = "float32" if is_older else "int8"
    with monkeypatch.context() as patch:
        if is_older:
            patch.setattr(ToRead, "int8", False)
        assert precisions_of(table, rows=ROWS[:12]) == own
    study = opened()
    if is_older:
        with study.writing():
            study.db.execute("DELETE FROM settings WHERE name = 'int8'")
    fingerprints = corpus.require(study).taggers
    assert precisions_of(table, rows=ROWS) == own, "when the file grows"
    assert corpus.require(study).taggers == fingerprints
    study.close()

    cli("simulate", tmp_path / "tickets.csv")
    study = opened()
    learned = own_models.obtain(study, Catalog("cpu"), corpus.require(study).task, own_models.LEARNED)
    assert learned.read_config(OwnLabelsConfig).int8 != is_older
    assert ("int8" in learned.read_config(dict)) != is_older, "an older model keeps its checksum"
    assert precisions_of(cli, "export", "--model", tmp_path / "model") == "float32"
    again = ("--models", home / "study.db", "--study", tmp_path / "new.db")
    assert precisions_of(table, *again, rows=tickets.rows()[24:36]) == "int8", "a new study has its own"
    cli("export", copy := tmp_path / "all.jsonl")
    cli("import", copy, "--study", tmp_path / "copy.db")
    assert opened(tmp_path / "copy.db").settings.int8 != is_older


@pytest.mark.slow
@pytest.mark.parametrize("models", [TINY, "minilm:half"])
def test_other_encoders_are_not_rounded(table, opened, monkeypatch, models):
    monkeypatch.delattr(Int8SentenceEncoder, "_pooled")
    table("--models", models, rows=ROWS[:4])
    assert not opened().settings.int8
