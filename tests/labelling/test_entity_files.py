"""Files with entities, read and written back with no model."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from cp_tui import CpTuiError
from cp_tui.annotation.answers import Entities, read_answer
from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.kinds.entities.files import FORMAT
from cp_tui.kinds.entities.scores import scores
from cp_tui.kinds.entities.task import TASK as ENTITIES
from cp_tui.tables import label_files
from cp_tui.tables.understanding import ReadOptions

TAGS = st.lists(st.sampled_from(["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]), min_size=1, max_size=8)


@pytest.fixture
def through(write):
    """Reads a file, and writes it back with its own entities. Returns those in words, and the new file's text."""

    def run(name, content, suffix=None, with_labels=True):
        task, out = label_files.read(write("types.txt", "PER\nLOC\n"), ENTITIES), io.StringIO()
        read = FORMAT.from_stored(
            "".join(it.text for it in FORMAT.read(write(name, content), task, ReadOptions(), with_labels))
        )
        answers = [read_answer(each.known) if each.known else Entities(()) for each in read]
        FORMAT.write(
            LabelledCorpus(task, lambda: read, [Labelled(it, "file") for it in answers]),
            out,
            suffix or name[name.index(".") :],
        )
        return [each.text() for each in answers], out.getvalue()

    return run


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- -X- O\n\nAda NNP I-NP I-PER\nBrook NNP I-NP I-PER\n# SYM O O\nLeeds NNP I-NP "
        "I-LOC\n\nHi UH O O\n",
        "# sent_id = 1\n1\tAda\tB-PER\t-\n2\tBrook\tI-PER\t-\n3\t#\tO\t-\n4\tLeeds\tB-LOC\tx\n\n\n# "
        "two\n1\tHi\tO\t-\n\n",
        "Ada\tB-PER\nBrook\tE-PER\n#\tO\nLeeds\tS-LOC\n\n# a comment\nHi\tO\n",
        "Ada    B-PER\nBrook  L-PER\n#      O\nLeeds  U-LOC\n\nHi     O\n",
    ],
)
@pytest.mark.parametrize("name", ["in.conll", "in.tsv"])
def test_a_column_file_comes_back_line_for_line_in_its_own_scheme(through, name, content):
    assert through(name, content) == (["Ada Brook (PER), Leeds (LOC)", "no entities"], content)
    assert json.loads(through(name, content, ".jsonl")[1].splitlines()[0])["text"] == "Ada Brook # Leeds"


def test_a_file_of_bare_words_gains_a_column(through):
    assert through("in.bio", "Ada\n#\n\nHi\n", with_labels=False)[1] == "Ada\tO\n#\tO\n\nHi\tO\n"


TEXT = "😀 Ada's here.\nShe left Leeds-Bradford."


@pytest.mark.parametrize(
    "record",
    [
        {
            "text": TEXT,
            "spans": [
                {"start": 2, "end": 5, "label": "PER"},
                {"start": 23, "end": 28, "label": "loc", "text": "Leeds"},
            ],
        },
        {"id": 3, "text": TEXT, "label": [[2, 5, "PER"], [23, 28, "LOC"]]},
    ],
)
@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_character_spans_keep_their_offsets_across_sentences(through, record, suffix):
    found, written = through("in.jsonl", json.dumps(record), suffix)
    assert found == ["Ada (PER)", "Leeds (LOC)"] == through(f"again{suffix}", written)[0]
    back = json.loads(through(f"again{suffix}", written, ".jsonl")[1])
    assert back["text"] == TEXT and [(it["start"], it["end"]) for it in back["spans"]] == [(2, 5), (23, 28)]


@pytest.mark.parametrize("tags", [["B-PER", "I-PER", "O", "B-LOC"], [1, 2, 0, 3]])
def test_tokens_with_tags(through, tags):
    record = json.dumps({"tokens": ["Ada", "Brook", "of", "St. Ives"], "ner_tags": tags})
    assert through("in.jsonl", record)[0] == ["Ada Brook (PER), St. Ives (LOC)"]


@pytest.mark.parametrize(
    ("spans", "said"),
    [
        ([[0, 2, "PER"]], "'Ad', splits a word"),
        ([[0, 9, "PER"], [4, 9, "LOC"]], "'Ada Brook' and 'Brook' overlap"),
        ([[4, 30, "PER"]], "does not lie in its text"),
        ([{"start": 0, "end": 3, "label": "PER", "text": "Bro"}], "the text has 'Ada' there"),
        ([[0, 3, "ORG"]], "'ORG' is not one of the 2 types"),
        ([[0, "3", "PER"]], "is no span"),
    ],
)
def test_a_bad_span_is_named_with_its_line(through, spans, said):
    with pytest.raises(CpTuiError, match=f"line 2: .*{said}"):
        through("in.jsonl", '{"text": "Hi", "spans": []}\n' + json.dumps({"text": "Ada Brook", "spans": spans}))


@given(TAGS)
def test_every_scheme_holds_the_entities_that_seqeval_finds(tags):
    found = tagging.chunks(tags)
    assert [(label, first, end - 1) for first, end, label in found] == get_entities(tags)
    for scheme in (tagging.IOB1, tagging.IOB2, tagging.BIOES, tagging.BILOU):
        assert tagging.chunks(tagging.tags_for(len(tags), found, scheme)) == found


@settings(max_examples=15)
@given(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=5))
def test_scores_are_seqevals(pairs):
    proposed, true = ([(pair[side] + ["O"] * 8)[:8] for pair in pairs] for side in (0, 1))
    answers = [
        [Entities((*chunk, "") for chunk in tagging.chunks(tags)) for tags in pair]
        for pair in zip(proposed, true, strict=True)
    ]
    theirs = classification_report([*true, ["B-X"]], [*proposed, ["B-X"]], output_dict=True, zero_division=0)
    for label in theirs.keys() & {"PER", "LOC"}:
        own = scores(label, answers, label.__eq__)
        expected = [theirs[label][name] for name in ("precision", "recall", "f1-score", "support")]
        assert [own.precision or 0, own.recall or 0, own.f1, own.entities] == pytest.approx(expected)


def test_a_records_own_text_and_cells_are_never_replaced(through):
    record = {"text": "Ada's dog, Rex", "tokens": ["Ada", "'s", "dog", ",", "Rex"], "ner_tags": [1, 0, 0, 0, 1]}
    found, written = through("in.jsonl", json.dumps(record | {"ner_tags_in_file": "older"}))
    back = json.loads(written)
    assert found == ["Ada (PER), Rex (PER)"] and (back["text"], back["spans"][1]["start"]) == (record["text"], 11)
    assert (back["ner_tags_in_file"], back["ner_tags_in_file_in_file"]) == ("older", record["ner_tags"])
    assert json.loads(through("in.jsonl", json.dumps(record | {"text": "Other"}))[1])["text_in_file"] == "Other"


def test_rows_with_no_text_keep_their_places(through):
    found, written = through("in.csv", "id,text\n1,\n2,Hi. Ho.\n3, \n", ".jsonl", with_labels=False)
    assert len(found) == 2
    assert [(it["id"], it["labelled_by"]) for it in map(json.loads, written.splitlines())] == [
        ("1", ""),
        ("2", "file"),
        ("3", ""),
    ]
