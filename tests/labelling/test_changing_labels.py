"""`labels` on a table that is being labelled: at each stage, under open screens, and across copies."""

import re

import pytest

from cp_tui import read_judgments
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage import backups
from tests.support import tickets
from tests.support.treebank import sit, take_turns, work

TRUTH = dict(tickets.rows())
WITHOUT_WEATHER = tickets.LABELS.replace("weather\n", "other\n")


def truly(draft):
    return TRUTH[draft.query.text]


def exported(cli, tmp_path, *flags):
    cli("export", "--labelled", out := tmp_path / "out.csv", *flags)
    header, *rows = tickets.read(out)
    return [dict(zip(header, row, strict=True)) for row in rows]


def listed(cli):
    return {each["name"]: each for each in cli.json("labels")["labels"]}


def test_an_added_label_is_looked_for_among_skipped_and_answered_rows_and_then_learned(
    cli, table, opened, status, tmp_path, home
):
    file = table(labels=WITHOUT_WEATHER)
    stand_in = lambda draft: (None if draft.unit % 2 else "other") if truly(draft) == "weather" else truly(draft)  # noqa: E731
    asked = work(sitting := sit(opened(), "a"), answer=stand_in, most=39)
    lacking = {draft.unit for draft in asked if truly(draft) == "weather"}
    assert (
        len(lacking) > 3 and "second look" in cli("labels", "--add", "weather", "--description", "rain or sun").stderr
    )
    assert len(backups.listed(home / "study.db", "before-change")) == 1 and sitting.next().is_second_look
    assert lacking <= {draft.unit for draft in work(sitting, answer=truly) if draft.is_second_look}

    assert sum(row["label"] != row["label_in_file"] for row in exported(cli, tmp_path)) <= 36
    assert (status()["conflicts"], listed(cli)["other"]["judged"], listed(cli)["weather"]["key"]) == (0, 0, "5")
    assert re.search(
        "'weather' was added after 39 answers.* Of the 39 rows answered before", status()["certificate"]["text"]
    )
    assert "has this corpus already" in cli("label", file, "--labels", tmp_path / "labels.txt").stderr
    cli("simulate", file, "--labels", tmp_path / "labels.txt")


@pytest.mark.parametrize("overlap", [1, 2])
def test_a_merge_after_the_freeze_keeps_the_certificate_and_a_removal_needs_a_new_attempt(
    cli, table, status, tmp_path, home, overlap
):
    cli("simulate", file := table("--overlap", overlap, "--no-tune"), "--slips", "3%")
    before, answers, counts = status()["certificate"], read_judgments(home / "study.db", history=True), listed(cli)
    cli("labels", "--merge", "cooking", "weather")
    after = status()["certificate"]
    assert (after["after_cut"], after["confidence"]) == (before["after_cut"], 0.95) and "was merged into" in after[
        "text"
    ]
    assert after["sampled_errors"] <= before["sampled_errors"]
    assert listed(cli)["weather"]["judged"] == counts["weather"]["judged"] + counts["cooking"]["judged"]
    assert {row["label"] for row in exported(cli, tmp_path)} == {"lost_card", "weather", "code_7"}

    assert "any certificate is withdrawn" in " ".join(cli("labels", "--remove", "code_7").stderr.split())
    assert (status()["stage"], status()["attempt"]) == ("learning", 2)
    assert "code_7" not in {row["label"] for row in exported(cli, tmp_path)}
    assert [row["ticked"] for row in read_judgments(home / "study.db", history=True)] == [
        row["ticked"] for row in answers
    ]
    file.write_text(file.read_text().replace("code_7", "lost_card"))
    cli("simulate", file)
    assert status()["certified"] and status()["certificate"]["attempts"] == 2
    assert sum(row["label"] != "lost_card" for row in exported(cli, tmp_path) if row["label_in_file"] == "code_7") <= 36


def test_a_removed_labels_rows_are_asked_again_even_of_the_same_two_people(cli, table, opened):
    table("--overlap", 2, "--pilot", 12)
    for name in "ab":
        pilot = work(sitting := sit(study := opened(), name), answer=truly, most=12)
        sitting.close()
    cli("labels", "--remove", gone := truly(pilot[0]))
    other = next(label for label in tickets.TOPICS if label != gone)
    asked = take_turns(study, dict.fromkeys("ab", lambda draft: other if truly(draft) == gone else truly(draft)))
    assert {draft.unit for _, draft in asked if draft.is_second_look} == {
        each.unit for each in pilot if truly(each) == gone
    }
    assert LabellingState(study).progress.stage == "finished"


def test_an_open_screen_is_told_and_no_digit_moves(cli, table, open_app):
    table("--suggest")
    app = open_app()
    rows = lambda: re.findall(r"^.(\d) (\w+)", app.text, re.MULTILINE)  # noqa: E731
    assert len({tuple(rows()) for digit in "121212" if app.press(digit)}) == 1
    cli("labels", "--remove", "lost_card", "--rename", "code_7", "pets")
    app.key_arrived("1", 10**9)
    assert "has just been removed" in app.text
    app._clock = 2 * 10**9
    assert "The labels have changed" in app.press("") and "'code_7' was renamed 'pets'" in app.press("22")
    assert "answered 6" in app.press("<enter>") and rows() == [("2", "weather"), ("3", "cooking"), ("4", "pets")]
    assert "Saved: pets" in app.press("4")


def test_a_label_that_is_named_by_a_digit_has_that_key(cli, table, open_app):
    table(labels="unsure\n0\texclude\n1\tinclude\n")
    assert {name: each["key"] for name, each in listed(cli).items()} == {"unsure": "2", "0": "0", "1": "1"}
    assert "Saved: 1 " in (app := open_app()).press("1") and "Saved: 0 " in app.press("0")


