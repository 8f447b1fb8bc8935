"""A round of a lab's own labels, when those change; and its list of answers and its notes."""

import re

import pytest

from cp_tui.study.rounds import items
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.review import ReviewScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.simulated import judge

pytestmark = pytest.mark.slow
ROWS = tickets.rows(("",))[:60]


@pytest.fixture
def app(cli, write, home):
    """Someone has judged 24 of a frozen round's items, each with its known label."""
    labels = write("labels.txt", tickets.LABELS)
    cli("prepare", "--from", write("in.csv", tickets.table(ROWS)), "--labels", labels, "--freeze")
    with Study.open(home / "study.db") as study:
        task = items.first_task(study)
        judge(study, "a", 24, task, lambda draft, _: draft.ticked.add(dict(ROWS)[draft.query.text]))
        yield Driven(study, RoundScreen(RoundSitting(study, task, "a")))


def counts(cli):
    return {each["name"]: each["judged"] for each in cli.json("labels")["labels"]}


def test_changes_withdraw_calibrations_keep_answers_and_ask_again(cli, app, tmp_path):
    cli("recalibrate", "--target", "acceptable")
    before = counts(cli)
    assert "withdrawn" not in cli("labels", "--rename", "code_7", "pets").stderr
    said = cli("labels", "--merge", "cooking", "weather", "--remove", "lost_card").stderr
    assert "Calibrations withdrawn, since they were made for the old labels: 1, 2." in " ".join(said.split())
    assert counts(cli) == {"weather": before["weather"] + before["cooking"], "pets": before["code_7"]}
    assert "The labels have changed" in app.press("") and "Please look again" in app.press("<enter>")
    for _ in range(before["lost_card"]):
        assert dict(ROWS)[app.first.view.draft.query.text] == "lost_card"
        app.press("4<enter>")
    assert "25 of 60" in app.text and counts(cli)["pets"] == before["code_7"] + before["lost_card"]

    cli("labels", "--add", "cards", "--description", "a lost or stolen bank card")
    assert re.search(r"5 \[ \] cards", app.press("") + app.press("<enter>")) and app.first.view.draft.is_second_look
    for command in (
        ["recalibrate", "--target", "acceptable"],
        ["compare-models"],
        ["status"],
        ["export", tmp_path / "all.csv"],
    ):
        cli(*command)
    found = cli.json("fill", "I lost my card", "--confidence", "99.9%", "--target", "acceptable")
    assert "lost_card" not in str(found) and "cards" in str(found)


def test_the_list_finds_and_changes_an_answer_and_a_note_reaches_review(cli, app, tmp_path):
    before = counts(cli)
    assert re.search(rf" {before['weather']} of 24\n Your answers", app.press("/label:weather"))
    app.press("<enter>munsure<enter>23<enter><escape><escape>")
    assert counts(cli)["weather"] == before["weather"] - 1 and "25 of 60" in app.text
    review = Driven(app.study, ReviewScreen(RoundReview(app.study, items.first_task(app.study), "lead")))
    assert "a noted: unsure" in review.text and re.search(" 24 of 24\n Everyone's answers", review.press("/"))
    cli("export", "--labelled", out := tmp_path / "out.csv")
    header, *rows = tickets.read(out)
    assert [note for row in rows if (note := row[header.index("label_note")])] == ["unsure"]
