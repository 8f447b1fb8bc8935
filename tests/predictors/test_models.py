import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from cp_tui import CpTuiError, paths
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.base import OutputLabels
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.phrases import best_phrases
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import Encoder, stacked
from cp_tui.predictors.recurrent.bilstm_network import BiLstm
from cp_tui.tasks import POS, TASKS, WORD
from cp_tui.text.query import Query
from tests.support.tiny_bert import TINY

CPU = torch.device("cpu")
TEXTS = ["The ___ barked.", "___ was raining, but I forgot my ___ at home and got thoroughly wet.", "Go ___"]
QUERIES = [Query.from_text(text) for text in TEXTS]
pytestmark = pytest.mark.slow


def scores(model, task, queries):
    return np.array([blank.scores for found in distributions(model, task, queries) for blank in found])


@pytest.mark.parametrize("name", ["bilstm", "bert"])
def test_a_masked_prediction_cannot_depend_on_the_hidden_word(models, name):
    model = Catalog("cpu").find(name)
    short, long, other = (
        Query.from_tokens(["She", verb, "the", word, "."], [3], hide=True)
        for verb, word in (("fed", "cat"), ("fed", "Antidisestablishmentarian"), ("read", "cat"))
    )
    for task in (WORD, POS):
        table = [scores(model, task, [query])[0] for query in (short, long, other)]
        assert np.array_equal(table[0], table[1])
        assert not np.allclose(table[0], table[2], atol=0.01)
        assert np.exp(-table[0]).sum() == pytest.approx(1, abs=1e-3)


def test_the_bilstm_trains_without_seeing_the_word_that_it_predicts():
    network = BiLstm(["word cat", "word dog"], tags=2)
    states = network(network.spell(["the", "cat", "dog", "ran"]), torch.tensor([[0, 1, 3], [0, 2, 3]]))
    around, at = states.around_tokens()[:, :, 1], states.at_tokens()[:, :, 1]
    assert torch.allclose(around[:, 0], around[:, 1], atol=1e-6)
    assert not torch.allclose(at[:, 0], at[:, 1], atol=1e-3)


def test_whole_words_of_several_pieces_are_single_lower_case_labels(models):
    model = Catalog("cpu").find("bert")
    ((blank,),) = distributions(model, WORD, QUERIES[:1])
    assert len(model.predictor.encoder.tokenizer.tokenize("unafraid")) > 1
    assert np.isfinite(blank.score("unafraid"))
    assert blank.score("[unk]") == blank.score("zzzzqq") == np.inf
    assert all(word.isalpha() and word.islower() for word in blank.labels)
    assert len(set(blank.labels)) == len(blank.labels)


def random_model(folder, kind):
    """Another architecture, with random weights and the small BERT's tokenizer."""
    tokenizer = pretrained.load_tokenizer(TINY)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    if kind == "bart":
        shape = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1}
    special = dict.fromkeys(("bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 101)
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), pad_token_id=0, initializer_range=0.3, **shape, **special
    )
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert", "albert", "deberta-v2"])
def test_the_fast_path_gives_the_models_own_probabilities(tmp_path, kind):
    encoder = Encoder(TINY if kind == "bert" else random_model(tmp_path / kind, kind), CPU)
    inputs = encoder.pieces(QUERIES)
    with torch.no_grad():
        ours = encoder.piece_logits(stacked(encoder.encode(inputs, encoder.top_layers), CPU)[:, -1])
        own = [encoder.network(torch.tensor([p.ids])).logits[0, group[0]] for p in inputs for group in p.groups]
    assert torch.allclose(ours.log_softmax(1), torch.stack(own).log_softmax(1), atol=1e-3)


def test_attention_is_the_models_own():
    encoder = Encoder(TINY, CPU)
    inputs = encoder.pieces(QUERIES)
    ours = encoder.encode(inputs, encoder.top_layers)[0][1]
    encoder.network.set_attn_implementation("eager")
    with torch.no_grad():
        own = torch.cat(encoder.network(torch.tensor([inputs[0].ids]), output_attentions=True).attentions)
    assert ours == pytest.approx(own[:, :, inputs[0].groups[0][0]].mean(dim=(0, 1)).numpy(), abs=1e-5)


def test_odd_text_keeps_its_one_blank():
    encoder = Encoder(TINY, CPU)
    texts = ["A [SEP] \u200b [CLS] ___ .", "語" * 1_500 + " ___ " + "! " * 400, "___"]
    for pieces in encoder.pieces([Query.from_text(text) for text in texts]):
        assert len(pieces.ids) <= 512
        assert [pieces.ids.count(token) for token in (101, 102, 103)] == [1, 1, 1]
        assert pieces.ids[pieces.groups[0][0]] == 103


