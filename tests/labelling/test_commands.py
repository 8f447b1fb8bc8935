"""label, simulate, status and export, from a corpus to its certificate."""

import csv
import random

import numpy as np
import pytest

from cp_tui import read_judgments
from cp_tui.formats.conllu_file import Conllu
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from tests.support import treebank
from tests.support.treebank import Guesser, column, givers, save, sit, true_tag, work


def state(cli, *flags):
    return cli.json("status", *flags)["labelling"]


def wrong(file):
    return sum(tag != treebank.tag_of(word) for tag, word in zip(column(file), column(file, "FORM"), strict=True))


def test_a_simulation_ends_in_a_true_certificate(cli, label, tmp_path):
    file, out = label(sentences=500), tmp_path / "out.conllu"
    assert (state(cli)["units"], state(cli)["judged"], state(cli)["certified"]) == (5_000, 0, False)
    cli("export", "--labelled", out)
    assert wrong(out) > 300

    cli("simulate", file)
    done, said = state(cli), cli("export", "--labelled", out)
    assert (done["stage"], done["remaining"], done["certified"]) == ("finished", 0, True)
    assert wrong(out) <= done["certificate"]["most_wrong"] == 100
    assert givers(out).count("person") == done["judged"] == done["simulated"] < 2_500
    assert "at most 100 of the 5,000 words in corpus.conllu (2%)" in " ".join(said.stdout.split())
    assert "that a simulated checker would" in done["certificate"]["text"] and "are simulated" in said.stderr
    assert {row["annotator"] for row in read_judgments(tmp_path / "home" / "study.db")} == {"(simulated)"}
    assert "kept for `cp-tui simulate`" in cli.refuses("annotate", "--annotator", "(simulated)")


def test_the_learner_mends_words_that_nobody_judged(cli, label, home, tmp_path):
    label(sentences=500)
    with Study.open(home / "study.db") as study:
        work(sit(study, "a"), most=100)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    rows = zip(column(out, "FORM"), column(out), givers(out), strict=True)
    right = [tag == treebank.tag_of(word) for word, tag, giver in rows if word.endswith("aa") and giver == "model"]
    assert len(right) > 150 and np.mean(right) > 0.9, "the model alone has every one of these wrong"


def test_learning_ends_when_doubt_finds_no_errors(label, home):
    label("--error", "0.1%", "--suggest", content=treebank.text(300).replace("aa", "ab"))
    with Study.open(home / "study.db") as study:
        work(sit(study, "a"), until="sampling", answer=lambda draft: draft.candidates[0])
        assert [batch.kind for batch in LabellingState(study).batches] == ["doubtful", "doubtful", "random"]


def test_the_frozen_tags_stand_and_a_skip_raises_the_bound(cli, label, home, tmp_path):
    label()
    with Study.open(home / "study.db") as study:
        sitting = sit(study, "a")
        work(sitting, until="sampling")
        cli("export", "--labelled", before := tmp_path / "before.conllu")
        sampled = work(sitting, until="checking", answer=lambda *_: "X")
        assert all(
            set(each.offered.values()) == {None} and list(each.offered) == sorted(each.offered) for each in sampled
        )
        skipped = work(sitting, answer=lambda *_: None, most=7)
        assert not state(cli)["certified"]
        work(sitting)
    assert state(cli)["certificate"]["most_wrong"] == 30 + 7 and not state(cli)["certified"]
    assert "at most 37 of the 1,500 words in corpus.conllu (2.47%)" in state(cli)["certificate"]["text"]
    cli("export", "--labelled", after := tmp_path / "after.conllu")
    assert {givers(after)[each.unit] for each in skipped} == {"model"}
    assert all(
        old == new for old, new, by in zip(column(before), column(after), givers(after), strict=True) if by == "model"
    )


def test_a_changed_answer_in_the_sample_withdraws_the_certificate(cli, label, home):
    label("--error", "10%")
    with Study.open(home / "study.db") as study:
        sitting = sit(study, "a")
        asked = work(sitting)
        assert state(cli)["certified"]
        backs = [len(asked) - number for number, each in enumerate(asked) if each.stage == "sampling"]
        changed = [sitting.revisit(back) for back in backs[: LabellingState(study).freeze.allowed + 1]]
        for question in changed:
            save(sitting, question, None)
        assert (state(cli)["certified"], state(cli)["stage"]) == (False, "checking") and state(cli)["remaining"] > 0
        for question in changed:
            save(sitting, question, true_tag(question))
        assert state(cli)["stage"] == "checking", "the cut never moves later"
        work(sitting)
    assert state(cli)["certified"]


def test_an_audit_asks_first_about_the_spoiled_tags_and_keeps_the_rest(cli, label, home, tmp_path):
    generator = random.Random(1)
    spoil = lambda word: generator.choice(["_", "X"]) if generator.random() < 0.04 else treebank.tag_of(word)  # noqa: E731
    file = label("--check", "--error", "0.5%", content=treebank.text(150, tag=spoil))
    given, words = column(file), column(file, "FORM")
    spoiled = {unit for unit, tag in enumerate(given) if tag == "X" != treebank.tag_of(words[unit])}
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert [tag if by == "file" else "_" for tag, by in zip(column(out), givers(out), strict=True)] == given
    with Study.open(home / "study.db") as study:
        first_batch = set(LabellingState(study).batches[0].suggestions.units)
        work(sit(study, "a"))
    assert len(spoiled) > 20 and len(first_batch) == 50 and spoiled <= first_batch
    assert "The file's own tags" in state(cli)["certificate"]["text"]


