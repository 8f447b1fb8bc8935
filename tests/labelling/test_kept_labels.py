"""Labels that exist already: `label --keep-labels`, `import` of a colleague's sheet, and the export's last columns."""

import getpass
import json

import pytest

import cp_tui
from cp_tui.annotation.answers import OneLabel
from cp_tui.labelling.keeping import brought, choosing, matching
from cp_tui.study.labelling import opinions
from cp_tui.study.labelling.progress import LabellingState
from tests.support import tickets, treebank
from tests.support.treebank import save, sit, take_turns, true_tag, work

ROWS = tickets.rows(("",))
KEPT = 30
PARTLY = [(text, label if number < KEPT else "") for number, (text, label) in enumerate(ROWS)]


def answers(study):
    """Each unit's latest answer and its author."""
    return {each.unit: (each.answer.text(), each.annotator) for each in opinions.history(study)}


def sheet(write, rows, header=("text", "label"), name="sheet.csv"):
    return write(name, tickets.table(rows, header))


def partly_tagged(sentences, tagged):
    bare, whole = (treebank.text(sentences, tag=tag).split("\n\n") for tag in (lambda _: "_", treebank.tag_of))
    return "\n\n".join([*whole[:tagged], *bare[tagged:]])


def test_kept_rows_are_never_asked_and_the_certificate_counts_them(cli, table, write, opened, status):
    table("--keep-labels", "--annotator", "ada", rows=PARTLY)
    assert answers(opened()) == {unit: (label, "ada") for unit, (_, label) in enumerate(ROWS[:KEPT])}
    assert LabellingState(opened()).asked, "there is work from the start"
    cli("simulate", sheet(write, ROWS))
    assert all(each.unit >= KEPT for each in opinions.history(opened()) if each.annotator != "ada")
    found = status()
    text, chosen = found["certificate"]["text"], len(ROWS) - found["certificate"]["pool"] - KEPT
    assert found["certified"] and found["kept"] == KEPT
    assert f"For {KEPT} rows, labels from a file were kept" in text and "The kept labels were not checked," in text
    assert f"it chose {chosen} rows" in text


def test_kept_labels_save_work_and_the_bound_holds(cli, label, opened, tmp_path):
    asked = []
    for flags in ([], ["--keep-labels"]):
        label("--error", "2%", *flags, "--study", path := tmp_path / f"{len(asked)}.db", content=partly_tagged(100, 30))
        asked.append(len(work(sit(opened(path), "a"))))
    cli("export", "--labelled", out := tmp_path / "out.conllu", "--study", path)
    truth = map(treebank.tag_of, treebank.column(out, "FORM"))
    assert asked[1] < asked[0] and sum(map(str.__ne__, treebank.column(out), truth)) <= 20


def test_more_labels_in_the_same_file_are_added_and_none_twice(cli, table, opened):
    table("--keep-labels", rows=PARTLY)
    table("--keep-labels", rows=[*ROWS[:40], *PARTLY[40:]])
    table("--keep-labels", rows=PARTLY)
    assert sorted(each.unit for each in opinions.history(opened())) == list(range(40))
    assert {name for _, name in answers(opened()).values()} == {getpass.getuser()}


def test_only_what_a_person_gave_is_kept(table, opened):
    header = ("text", "label", "labelled_by", "label_confidence", "label_simulated", "label_opinions", "label_settled")
    marks = [
        ("person", "", "false", "1", "true"),
        ("", "", "FALSE", "0", "FALSE"),  # An excluded person's row came out empty, and was filled in.
        ("model", "0.9", "false", "0", "false"),
        ("file", "0.9", "false", "0", "false"),
        ("", "0.9", "false", "0", "false"),
        ("gpt-4", "", "", "", ""),
        ("person", "", "TRUE", "1", "true"),
        ("person", "", "false", "1", "false"),
    ]
    rows = [(*row, *each) for row, each in zip(ROWS, marks, strict=False)]
    table("--keep-labels", rows=[*rows, *PARTLY[KEPT:]], header=header)
    assert answers(opened()).keys() == {0, 1}


def test_an_export_gives_back_no_simulated_or_excluded_answer(cli, table, write, opened, tmp_path):
    table("--keep-labels", "--annotator", "ada", rows=PARTLY)
    cli("simulate", sheet(write, ROWS))
    cli("export", "--labelled", out := tmp_path / "out.xlsx")
    cli("label", out, "--keep-labels", "--study", other := tmp_path / "other.db")
    assert answers(opened(other)).keys() == set(range(KEPT))
    cli("annotators", "--exclude", "ada")
    before = answers(opened())
    said = cli("import", out, "--annotator", "bo").stdout
    table("--keep-labels", rows=PARTLY)
    assert answers(opened()) == before and choosing.EXCLUDED in said and brought.FROM_A_SIMULATION in said


