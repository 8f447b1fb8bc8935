"""`export --model` on entities gives a folder for transformers' own pipeline."""

import json

import pytest

from cp_tui.labelling.models.portable_tagger import piece_tags
from tests.exchange.test_destinations import contents
from tests.labelling.test_entities import tagged

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"


def test_every_piece_of_an_entity_is_tagged_and_neighbours_stay_apart():
    offsets = [(0, 2), (2, 5), (5, 6), (7, 9), (9, 12)]
    assert piece_tags(offsets, [(0, 5, "LOC"), (7, 9, "A"), (9, 12, "A")]) == ["B-LOC", "I-LOC", "O", "B-A", "B-A"]


@pytest.mark.slow
def test_the_pipeline_finds_the_studys_entities_and_no_other_file_is_lost(cli, label, write, opened, tmp_path):
    from transformers import pipeline

    types = write("types.txt", "PER\nLOC\nORG\n")
    file = label("--task", "entities", "--labels", types, "--error", "10%", content=tagged(250), name="in.iob2")
    study = opened()
    with study.writing():
        study.configure({"encoder": TINY_BERT})  # The made-up tagger has no encoder.
    folder = tmp_path / "model"
    assert "no entities" in cli.refuses("export", "--model", folder) and not folder.exists()
    cli("simulate", file)
    cli("labels", "--rename", "LOC", "a place-name")
    assert "F1" in cli("export", "--model", folder).stdout
    cli("export", "--labelled", out := tmp_path / "out.jsonl")

    find = pipeline("token-classification", model=str(folder), aggregation_strategy="simple", device="cpu")
    records = list(map(json.loads, out.read_text().splitlines()))
    ours = [[(it["start"], it["end"], it["label"]) for it in each["spans"]] for each in records]
    theirs = [[(it["start"], it["end"], it["entity_group"]) for it in find(each["text"])] for each in records]
    assert {name for marks in theirs for _, _, name in marks} == {"PER", "a place-name", "ORG"}
    assert sum(map(list.__eq__, ours, theirs)) >= 0.95 * len(records)

    (folder / "serve.py").write_text("mine")
    (folder / "config.json").write_text("edited")
    cli("export", "--model", folder)
    assert contents(tmp_path / "model.kept-1") == {"config.json": b"edited"}
    assert (folder / "serve.py").read_text() == "mine"
    assert "is no model from cp-tui" in cli.refuses("export", "--model", tmp_path)
