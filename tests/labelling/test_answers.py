"""Answer spans and pairs, with the real default models."""

import json
import re
from itertools import product

import pytest

from cp_tui.annotation.answers import Extract
from cp_tui.study.labelling.answer_kind import kind_for
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.tasks import ANSWERS
from tests.support import tickets

pytestmark = pytest.mark.slow
PEOPLE, TOWNS = ["Ada Brook", "Bo Lund", "Cy Moss", "Di Hart", "Ed Vane"], ["Leeds", "Oslo", "Rome", "Lyon"]


def squad(padding="", most=20):
    paragraphs = []
    for number, (who, where) in enumerate(list(product(PEOPLE, TOWNS))[:most]):
        context = f"{padding}In {1950 + number}, {who} opened a bakery in {where}."
        asked = {"Who opened a bakery?": who, "Where is the bakery?": where, "When did it open?": str(1950 + number)}
        qas = [
            {
                "id": f"{number}{question}",
                "question": question,
                "answers": [{"text": words, "answer_start": context.index(words)}],
            }
            for question, words in asked.items()
        ]
        paragraphs.append({"context": context, "qas": qas})
    return {"version": "1.1", "data": [{"title": "Bakers", "paragraphs": paragraphs}]}


def answers_in(whole):
    return [(it["id"], it["answers"]) for each in whole["data"][0]["paragraphs"] for it in each["qas"]]


def test_squads_rule_says_which_answers_are_the_same():
    assert Extract((0, "The  Leeds office.")) == Extract((9, "leeds office")) != Extract((0, "Leeds")) != Extract()


@pytest.mark.parametrize("flags", [[], ["--check", "--overlap", 2]])
def test_squads_json_comes_back_certified_and_a_table_reads_back_the_same(cli, write, status, tmp_path, flags):
    cli("label", file := write("in.json", json.dumps(squad())), "--task", "answers", "--error", "10%", *flags)
    cli("simulate", file)
    cli("export", "--labelled", out := tmp_path / "out.json")
    assert (
        answers_in(back := json.loads(out.read_text())) == answers_in(squad()) and back["data"][0]["title"] == "Bakers"
    )
    assert (status()["units"], status()["certified"]) == (60, True) and "SQuAD's" in status()["certificate"]["text"]
    cli("export", "--labelled", table := tmp_path / "out.csv")
    cli("label", table, "--task", "answers", "--check", *(other := ("--study", tmp_path / "table.db")))
    cli("export", "--labelled", out, *other)
    assert [given for _, given in answers_in(json.loads(out.read_text()))] == [
        given for _, given in answers_in(squad())
    ]


def test_a_long_passage_is_read_in_windows_and_people_pick_mark_or_find_none(cli, write, open_app, tmp_path):
    cli("label", write("in.json", json.dumps(squad("It rained all day long. " * 110, most=1))), "--task", "answers")
    app = open_app()
    assert app.front.view.passage.overflows and "pgdn" in app.text and "Pick a span" in app.press("<enter>")
    assert "A new stage" in app.press(re.search(r"(?m)^ (\d) .*, \[Ada Brook\] opened", app.text)[1])
    assert "»bakery in Leeds«" in " ".join(app.press("<enter>tbak<enter>>>").split())
    assert "Saved: bakery in Leeds" in app.press("<enter>")
    app.press("n")
    cli("export", "--labelled", out := tmp_path / "out.json")
    ((_, marked, none),) = (each["qas"] for each in json.loads(out.read_text())["data"][0]["paragraphs"])
    assert marked["answers"] == [{"text": "bakery in Leeds", "answer_start": 2_668}]
    assert (none["answers"], none["is_impossible"]) == ([], True)


def test_a_bracket_and_a_digit_in_a_jump_are_text(cli, write, open_app):
    passage = "The orchard has 900 trees. Of these, 560\u00a0[44.6%] bore fruit in the first year."
    file = write("in.csv", tickets.table([("How many bore fruit?", passage)], ("question", "context")))
    cli("label", file, "--task", "answers")
    app = open_app()
    assert "Jump to: 560 [4" in app.press("t560 [4") and not LabellingState(app.study).given
    app.press("4.6%]<enter><enter>")
    assert LabellingState(app.study).settled[0].answer.words == "560\u00a0[44.6%]"


def test_a_wrong_answer_start_is_reported(cli, write):
    whole = squad(most=1)
    whole["data"][0]["paragraphs"][0]["qas"][1]["answers"][0]["answer_start"] = 2
    said = cli.refuses("label", write("in.json", json.dumps(whole)), "--task", "answers", "--check")
    assert "question 0Where is the bakery?: the passage does not have 'Leeds' at or near 2" in said
    assert "is not SQuAD's JSON" in cli.refuses("label", write("odd.json", '{"data": [1]}'), "--task", "answers")


def test_fill_gives_sets_of_spans_once_they_are_calibrated(cli, write, home):
    whole = squad()
    repeated = whole["data"][0]["paragraphs"][0]["qas"]
    repeated.append(repeated[0] | {"id": "again", "answers": [{"text": "Brook", "answer_start": 13}]})
    assert "Added 60" in cli("prepare", "--task", "answers", "--from", write("in.json", json.dumps(whole))).stdout
    cli("recalibrate", "--target", "original")
    asked = "Where is the bakery? ||| In 1999, Flo Reed opened a bakery in Bath."
    (blank,) = cli.json("fill", asked, "--task", "answers", "--confidence", "50%")["blanks"]
    assert blank["guaranteed"] and blank["sets"]["squad"]["likeliest"]["label"] == "bath"
    assert blank["sets"]["squad"]["size"] in (0, 1) and "squad" in cli("compare-models").stdout


def test_pairs_are_read_together_by_an_entailment_model(cli, write, status, tmp_path):
    endings = {"entailment": "{} is outside", "contradiction": "{} is asleep at home"}
    rows = [
        (f"{who} is running in a park in {where}", text.format(who), label)
        for who, where in product(PEOPLE, TOWNS)
        for label, text in endings.items()
    ]
    cli(
        "label",
        write("in.csv", tickets.table(rows, ("text", "text_pair", "label"))),
        "--labels",
        write("l.txt", "contradiction\nentailment\nneutral"),
    )
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert list(status()["models"]) == ["nli"] and all(row[2] == row[3] for row in tickets.read(out)[1:])


def test_a_tables_answer_is_a_whole_word_and_its_export_reads_back(cli, write, tmp_path):
    table = tickets.table([("Which vitamin?", "Ada takes vitamin A.", "A")], ("question", "context", "answer"))
    cli("label", write("in.csv", table), "--task", "answers", "--check")
    cli("export", "--labelled", out := tmp_path / "out.csv")
    cli("simulate", out)
    cli("export", "--labelled", out := tmp_path / "out.json")
    (asked,) = json.loads(out.read_text())["data"][0]["paragraphs"][0]["qas"]
    assert (asked["answers"], asked["is_impossible"]) == ([{"text": "A", "answer_start": 18}], False)


def test_without_suggestions_spans_are_listed_in_the_passages_order_and_not_the_models():
    early, middle, late = Extract((0, "Ada")).key, Extract((10, "Leeds")).key, Extract((30, "May")).key
    ranked, kind = {late: 0.7, early: 0.2, middle: 0.1}, kind_for(ANSWERS, several=False)
    assert list(kind.offer(ranked, with_chances=False).items()) == [(early, None), (middle, None), (late, None)]
    assert list(kind.offer(ranked, with_chances=True).items()) == list(ranked.items())
