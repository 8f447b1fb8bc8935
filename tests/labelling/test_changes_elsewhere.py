"""A change that is made elsewhere wipes nothing on an open screen, and changes no key's meaning unseen."""

import time

import pytest

from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.tui.screens.review import ReviewScreen
from tests.support import tickets
from tests.support.driving import Driven

CHANGES = {
    "example": ["--example", "LOC", "Rome"],
    "key": ["--key", "PER", "2"],
    "describe": ["--describe", "LOC", "a place"],
    "rename": ["--rename", "LOC", "PLACE"],
    "merge": ["--merge", "ORG", "LOC"],
    "add": ["--add", "DATE"],
    "remove": ["--remove", "ORG"],
}
SENTENCES = "".join(f"Ada Brook left Leeds on day {number}.\n" for number in range(120))


@pytest.fixture
def entities(label, write):
    def start(*flags, content=SENTENCES):
        types = write("types.txt", "PER\nLOC\nORG\n")
        return label("--task", "entities", "--labels", types, "--no-suggest", *flags, content=content, name="in.txt")

    return start


def answers(study):
    return [each.answer.text() for each in LabellingState(study).distinct.values()]


def read_any_notice(app):
    """Returns whether there was one."""
    has_notice = "have changed" in app.press("")
    if has_notice:
        app.press("<enter>")
    return has_notice


def type_ahead(app, *keys):
    """These keys were all pressed before the screen had dealt with the first."""
    now = time.monotonic()
    for key in keys:
        app.key_arrived(key, now)
    return app.press("")


@pytest.mark.parametrize("change", CHANGES)
def test_marks_and_the_selection_outlive_every_change_of_the_labels(cli, entities, open_app, change):
    entities()
    app = open_app()
    unit = app.front.view.draft.unit
    app.press(">1<tab>")
    cli("labels", *CHANGES[change])
    assert read_any_notice(app) == (change != "example")
    assert "[Ada Brook]PER left »Leeds«" in app.text
    app.press("<enter>")
    assert LabellingState(app.study).distinct[unit].answer.text() == "Ada Brook (PER)"


def test_marks_follow_a_merge_and_lose_only_a_removed_type(cli, entities, open_app):
    entities()
    app = open_app()
    app.press("1<right>2<tab>3")
    cli("labels", "--add", "DATE", "--merge", "ORG", "LOC", "--remove", "PER")
    assert read_any_notice(app)
    app.press("<enter>")
    assert answers(app.study) == ["Brook (LOC), Leeds (LOC)"]


@pytest.mark.parametrize("change", ["example", "add"])
def test_a_change_to_an_earlier_answer_and_the_work_behind_it_both_stay(cli, entities, open_app, change):
    entities()
    app = open_app()
    app.press("1<enter><tab>1u<tab><tab>2")
    cli("labels", *CHANGES[change])
    read_any_notice(app)
    app.press("<enter><enter>")
    assert answers(app.study) == ["Ada (PER), Leeds (LOC)", "Brook (PER)"]


def test_typing_is_not_interrupted(cli, entities, open_app):
    entities()
    app = open_app()
    app.press("tle")
    cli("labels", *CHANGES["rename"])
    app.press("")
    assert "Jump to: leeds" in app.press("eds")
    assert "'LOC' was renamed" in app.press("<enter>") and "»Leeds«" in app.press("<enter>")


@pytest.mark.parametrize("change", ["example", "merge"])
def test_a_reviewers_marks_and_place_stay(cli, entities, open_app, opened, change):
    entities("--overlap", 2, "--pilot", 3)
    open_app("a").press("1<enter>" * 3)
    open_app("b").press("2<enter>" * 3)
    review = Driven(study := opened(), ReviewScreen(CorpusReview(study, corpus.require(study), "lead")))
    review.press("s>1")
    unit = review.front.view.draft.key
    cli("labels", *CHANGES[change])
    read_any_notice(review)
    assert "[Ada Brook]PER" in review.text and review.front.view.draft.key == unit


def test_ticks_stay_with_their_labels_when_the_keys_move(cli, table, open_app):
    table("--several")
    app = open_app()
    app.press("2")
    cli("labels", "--key", "weather", "1")
    assert "'weather' now has the key 1" in app.press("")
    app.press("<enter><enter>")
    assert answers(app.study) == ["weather"]


def test_keys_typed_ahead_of_a_new_key_or_new_terms_save_nothing(cli, table, open_app):
    file = table(rows=tickets.rows(("",)))
    app = open_app()
    cli("labels", "--key", "weather", "1")
    assert "The labels have changed" in type_ahead(app, "1", "enter", "1", "q")
    assert answers(app.study) == ["lost_card"] and not app.leaving
    app.press("<enter>")
    cli("label", file, "--suggest")
    app.app.gate._deaf_until = 0  # The person has paused.
    assert "terms have changed" in type_ahead(app, "1", "1", "enter", "2")
    assert answers(app.study) == ["lost_card", "weather"]


def test_the_list_of_answers_knows_a_label_that_was_just_added(cli, table, open_app):
    table(rows=tickets.rows(("",)))
    app = open_app()
    app.press("2")
    cli("labels", "--add", "sky", "--merge", "weather", "sky")
    assert "sky" in app.press("/")


def test_an_untouched_sentence_leaves_once_another_screen_has_answered_it(entities, open_app):
    entities("--pilot", 3)
    first, second = open_app(), open_app()
    first.press("1<enter>")
    assert "another screen" in second.press("") and "you have answered 1" in second.text
