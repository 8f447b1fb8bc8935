"""`label --labels`, with the real default encoder."""

import json
from itertools import pairwise

import pytest

import cp_tui
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from tests.support import tickets
from tests.support.driving import Driven

pytestmark = pytest.mark.slow
ADDED_LATER = ["label_confidence", "label_note", "label_simulated", "label_opinions", "label_settled"]


@pytest.fixture
def start(cli, write):
    def run(content, *flags, name="in.csv", labels=tickets.LABELS, how=cli):
        return how("label", write(name, content), "--labels", write("labels.txt", labels), *flags)

    return run


def accuracy(exported, truth):
    return sum(
        row[exported[0].index("label")] == label for row, (_, label) in zip(exported[1:], truth, strict=True)
    ) / len(truth)


def test_it_learns_certifies_and_labels_a_new_file(cli, start, write, home, tmp_path):
    rows, out = tickets.rows(), tmp_path / "out.csv"
    start(tickets.table(rows), "--error", "10%")
    assert "Not certified yet" in cli("export", "--labelled", out).stdout
    assert 0.7 < accuracy(tickets.read(out), rows) < 0.97
    assert "has learned nothing yet" in cli.refuses(
        "label", out, "--models", home / "study.db", "--study", tmp_path / "x"
    )
    cli("simulate", tmp_path / "in.csv")
    state = cli.json("status")["labelling"]
    assert state["certified"] and state["judged"] < 150 and "36 of the 360 rows" in state["certificate"]["text"]
    cli("export", "--labelled", out)
    assert accuracy(found := tickets.read(out), rows) > 0.98
    assert found[0] == ["text", "label_in_file", "label", "labelled_by", *ADDED_LATER]
    assert sum(row[3] == "person" for row in found) == state["judged"]
    assert {row["item"].split("-")[0] for row in cp_tui.read_judgments(home / "study.db")} == {"row"}

    new, other = tickets.rows(["Sadly "]), ("--study", tmp_path / "new.db")
    cli("label", write("new.txt", "\n".join(text for text, _ in new)), "--models", home / "study.db", *other)
    assert "Not certified yet" in cli("export", "--labelled", out, *other).stdout
    assert accuracy(tickets.read(out), new) > 0.98
    (blank,) = cp_tui.fill("The puppy chewed a bone", task="labels", study=home / "study.db")[0]["blanks"]
    assert blank["sets"]["learned"]["likeliest"]["label"] == "code_7" and not blank["guaranteed"]
    assert "seen the labels of 360 of the study's 360" in cli.refuses("prepare", "--from", tmp_path / "in.csv")

    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, *(again := ("--study", tmp_path / "again.db")))
    cli("export", "--labelled", out, *again)
    assert tickets.read(out) == found
    cli(
        "prepare", "--from", tmp_path / "new.txt", "--labels", write("l.txt", "a\nb"), "--study", tmp_path / "unlike.db"
    )
    assert "began with other labels" in cli.refuses("import", copy, "--study", tmp_path / "unlike.db")


def test_the_export_has_all_that_the_file_held(cli, start, tmp_path):
    header = ["", "Body", "note", "note", "text_pair", "label"]
    rows = [
        ["", "  my card ___ [[gone]] |||\n[SEP] ", "=1+1", "-3", "", ""],
        ["1", "Will it rain?", 'a "b", c', "", "It may.", ""],
    ]
    start(tickets.table(rows, header), "--columns", "text=Body")
    assert "leading apostrophe: 1" in cli("export", "--labelled", out := tmp_path / "out.csv").stderr
    rows[0][2] = "'=1+1"
    assert [row[:-5] for row in tickets.read(out)] == [
        [*header[:-1], "label", "labelled_by"],
        [*rows[0][:-1], "lost_card", "model"],
        [*rows[1][:-1], "weather", "model"],
    ]
    assert "as a table" in cli.refuses("export", "--labelled", tmp_path / "out.conllu")
    given, other = {"id": 7, "text": "=rain", "tags": [1, None]}, ("--study", tmp_path / "j.db")
    start(json.dumps(given), *other, name="in.jsonl")
    cli("export", "--labelled", out := tmp_path / "out.jsonl", *other)
    added = {"label_confidence": pytest.approx(0.75, abs=0.25), "label_note": "", "label_simulated": False}
    added |= {"label_opinions": 0, "label_settled": False}
    assert json.loads(out.read_text()) == given | {"label": "weather", "labelled_by": "model"} | added


