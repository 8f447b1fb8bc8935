"""The list of answers, notes, and a screen for long texts."""

import re

import pytest

from cp_tui import CpTuiError, read_judgments
from cp_tui.annotation.answers import FLAGGED
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.tui.screens.review import ReviewScreen
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.treebank import column, save, sit, take_turns, true_tag, work

TRUTH = dict(tickets.rows())


def truly(draft):
    return TRUTH[draft.query.text]


def reviewing(study, name):
    return Driven(study, ReviewScreen(CorpusReview(study, corpus.require(study), name)))


def count_on(screen):
    return int(re.search(r"(\d+) of \d+\n (Your|Everyone's) answers", screen)[1])


def text_on(app):
    text = app.front.view.draft.query.text
    assert text in app.text
    return text


def test_an_early_answer_is_found_and_changed_and_the_work_goes_on(table, opened, open_app):
    table()
    first, *others = work(sitting := sit(study := opened(), "a"), answer=truly, most=30)
    sitting.close()
    app = open_app()
    waiting = text_on(app)
    assert count_on(app.press("/")) == 30 and count_on(app.press(f"row-{first.unit + 1}")) == 1
    assert "30 back" in app.press("<enter>") and f"You said: {truly(first)}" in app.text
    app.press("4")
    assert text_on(app) == waiting
    assert LabellingState(study).settled[first.unit].answer.text() == "code_7"

    wanted = [each for each in others if truly(each) == "cooking" and "the" in each.query.text]
    assert count_on(app.press("/THE label:cook")) == len(wanted) > 1
    assert count_on(app.press("<enter>1")) == len(wanted) - 1, "a longer list comes back"
    assert "Which label" in app.press("<escape><escape>")


def test_notes_and_filters_reach_review_and_exports_and_an_annotator_sees_only_their_own(
    cli, table, opened, open_app, status, tmp_path, home
):
    table()
    work(sitting := sit(study := opened(), "b"), answer=truly, most=4)
    sitting.save(sitting.next(), FLAGGED)
    sitting.close()
    app = open_app()
    assert "note is saved" in app.press("m=odd [one]<enter>") and "Your note: =odd [one]" in app.press("m")
    app.press("<escape><escape>1s2")
    assert [count_on(app.press(keys)) for keys in ("/", "<tab>", "<tab>", "<tab>")] == [3, 1, 1, 0]

    review = reviewing(study, "lead")
    assert status()["to_review"] == 2 and "a noted: =odd [one]" in review.text + review.press("s")
    assert [count_on(review.press(keys)) for keys in ("/", "by:b", " is:flag", "<ctrl+u>odd")] == [8, 5, 1, 1]
    review.press("<enter>3")
    assert status()["to_review"] == 1
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert [(row[2], row[5]) for row in tickets.read(out)[1:] if row[5]] == [("cooking", "'=odd [one]")]
    assert [
        (row["annotator"], row["note"]) for row in read_judgments(home / "study.db", history=True) if row["note"]
    ] == [("a", "=odd [one]")]


def test_the_doubted_list_has_the_slips_first_and_is_closed_while_sampling(table, opened, open_app, status):
    table()
    wrong = lambda draft: "weather" if truly(draft) != "weather" else "cooking"  # noqa: E731
    sitting = sit(opened(), "a")
    work(sitting, answer=truly, most=70)
    slips = {draft.query.text for draft in work(sitting, answer=wrong, most=2)}
    sitting.close()
    app = open_app()
    app.press("/" + "<tab>" * 4)
    first_rows = app.text.partition("Chance")[2].splitlines()[1:4]
    assert all(text in "".join(first_rows) for text in slips)
    work(sitting, answer=truly, until="sampling")
    assert "closed until the sample is complete" in app.press("") and count_on(app.text) == 0


def test_whoever_has_seen_answers_in_review_gives_no_blind_one_afterwards(cli, label, opened, status):
    label("--overlap", 2, "--pilot", 4, "--error", "10%", sentences=30)
    for name, tag in (("a", "X"), ("b", "SYM")):
        pilot = work(sitting := sit(study := opened(), name), answer=lambda _, tag=tag: tag, most=4)
        sitting.close()
    reviewing(study, "c").press("s"), reviewing(study, "b").press("sss")
    with pytest.raises(CpTuiError, match="seen your colleagues"):
        save(sitting, sitting.revisit(1), "X")
    asked = take_turns(study, {"a": true_tag, "b": true_tag, "c": true_tag})
    assert {each.unit for each in pilot} - {each.unit for name, each in asked if name == "c"} == {
        pilot[0].unit,
        pilot[1].unit,
    }
    assert "only `cp-tui review`" in sitting.why_no_doubts


