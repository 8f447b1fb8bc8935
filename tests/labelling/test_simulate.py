"""`simulate` with votes and slips, in parts, and beside people."""

import pytest

from cp_tui import read_judgments
from tests.support import tickets, treebank
from tests.support.treebank import column, sit


def history(study):
    rows = read_judgments(study, history=True)
    return sorted((row["item"], row["annotator"], *row["ticked"], *row["typed"]) for row in rows)


def test_a_run_in_parts_gives_the_same_answers_as_a_whole_one(cli, label, status, home, tmp_path):
    flags = ("--error", "10%", "--overlap", 2, "--pilot", 10, "--seed", 0)
    file = label(*flags, sentences=50)
    label(*flags, "--study", whole := tmp_path / "whole.db", sentences=50)
    cli("simulate", file, "--slips", "10%", "--study", whole)
    for total in (7, 47, 87):
        cli("simulate", file, "--slips", "0.1", "--stop-after", total - status()["opinions"])
        assert status()["opinions"] == total
    cli("simulate", file, "--slips", "10%")
    assert history(home / "study.db") == history(whole) and status()["certified"]
    words = column(file, "FORM")
    slips = [tag != treebank.tag_of(words[int(item[5:]) - 1]) for item, _, tag in history(whole)]
    assert 0.05 < sum(slips) / len(slips) < 0.15

    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert set(column(out, "MISC")) == {"LabelSimulated=Yes|LabelledBy=person", "LabelledBy=model"}
    assert "from 0 to 100%" in cli.refuses("simulate", file, "--slips", "5")


def test_a_texts_opinions_are_its_votes_in_order(cli, models, write, home, tmp_path):
    rows, names = tickets.rows(("",))[:60], list(tickets.TOPICS)
    votes = {text: [label, names[number % 4], label] for number, (text, label) in enumerate(rows)}
    table = [(text, f"worker {turn}", given[turn]) for turn in range(3) for text, given in votes.items()]
    labels = write("labels.txt", tickets.LABELS)
    cli(
        "label",
        write("texts.csv", tickets.table(rows)),
        "--labels",
        labels,
        "--models",
        "bert",
        "--overlap",
        2,
        "--study",
        study := tmp_path / "votes.db",
    )
    cli("simulate", write("votes.csv", tickets.table(table, ("text", "annotator", "label"))), "--study", study)
    given = read_judgments(study, history=True)
    turns = {"(simulated)": 0, "(simulated 2)": 1, "(simulated 3)": 2}
    assert {row["annotator"] for row in given} == set(turns)
    assert all(row["ticked"] == [votes[row["text"]][turns[row["annotator"]]]] for row in given)
    cli("export", "--labelled", out := tmp_path / "out.csv", "--study", study)
    header, *exported = tickets.read(out)
    assert header[2:7] == ["label", "labelled_by", "label_confidence", "label_note", "label_simulated"]
    assert header[7:] == ["label_opinions", "label_settled"]
    assert all((row[3], row[6]) in (("person", "true"), ("model", "false")) for row in exported)


@pytest.mark.parametrize("flags", [[], ["--pilot", 5]])
def test_an_open_screen_stops_it_before_any_answer(cli, label, screen, status, flags):
    file = label(*flags)
    screen(introduction=False).wait_for("What to judge")
    assert "Nothing was changed" in cli.refuses("simulate", file) and status()["opinions"] == 0
    cli("backup", copy := file.with_name("copy.db"))
    cli("simulate", file, "--stop-after", 3, "--study", copy)


def test_a_screen_that_opens_meanwhile_does_not_stop_it(cli, label, opened, status, monkeypatch):
    file, late = label("--error", "10%", sentences=40), []
    monkeypatch.setattr(
        "cp_tui.labelling.simulation.simulating.say", lambda *_, **__: late.append(sit(opened(), "a").next())
    )
    cli("simulate", file)
    assert any(late) and status()["certified"]
