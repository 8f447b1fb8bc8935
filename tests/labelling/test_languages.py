"""The default model suits the language of the texts."""

import json

import pytest

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models.encoder_names import ENCODERS, MULTILINGUAL
from cp_tui.predictors.encoders import fetching
from cp_tui.text.language_identification import other_languages
from tests.support import tickets

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
ENGLISH = [text for text, _ in tickets.rows()]
SHORT = ["card lost", "PIN?", "top up", "refund pls", "ATM fee", "ok", "Visa or Mastercard", "#4471", "exchange rate"]
GERMAN = [
    f"{opening} {rest}"
    for opening in ("Ich habe gestern", "Wir haben heute", "Meine Mutter hat", "Der Nachbar hat wieder")
    for rest in ("die Karte verloren.", "einen Kuchen gebacken.", "den Hund gefüttert.", "auf den Regen gewartet.")
]
CHINESE = ["我的卡丢了", "明天会下雨吗", "这个汤太咸了", "房间很干净", "服务态度不好"]


@pytest.fixture
def multilingual(monkeypatch):
    """A small model stands in for the real one."""
    monkeypatch.setitem(ENCODERS, MULTILINGUAL, TINY_BERT)


def rows_of(texts):
    return [(text, "weather") for text in texts]


@pytest.mark.parametrize(
    ("texts", "are_common"),
    [
        (ENGLISH, False),
        (SHORT, False),
        (["12", "", "3.5 %"], False),
        (ENGLISH + GERMAN[:3], False),
        (GERMAN, True),
        (CHINESE, True),
        (ENGLISH[:60] + GERMAN, True),
        (ENGLISH + [f"{text} {number}" for text in GERMAN for number in range(10)], True),
    ],
)
def test_only_a_real_share_of_other_languages_counts(texts, are_common):
    assert other_languages(texts).are_common == are_common


@pytest.mark.parametrize(
    ("texts", "flags", "model"),
    [(GERMAN, (), MULTILINGUAL), (GERMAN, ("--models", "minilm"), "minilm"), (SHORT, (), "minilm")],
)
def test_a_tables_language_chooses_its_encoder_unless_one_is_named(
    multilingual, table, status, opened, texts, flags, model
):
    table(*flags, rows=rows_of(texts))
    assert list(status()["models"]) == [model]
    assert opened().settings.encoder == ENCODERS[model]


@pytest.mark.slow
def test_pairs_get_the_multilingual_encoder_and_say_so(multilingual, cli, write, status):
    file = write("pairs.csv", tickets.table(zip(GERMAN, reversed(GERMAN), strict=True), ("text", "text_pair")))
    said = cli("label", file, "--labels", write("labels.txt", "same\nother\n")).stderr
    assert list(status()["models"]) == [MULTILINGUAL]
    assert "German" in said and "xnli" in said


@pytest.mark.slow
def test_a_round_chooses_once_and_keeps_its_encoder(multilingual, cli, write, opened):
    cli(
        "prepare", "--from", write("de.csv", tickets.table(rows_of(GERMAN))), "--labels", write("l.txt", tickets.LABELS)
    )
    cli("prepare", "--from", write("en.csv", tickets.table(rows_of(ENGLISH[:20]))))
    assert [name for (name,) in opened().db.execute("SELECT name FROM models")] == [MULTILINGUAL]


def test_questions_in_another_language_are_refused_with_a_model_to_try(cli, write):
    lines = [json.dumps({"question": "Wer hat die Karte verloren?", "context": text}) for text in GERMAN]
    said = cli.refuses("label", write("questions.jsonl", "\n".join(lines)), "--task", "answers")
    assert "--models deepset/xlm-roberta-base-squad2" in said


def test_an_offline_host_is_told_what_to_bundle(cli, write, monkeypatch):
    def offline(name):
        raise CpTuiError(f"{name} could not be downloaded.")

    monkeypatch.setitem(ENCODERS, MULTILINGUAL, "nobody/absent")
    monkeypatch.setattr(fetching, "_download", offline)
    file = write("zh.csv", tickets.table(rows_of(CHINESE)))
    said = cli.refuses("label", file, "--labels", write("labels.txt", tickets.LABELS))
    assert "bundle --encoder multilingual" in said and "--models minilm" in said


@pytest.mark.parametrize(("flags", "is_told"), [((), True), (("--language", "de"), False)])
def test_plain_text_in_another_language_is_told_of_its_rules(cli, label, write, tmp_path, flags, is_told):
    file = write("de.txt", "\n".join(GERMAN))
    assert ("--language" in cli("label", file, "--models", "guesser", *flags).stderr) == is_told
