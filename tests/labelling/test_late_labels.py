"""An answer says nothing about a label that could not be given, so a certificate must test it."""

import pytest

from cp_tui.annotation.answers import OneLabel
from cp_tui.annotation.opinions import LEARNING
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import Waiting
from tests.support import tickets
from tests.support.treebank import sit, work

ROWS = tickets.rows()
# The late label is about nothing that the encoder can see, so no second look will find its rows.
LATE = {text for number, (text, _) in enumerate(ROWS) if number % 7 == 0}
TRUTH = {text: "late" if text in LATE else label for text, label in ROWS}


def truly(draft):
    return TRUTH[draft.query.text]


def as_before(draft):
    return dict(ROWS)[draft.query.text]


@pytest.fixture
def answered_early(cli, table, opened):
    """Most rows are answered, and only then is the label added. Returns the file."""
    file = table("--no-tune")
    sitting = sit(study := opened(), "ada")
    with study.writing():
        for unit in range(280):
            sitting.record(sitting.draft_of(Waiting(unit, LEARNING, {})), OneLabel(ROWS[unit][1]))
    cli("labels", "--add", "late")
    return file


def exported(cli, tmp_path):
    cli("export", "--labelled", out := tmp_path / "out.csv")
    return {row[0]: (row[2], row[3]) for row in tickets.read(out)[1:]}


def test_for_recall_such_a_row_is_unread(cli, answered_early, opened, status, tmp_path):
    cli("label", answered_early, "--find", "late", "--recall", "90%")
    work(sit(study := opened(), "ada"), answer=truly)
    found = {text for text, (label, _) in exported(cli, tmp_path).items() if label == "late"}
    assert status()["certified"] and len(found) / len(LATE) >= status()["certificate"]["recall"] >= 0.9
    counts = cli.json("compare-models")["prisma"]
    read = [each for each in LabellingState(study).distinct.values() if each.by.additions]
    assert (counts["screened"], counts["not_read"]) == (len(read), len(ROWS) - len(read))


def test_a_find_is_confirmed_if_a_label_has_split_from_it(cli, answered_early, opened, status, tmp_path):
    cli("label", answered_early, "--find", "weather", "--recall", "80%")
    work(sit(opened(), "ada"), answer=truly)
    found = [text for text, (label, _) in exported(cli, tmp_path).items() if label == "weather"]
    assert {TRUTH[text] for text in found} == {"weather"} and status()["found"] == len(found)


def test_the_bound_on_errors_covers_it(cli, answered_early, opened, status, tmp_path):
    """The late label is overlooked until the freeze, so the model does not expect it anywhere."""
    cli("label", answered_early, "--error", "5%")
    work(
        sitting := sit(opened(), "bo"),
        until="sampling",
        answer=lambda draft: None if draft.query.text in LATE else truly(draft),
    )
    work(sitting, answer=truly)
    labels, found = exported(cli, tmp_path), status()["certificate"]
    assert sum(label != TRUTH[text] for text, (label, _) in labels.items()) <= found["most_wrong"] == 18
    assert "or from before a label was added" in found["text"]


def test_where_the_label_changes_little_the_earlier_answers_stand(cli, answered_early, opened, status, tmp_path):
    asked = work(sit(study := opened(), "ada"), answer=as_before)
    assert status()["certified"] and len(asked) < 150
    earlier = [ROWS[unit] for unit, each in LabellingState(study).distinct.items() if each.predates_a_label]
    labels = exported(cli, tmp_path)
    assert len(earlier) > 150 and all(labels[text] == (label, "person") for text, label in earlier)


def test_if_their_author_is_excluded_they_are_asked_again(cli, answered_early, opened, status, tmp_path):
    work(sitting := sit(opened(), "bo"), answer=as_before)
    cli("annotators", "--exclude", "ada")
    assert not status()["certified"]
    work(sitting, answer=as_before)
    assert status()["certified"] and all(label for label, _ in exported(cli, tmp_path).values())
