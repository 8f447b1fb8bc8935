"""Corpora with known tags, and studies that label them through the command line."""

import contextlib
import io
import json
from pathlib import Path

import numpy as np

from cp_tui.cli import main
from cp_tui.corpora.brown import BROWN
from cp_tui.text import conllu
from cp_tui.text.query import Query

CHOOSING_SENTENCES = 200  # of each PUD file


def run(*arguments):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
        main(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


def status(study):
    return json.loads(run("status", "--json", "--study", study))["labelling"]


def tags(file, column="UPOS"):
    return np.array([tag for sentence in conllu.read(file) for tag in sentence.column(column)])


def exported_tags(study, column="UPOS"):
    run("export", "--labelled", out := study.with_suffix(".conllu"), "--study", study)
    return tags(out, column)


def treebank(ud, language, folder, development):
    """EWT's test set or all but the first sentences of a PUD file; or else the part that choices are made on."""
    if language == "en":
        return ud / f"en_ewt-ud-{'dev' if development else 'test'}.conllu"
    sentences = list(conllu.read(ud / f"{language}_pud-ud-test.conllu"))
    part = sentences[:CHOOSING_SENTENCES] if development else sentences[CHOOSING_SENTENCES:]
    (file := folder / f"{language}.conllu").write_text("".join(each.text for each in part), encoding="utf-8")
    return file


def brown(sentences, file):
    """With its tags in XPOS."""
    with file.open("w", encoding="utf-8") as out:
        for sentence in sentences:
            query = Query.from_tokens(sentence.tokens, [], hide=False)
            rows = zip(query.words, BROWN.tags.of(sentence), query.spans, strict=True)
            for number, (word, tag, (_, end)) in enumerate(rows, start=1):
                misc = "SpaceAfter=No" if query.text[end : end + 1].strip() else "_"
                print(number, word, "_", "_", tag, *"____", misc, sep="\t", file=out)
            print(file=out)
    return Path(file)
