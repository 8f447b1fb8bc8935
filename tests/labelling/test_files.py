"""A corpus goes in and comes out whole, and a faulty one is refused by its line."""

import subprocess
import sys
from pathlib import Path

import pytest

from cp_tui import limits
from cp_tui.text import conllu
from tests.support import treebank

AWKWARD = """\
# newdoc id = d1
# sent_id = a
# text = Vámonos a New York.
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\tv\tMood=Imp\t0\troot\t0:root\t_
2\tnos\tyo\tPRON\t_\t_\t1\tobj\t1:obj\tGloss=us
2.1\tvamos\tir\tVERB\t_\t_\t_\t_\t1:conj\tCopyOf=1
3\ta\ta\tADP\t_\t_\t4\tcase\t4:case\t_
4\tNew York\tNew York\tPROPN\t_\t_\t1\tobl\t1:obl\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t1:punct\t_

# sent_id = b
# text = # _ [BLANK]
1\t#\t#\tSYM\t_\t_\t0\troot\t0:root\t_
2\t_\t_\tSYM\t_\t_\t1\tdep\t1:dep\t_
3\t[BLANK]\t_\tX\t_\t_\t1\tdep\t1:dep\t_

"""


def without_tags(text):
    rows = [line.split("\t") for line in text.split("\n")]
    return [
        [*row[:3], *row[4:9], row[9].split("LabelledBy")[0].strip("|") or "_"] if row[0].isdigit() else row
        for row in rows
    ]


def validate(file, level):
    validator = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", str(level), file]
    return subprocess.run(validator, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    "saved", [AWKWARD, "\ufeff" + AWKWARD.replace("\n", "\r\n").rstrip()], ids=["clean", "windows"]
)
def test_everything_but_the_tags_comes_back(cli, label, tmp_path, saved):
    label(content=saved)
    assert "Not certified yet" in cli("export", "--labelled", out := tmp_path / "out.conllu").stdout
    assert without_tags(out.read_text()) == without_tags(AWKWARD)
    assert treebank.givers(out) == ["model"] * 8 and "VERB" not in treebank.column(out)


@pytest.mark.slow
def test_a_valid_file_stays_valid_and_plain_text_becomes_one(cli, label, tmp_path):
    assert "PASSED" in validate(label(content=AWKWARD), 2)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert "PASSED" in validate(out, 2)
    label(
        "--study",
        other := tmp_path / "b.db",
        name="a.txt",
        content="Mr. Smith's here (today). Isn't he?\nनमस्ते दुनिया।\n",
    )
    cli("export", "--labelled", out, "--study", other)
    assert "PASSED" in validate(out, 1)
    assert [sentence.parts for sentence in conllu.read(out)] == [
        ["Mr.", "Smith", "'s", "here", "(", "today", ")", "."],
        ["Is", "n't", "he", "?"],
        ["नमस्ते", "दुनिया", "।"],
    ]


def test_invisible_characters_make_no_words_and_lines_can_be_kept_apart(cli, label, tmp_path):
    lines = "so it was teu\xader and we \u200b went to https://a.org/x?y=1 with the 👩\u200d🎨 again\n" * 3
    label("--no-wrapped", name="a.txt", content=lines + "\x1a")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    expected = "so it was teuer and we went to https://a.org/x?y=1 with the 👩\u200d🎨 again"
    assert [" ".join(sentence.parts) for sentence in conllu.read(out)] == [expected] * 3


def test_wrapped_text_and_a_languages_own_full_stops(cli, label, tmp_path):
    wrapped = (
        "Am 3. Oktober kamen sie alle mit dem Zug aus dem Norden in die\n"
        "Stadt. Dort blieben sie dann, bis der lange Winter endlich zu\nEnde war.\n"
    )
    label("--language", "de", name="a.txt", content=wrapped)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert [(sentence.parts[0], sentence.parts[-2]) for sentence in conllu.read(out)] == [
        ("Am", "Stadt"),
        ("Dort", "war"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "flags", "said"),
    [
        ("a.conllu", AWKWARD.replace("3\ta\ta", "3 a\ta"), [], "line 8: CoNLL-U has 10 columns"),
        ("a.conllu", AWKWARD.replace("\n\n# sent_id = b", "\n# sent_id = b"), [], "line 13: word 6 should come next"),
        ("a.conllu", AWKWARD.encode("latin-1"), [], "line 3: this is not UTF-8"),
        ("a.conllu", AWKWARD.replace("\tSYM\t", "\tNN\t"), ["--check"], "line 14: 'NN' is not a Universal tag"),
        ("a.conllu", "\n\n", [], "has no words"),
        ("a.txt", "Fine.\n他们今天没有来学校上课。\n", [], "line 2: this script has no spaces"),
        ("a.txt", AWKWARD, [], "line 5: this looks like CoNLL-U"),
        ("a.txt", "Fine.\n", ["--task", "upos", "--check"], "no tags in UPOS to check"),
        ("a.txt", "Fine.\n", ["--check"], "no labels in a column named label"),
        ("a.txt", "word " * 1_001, [], "line 1: a sentence may have 1,000 words"),
        ("a.csv", "text\nFine.\n", [], "Give CoNLL-U as .conllu"),
        ("a.txt", "Fine.\n", ["--error", "0.5"], "such as 2% or 0.02"),
        ("a.txt", "Fine.\n", ["--models", "bilstm"], "bilstm does not answer upos"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named_and_nothing_is_stored(cli, write, home, name, content, flags, said):
    assert said in cli.refuses("label", write(name, content), *flags)
    assert not (home / "study.db").exists()


def test_too_many_words_are_refused_before_any_model_runs(cli, write, monkeypatch):
    monkeypatch.setitem(limits.CORPUS_UNITS, "word", 25)
    assert "line 27: a corpus may have 25 words" in cli.refuses("label", write("a.conllu", treebank.text(5)))


def test_an_export_over_the_input_keeps_the_input(cli, label):
    file = label(sentences=3)
    assert "kept as" in cli("export", "--labelled", file).stderr
    assert file.with_stem("corpus.kept-1").read_text() == treebank.text(3)
    assert "kept as" not in cli("export", "--labelled", file).stderr
