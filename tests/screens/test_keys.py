"""What each key of a round does, under Pilot and over a real study file."""

import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.rounds import reviews
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.review import ReviewScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge, stored


@pytest.fixture
def annotate():
    """Opens the annotation page, and gets past the introduction."""
    with ExitStack() as stack:

        def start(path, mode=None, name="ada"):
            study = stack.enter_context(Study.open(path))
            app = Driven(study, RoundScreen(RoundSitting(study, WORD, name, mode)))
            stack.callback(app.close)
            if "What to judge" in app.text:
                app.press("<enter>")
            return app

        yield start


def test_every_way_of_answering_is_stored_with_what_was_shown(simulated_study, annotate):
    path = simulated_study()
    app = annotate(path)
    assert "[x]" not in app.text
    assert "Nothing is ticked" in app.press("<enter>")
    assert "Saved: word0, word1, word2." in app.press("1300<down><down> +<enter>")
    assert "Saved: none fits" in app.press("n")
    assert "Skipped" in app.press("s")
    assert "Flagged" in app.press("f")
    assert "Your own: nq su" in app.press("tNQ su<enter>")
    assert " 6 of 30" in app.press("<enter>")
    app.press("q")
    assert app.leaving
    saved = stored(path)
    assert [(j.outcome, j.ticked, j.typed, len(j.rejected)) for j in saved] == [
        ("answered", ["word0", "word1", "word2"], [], 7),
        ("none", [], [], 10),
        ("skipped", [], [], 0),
        ("flagged", [], [], 0),
        ("answered", [], ["nq su"], 10),
    ]
    first = saved[0]
    assert (first.annotator, first.shown["confidence"], len(first.shown["rows"])) == ("ada", 0.95, 10)
    assert first.seconds > 0
    assert set(first.shown["sets"]) == {"bilstm", "bert"}


def test_going_back_and_revealing(simulated_study, annotate):
    path = simulated_study()
    app = annotate(path)
    assert "no saved item" in app.press("r")
    assert "Sentence 3 " in app.press("1<enter>2<enter>5")
    text = app.press("uu")
    assert "Sentence 1 " in text and "1 [x] word0" in text
    assert "Sentence 2 " in app.press("<right>")
    text = app.press("3<enter>")
    assert "Sentence 3 " in text and "5 [x] word4" in text
    assert "for your last item: word7" in app.press("r")
    assert "kept but not counted" in app.press("u4<enter>")
    assert [j["ticked"] for j in read_judgments(path)] == [["word0"], ["word1", "word2"]]


@pytest.mark.parametrize(("mode", "key"), [("mark", "n"), ("mark", "s"), ("mark", "f"), ("first", "1"), ("first", " ")])
def test_a_held_key_answers_one_item_and_a_quick_repeat_is_kept(simulated_study, annotate, mode, key):
    path = simulated_study()
    app = annotate(path, mode)
    assert "A held key counts once" in app.press(key * 20, apart=0.02)
    assert len(stored(path)) == 1
    app.press(key * 3, apart=0.3)
    assert len(stored(path)) == 4


def test_first_mode_leaves_later_rows_unjudged(simulated_study, annotate):
    path = simulated_study()
    assert " 2 of 30" in annotate(path, "first").press("3")
    assert [(j.ticked, j.rejected) for j in stored(path)] == [(["word2"], ["word0", "word1"])]


def test_no_key_shows_a_candidate_before_the_blind_answer(simulated_study, annotate):
    path = simulated_study()
    app = annotate(path, "blind")
    assert "t type" in app.press("<escape><escape>")
    assert "Guess" in app.press("v1an+<down> tGuess")
    assert "Enter again" in app.press("<enter>")
    assert "word0" not in app.everything_drawn
    assert "word0" in app.press("<enter>")
    app.press("2<enter>")
    assert [(j.mode, j.unaided, j.ticked) for j in stored(path)] == [("blind", {"guess": 1.0}, ["word1"])]


def test_a_study_can_hide_the_models_and_show_its_guidelines(cli, simulated_study, annotate, write):
    path = simulated_study()
    cli("configure", "--hide-models", "--guidelines", write("rules.txt", "\ufeffNames [b]never[/x] fit.\r\n"))
    app = annotate(path)
    assert "Names [b]never[/x] fit." in app.press("?")
    app.press("<enter>")
    for key in "vao+-":
        app.front.tell("")
        assert "out of sight" in app.press(key)
    assert " 2 of 30" in app.press("1<enter>")
    assert not any(sign in app.everything_drawn for sign in ("BERT", "90%", "in set", "●"))
    assert stored(path)[0].shown["marks_visible"] is False