def test_a_column_beside_an_exports_labels_is_a_persons(cli, table, write, opened):
    table(rows=ROWS)
    rows = [(*ROWS[0], "model", "weather"), (*ROWS[1], "model", "")]
    cli(
        "import",
        sheet(write, rows, ("text", "label", "labelled_by", "Bo")),
        "--columns",
        "label=Bo",
        "--annotator",
        "bo",
    )
    assert answers(opened()) == {0: ("weather", "bo")}


def test_a_sheet_may_be_reordered_partial_and_edited(cli, table, write, opened):
    table("--keep-labels", "--annotator", "ada", rows=PARTLY)
    rows = [
        (ROWS[50][0], " Weather "),
        (f" {ROWS[40][0]} ", "cooking"),
        (ROWS[41][0] + " or so", "cooking"),
        (ROWS[42][0], "wether"),
        (ROWS[43][0], ""),
        (ROWS[0][0], "weather"),
        (ROWS[44][0], "weather"),
        (ROWS[44][0], "cooking"),
    ]
    file, before = sheet(write, rows), answers(opened())
    assert (
        "Would keep 2" in cli("import", file, "--annotator", "bo", "--dry-run").stdout and answers(opened()) == before
    )
    said = cli("import", file, "--annotator", "bo").stdout
    assert answers(opened()) == before | {50: ("weather", "bo"), 40: ("cooking", "bo")}
    for reason in (
        f"(line 4): {matching.UNKNOWN_TEXT}",
        "(line 5): 'wether' is not one of the 4 labels. The nearest is weather.",
        f"(line 7): {choosing.ANSWERED}",
        f"(lines 8, 9): {choosing.CONFLICTING}",
    ):
        assert reason in said
    cli("import", file, "--annotator", "BO")
    assert len(list(opinions.history(opened()))) == KEPT + 2


def test_a_spreadsheets_own_changes_do_not_hide_a_row(cli, table, write, opened):
    table(rows=[('it\'s "wet"', ""), ("-5 degrees", ""), *ROWS])
    cli("import", sheet(write, [("'-5 degrees", "weather"), ("it’s “wet”", "cooking")]), "--annotator", "bo")
    assert answers(opened()) == {0: ("cooking", "bo"), 1: ("weather", "bo")}


def test_a_correction_counts_and_the_older_sheet_does_not_undo_it(cli, table, write, opened):
    table(rows=ROWS)
    for label in ("weather", "cooking", "weather"):
        cli("import", sheet(write, [(ROWS[0][0], "bo", label)], ("text", "annotator", "answer")))
    assert [(it.answer.text(), it.edit) for it in opinions.history(opened())] == [("weather", False), ("cooking", True)]


def test_shown_columns_tell_equal_texts_apart(cli, table, write, opened):
    header = ("text", "label", "shop")
    table("--show", "shop", rows=[*((*row, "a") for row in ROWS), (*ROWS[0], "b")], header=header)
    assert matching.AMBIGUOUS in cli("import", sheet(write, ROWS[:2])).stdout
    cli("import", sheet(write, [(*ROWS[0], "b")], header))
    assert answers(opened()).keys() == {1, len(ROWS)}


def test_a_sheet_from_before_a_label_was_added_is_not_kept(cli, table, write, opened):
    table(rows=ROWS)
    cli("labels", "--add", "pets")
    cli("import", file := sheet(write, ROWS[:3]), "--labels", write("old.txt", tickets.LABELS))
    assert not answers(opened())
    cli("import", file, "--labels", write("new.txt", f"{tickets.LABELS}pets\n"))
    assert [each.needs for each in LabellingState(opened()).settled.values()] == [0, 0, 0]


def test_an_audited_file_cannot_be_imported_as_its_own_answers(cli, table, write, opened):
    table("--check", rows=ROWS)
    cli("import", sheet(write, [(ROWS[0][0], "weather"), *ROWS[1:]]))
    assert answers(opened()).keys() == {0}
    cli("import", sheet(write, ROWS[1:2], ("text", "bo")), "--columns", "label=bo")
    assert answers(opened()).keys() == {0, 1}
    nested = write("nested.jsonl", json.dumps({"text": ROWS[2][0], "label": [ROWS[2][1]]}))
    cli("import", nested, "--columns", "label=label.0")
    cli("import", sheet(write, ROWS[2:3], ("text", "label_in_file")), "--columns", "label=label_in_file")
    assert answers(opened()).keys() == {0, 1}
    cli("import", sheet(write, ROWS[2:3], ("text", "cy")), "--columns", "answer=cy")
    assert answers(opened()).keys() == {0, 1, 2}


