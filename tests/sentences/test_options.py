"""The next sentence, and a lab's own multiple choice, with the shipped BERT."""

import json
from collections import Counter

import pytest

import cp_tui
from cp_tui import CpTuiError
from cp_tui.corpora import BROWN, examples
from cp_tui.sets.preparing import sampling
from cp_tui.study.rounds import items, reviews
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import NEXT_SENTENCE, WORD
from cp_tui.tasks.next_sentence import Options
from cp_tui.tui.screens.review import ReviewScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven

BERT = ("--task", "next-sentence", "--models", "bert")
KETTLE = ["She put the kettle on.", "The court was adjourned.", "The water soon boiled.", "He hit a home run."]


def words_of(screen):
    return " ".join(screen.split())


def test_the_successor_stands_anywhere_among_others_of_its_document(corpus):
    drawn, every = examples.first(400, NEXT_SENTENCE, BROWN.splits().test), BROWN.sentences()
    for each in drawn:
        assert each.query.options[int(each.answers[0]) - 1] == every[each.sentence.number + 1].query().text
        assert {every[number].document for number in each.beside} == {each.sentence.document}
        assert len(set(each.query.parts)) == 5
    assert all(70 < count < 130 for count in Counter(each.answers for each in drawn).values())


def test_no_option_or_passage_shows_another_tasks_sentence(cli, corpus, home):
    cli("prepare", "--items", 300, "--models", "bilstm")
    with Study.open(home / "study.db") as study:
        blanks = items.of_task(study, WORD)
        drawn = sampling.from_corpus(study, NEXT_SENTENCE, 500, study.settings)
    whole = {item.query.rewritten([item.original]).lower() for item in blanks}
    assert not whole & {part.lower() for item in drawn for part in item.query.parts}
    near = {(item.document, item.place + step) for item in blanks for step in (-1, 1)}
    assert not near & {(item.document, item.place) for item in drawn}


@pytest.mark.slow
def test_an_options_place_does_not_matter():
    text, *options = KETTLE
    one, other = cp_tui.fill(
        [KETTLE, " ||| ".join([text, *options[::-1]])], task="next-sentence", models=["bert"], score=["1", "3"]
    )
    first, second = (
        [each["probability"] for each in found["blanks"][0]["sets"]["bert"]["scored"]] for found in (one, other)
    )
    assert first == pytest.approx(second[::-1], abs=1e-4) and "only for 4 options" in one["blanks"][0]["reason"]


@pytest.mark.slow
def test_options_that_a_user_chose_get_no_guarantee_from_brown():
    options = [f"The {noun} was on the table." for noun in ("cup", "pot", "milk", "bread")]
    (found,) = cp_tui.fill([("She put the kettle on.", *options)], task="next-sentence", models=["bert"])
    assert not found["blanks"][0]["guaranteed"] and "options that you chose" in found["blanks"][0]["reason"]


@pytest.mark.slow
def test_own_items_wrap_take_several_ticks_and_reach_review(cli, write, home):
    long = [" ".join(f"option{n}word{k}" for k in range(30)) for n in range(4)]
    lines = [{"text": KETTLE[0], "options": KETTLE[1:], "answer": "B"}, {"text": "Then [b]what?", "options": long}]
    for line in lines:
        cli("prepare", *BERT, "--from", write("own.jsonl", json.dumps(line)), "--overlap", 2)
    with Study.open(home / "study.db") as study:
        app = Driven(study, RoundScreen(RoundSitting(study, NEXT_SENTENCE, "ada")))
        shown = app.press("<enter>")
        assert f"2 [ ] {KETTLE[2]}" in shown and "no guarantee" in shown and "4 [ ]" not in shown
        assert "Saved: 2, 3" in app.press("234<enter>") and "pgdn" in app.text
        assert f"last item: 2: {KETTLE[2]}" in app.press("r")
        app.press("<pagedown><pagedown>")
        assert all(word in app.everything_drawn for option in long for word in option.split())
        assert max(map(len, app.text.splitlines())) <= 80 and len(app.text.split("\n")) == 24
        assert "Saved: 1" in Driven(study, RoundScreen(RoundSitting(study, NEXT_SENTENCE, "bob"))).press(
            "<enter>tcourt<enter><enter>"
        )
        shown = Driven(study, ReviewScreen(reviews.RoundReview(study, NEXT_SENTENCE, "lead"))).text
        assert f"{KETTLE[2]} the known answer yes: ada no: bob" in words_of(shown)
    assert cp_tui.read_judgments(home / "study.db")[0]["options"] == KETTLE[1:]
    cli("export", copy := home / "copy.jsonl")
    cli("import", copy, "--study", home / "copy.db")
    assert cp_tui.read_judgments(home / "copy.db") == cp_tui.read_judgments(home / "study.db")


def test_a_trial_shows_every_option_in_every_arm(cli, corpus, home):
    assert "a list of 4 tells nothing" in cli.refuses("prepare", *BERT, "--items", 3, "--trial", "--top-k", 4)
    cli("prepare", *BERT, "--items", 3, "--trial", "--top-k", 2)
    with Study.open(home / "study.db") as study:
        app = Driven(study, RoundScreen(RoundSitting(study, NEXT_SENTENCE, "ada")))
        app.press("<enter>")
        for item in items.of_task(study, NEXT_SENTENCE):
            assert all(part in words_of(app.text) for part in item.query.parts)
            app.press(f"{item.original}<enter>")
    (found,) = cli.json("compare-models")["trials"]
    assert [arm["accuracy"] for arm in found["arms"]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("written", "meant"), [("2", "2"), ("b", "2"), ("(C)", "3"), ("yes, SIR", "1"), ("option 3", "3"), ("1, 2", "1 2")]
)
def test_an_answer_is_a_number_a_letter_or_the_text(written, meant):
    assert Options(["Yes, sir", "No", "Maybe"]).answers(written) == meant.split()


@pytest.mark.parametrize(
    ("written", "said"), [("1", "could mean option 1 or 2"), ("0", "counting from 1"), ("d", "none of the 3")]
)
def test_an_unclear_answer_is_refused(written, said):
    with pytest.raises(CpTuiError, match=said):
        Options(["5", "1", "7"]).read(written)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("text,option1\nHi.,One\n", "line 2: an item needs 2 to 9 options"),
        ("text,A,B,C\nHi.,One,,Three\n", "line 2: the option2 is empty"),
        ("text,option_1,option 2\nHi.,One,One\n", "'One' appears twice"),
        ("text,ending0,ending1\nHi.,One,Two\n", "numbered from 1 to 9"),
    ],
)
def test_a_bad_file(cli, write, content, said):
    assert said in cli.refuses("prepare", *BERT, "--from", write("own.csv", content))
