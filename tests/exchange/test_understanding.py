"""`prepare --from` and `import` say what they made of a file, and take the layouts that labs have."""

import json
from pathlib import Path

import openpyxl
import pytest

from cp_tui import read_judgments
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import judgments
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD

FAULTS = Path(__file__).parent.parent / "data" / "faults"
BILSTM = ("--models", "bilstm")


@pytest.fixture
def read_report(cli, home):
    def dry_run(command, file, *flags):
        result = cli(*command.split(), FAULTS / file, *flags, *BILSTM, "--dry-run")
        assert not result.stderr and not (home / "study.db").exists()
        return result.stdout

    return dry_run


@pytest.mark.parametrize(
    ("file", "flags", "said"),
    [
        ("tab-delimited.txt", [], ["Read 2 sentences", "text, answer, genre", "a ___. | known answer: spoon"]),
        ("fragment-target.csv", [], ["ignored: Context, Target", "drawn at random, for lack of a mark: 2 of 2"]),
        (
            "fragment-target.csv",
            ["--fragments", "--columns", "answer=Target"],
            ["decided to ___. | known answer: sleep"],
        ),
        ("original-punctuation.csv", [], ["train (1), goats (1)", "end at their final blank: 2"]),
        ("original-punctuation.csv", ["--no-final-stop"], ["for the ___ | known"]),
        ("tsv-dialogue.tsv", [], ["Read 1 sentence", '"Hurry," she said, "or we miss the ___."']),
        ("wrapped.txt", ["--wrapped"], ["Read 1 sentence", "forgotten my ___ at home"]),
        ("sentence-key.jsonl", ["--columns", "text=Sentence"], ["sentence as text"]),
    ],
)
def test_sentences(read_report, file, flags, said):
    printed = read_report("prepare --from", file, *flags)
    assert [part for part in said if part not in printed] == [], printed


@pytest.mark.parametrize(
    ("file", "flags", "said"),
    [
        ("answer-punctuation.csv", [], ["5 answers to 1 sentence from 5 people", "answer: spoon | by: p1"]),
        ("answer-placeholders.csv", [], ["taken as skips: 2, such as {}, No Response"]),
        ("count-column.csv", [], ["ignored: count. To use that: --columns weight=count"]),
        ("weight-named-cloze.csv", ["--columns", "weight=cloze"], ["cloze as weight", "weight: 0.9"]),
        ("participant-column.csv", [], ["one crowd", "--columns annotator=participant"]),
        ("verdict-as-answer.jsonl", [], ["ignored: accept, _annotator_id", "accept (1), ignore (1)"]),
        ("wide.csv", [], ["3 answers to 2 sentences from 2 people", "participant as annotator", "never asked: 1"]),
    ],
)
def test_answers(read_report, file, flags, said):
    printed = read_report("import", file, *flags)
    assert [part for part in said if part not in printed] == [], printed


@pytest.mark.parametrize(
    ("command", "file", "said"),
    [
        ("prepare --from", "near-blanks.txt", "line 9: word needs exactly one blank"),
        ("prepare --from", "tsv-merged-lines.tsv", "line 2: a quotation mark opens here"),
        ("prepare --from", "wrapped.txt", "look wrapped"),
        ("prepare --columns genre=Topic --from", "tsv-dialogue.tsv", "no column 'Topic'"),
        ("import --columns person=participant", "wide.csv", "write FIELD=NAME"),
        (
            "fill --models bilstm --from",
            "sentence-key.jsonl",
            "no 'text' field, only sentence. Try --columns text=sentence",
        ),
    ],
)
def test_refusals(cli, command, file, said):
    assert said in cli.refuses(*command.split(), FAULTS / file)


def test_a_blank_beside_a_hyphen_stops_no_file(cli, write, read_report):
    file = write("a.txt", "A ten-year-___ boy ran home.\nShe fed the ___ at noon.\nThe ___'s tail was wagging.\n")
    assert "Read 1 sentence" in (said := read_report("prepare --from", file)) and "left out: lines 1, 3." in said
    printed = cli("fill", "--from", file, *BILSTM, "--json", "--confidence", 10).stdout
    blanks = [json.loads(line)["blanks"][0] for line in printed.splitlines()]
    assert ["part of a word" in each["reason"] for each in blanks] == [True, False, True]


@pytest.mark.parametrize("command", ["prepare --from", "import", "fill --from"])
def test_every_faulty_row_is_named_at_once(cli, write, command):
    file = write("a.csv", "text,answer\nA [[cat sat.,x\nA ___ ran.,dog\nA [[cat sat.,x\nA dog]] sat.,x\n")
    said = cli.refuses(*command.split(), file, *BILSTM)
    assert "line 2: '[[cat' is half" in said and "The same goes for line 4." in said and "line 5: 'dog]]'" in said


