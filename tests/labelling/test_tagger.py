"""The tagger on a real small BERT, its alignment, and `upos` in the ordinary loop."""

import numpy as np
import pytest

from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import fetching
from cp_tui.predictors.tags.anchors import Survey
from tests.support import treebank

RECIPE = """name = "xlmr"
kind = "tagger"
corpus = "treebank"
calibration = { upos = 30 }
settings = { base = "google/bert_uncased_L-2_H-128_A-2", layers = [0, 1], epochs = 12 }
"""


def test_anchors_undo_a_shift_and_part_of_a_turn():
    generator = np.random.default_rng(0)
    english = generator.normal(size=(600, 24)).astype(np.float32)
    english -= english.mean(axis=0)
    turn, _ = np.linalg.qr(np.eye(24) + 0.1 * generator.normal(size=(24, 24)))
    foreign = (english @ (turn * np.sign(np.diag(turn))) + 3).astype(np.float32)
    survey = Survey(words := list(map(str, range(600))), 24)
    survey.add(words, foreign)
    aligned, centred = survey.alignment(english)(foreign), foreign - survey.centre
    assert np.abs(aligned - english).mean() < 0.2 * np.abs(centred - english).mean()


@pytest.mark.slow
def test_a_tagger_learns_from_any_treebank_and_its_sets_promise_nothing_until_calibrated(cli, write, tmp_path):
    recipe, other = write("tiny.toml", RECIPE), write("other.conllu", treebank.text(120, seed=1))
    assert "Add --from" in cli.refuses("train", recipe)
    assert "line 3: this word has no tag" in cli.refuses(
        "train", recipe, "--from", write("a.conllu", treebank.text(60, tag=lambda _: "_"))
    )
    cli("train", recipe, "--from", write("train.conllu", treebank.text(300)))
    cli("label", other)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert np.mean(np.equal(treebank.column(out), treebank.column(other))) > 0.7

    fill = ("fill", "verbab [[nounab]] detcc", "--task", "upos")
    plain = cli.json(*fill)
    assert not plain["blanks"][0]["guaranteed"] and "no guarantee" in plain["claim"]
    assert "--from" in cli.refuses("prepare", "--task", "upos")
    cli("prepare", "--task", "upos", "--from", other)
    assert not cli.json(*fill)["blanks"][0]["guaranteed"]
    assert "keeps its own weights" not in cli("prepare", "--task", "upos", "--items", 0).stderr
    assert cli.json("recalibrate", "--target", "original")["source"] == "own"
    (blank,) = cli.json(*fill)["blanks"]
    assert not blank["guaranteed"] and "aligned to the calibration items" in blank["reason"]
    assert blank["sets"]["xlmr"]["source"] == "own"
    compared = cli.json("compare-models", "--confidence", 80)
    assert compared["rows"][0]["coverage"] > 0.6
    assert compared["models"]["xlmr"] != Catalog("cpu").find("xlmr").fingerprint, "the alignment is part of it"


@pytest.mark.slow
def test_browns_tags_go_into_xpos(cli, write, tmp_path):
    cli("label", write("a.txt", "The old man can watch my watch.\n"), "--task", "pos-visible", "--models", "bilstm")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert treebank.column(out, "XPOS") == ["AT", "JJ", "NN", "MD", "VB", "PP$", "NN", "."]
    assert set(treebank.column(out)) == {"_"}


@pytest.mark.slow
def test_the_shipped_tagger_reads_german(cli, write, tmp_path):
    if not fetching.find_local(Catalog("cpu").find("xlmr").config.base):
        pytest.skip("XLM-R would be a large download")
    cli("label", write("a.txt", "Der kleine Hund hat hier in Berlin drei Bücher gefressen.\n"))
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert " ".join(treebank.column(out)) == "DET ADJ NOUN AUX ADV ADP PROPN NUM NOUN VERB PUNCT"