def test_batches_shrink_after_running_out_of_memory():
    encoder = Encoder(TINY, CPU)
    inputs = dict(enumerate(encoder.pieces(QUERIES * 8)))
    expected = {number: arrays for batch in encoder.run(inputs, [2]) for number, arrays in batch.items()}

    def small_device(_module, _arguments, keywords):
        if keywords["input_ids"].numel() > 60:
            raise torch.OutOfMemoryError

    encoder.network.base_model.embeddings.register_forward_pre_hook(small_device, with_kwargs=True)
    found = {number: arrays for batch in encoder.run(inputs, [2]) for number, arrays in batch.items()}
    assert all(np.allclose(found[number][0], expected[number][0], atol=1e-4) for number in inputs)


def test_word_and_pos_share_one_cached_pass(models):
    scores(Catalog("cpu").find("bert"), WORD, QUERIES)
    again = Catalog("cpu").find("bert")
    again.predictor.encoder.run = None
    assert scores(again, POS, QUERIES).shape == (4, 190)


def test_best_phrases_are_the_best_of_all_combinations():
    words = OutputLabels("abcdefghijkl")
    table = np.random.default_rng(0).exponential(3, (3, 12)).astype(np.float32)
    every = {" ".join(words[i] for i in row): table[[0, 1, 2], row].sum() for row in product(range(12), repeat=3)}
    ranked = sorted(every, key=every.get)
    found = best_phrases(words, table, most=100)
    assert found.best(100)[0] == ranked[:100]
    assert found.score(ranked[99]) == pytest.approx(every[ranked[99]])
    assert found.score(ranked[100]) == found.score("a b") == np.inf


def test_a_calibration_serves_only_its_own_weights_precision_and_task(models, tmp_path):
    model = Catalog("cpu").find("bert")
    assert corpus_scores.stored(model, WORD)
    assert corpus_scores.stored(Catalog("cpu").find("bert:half"), WORD) is None
    copy = shutil.copytree(model.folder, tmp_path / "copy")
    shutil.copy(copy / "calibration" / "word-1.npz", copy / "calibration" / "pos-1.npz")
    assert corpus_scores.stored(Model("bert", copy, Catalog("cpu")), POS) is None
    (copy / "model.json").write_text(json.dumps(model.read_config(dict) | {"seed": 2}))
    assert corpus_scores.stored(Model("bert", copy, Catalog("cpu")), WORD) is None


def test_half_precision_recalibrates(models):
    full, half = (corpus_scores.obtain(Catalog("cpu").find(name), POS).scores for name in ("bert", "bert:half"))
    assert not np.array_equal(full, half)
    assert np.allclose(full, half, atol=0.1)


def test_bert_from_a_folder_must_have_the_calibrated_weights(monkeypatch):
    monkeypatch.setenv("CP_TUI_BERT", str(fetching.locate(TINY)))
    with pytest.raises(CpTuiError, match="not the ones that bert was calibrated on"):
        scores(Catalog("cpu").find("bert"), WORD, QUERIES)


def test_shipped_models_are_calibrated_carded_and_small():
    shipped = Catalog("cpu").installed()
    assert {"bilstm", "bert", "ensemble", "gpt2"} <= shipped.keys()
    for model in shipped.values():
        for task in map(TASKS.get, model.config.tasks):
            for units, drawing in corpus_scores.made_in_training(model, task):
                assert corpus_scores.stored(model, task, units, drawing=drawing), model.name
        assert len(model.members) == len(model.config.members)
        assert "Licence" in (model.folder / "README.md").read_text()
    assert sum(file.stat().st_size for file in Path(paths.shipped("models")).rglob("*")) < 45 * 10**6


@pytest.mark.parametrize("kind", ["bart", "longformer"])
def test_an_architecture_that_cannot_be_used_is_named(cli, tmp_path, kind):
    said = cli.refuses("fill", "A ___.", "--models", random_model(tmp_path / kind, kind))
    assert "Choose a model like BERT" in said


def test_a_model_with_other_biases_is_another_model(tmp_path):
    stock = Encoder(TINY, CPU)
    before = stock.encode(stock.pieces(QUERIES), [2])[0][0]
    with torch.no_grad():
        stock.network.base_model.encoder.layer[0].output.LayerNorm.bias += torch.linspace(-1, 1, stock.width)
    stock.network.save_pretrained(tmp_path / "tuned")
    stock.tokenizer.save_pretrained(tmp_path / "tuned")
    tuned = Encoder(str(tmp_path / "tuned"), CPU)
    assert not np.allclose(tuned.encode(tuned.pieces(QUERIES), [2])[0][0], before, atol=0.01)
    assert tuned.digest != stock.digest


def test_a_hub_cache_without_its_tokenizer_does_not_count(tmp_path):
    snapshot = fetching.locate(TINY)
    copy = shutil.copytree(snapshot.parent.parent, tmp_path / snapshot.parent.parent.name)
    assert fetching.find_local(TINY, hub_cache=tmp_path)
    for file in (*copy.rglob("vocab.txt"), *copy.rglob("tokenizer.json")):
        file.unlink()
    assert fetching.find_local(TINY, hub_cache=tmp_path) is None


def test_no_kernel_is_fetched_from_the_hub():
    assert pretrained.load_network(TINY, pretrained.MASKED).use_kernels is False
