"""Blanks in their passages, with real Brown sentences and real models."""

import csv
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import cp_tui
from cp_tui.corpora import BROWN
from cp_tui.corpora.drawing import Drawing, Passages
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.fill.results import NOT_YOUR_TEXT
from cp_tui.sets.preparing import sampling
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.storage.file import Study
from cp_tui.tasks import POS, SPAN, WORD
from cp_tui.text.query import BLANK, Query
from tests.support.simulated import judge

BILSTM = ("--models", "bilstm")
STORY = "The walrus lay on the ice all day. A hunter crept up to the ___ and stopped."


def stored_items(path, task=WORD):
    with Study.open(path) as study:
        return items.of_task(study, task)


def ranking(text, model="bilstm", **options):
    blank = cp_tui.fill(text, models=[model], **options)[0]["blanks"][0]
    return [member["label"] for member in blank["sets"][model]["labels"]]


def test_fill_uses_the_neighbours_unless_told_not_to(cli):
    runs = (cli.json("fill", STORY, *BILSTM, *flags)["blanks"][0] for flags in ([], ["--no-context"]))
    assert [(blank["context"], blank["reason"]) for blank in runs] == [
        ("passage", NOT_YOUR_TEXT),
        ("sentence", NOT_YOUR_TEXT),
    ]
    text = STORY.replace("walrus", "bear")
    assert 5 * ranking(text).index("bear") < ranking(text, context=False).index("bear")
    assert "takes no context" in cli.refuses("fill", STORY, "--task", "span", "--context")


@pytest.mark.slow
def test_bert_reads_the_passage_and_offers_contractions():
    text = "She had lived all her life in France. The only language that she spoke was ___."
    assert ranking(text, "bert")[0] == "french" != ranking(text, "bert", context=False)[0]
    assert "don't" in ranking("I ___ know what you mean.", "bert")[:2]
    assert "can't" in ranking("No, we ___ afford that.", "bert")[:2]


def test_the_hidden_word_reaches_no_model(corpus, monkeypatch):
    sentences = list(BROWN.sentences())
    example = next(Drawing("document").examples(WORD, BROWN, BROWN.splits().calibration))
    own, tokens = example.sentence, list(example.sentence.tokens)
    tokens[example.query.asked[0]] = "walrus"
    sentences[own.number] = replace(own, tokens=tuple(tokens))
    monkeypatch.setattr(BROWN, "sentences", lambda: sentences)
    changed = next(Drawing("document").examples(WORD, BROWN, [sentences[own.number]]))
    assert changed.answers == ("walrus",) != example.answers
    assert changed.query == example.query and len(example.query.context.counts) > 300


@pytest.mark.parametrize("words", ["all", "content"])
def test_no_passage_shows_any_answer_that_the_study_could_ask(corpus, simulated_study, words):
    with Study.open(simulated_study(1, words=words)) as study:
        drawn = {task: sampling.from_corpus(study, task, 2_500, study.settings) for task in (WORD, SPAN)}
    places = {(item.document, item.place): item for item in drawn[WORD]}
    checked = 0
    for item in (*drawn[WORD], *drawn[SPAN]):
        if follower := places.get((item.document, item.place + 1)):
            shown = Query.from_text(follower.query.context.before).tokens[::-1]
            own = Query.from_text(item.query.text).tokens[::-1]
            assert all(there == BLANK for here, there in zip(own, shown, strict=False) if here == BLANK)
            checked += 1
    assert checked > 100


@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 1), (0, 500), (500, 0)])
def test_coverage_holds_with_little_context(corpus, before, after):
    model, passages = in_context(Catalog("cpu").find("bilstm")), Passages(BROWN, "")
    chosen = [
        replace(each, query=replace(each.query, context=passages.within(each.sentence, before, after)))
        for each in islice(Drawing("passage").blanks(WORD, BROWN, BROWN.splits().development), 400)
    ]
    threshold = corpus_scores.obtain(model, WORD, drawing=Drawing("passage")).pooled().threshold(WORD.confidence)
    assert 0.86 < np.mean(corpus_scores.score_examples(model, WORD, chosen).scores <= threshold) < 0.96


def test_content_words_have_a_calibration_of_their_own(cli, corpus, home, write):
    cli("prepare", "--task", "pos", "--words", "content", "--items", 40, *BILSTM)
    classes = {POS.labels.word_class(item.original) for item in stored_items(home / "study.db", POS)}
    assert classes == {"noun", "verb", "adjective", "adverb"}
    with Study.open(home / "study.db") as study:
        (thresholds,) = calibrations.active(study, POS).models.values()
    model = in_context(Catalog("cpu").find("bilstm"))
    every, content = (corpus_scores.obtain(model, POS, drawing=Drawing("document", only)) for only in (False, True))
    level = POS.confidence
    assert thresholds.by_level[level] == content.pooled().threshold(level) != every.pooled().threshold(level)
    cli(
        "prepare",
        "--from",
        write("a.txt", "It was in the house by then.\nAnd so he had a dog with him.\n"),
        "--task",
        "word",
        *BILSTM,
    )
    assert {item.original for item in stored_items(home / "study.db")} <= {"house", "then", "so", "dog"}
    for flags in (["--words", "all"], ["--no-context"]):
        assert "cannot serve blanks of two kinds" in cli.refuses("prepare", *flags)