@pytest.mark.parametrize(
    ("mode", "keys", "footer"),
    [
        ("mark", "", "1-0 mark  enter save  n none  t type  s skip  u back  v sets  ? help  q quit"),
        ("first", "", "1-0 pick  n none  t type  s skip  u back  v sets  ? help  q quit  ^p commands"),
        ("blind", "", "enter answer  esc esc other keys  ^p commands"),
        ("blind", "<escape><escape>", "t type  s skip  f flag  m note  u back  / find  ? help  q quit  ^p commands"),
        ("mark", "t", "enter add  esc esc other keys  ^p commands"),
        ("mark", "v", "pgup pgdn page  / filter  + - confidence  v close  ^p commands"),
    ],
)
def test_the_footer_lists_the_keys_that_work(simulated_study, annotate, mode, keys, footer):
    assert annotate(simulated_study(), mode).press(keys).splitlines()[-1] == f" {footer}"


def test_the_help_and_the_guide_name_every_letter_key(simulated_study, annotate):
    with Study.open(path := simulated_study()) as study:
        study.db.execute("UPDATE items SET context = json_object('before', 'Once.', 'after', '', 'words', '')")
    app = annotate(path)
    letters = {key for key in app.front.active_bindings if len(key) == 1 and key.isalpha()}
    app.resize(80, 60)
    assert set(re.findall(r"^ ([a-z])  +\w", app.press("?"), re.MULTILINE)) == letters
    guide = (Path(__file__).parents[2] / "docs" / "annotate" / "annotators.md").read_text()
    assert letters <= set(re.findall("`([a-z])`", "".join(re.findall(r"^\|[^|]*\|", guide, re.MULTILINE))))


def test_the_sets_page_turns_to_its_last_member_and_filters(simulated_study, annotate):
    app = annotate(simulated_study(labels=60))
    first_page = app.press("+++v")
    size = int(re.search(r"BiLSTM: (\d+) words", first_page)[1])
    last_row = rf"^ +{size} +\S+ word{size - 1} "
    assert size > 24 and not re.search(last_row, first_page, re.MULTILINE)
    assert re.search(last_row, app.press("<pagedown>" * 9), re.MULTILINE)
    assert set(re.findall(r"word\d+", app.press("/word12<enter>"))) == {"word12"}


def test_the_end_of_the_queue_shows_the_effect_and_what_to_do(simulated_study, annotate):
    path = simulated_study(60)
    with Study.open(path) as study:
        judge(study, "ada", 59)
    app = annotate(path)
    assert " 60 of 60" in app.text
    text = app.press("1<enter>")
    assert all(part in text for part in ("do to the sets", "before", "BiLSTM", "Covered %", "n another round"))
    assert "Your earlier answer" in app.press("u")
    assert "The queue is finished" in app.press("2<enter>")
    assert stored(path)[-1].ticked == ["word0", "word1"]


def test_a_helpers_refusal_reaches_the_page_whole(simulated_study, annotate):
    text = " ".join(annotate(simulated_study(1)).press("1<enter>").split())
    assert "Too few judgments: a 90% set" in text and "`cp-tui annotate` collects them." in text
    assert "Error" not in text


def test_review_settles_without_touching_the_judgments(cli, simulated_study):
    path = simulated_study(2, overlap=2)
    with Study.open(path) as study:
        for name, row in (("ada", "word1"), ("bo", "word2")):
            judge(study, name, 2, answer=lambda draft, _, row=row: draft.ticked.add(row))
        before = stored(path)
        app = Driven(study, ReviewScreen(reviews.RoundReview(study, WORD, "ada")))
        assert "yes: ada   no: bo" in app.text
        assert "1 item left unsettled" in app.press("2tsqn<enter><enter>s")
        assert stored(path) == before
        assert [each.answer.labels for each in reviews.decisions(study).values()] == [("word2", "sqn")]
        assert study.value("SELECT count(*) FROM exposures WHERE annotator = 'ada'") == 2
    assert cli.json("status")["tasks"][0]["to_review"] == 1