def test_tables_that_could_pass_for_something_else(cli, write, simulated_study, tmp_path):
    assert "looks like a table" in cli.refuses(
        "prepare", "--from", write("a.txt", "A ___ ran.\tcat\nA ___ sat.\tdog\n")
    )
    prose = write("b.txt", "Well, text, pictures and ___.\nA ___ sat here.\n")
    assert "Read 2 sentences" in cli("prepare", "--from", prose, "--dry-run", *BILSTM).stdout
    simulated_study()
    cli("export", table := tmp_path / "out.csv")
    assert "Only the .jsonl export can be merged" in cli.refuses("import", table)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.txt", "She stirred her tea with a [...].\n", "dots may or may not be a blank"),
        ("a.txt", "sentence,target\nA ___ ran.,cat\n", "--columns text=sentence"),
        ("a.csv", "text,answer\nA [[cat]] ran.,dog\n", "the marked word is 'cat'"),
    ],
)
def test_nothing_doubtful_becomes_an_item(cli, write, name, content, said):
    assert said in cli.refuses("prepare", "--from", write(name, content))


def test_a_surveys_sentences_and_people_are_listed(read_report, write):
    survey = "Subject,Status,Q2: He locked the front,Finish: - She fed her\np1,,door,darkie\np1,,gate,cat\n"
    printed = read_report("import", write("a.csv", survey + "p2,Survey Preview,x,y\n"), "--fragments")
    assert "from 1 person" in printed and "\n  He locked the front\n  She fed her\n" in printed
    assert "several rows, each taken as one person: p1" in printed and "*** (1)" in printed and "darkie" not in printed


@pytest.mark.slow
def test_unnamed_people_of_two_surveys_stay_apart(cli, write):
    for answer in ("door", "gate", "gate"):
        cli("import", write("data.csv", f"He locked the front ___.\n{answer}\n"), *BILSTM)
    assert cli.json("status")["judgments"] == 2


def test_answers_beyond_every_model_are_listed(read_report, write):
    file = write("a.csv", "text,answer\n" + "A ___ ran.,cat\n" + "A ___ ran.,polar bear\n" * 2 + "A ___ ran.,xqzzy\n")
    assert "no set will hold: 3 of 4. Commonest: polar bear (2), xqzzy (1)." in read_report("import", file)


def given(study):
    return {(row["text"], row["annotator"]): row["unaided"] or row["outcome"] for row in read_judgments(study)}


@pytest.mark.slow
def test_a_survey_a_workbook_and_a_long_table_store_the_same(cli, write, tmp_path):
    door, tea = "He locked the front [BLANK].", "Yes, she took a [BLANK]."
    expected = {(door, "p1"): {"door": 1}, (tea, "p1"): {"coat": 0.5, "hat": 0.5}, (door, "7"): "skipped"}
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("Answers")
    for row in (["Pilot"], [], ["Worker ID", door, tea], ["p1", "Door.", "coat, hat"], [7, "No response", None]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    qualtrics = f'ResponseId,Q1,Q2\nResponse ID,{door},"{tea}"\n"{{""ImportId"":1}}",,\np1,door,"coat, hat"\n7,{{}},\n'
    long = f'text\tanswer\tannotator\n{door}\t"door\n"\tp1\n{tea}\tcoat/hat\tp1\n{door}\tn/a\t7\n'
    for file in (tmp_path / "a.xlsx", write("b.csv", qualtrics), write("c.tsv", long)):
        cli("import", file, *BILSTM, "--study", study := file.with_suffix(".db"))
        assert given(study) == expected, file


@pytest.mark.slow
def test_earlier_answers_keep_their_text_and_count_under_todays_rule(cli, home, write):
    cli("import", FAULTS / "count-column.csv", *BILSTM)
    assert "original or genre given for 1 of them is not stored" in cli("import", FAULTS / "late-original.csv").stderr
    with Study.open(home / "study.db") as study:
        (item,) = Snapshot.take(study, WORD).items
        for name, fields in {
            "(crowd)": {"mode": "import", "unaided": {"spoon.": 0.25, "spoon, straw": 0.5, "{}": 0.25}},
            "a": {"mode": "mark", "typed": ["spoon!"], "rejected": ["spoon", "cup"]},
            "b": {"mode": "import", "unaided": {"no response": 1.0}},
        }.items():
            judgments.append(study, Judgment(item.uid, name, outcome="answered", **fields))
        crowd, a, b = Snapshot.take(study, WORD).judgments[item.uid]
    assert crowd.unaided == pytest.approx({"spoon": 2 / 3, "straw": 1 / 3}) and crowd.shown["unanswered"] == 0.25
    assert (a.typed, a.rejected, b.outcome) == (["spoon"], ["cup"], "skipped")
    assert [row["typed"] for row in read_judgments(home / "study.db") if row["annotator"] == "a"] == [["spoon!"]]
    again = "".join(f'{item.query.text},"{answer}"\n' for answer in ("spoon.", "spoon, straw", "spoon, straw", "{}"))
    assert "0 items and 0 judgments" in cli("import", write("again.csv", f"text,answer\n{again}")).stdout


@pytest.mark.slow
def test_a_sentence_that_a_study_has_without_a_stop_is_not_added_again(cli):
    cli("prepare", "--from", FAULTS / "original-punctuation.csv", "--no-final-stop", *BILSTM)
    assert "Added 0 items for the task word" in cli("prepare", "--from", FAULTS / "original-punctuation.csv").stdout
