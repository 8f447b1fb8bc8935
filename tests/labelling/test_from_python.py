"""Labelling from Python, and the model that can be taken away."""

import json
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from sentence_transformers import SentenceTransformer

import cp_tui
from cp_tui.labelling.models import teaching
from tests.support import tickets

pytestmark = pytest.mark.slow
LABELS = {"lost_card": "a bank card is gone", "weather": "", "cooking": "food and recipes", "code_7": ""}
NEW = tickets.rows(["Sadly "])


def accuracy(labels):
    return np.mean([label == truth for label, (_, truth) in zip(labels, NEW, strict=True)])


@pytest.fixture
def learned(cli, table, home):
    cli("simulate", table())
    return home / "study.db"


def test_a_data_frame_becomes_a_certified_table(cli, tmp_path):
    frame, study = pd.DataFrame([(None, "weather"), *tickets.rows()], columns=["Body", "topic"]), tmp_path / "a.db"
    frame["day"], frame["n"] = pd.Timestamp("2026-03-02"), pd.array([pd.NA, *range(360)], dtype="Int64")
    started = cp_tui.label(frame, labels=LABELS, study=study, error="10%", columns={"text": "Body"})
    assert started == cp_tui.status(study) == cli.json("status", "--study", study)
    assert cp_tui.label(frame, LABELS, study=study, error=0.1, columns="text=Body") == started
    frame.to_csv(tmp_path / "known.csv")
    cli("simulate", tmp_path / "known.csv", "--columns", "text=Body,label=topic", "--study", study)
    cli("export", "--labelled", out := tmp_path / "out.jsonl", "--study", study)
    rows = cp_tui.labelled(study)
    assert (
        rows == list(map(json.loads, out.read_text().splitlines())) and cp_tui.status(study)["labelling"]["certified"]
    )
    assert (rows[0]["label"], rows[0]["n"], rows[2]["n"], rows[2]["day"]) == ("", None, 1, "2026-03-02 00:00:00")
    assert (pd.DataFrame(rows)["label"] == frame["topic"]).mean() > 0.9


@pytest.mark.parametrize(
    ("table", "labels", "said"),
    [
        ({"text": ["a"]}, ["x", "y"], "and not dict"),
        (["a", {"text": ["b"]}], ["x", "y"], "^Row 2: 'text' must be one string"),
        (["a"], ["x", "X"], "^Label 2: the label 'X' repeats"),
        ([{"body": "a"}], ["x", "y"], "there is no 'text' field"),
        ("nowhere.csv", ["x", "y"], "There is no file nowhere.csv"),
    ],
)
def test_bad_input_is_named_and_leaves_no_study(tmp_path, table, labels, said):
    with pytest.raises(cp_tui.CpTuiError, match=said):
        cp_tui.label(table, labels, study=tmp_path / "a.db")
    assert not (tmp_path / "a.db").exists()


def test_new_texts_get_the_learned_labels_from_one_fit(cli, learned, write, monkeypatch):
    frame, fits, taught = pd.DataFrame(NEW, columns=["text", "topic"]), [], teaching.taught
    monkeypatch.setattr(teaching, "taught", lambda *given: fits.append(1) or taught(*given))
    found = cp_tui.predict(frame, study=learned)
    assert accuracy(each["label"] for each in found) > 0.98 and all(0.25 <= it["confidence"] <= 1 for it in found)
    assert cp_tui.predict([NEW[0][0], None], study=learned) == [found[0], {"label": "", "confidence": None}]
    cli("import", write("a.csv", "text,answer\nIs it snowing,weather\n"), "--models", "minilm")
    filled = cp_tui.fill(frame[["text"]], study=learned)
    assert accuracy(it["blanks"][0]["sets"]["learned"]["likeliest"]["label"] for it in filled) > 0.98
    assert len(fits) == 1
    cli("labels", "--merge", "code_7", "cooking")
    assert cp_tui.predict("My dog barked", study=learned)[0]["label"] == "cooking" and len(fits) == 2


def test_the_exported_model_needs_only_sentence_transformers(cli, learned, tmp_path):
    said = cli("export", "--model", folder := tmp_path / "model").stdout
    labels = (folder / "labels.txt").read_text().splitlines()
    scores = SentenceTransformer(str(folder)).encode([text for text, _ in NEW])
    assert scores.shape == (len(NEW), 4) and accuracy(labels[row.argmax()] for row in scores) > 0.98
    card = (folder / "README.md").read_text()
    assert said.strip().rstrip(".") in card and "360 distinct rows" in card and "by a simulated checker" in card
    assert not any("cp_tui" in file.read_text() for file in folder.rglob("*.json"))
    assert f"sentence-transformers {version('sentence-transformers')}" in card
    assert len({file.stat().st_mode for file in folder.rglob("*") if file.is_file()}) == 1
    # These are the names and the settings that sentence-transformers 5 knows.
    modules = json.loads((folder / "modules.json").read_text())
    assert {each["type"].rpartition(".")[0] for each in modules} == {"sentence_transformers.models"}
    assert "word_embedding_dimension" in json.loads((folder / "1_Pooling" / "config.json").read_text())
    assert json.loads((folder / "sentence_bert_config.json").read_text()).keys() == {"max_seq_length"}
    cli("export", "--model", folder)
    assert "is no model from cp-tui" in cli.refuses("export", "--model", tmp_path)


def test_a_cards_accuracy_is_not_that_of_rows_that_it_has_memorised(cli, table, tmp_path):
    generator = np.random.default_rng(0)
    cli("simulate", table(rows=[(text, generator.choice(["a", "b"])) for text, _ in tickets.rows()], labels="a\nb"))
    said = cli("export", "--model", tmp_path / "model").stdout
    assert 40 < float(said.split("is ")[1].split("%")[0]) < 58