def test_exports_have_the_document_and_a_copy_drawn_otherwise_stays_apart(cli, brown_study, tmp_path):
    with Study.open(brown_study) as study:
        judge(study, "ada", 3)
    cli("export", table := tmp_path / "out.csv")
    for row in csv.DictReader(table.open(encoding="utf-8-sig")):
        sentence = [each for each in BROWN.sentences() if each.document == row["document"]][int(row["position"]) - 1]
        assert (
            row["text"].replace(BLANK, row["original"]).lower()
            == Query.from_tokens(sentence.tokens, [], False).text.lower()
        )
        assert row["before"] or row["after"]
    other = ("--study", tmp_path / "other.db")
    cli("prepare", "--no-context", "--items", 100, *BILSTM, *other)
    cli("export", copy := tmp_path / "other.jsonl", *other)
    assert "drawn in another way" in cli("import", copy).stderr
    found = {(item.source, bool(item.query.context)) for item in stored_items(brown_study)}
    assert found == {("Brown", True), ("Brown drawn otherwise", False)}


def test_a_studys_calibration_promises_nothing_with_less_context(cli, brown_study):
    with Study.open(brown_study) as study:
        judge(study, "ada", 80)
    cli("recalibrate")
    filler = "Nobody in the town could sleep. " * 200
    alone, within = (
        cli.json("fill", text, "--target", "acceptable", "--confidence", 50)["blanks"][0]
        for text in ("The dog ___ at the moon.", f"{filler}The dog ___ at the moon. {filler}")
    )
    assert "more text around them" in alone["reason"] and within["reason"] == NOT_YOUR_TEXT


@pytest.mark.slow
def test_a_labs_items_bring_their_context_and_give_nothing_away(cli, home, write):
    rows = [
        "text,answer,before,after,document",
        "He fed the ___ at noon.,horse,It was a farm. Then she rang the BELL twice more!,,",
        "He fed the ___ at noon.,lion,It was a zoo.,He fed the lion at noon.,",
        "She rang the ___ twice.,bell,,,",
        "The [[king]] was old.,,,,tale",
        "His [[crown]] was heavy.,,,,tale",
    ]
    assert "text around them: 4 of 5" in cli("prepare", "--from", write("a.csv", "\n".join(rows)), *BILSTM).stderr
    found = {item.original: item.query.context for item in stored_items(home / "study.db")}
    assert found["horse"].before == f"It was a farm. Then she rang the {BLANK} twice more!"
    assert found["lion"].after == f"He fed the {BLANK} at noon." and "lion" not in found["lion"].counts
    assert (found["bell"], found["crown"].before) == (None, f"The {BLANK} was old.")
    later = write("b.txt", "It was a ___.\nNobody saw the ___.\n")
    assert "shows their answers: 1." in cli("prepare", "--from", later, "--dry-run").stdout
    cli("prepare", "--from", later)
    assert [item.query.text for item in stored_items(home / "study.db")[5:]] == [f"Nobody saw the {BLANK}."]


@pytest.mark.slow
def test_a_scrap_of_text_earns_no_guarantee_from_items_that_had_passages(cli, write):
    before = "It was late in the evening and all of the shops in the town had closed for the night."
    cli(
        "prepare",
        "--from",
        write("a.csv", "text,answer,before\n" + "".join(f"I saw {n} old ___ there.,men,{before}\n" for n in range(40))),
        *BILSTM,
    )
    cli("recalibrate", "--target", "original", "--confidence", 50)
    starts = ("", "Q1. ", "It was very late. ", f"{before} ")
    found = [cli.json("fill", f"{start}I saw old ___ there.", "--confidence", 50)["blanks"][0] for start in starts]
    assert [(blank["context"], blank["guaranteed"]) for blank in found] == [
        ("sentence", False), ("sentence", False), ("passage", False), ("passage", True),
    ]  # fmt: skip


def test_the_corpus_is_measured_with_and_without_context(cli, corpus):
    with_it, without = (
        cli.json("compare-models", "--items", 150, *BILSTM, flag, "--confidence", 90)
        for flag in ("--context", "--no-context")
    )
    assert with_it["rows"][0]["mean_size"] < 0.7 * without["rows"][0]["mean_size"]
    assert "words of its document" in with_it["drawing"] and "sentence alone" in without["drawing"]


@pytest.mark.slow
def test_practice_passages_and_real_ones_hide_each_others_answers(cli, home, write):
    real = write("real.csv", "text,answer,before\nHe fed the ___ at noon.,horse,She rang the bell twice.\n")
    practice = write("practice.csv", "text,answer,before\nShe rang the ___ twice.,bell,He fed the horse at noon.\n")
    cli("prepare", "--from", real, "--practice-from", practice, *BILSTM)
    passages = {item.role == "practice": item.query.context.before for item in stored_items(home / "study.db")}
    assert passages == {False: f"She rang the {BLANK} twice.", True: f"He fed the {BLANK} at noon."}