def test_a_labels_file_may_give_keys_which_work_whatever_is_listed(cli, table, open_app, write):
    table(labels=tickets.LABELS + "".join(f"topic {n}\n" for n in range(12)) + "zebra\t\tZ\nyak\tan animal\t2\n")
    assert [listed(cli)[name]["key"] for name in ("zebra", "yak", "weather")] == ["z", "2", None]
    app = open_app()
    assert "Saved: zebra" in app.press("z") and "Saved: yak" in app.press("2")
    assert "already that of 'a'" in cli.refuses(
        "label", write("x.csv", "text\nx"), "--labels", write("l.txt", "a\t\t1\nb\t\t1")
    )


def test_a_copy_may_lack_changes_but_not_bring_its_own(cli, table, opened, status, tmp_path):
    table()
    cli("backup", copy := tmp_path / "copy.db")
    work(sit(opened(copy), "b"), answer=lambda _: "cooking", most=5)
    cli("labels", "--merge", "cooking", "weather")
    cli("labels", "--remove", "code_7", "--study", copy)
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    assert "changed in the copy, and not here: 'code_7' was removed" in cli.refuses("import", export)
    cli("labels", "--remove", "code_7")
    cli("import", export)
    assert {name: each["judged"] for name, each in listed(cli).items()} == {"lost_card": 0, "weather": 5}
    cli("export", export)
    cli("import", export, "--study", third := tmp_path / "third.db")
    assert cli.json("labels", "--study", third) == cli.json("labels")


def test_an_old_study_with_other_labels_is_tested_and_learns_the_new_one(cli, table, write, status, tmp_path, home):
    cli("simulate", table(rows=[row for row in tickets.rows() if row[1] != "weather"], labels=WITHOUT_WEATHER))
    new, file = ("--study", tmp_path / "new.db"), write("new.csv", tickets.table(tickets.rows(("So ", "Hi, ", "Um, "))))
    said = cli(
        "label",
        file,
        "--labels",
        write("new.txt", tickets.LABELS),
        "--models",
        home / "study.db",
        "--error",
        "10%",
        *new,
    )
    assert "never seen weather" in said.stderr and "weather" in {row["label"] for row in exported(cli, tmp_path, *new)}
    cli("simulate", file, *new)
    assert (
        status(*new)["judged"] < 200
        and sum(row["label"] != row["label_in_file"] for row in exported(cli, tmp_path, *new)) <= 36
    )


def test_identical_texts_are_asked_once_and_share_their_label_unless_a_shown_column_differs(
    cli, table, opened, status, tmp_path
):
    rows = [(text, label, "post") for text, label in tickets.rows(("",))]
    rows = [
        *rows,
        *[(f" {text} ", *rest) for text, *rest in rows],
        *[(text, label, "phone") for text, label, _ in rows[:9]],
    ]
    file = table("--show", "Channel", "--error", "1%", rows=rows, header=("text", "label", "channel"))
    asked = work(sit(opened(), "a"), answer=lambda draft: list(tickets.TOPICS)[draft.unit % 4])
    assert (
        len(asked) == len({(draft.query.text, *draft.display.beside) for draft in asked}) == status()["opinions"] > 125
    )
    found = exported(cli, tmp_path)
    assert [row["label"] for row in found[:120]] == [row["label"] for row in found[120:240]]
    assert "The rows hold 129 distinct texts" in status()["certificate"]["text"] and status()["judged"] > 240
    assert "would change which rows do" in cli.refuses("label", file, "--show", "label")
    assert "no column 'date' to show" in cli.refuses("label", file, "--show", "date")


def test_an_audit_asks_about_a_text_that_its_file_labels_in_two_ways(cli, table, opened, tmp_path):
    table("--check", "--error", "30%", rows=[*tickets.rows(), (tickets.rows()[7][0], "weather")])
    work(sit(opened(), "a"), answer=truly)
    assert {row["label"] for row in exported(cli, tmp_path) if row["text"] == tickets.rows()[7][0]} == {"cooking"}


def test_tags_are_listed_but_cannot_change(cli, label):
    label()
    assert len(listed(cli)) == 17 and "a fixed set" in cli.refuses("labels", "--add", "THING")


def test_with_two_opinions_answers_from_before_an_added_label_settle_nothing(cli, table, write, status, tmp_path):
    cli("simulate", table("--overlap", 2, "--error", "2%", rows=(rows := tickets.rows(("",)))))
    cli("labels", "--add", "code_9")
    truth = [(text, "code_9" if number % 7 == 3 else label) for number, (text, label) in enumerate(rows)]
    cli("simulate", write("truth.csv", tickets.table(truth)))
    assert status()["certified"] and status()["agreement"]["observed"] == 1
    beside_truth = zip(exported(cli, tmp_path), truth, strict=True)
    settled = [(row["label"], label) for row, (_, label) in beside_truth if row["label_settled"] == "true"]
    assert all(given == label for given, label in settled) and ("code_9", "code_9") in settled


def test_a_later_answer_from_a_copy_without_an_added_label_gives_way(cli, table, opened, status, tmp_path):
    table()
    cli("backup", copy := tmp_path / "copy.db")
    cli("labels", "--add", "fraud")
    work(sitting := sit(opened(), "a"), answer=lambda _: "fraud", most=4)
    work(sit(opened(copy), "b"), answer=truly, most=6)
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    cli("import", export)
    assert (listed(cli)["fraud"]["judged"], status()["conflicts"], status()["judged"]) == (4, 0, 6)
    work(sitting, answer=truly)
    assert "'fraud' was added" in status()["certificate"]["text"]