def test_an_audit_asks_first_about_the_changed_labels(cli, start, write, home, tmp_path):
    rows = tickets.rows()
    changed, wrong = set(range(11, 360, 35)), dict(pairwise([*tickets.TOPICS, "lost_card"]))
    spoiled = [(text, wrong[label] if number in changed else label) for number, (text, label) in enumerate(rows)]
    start(tickets.table(spoiled), "--check", "--error", "1%")
    with Study.open(home / "study.db") as study:
        (first,) = (batch.suggestions for batch in LabellingState(study).batches)
    by_trust = sorted((first.candidates(place)[0][1], unit) for place, unit in enumerate(first.units))
    assert {unit for _, unit in by_trust[:10]} == changed
    cli("simulate", write("truth.csv", tickets.table(reversed(rows))))
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert accuracy(found := tickets.read(out), rows) == 1 and {row[3] for row in found[1:]} == {"file", "person"}


def test_pairs_are_learned_from_how_they_differ(cli, start, tmp_path):
    rows = tickets.rows()
    pairs = [(text, rows[(number + 12 + 5 * (number % 2)) % 360]) for number, (text, _) in enumerate(rows)]
    known = [(text, other, "B" if number % 2 else "A") for number, (text, (other, _)) in enumerate(pairs)]
    start(tickets.table(known, ["text", "text_pair", "label"]), "--error", "10%", labels="A\nB\n")
    cli("simulate", tmp_path / "in.csv")
    assert cli.json("status")["labelling"]["judged"] < 180


def test_of_77_labels_nine_are_a_key_away_and_the_rest_are_typed(start, home):
    labels = tickets.LABELS + "".join(
        f"a_very_long_name_for_the_matter_that_has_number_{n}_of_them\n" for n in range(73)
    )
    start(
        tickets.table([("[b]I lost my card\x1b", f"It is [/gone] {n}") for n in range(60)], ["text", "text_pair"]),
        labels=labels,
    )
    with Study.open(home / "study.db") as study:
        app = Driven(study, CorpusScreen(CorpusSitting(study, corpus.require(study), "ada")))
        shown = app.press("<enter>")
        assert r"A: [b]I lost my card\x1b" in shown and "B: It is [/gone]" in shown and "word" not in shown
        assert " 1 lost_card" in shown and " 9 " in shown and max(map(len, shown.splitlines())) <= 80
        assert "\n> a_very" in app.press("tvery<up>")
        app.resize(60, 20)
        assert "number_7_of_them" in app.press("<ctrl+u>number 7")
        app.resize(80, 24)
        assert "Saved: a_very_long_name_for_the_matter_that_has_number_7_of_them" in app.press("<enter>")


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ("a\n\tonly a description\n", "line 2: the label is empty"),
        ("Refund\nb\n\nrefund \tagain\n", "line 4: the label 'refund' repeats that of line 1"),
        ("Label\na\nb\n", "line 1: this looks like a header"),
        ("one, two, three\n", "2 to 300 labels"),
        ("\n".join(map(str, range(301))), "has 301"),
        (f"a\n{'b' * 61}", "line 2: a label may have 60 characters"),
    ],
)
def test_a_bad_label_file(cli, start, home, labels, said):
    assert said in start("text\nhello\n", labels=labels, how=cli.refuses) and not (home / "study.db").exists()


@pytest.mark.parametrize(
    ("content", "flags", "said"),
    [
        (
            "text,label\nhi,weather\nho,wether\n",
            ["--check"],
            "line 3: 'wether' is not one of the 4 labels. The nearest is weather",
        ),
        ("text,category\nhi,weather\n", ["--check"], "--columns label=category"),
        ("text,id\n,1\n,2\n", [], "has no rows with a text"),
        (f"text\n{'x' * 20_001}\n", [], "the limit is 20,000"),
        ("text\nhi\n", ["--models", "bilstm"], "There is no encoder 'bilstm'"),
        ("text\nhi\n", ["--task", "upos"], "Leave out one of --task and --labels"),
    ],
)
def test_a_bad_table(cli, start, home, content, flags, said):
    assert said in start(content, *flags, how=cli.refuses) and not (home / "study.db").exists()


def test_answers_hold_a_labels_id_and_so_outlive_its_name(cli, start, home, tmp_path):
    start(tickets.table(rows := tickets.rows()), "--error", "10%")
    cli("simulate", tmp_path / "in.csv")
    certificate = cli.json("status")["labelling"]["certificate"]
    cli("labels", "--rename", "code_7", "pets")
    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, *(other := ("--study", tmp_path / "other.db")))
    cli("export", "--labelled", out := tmp_path / "out.csv", *other)
    assert accuracy(tickets.read(out), [(text, label.replace("code_7", "pets")) for text, label in rows]) > 0.98
    after = cli.json("status", *other)["labelling"]["certificate"]
    assert "'code_7' was renamed 'pets'" in after.pop("text") and after | {"text": certificate["text"]} == certificate