@pytest.mark.parametrize("overlap", [1, 2])
def test_after_the_freeze_the_sample_and_the_pool_are_untouched(cli, label, write, opened, status, overlap):
    file = label("--error", "5%", "--overlap", overlap, sentences=60)
    take_turns(study := opened(), {"a": true_tag, "b": true_tag}, until="sampling")
    before = LabellingState(study)
    cli("import", file, "--annotator", "cy")
    after = LabellingState(study)
    kept = {unit for unit, (_, name) in answers(study).items() if name == "cy"}
    assert before.sampled and kept == set(range(600)) - before.sampled - before.settled.keys()
    assert after.asked.keys() == before.asked.keys()
    assert (after.freeze.pool, after.freeze.sample) == (before.freeze.pool, before.freeze.sample)
    take_turns(study, {"a": true_tag, "b": true_tag, "d": true_tag})
    assert f"{len(kept)} of them after the freeze" in status()["certificate"]["text"]


def test_a_copy_cannot_bring_a_files_labels_into_the_sample(cli, label, opened, tmp_path):
    file = label("--error", "5%", sentences=60)
    cli("backup", copy := tmp_path / "copy.db")
    cli("import", file, "--annotator", "cy", "--study", copy)
    cli("export", merged := tmp_path / "copy.jsonl", "--study", copy)
    work(sit(opened(), "a"), until="sampling")
    assert "this study's sample" in cli.refuses("import", merged)


def test_whoever_gave_the_first_opinion_does_not_give_the_second(cli, label, write, opened, status):
    label("--keep-labels", "--annotator", "a", "--overlap", 2, "--error", "5%", content=partly_tagged(40, 20))
    assert "--annotator" in cli.refuses("import", write("whole.conllu", treebank.text(40)))
    assert choosing.NOT_FIRST in cli("import", write("same.conllu", partly_tagged(40, 20)), "--annotator", "b").stdout
    asked = take_turns(opened(), {"a": true_tag, "b": true_tag, "c": true_tag})
    seconds = [(name, draft) for name, draft in asked if draft.unit < 200]
    assert seconds and all(name != "a" and len(draft.candidates) == 9 for name, draft in seconds)
    assert f"except that {len(seconds)} had another opinion" in status()["certificate"]["text"]
    assert status()["certified"]


def test_with_a_chosen_seed_the_sample_depends_on_what_was_kept(cli, label, write, opened, tmp_path):
    seeds = []
    for tagged in (5, 6):
        label("--seed", 1, "--error", "5%", "--study", path := tmp_path / f"{tagged}.db", sentences=40)
        cli("import", write("part.conllu", partly_tagged(40, tagged)), "--study", path)
        work(sit(study := opened(path), "a"), until="sampling")
        seeds.append(LabellingState(study).freeze.seed)
    assert seeds[0] != seeds[1]


def test_an_exported_treebank_gives_only_peoples_tags(cli, label, opened, tmp_path):
    label(sentences=20)
    asked = work(sit(opened(), "a"), most=5)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    cli("label", out, "--keep-labels", "--models", "guesser", "--study", other := tmp_path / "other.db")
    assert answers(opened(other)).keys() == {each.unit for each in asked}


@pytest.mark.parametrize("flag", ["--check", "--keep-labels"])
def test_the_list_of_labels_may_come_from_the_file(cli, write, opened, flag):
    rows = [(text, ["10", "2.0", "Other", "other", "Other", "NA"][number % 6]) for number, (text, _) in enumerate(ROWS)]
    said = cli("label", file := sheet(write, rows), flag).stderr
    assert LabellingState(opened()).labelling.task.labels.ids == ["2", "10", "Other"]
    assert said.index("2 (20), 10 (20), Other (60)") < said.index("Read 120 rows")
    cli("label", file, flag)


def test_a_list_that_cannot_be_meant_is_refused(cli, write):
    assert "1 different label" in cli.refuses("label", sheet(write, ROWS[:2]), "--keep-labels")
    assert "--several" in cli.refuses("label", sheet(write, [("one", "a|b"), ("two", "a")]), "--keep-labels")
    assert "Give one" in cli.refuses("label", sheet(write, ROWS), "--keep-labels", "--check")