def test_one_corpus_a_study_and_one_bound_a_sample(cli, label, write, home):
    file = label()
    cli("label", file, "--error", "0.01%")
    assert state(cli)["remaining"] > 1_400
    assert "already" in cli("label", file, "--error", "20%").stderr and state(cli)["error"] == 0.2
    assert state(cli)["remaining"] < 200
    assert "one corpus" in cli.refuses("label", write("other.conllu", treebank.text(3)))
    assert "one corpus" in cli.refuses("label", file, "--check")
    assert "lacks sentence 4 of corpus.conllu" in cli.refuses("simulate", write("short.conllu", treebank.text(3)))
    assert state(cli)["judged"] == 0
    cli("simulate", file)
    assert "the bound is fixed" in cli.refuses("label", file, "--error", "6%")


def test_an_interrupted_label_carries_on_where_it_was(cli, label, home, monkeypatch):
    read, real = [], Guesser.predict

    def predict(self, head, queries):
        read.append(queries[0].text)
        if len(read) == 3:
            raise KeyboardInterrupt
        return real(self, head, queries)

    monkeypatch.setattr(Conllu, "block_units", 100)
    monkeypatch.setattr(Guesser, "predict", predict)
    with pytest.raises(AssertionError, match="carries on"):
        label(sentences=50)
    assert not (home / "study.db").exists()
    label(sentences=50)
    assert len(read) == 5 + 1 and state(cli)["units"] == 500


def test_verdicts_travel_and_merge_and_each_copy_keeps_its_freeze(cli, label, home, write, tmp_path):
    label()
    cli("export", export := tmp_path / "all.jsonl")
    cli("import", export, "--study", copy := tmp_path / "copy.db")
    with Study.open(copy) as study:
        work(sit(study, "=b"), until="sampling", answer=lambda draft: None if draft.unit % 5 == 0 else true_tag(draft))
        theirs = LabellingState(study).freeze
    with Study.open(home / "study.db") as study:
        work(sit(study, "a"))
        own = LabellingState(study).freeze
    cli("export", export, "--study", copy)
    assert " 0 judgments" not in cli("import", export).stdout and " 0 judgments" in cli("import", export).stdout
    with Study.open(home / "study.db") as study:
        assert LabellingState(study).freeze == own != theirs

    cli("export", export, "--pseudonymise")
    cli("import", export, "--study", third := tmp_path / "third.db")
    assert state(cli, "--study", third)["certificate"] == state(cli)["certificate"] is not None
    assert '"=b"' not in export.read_text()
    cli("export", table := tmp_path / "verdicts.csv")
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert {row["annotator"] for row in rows} == {"a", "'=b"}
    assert sum(row["counts"] == "1" and row["outcome"] == "answered" for row in rows) == state(cli)["judged"]

    altered = write("altered.jsonl", export.read_text().replace('"label":"NOUN"', '"label":"THING"'))
    assert "has been altered" in cli.refuses("import", altered, "--study", tmp_path / "fourth.db")
    label("--study", other := tmp_path / "other.db", sentences=4)
    assert "one corpus" in cli.refuses("import", export, "--study", other)


def test_simulating_after_people_keeps_a_copy_of_their_work_alone(cli, label, home):
    file = label()
    with Study.open(home / "study.db") as study:
        work(sitting := sit(study, "a"), most=5)
        sitting.close()
    cli("simulate", file)
    assert "its annotator and a simulated checker" in state(cli)["certificate"]["text"]
    assert "It holds 5 judgments" in cli("restore").stderr


def test_a_merge_shows_every_annotator_and_puts_people_before_simulation(cli, label, home, tmp_path):
    file = label()
    for name, answer in (("a", "X"), ("b", "SYM")):
        cli("backup", copy := tmp_path / f"{name}.db")
        with Study.open(copy) as study:
            work(sit(study, name), answer=lambda *_, tag=answer: tag, most=4)
        cli("export", tmp_path / f"{name}.jsonl", "--study", copy)
    cli("simulate", file)
    cli("export", simulated := tmp_path / "simulated.jsonl")
    assert "has simulated answers" in cli.refuses("import", simulated, "--study", copy)
    assert "differ on 4 words" in cli("import", tmp_path / "a.jsonl", "--study", copy).stderr
    assert [(each["name"], each["labelled"]) for each in state(cli, "--study", copy)["annotators"]] == [
        ("a", 4),
        ("b", 4),
    ]
    cli("import", tmp_path / "a.jsonl")
    assert state(cli)["judged"] - state(cli)["simulated"] == 4


@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_answers_that_the_export_would_contradict_are_not_imported(cli, table, write, dry):
    table()
    answers = write("hand.csv", "text,label\nIs it snowing,weather\nI LOST  my card today,cooking\n")
    said = cli.refuses("import", answers, "--columns", "answer=label", *dry)
    assert "1 row of tickets.csv" in said and "Nothing was imported" in said
    assert (cli.json("status")["items"], cli.json("status")["labelling"]["opinions"]) == (0, 0)


def test_nor_are_tags_for_its_sentences(cli, label, write):
    first, second, *rest = treebank.column(label(), "FORM")[:10]
    answers = write("hand.csv", f"text,answer\n{first} [[{second}]] {' '.join(rest)},NOUN\n")
    assert "1 sentence of corpus.conllu" in cli.refuses("import", answers, "--task", "upos")
