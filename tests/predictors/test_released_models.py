"""The models that earlier releases trained or kept have the same checksums, and the same checks of their bases."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from cp_tui import CpTuiError, paths
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import stored_fields
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import encoder_under
from cp_tui.predictors.migrations import base_digests, model_json
from cp_tui.tasks import POS
from tests.compatibility.releases import RELEASES
from tests.support.tiny_bert import TINY

# What each release recorded for the small BERT
RECORDED = {"0.1.0": "7e980e98518120509f71", "0.2.0": "4429d7a78df3d70d264e", "0.3.0": "fc2590ec98677270c41e"}
BILSTM = "9eb6691af2e57519c676"


def copy_of_bilstm(folder, without, **fields):
    shutil.copytree(paths.shipped("models") / "bilstm", folder)
    kept = {name: value for name, value in stored_fields(folder).items() if name not in without}
    (folder / "model.json").write_text(json.dumps(kept | fields, indent=2) + "\n")
    return Model("bilstm", folder, Catalog("cpu"))


def as_of_release_0_1(folder):
    return copy_of_bilstm(folder, {"format", "text_preparation", "corpus"})


def as_of_release_0_2(folder, **fields):
    return copy_of_bilstm(folder, {"corpus"}, released_as={"a061ecb32458700fa148": BILSTM}, **fields)


def encoder_recorded_as(recorded, base, half=False):
    return encoder_under(SimpleNamespace(name="mine", catalog=Catalog("cpu"), half=half), str(base), recorded)


def changed_bert(folder, weights="", **tokenizer_settings):
    network = pretrained.load_network(TINY, pretrained.MASKED)
    if weights:
        with torch.no_grad():
            network.get_parameter(f"bert.encoder.layer.0.output.dense.{weights}").add_(0.1)
    network.save_pretrained(folder)
    shutil.copy(fetching.locate(TINY) / "vocab.txt", folder)
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer_settings))
    return folder


@pytest.mark.parametrize("copy", [as_of_release_0_1, as_of_release_0_2])
def test_a_copy_of_a_shipped_model_is_still_that_model(tmp_path, copy):
    old = copy(tmp_path / "old")
    assert old.checksum == BILSTM
    assert old.config == Catalog("cpu").find("bilstm").config
    assert not old.damage()


def test_a_changed_copy_is_another_model(tmp_path):
    assert as_of_release_0_2(tmp_path / "old", seed=2).checksum != BILSTM


def test_a_kept_model_keeps_its_checksum_when_it_gains_a_task(tmp_path):
    Catalog("cpu").keep(as_of_release_0_2(tmp_path / "few", tasks=["word"]))
    kept = Catalog("cpu").keep(as_of_release_0_2(tmp_path / "all"))
    assert "pos" in kept.config.tasks
    assert Model("bilstm", kept.folder, Catalog("cpu")).checksum == BILSTM


def test_a_model_that_is_hashed_whole_gives_no_tasks_to_a_kept_one(tmp_path):
    Catalog("cpu").keep(as_of_release_0_2(tmp_path / "few", tasks=["word", "other"]))
    kept = Catalog("cpu").keep(as_of_release_0_1(tmp_path / "first"))
    assert Model("bilstm", kept.folder, Catalog("cpu")).checksum == BILSTM


@pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)
def test_a_trained_model_keeps_its_calibration(corpus, release):
    model = Model("solo", release.folder / "solo", Catalog("cpu"))
    stored = corpus_scores.stored(model, POS)
    again = corpus_scores.score_examples(model, POS, list(corpus_scores.calibration_examples(model, POS))[:60])
    assert np.allclose(stored.scores, again.scores, atol=2e-3)
    assert np.array_equal(stored.places, again.places)
    assert np.array_equal(stored.sentences, again.sentences)


def test_the_shipped_models_need_no_upgrade():
    for model in Catalog("cpu").installed().values():
        fields = stored_fields(model.folder)
        assert model_json.upgraded(fields) == fields
        assert not model_json.is_hashed_whole(fields) and model_json.OWN_MAPPING not in fields


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("release", RECORDED)
def test_an_unchanged_base_is_accepted(tmp_path, release, half):
    assert encoder_recorded_as(RECORDED[release], changed_bert(tmp_path / "same"), half).digest == RECORDED["0.3.0"]


@pytest.mark.parametrize(
    ("release", "change"),
    [
        *((release, {"weights": "weight"}) for release in RECORDED),
        ("0.2.0", {"weights": "bias"}),
        ("0.3.0", {"weights": "bias"}),
        ("0.3.0", {"do_lower_case": False}),
    ],
)
def test_a_base_is_refused_after_a_change_to_what_was_recorded(tmp_path, release, change):
    with pytest.raises(CpTuiError, match="not the ones that mine was calibrated on"):
        encoder_recorded_as(RECORDED[release], changed_bert(tmp_path / "changed", **change))


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("change", [{"weights": "bias"}, {"do_lower_case": False}])
def test_a_stock_base_is_refused_after_any_change(tmp_path, monkeypatch, release, change):
    base, stock = tmp_path / "stock", encoder_recorded_as(RECORDED["0.3.0"], TINY).digests
    monkeypatch.setitem(base_digests._STOCK_WEIGHTS, (str(base), RECORDED["0.1.0"]), stock.weights)
    monkeypatch.setitem(base_digests._STOCK_TOKENIZERS, str(base), stock.tokenizer)
    assert encoder_recorded_as(RECORDED[release], changed_bert(base)).digests == stock
    shutil.rmtree(base)
    with pytest.raises(CpTuiError, match="not the ones that mine was calibrated on"):
        encoder_recorded_as(RECORDED[release], changed_bert(base, **change))