def test_with_several_labels_an_empty_cell_is_no_answer(table, opened):
    rows = [(ROWS[0][0], "weather|cooking", ""), (ROWS[1][0], "", "person"), *PARTLY[KEPT:]]
    table("--keep-labels", "--several", rows=rows, header=("text", "label", "labelled_by"))
    assert {unit: text for unit, (text, _) in answers(opened()).items()} == {0: "cooking, weather", 1: "none fits"}


def test_the_export_says_how_each_row_was_settled(cli, table, opened, tmp_path):
    table("--keep-labels", "--annotator", "ada", "--overlap", 2, rows=PARTLY)
    for name, unit, label in (("bo", 0, "lost_card"), ("bo", 1, "weather"), ("bo", 2, "weather"), ("cy", 2, "weather")):
        sitting = sit(opened(), name)
        sitting.record(sitting._draft(unit, "checking", {}), OneLabel(label))
    found = [(row["label_opinions"], row["label_settled"]) for row in cp_tui.labelled()]
    assert [*found[:4], found[-1]] == [(2, True), (2, False), (3, True), (1, False), (0, False)]


def test_a_skip_is_no_answer_in_the_export_and_a_sheet_may_fill_it(cli, table, write, opened):
    table(rows=ROWS)
    sitting = sit(opened(), "ada")
    save(sitting, draft := sitting.next(), None)
    assert (cp_tui.labelled()[draft.unit]["label_opinions"], cp_tui.labelled()[draft.unit]["label_settled"]) == (
        0,
        False,
    )
    cli("import", sheet(write, [ROWS[draft.unit]]), "--annotator", "bo")
    assert (cp_tui.labelled()[draft.unit]["label_opinions"], cp_tui.labelled()[draft.unit]["label_settled"]) == (
        1,
        True,
    )


@pytest.mark.slow
def test_python_keeps_labels_too():
    rows = [{"text": text, "label": label or None} for text, label in PARTLY]
    found = cp_tui.label(rows, keep_labels=True, annotator="ada")["labelling"]
    assert (found["kept"], [each["name"] for each in found["annotators"]]) == (KEPT, ["ada"])


@pytest.mark.slow
def test_entities_and_their_types_are_kept(cli, write, opened, tmp_path):
    def lines(*records):
        return write("texts.jsonl", "".join(json.dumps(each) + "\n" for each in records))

    marked = {"text": "Ada left. It rained.", "spans": [{"start": 0, "end": 3, "label": "PER"}]}
    unread = [{"text": f"Bo sold {count} hats.", "spans": []} for count in range(12)]
    cli("label", lines(marked, *unread), "--task", "entities", "--keep-labels", "--annotator", "ada")
    assert answers(opened()) == {0: ("Ada (PER)", "ada"), 1: ("no entities", "ada")}
    cli("import", lines(unread[0], {"text": unread[1]["text"]}), "--annotator", "bo")
    cli("import", write("more.iob2", "Bo B-PER\nsold O\n2 O\nhats O\n. O\n"), "--annotator", "bo")
    assert [answers(opened()).get(unit) for unit in (2, 3, 4)] == [("no entities", "bo"), None, ("Bo (PER)", "bo")]
    cli("export", "--labelled", out := tmp_path / "out.jsonl")
    found = [(it["label_opinions"], it["label_settled"]) for it in map(json.loads, out.read_text().splitlines())]
    assert found[:3] == [(1, True), (1, True), (0, False)]
    cli("import", out)
    assert len(answers(opened())) == 4


@pytest.mark.slow
def test_answers_to_questions_are_kept(cli, write, opened, tmp_path):
    known = ["Ada", "(no answer)", "", ""]
    rows = [(f"Who baked loaf {number}?", "Ada baked them.", words) for number, words in enumerate(known)]
    cli("label", sheet(write, rows, ("question", "context", "answer")), "--task", "answers", "--keep-labels")
    cli("export", "--labelled", out := tmp_path / "out.json")
    cli("import", out)
    assert {unit: text for unit, (text, _) in answers(opened()).items()} == {0: "Ada", 1: "no answer"}
    asked = json.loads(out.read_text())["data"][0]["paragraphs"][0]["qas"]
    assert [(it["label_opinions"], it["label_settled"]) for it in asked] == [(1, True)] * 2 + [(0, False)] * 2
