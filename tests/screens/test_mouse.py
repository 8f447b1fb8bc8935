"""A click does what its key does, a drag marks or copies text, and the wheel scrolls."""

import pytest

from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from tests.support.simulated import stored
from tests.support.sittings import annotating


@pytest.fixture
def round_of(simulated_study):
    studies = []

    def start(size=(80, 24), **options):
        studies.append(Study.open(simulated_study(**options)))
        return annotating(studies[-1], size=size)

    yield start
    for study in studies:
        study.db.close()


def test_clicks_tick_untick_and_save(round_of):
    app = round_of()
    for words in ("word2", "word5", "word7", "word5", "enter save", "n none"):
        app.click(words)
    assert [(j.outcome, j.ticked) for j in stored(app.study.path)] == [("answered", ["word2", "word7"]), ("none", [])]


def test_a_double_click_answers_one_item(round_of):
    app = round_of(mode="first")
    app.click("word2")
    app.click("word2", after=0.1)
    assert len(stored(app.study.path)) == 1
    app.click("word2")
    assert [each.ticked for each in stored(app.study.path)] == [["word2"], ["word2"]]


def test_a_double_click_in_the_palette_does_not_answer_the_item_beneath(round_of):
    app = round_of(mode="first")
    app.press("<ctrl+p>theme")
    app.click("Theme: light")
    app.click("word2", after=0.3)
    assert app.app.theme == "light" and not stored(app.study.path)


def test_a_click_in_the_list_of_answers_opens_that_answer(round_of):
    app = round_of()
    app.press("1<enter>2<enter>3<enter>/")
    assert "2 [x] word1" in app.click("Sentence 2")


def test_a_click_does_not_discard_what_is_being_typed(round_of):
    app = round_of()
    app.press("town")
    assert "You are still typing" in app.click("word2")
    app.press("<enter><enter>")
    assert [each.accepted for each in stored(app.study.path)] == [["own"]]


def test_a_click_on_an_earlier_answer_opens_it(round_of):
    app = round_of(size=(160, 50))
    app.press("1<enter>2<enter>3<enter>")
    app.click("word1  Sentence 2")
    app.press("9<enter>")
    changed = [(each.revision, each.ticked) for each in stored(app.study.path) if each.edit]
    assert changed == [(2, ["word1", "word8"])]


def test_the_wheel_scrolls_a_long_text(round_of):
    app = round_of(texts=["It ___ " + " ".join(f"part{number}" for number in range(90)) + " ends."])
    assert "ends." not in app.text
    for _ in range(5):
        app.wheel_down("part")
    assert "ends." in app.text and not stored(app.study.path)


def test_dragging_over_the_text_copies_it_and_ticks_nothing(round_of):
    app = round_of()
    app.drag("Sentence", " has a")
    assert app.app.clipboard.strip() == "Sentence 1"
    app.drag("word1", "word3")
    assert "[x]" not in app.text


def test_dragging_marks_an_entity(label, write, open_app):
    types = write("types.txt", "PER\nLOC\n")
    label("--task", "entities", "--labels", types, content="We met Ada van Brook in Leeds", name="in.txt")
    app = open_app()
    app.drag("Brook", "Ada")
    app.click("1 PER")
    app.click("Leeds")
    app.click("2 LOC")
    app.click("enter save")
    (settled,) = LabellingState(app.study).settled.values()
    assert settled.answer.text() == "Ada van Brook (PER), Leeds (LOC)"
