"""`--several`: a row has any number of labels, and is wrong unless all of them match."""

import json
from itertools import product

import pytest

import cp_tui
from cp_tui.study.labelling.progress import LabellingState
from tests.support import tickets

PARTS = [(text, label) for label, texts in tickets.TOPICS.items() for text in texts]
ROWS = [
    {"text": f"{one} and {other} {when}", "label": sorted({first, second}, key=list(tickets.TOPICS).index)}
    for (one, first), (other, second), when in product(PARTS, PARTS, tickets.WHEN[:2])
] + [{"text": f"Thank you for writing {when}", "label": []} for when in tickets.WHEN]
pytestmark = pytest.mark.slow


@pytest.fixture
def several(cli, write):
    def start(*flags, rows=ROWS, name="in.jsonl"):
        file = write(name, "\n".join(map(json.dumps, rows)))
        cli(
            "label",
            file,
            "--labels",
            write("labels.txt", tickets.LABELS),
            "--several",
            "--error",
            "10%",
            "--no-tune",
            *flags,
        )
        return file

    return start


def wrong_in(study):
    return sum(row["label"] != known["label"] for row, known in zip(cp_tui.labelled(study), ROWS, strict=True))


@pytest.mark.parametrize("overlap", [1, 2])
def test_it_learns_and_the_bound_holds(cli, several, status, home, tmp_path, overlap):
    cli("simulate", several("--overlap", overlap), "--slips", 0.05 * (overlap - 1))
    state = status()
    assert state["certified"] and state["judged"] < 0.75 * len(ROWS) and wrong_in(home / "study.db") <= len(ROWS) // 10
    assert "unless all of its labels match" in state["certificate"]["text"]
    assert overlap == 1 or [it["label"] for it in state["agreement"]["labels"]] == list(tickets.TOPICS)
    for found in cli.json("compare-models")["labels"]:
        low, high = found["share_interval"]
        assert low - 0.01 <= sum(found["label"] in row["label"] for row in ROWS) / len(ROWS) <= high + 0.01
    cli("label", tmp_path / "in.jsonl", "--models", home / "study.db", "--study", new := tmp_path / "new.db")
    assert wrong_in(new) <= len(ROWS) // 4
    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, "--study", tmp_path / "other.db")
    assert cp_tui.labelled(tmp_path / "other.db") == cp_tui.labelled(home / "study.db")


def test_a_csv_joins_them_by_bars_and_an_audit_finds_a_missing_one(cli, several, write, tmp_path, home):
    spoiled = [row | {"label": row["label"][:1]} if number % 20 == 3 else row for number, row in enumerate(ROWS)]
    several("--check", "--error", "1%", rows=spoiled)
    cli("simulate", write("truth.jsonl", "\n".join(map(json.dumps, ROWS))))
    assert wrong_in(home / "study.db") <= 2
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert [row[2] for row in tickets.read(out)][7] == "lost_card|weather"
    cp_tui.label(out, tmp_path / "labels.txt", study=tmp_path / "back.db", several=True, check=True)
    labels = ([row["label"] for row in cp_tui.labelled(it)] for it in (home / "study.db", tmp_path / "back.db"))
    assert next(labels) == next(labels)


def test_digits_toggle_and_enter_saves(cli, several, open_app):
    several(rows=ROWS[:80])
    app = open_app()
    assert "Which labels fit?" in app.text and "Nothing is ticked" in app.press("<enter>")
    assert "Saved: lost_card, cooking" in app.press("1232<enter>")
    assert "Saved: none fits" in app.press("n")
    assert "was not saved" in app.press("2u1<right>") and "2 [x]" in app.text
    app.press("uu4<enter>")
    assert "names only the likeliest" in cli("fill", "Rain and an egg", "--study", app.study.path).stderr
    cli("labels", "--add", "travel", "--merge", "code_7", "cooking")
    assert [it.answer.text() for it in LabellingState(app.study).settled.values()] == [
        "lost_card, cooking",
        "none fits",
    ]
    assert "cannot have a |" in cli.refuses("labels", "--rename", "travel", "a|b")


def test_several_labels_in_a_study_of_one_get_a_hint_and_a_run_of_lines_its_ends(cli, write):
    file = write("a.csv", "text,label\n" + "".join(f"text {number},weather|cooking\n" for number in range(9)))
    said = cli.refuses("label", file, "--labels", write("labels.txt", tickets.LABELS), "--check")
    assert "needs --several" in said and "lines 3 to 10." in said


def test_a_recall_is_not_certified_where_rows_have_several_labels(cli, several):
    file = several()
    assert "one label each" in cli.refuses("label", file, "--several", "--find", "weather")
