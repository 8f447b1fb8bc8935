"""Any encoder either reads texts as its makers meant, or is refused with the true cause."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
import sentencepiece
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
from tokenizers.processors import TemplateProcessing
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from cp_tui import CpTuiError
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import Encoder
from cp_tui.predictors.encoders.pieces import PieceMaker
from cp_tui.predictors.encoders.sentence_encoder import SentenceEncoder
from cp_tui.text.query import Query
from tests.support import tickets
from tests.support.tiny_bert import TINY

CPU = torch.device("cpu")
TEXTS = ["A dog ran.", "It rained all day, and then all night. " * 9, "Yes"]
SHAPES = {
    "funnel": {
        "block_sizes": [1, 1],
        "d_model": 32,
        "n_head": 2,
        "d_head": 16,
        "d_inner": 32,
        "architectures": ["FunnelModel"],
    },
    "xlnet": {"n_layer": 1, "d_model": 32, "n_head": 2, "d_inner": 32},
    "t5": {"num_layers": 1, "d_model": 32, "num_heads": 2, "d_kv": 16, "d_ff": 32},
    "gpt2": {"n_layer": 1, "n_embd": 32, "n_head": 2},
}
pytestmark = pytest.mark.slow


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(fetching.locate(TINY), tmp_path / "copy")


def edit(file, **fields):
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | fields))


def saved(folder, config):
    AutoModel.from_config(config).save_pretrained(folder)
    pretrained.load_tokenizer(TINY).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("threads", [1, 2])
def test_pooling_dense_layers_prompt_and_length_are_the_models_own(tmp_path, request, threads):
    modules = [Transformer(str(fetching.locate(TINY)), max_seq_length=24), Pooling(128, "cls"), Dense(128, 16)]
    SentenceTransformer(modules=modules, prompts={"query": "ask: "}).save(folder := str(tmp_path / "own"))
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(threads)
    expected = SentenceTransformer(folder).encode(TEXTS * 20, prompt_name="query")
    assert np.allclose((encoder := SentenceEncoder(folder, CPU)).vectors(TEXTS * 20), expected, atol=1e-5)
    assert torch.get_num_threads() == threads
    assert {"1_Pooling", "2_Dense"} < {file.parent.name for file in fetching.files_in(tmp_path / "own")}
    edit(tmp_path / "own" / "1_Pooling" / "config.json", pooling_mode="mean")
    assert SentenceEncoder(folder, CPU).digest != encoder.digest
    shutil.rmtree(tmp_path / "own" / "1_Pooling")
    assert SentenceEncoder(folder, CPU).vectors(TEXTS).shape == (3, 128), "as a bundle from version 0.2 has it"


def test_e5_gets_the_prompt_that_its_card_asks_for(copy):
    plain, e5 = (SentenceEncoder(str(each), CPU) for each in (copy, shutil.copytree(copy, copy.with_name("e5-small"))))
    assert np.allclose(e5.vectors(["A dog ran."]), plain.vectors(["query: A dog ran."]), atol=1e-5)


@pytest.mark.parametrize("kind", SHAPES)
def test_other_architectures_read_rows_and_are_refused_for_blanks(cli, tmp_path, kind):
    folder = saved(tmp_path / kind, AutoConfig.for_model(kind, vocab_size=30_522, **SHAPES[kind]))
    assert SentenceEncoder(folder, CPU).vectors(TEXTS).shape == (3, 32)
    assert "must be a masked language model" in (said := cli.refuses("fill", "A ___.", "--models", folder)) or (
        "saved without its language-model head" in said
    )


def test_clip_is_refused_by_name(tmp_path):
    part = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    folder = saved(tmp_path / "clip", AutoConfig.for_model("clip", text_config=part, vision_config=part))
    with pytest.raises(CpTuiError, match="architecture is clip"):
        SentenceEncoder(folder, CPU)


def test_a_tokenizer_that_has_only_its_sentencepiece_model(tmp_path):
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    AutoModel.from_config(AutoConfig.for_model("albert", vocab_size=200, **shape)).save_pretrained(tmp_path)
    with (tmp_path / "spiece.model").open("wb") as file:
        texts = (text for text, _ in tickets.rows())
        options = {"vocab_size": 150, "hard_vocab_limit": False, "model_type": "unigram", "minloglevel": 2}
        options["control_symbols"] = ["[CLS]", "[SEP]", "[MASK]", "<pad>"]
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=texts, model_writer=file, user_defined_symbols=[f"w{n}" for n in range(60)], **options
        )
    one, other = SentenceEncoder(str(tmp_path), CPU).vectors(["my card", "the cat"])
    assert not np.allclose(one, other, atol=1e-3)


@pytest.mark.parametrize("load", [SentenceEncoder, Encoder])
def test_what_cannot_be_loaded_says_why_and_runs_no_code(copy, load):
    def refusal():
        with pytest.raises(CpTuiError) as raised:
            load(str(copy), CPU)
        return str(raised.value)

    edit(copy / "tokenizer_config.json", tokenizer_class="BertJapaneseTokenizer", word_tokenizer_type="mecab")
    assert "needs a package" in refusal() and "fugashi" in refusal()
    (copy / "tokenizer_config.json").unlink()
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w')")
    edit(copy / "config.json", model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    assert "never runs code" in refusal() and not (copy / "ran").exists()
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    assert "no weights in the safetensors format" in refusal()


def test_a_tokenizer_with_only_a_closing_token_is_framed_at_its_end():
    inner = pretrained.load_tokenizer(TINY).backend_tokenizer
    inner.post_processor = TemplateProcessing("$A [SEP]", special_tokens=[("[SEP]", 102)])
    maker = PieceMaker(tokenizer := PreTrainedTokenizerFast(tokenizer_object=inner, mask_token="[MASK]"), 64, False)
    assert maker.whole(["A dog ran."])[0].ids == tokenizer.encode("A dog ran.")
    (pieces,) = maker([Query.from_text("A ___ ran.")])
    assert pieces.ids[pieces.groups[0][0]] == tokenizer.mask_token_id and len(pieces.tokens) == len(pieces.ids)


def test_the_checksum_covers_the_tokenizer(copy):
    stock = Encoder(TINY, CPU)
    edit(copy / "tokenizer_config.json", do_lower_case=False)
    cased = Encoder(str(copy), CPU)
    assert cased.digests.weights == stock.digests.weights
    assert cased.digest != stock.digest