def test_a_reviewer_who_annotates_does_not_see_a_lone_opinion(label, opened):
    label("--overlap", 2)
    for name in "ab":
        work(sitting := sit(study := opened(), name), most=3)
        sitting.close()
    review = reviewing(study, "a")
    assert review.press("/").count("(hidden)") == 3 and "stay hidden" in review.press("<enter>")
    assert count_on(review.press("by:b label:")) == 0 and "(hidden)" not in reviewing(study, "lead").press("/")


def test_the_count_on_screen_does_not_tell_whether_two_people_agree(label, opened, open_app):
    label("--overlap", 2, "--error", "10%", sentences=40)
    take_turns(opened(), {"a": true_tag})
    app, counts = open_app("b"), set()
    for keys in ("1", *(f"u{digit}" for digit in "23456789")):
        counts.add(app.press(keys).splitlines()[0].partition("sampling")[2].partition("left")[0])
    assert len(counts) == 1 and re.search(r"\d", counts.pop())


def test_an_excluded_persons_frozen_labels_are_withheld_and_asked_again(cli, label, opened, status, tmp_path):
    label("--overlap", 2, "--error", "20%", sentences=40)
    sitting = sit(study := opened(), "z")
    theirs = {draft.unit for draft in work(sitting, answer=lambda _: "X", most=5)}
    sitting.close()
    take_turns(study, {"a": true_tag}, until="sampling")
    cli("annotators", "--exclude", "z")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert {column(out)[unit] for unit in theirs} == {"_"}
    assert theirs <= {draft.unit for _, draft in take_turns(study, dict.fromkeys("ab", true_tag))}
    assert "excluded 1 annotator with 5 answers, 1 of them after" in status()["certificate"]["text"]


def test_a_long_text_takes_the_spare_room_with_its_line_breaks_and_columns(table, open_app):
    text = "\r\n".join(f"Line {number} of it." for number in range(30))
    table(
        "--show",
        "title",
        rows=[(f"{text} {n}", "A [title]") for n in range(3)],
        header=("text", "Title"),
        labels="yes\nno\n",
    )
    app = open_app()
    assert "Title: A [title]" in app.text and "\nLine 0 of it.\nLine 1 of it." in app.text
    assert "Line 10 of" in app.text and "Line 29 of" not in app.text and "pgdn" in app.text
    assert "Line 29 of" in app.press("<pagedown><pagedown>")


def test_the_help_has_markdown_guidelines_and_the_leads_examples(cli, table, opened, open_app, write):
    table()
    app = open_app()
    text = text_on(app)
    app.press("3")
    reviewing(opened(), "lead").press("/<enter>+")
    cli("labels", "--example", "weather", "It pours.")
    cli("configure", "--guidelines", write("g.md", "## Rules\n* Be **quick** <b>\x1b[2J\n\nOne\nTwo"))
    app.resize(80, 90)
    shown = app.press("").replace("\n", "") + app.press("?")
    assert re.search(r"• Be quick <b>\\x1b\[2J *\n *\n One *\n Two", shown) and "##" not in shown
    assert (
        re.search(rf"3 cooking +food and recipes\n +For example: {text}", shown) and "For example: It pours." in shown
    )


def test_the_chosen_answer_in_the_list_stands_out_without_colour(label, opened, open_app, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    label()
    for tag in ("INTJ", "SCONJ"):
        work(sitting := sit(opened(), "a"), answer=lambda _, tag=tag: tag, most=1)
        sitting.close()
    app = open_app()
    for keys, chosen in (("/", "SCONJ"), ("<down>", "INTJ")):
        app.press(keys)
        assert [tag for tag in ("INTJ", "SCONJ") if app.style_at(tag).reverse] == [chosen]


def test_the_reviews_list_shows_who_differs(label, opened):
    label("--pilot", 2)
    for name, tag in (("ann", "X"), ("bob", "SYM")):
        work(sit(study := opened(), name), answer=lambda _, tag=tag: tag, most=2)
    review = reviewing(study, "lead")
    assert "SYM / X" in review.press("/") and count_on(review.press("by:bob label:sym")) == 2
    assert count_on(review.press("<ctrl+w>label:x")) == 0
