"""The question that a model gets is the one that the user wrote."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cp_tui import CpTuiError
from cp_tui.tasks import POS_VISIBLE, SPAN, WORD
from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.text.marks import with_final_blank
from cp_tui.text.query import BLANK, Query
from cp_tui.text.slurs import is_slur, masked
from cp_tui.text.splitting import sentence_bounds

FAULTS = Path(__file__).parent.parent / "data" / "faults"
TEA = "She stirred her tea with a [BLANK]."


def lines(name):
    return (FAULTS / name).read_text().splitlines()


def sentences(text, task=WORD, **options):
    return [question.query.marked_text for question in task.scope.questions(text, **options)]


def tagged(text):
    return [q.query.tokens[token] for q in POS_VISIBLE.scope.questions(text) for token in q.query.asked]


@pytest.mark.parametrize("line", lines("abbreviations.txt"))
def test_an_abbreviation_or_a_cry_ends_no_sentence(line):
    assert sentences(line) == [line.replace("___", BLANK)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i can't afford ___. yeah so it's twenty ___ miles", ["i can't afford ___.", "yeah so it's twenty ___ miles"]),
        ("«The door is ___.» Then she opened the ___.", ['"The door is ___."', "Then she opened the ___."]),
        ('He said "It is ___. We left." ___ came.', ['He said "It is ___.', "___ came."]),
        ("We saw the U.S. The ___ was big.", ["The ___ was big."]),
    ],
)
def test_where_sentences_do_end(text, expected):
    assert sentences(text) == [each.replace("___", BLANK) for each in expected]


def test_a_long_text_is_divided_as_its_parts_are():
    assert sentences("Dr. Lee saw a ___ today. " * 1_000) == ["Dr. Lee saw a [BLANK] today."] * 1_000


@pytest.mark.parametrize(
    "line",
    [*lines("near-blanks.txt")[:7], *lines("invisible-and-markup.txt")[:2], lines("blank-inside-word.txt")[4]]
    + [f"She stirred her <i>tea</i> with a {mark}." for mark in ("[___]", "__2__", "[[spoon]]", "{blank}", "-----")]
    + [
        f"She stirred her tea with a {mark}." for mark in ("(___)", "___ (1)", "___[1]", r"\_\_\_", "BLANK", "<u> </u>")
    ],
)
def test_any_way_of_writing_a_blank(line):
    assert sentences(line) == [TEA]


def test_half_of_a_mark_is_refused():
    with pytest.raises(CpTuiError, match="half of a mark"):
        sentences("A [[cat sat.")


@pytest.mark.parametrize("line", [*lines("blank-inside-word.txt")[:4], "A well-[[known]] fact.", "Two ___(s)."])
def test_a_blank_that_is_part_of_a_word_has_no_guarantee(line):
    for task in (WORD, SPAN):
        ((doubt,),) = map(task.scope.doubts, task.scope.questions(line))
        assert "part of a word" in doubt


def test_a_final_blank_ends_its_sentence_unless_told_otherwise():
    (assumed,), (left_open,) = (WORD.scope.questions(TEA[:-1], final_stop=stop) for stop in (True, False))
    assert (assumed.query, assumed.stop_assumed, WORD.scope.doubts(assumed)) == (Query.from_text(TEA), True, [""])
    assert left_open.query.text == TEA[:-1] and "breaks off" in WORD.scope.doubts(left_open)[0]
    assert sentences('She said "we need a ___"') == ['She said "we need a [BLANK]."']


def test_every_word_is_tagged_or_exactly_the_marked_one():
    assert [tagged(line) for line in lines("pos-visible.txt")] == [
        ["I", "can't", "believe", "it's", "John's", "well-known", "dog"],
        ["He", "paid", "$3.50", "for", "12", "eggs", "in", "the", "U.S.", "on", "Monday"],
        *(["known"], ["Ph.D."], ["boys'"], ["wouldn't"], ["New", "York"], ["The", "program", "works"]),
    ]
    assert tagged("Fill in the [[blank]].") == ["blank"] and tagged("Take a [[train,]] then.") == ["train"]


@pytest.mark.parametrize(
    ("task", "text", "reason"),
    [
        (WORD, "It was ___.", "under 4 words"),
        (WORD, "SHE TOOK THE ___ HOME.", "capitals"),
        (WORD, "Она взяла свой ___ домой.", "another script"),
        (WORD, "It cost us all of $___ then.", "numbers"),
        (WORD, "so " * 200 + "it ___ then.", "so long"),
        (SPAN, "Go ___ ___.", "under 4 words"),
        (POS_VISIBLE, "It is a well-[[known]] fact here.", "whole words"),
        (POS_VISIBLE, "We ate all of the [[12]] eggs.", "whole words"),
    ],
)
def test_a_question_unlike_those_calibrated_says_how(task, text, reason):
    ((doubt,),) = map(task.scope.doubts, task.scope.questions(text))
    assert reason in doubt


WORDS = st.one_of(
    st.text("abcdefghlmnpstéñжकि", min_size=1, max_size=7).filter(lambda word: word[0].isalpha()),
    st.sampled_from(["Mr.", "Ph.D.", "can't", "well-known", "3.50", "U.S.", "The", "blank", "mask", "etc.", "boys'"]),
)
GAPS = st.sampled_from(
    [" ", "  ", ", ", ". ", "? ", '" ', ' "', " (", ") ", "\u200b ", "\xa0", " -- ", "; ", '!" ', "\n"]
)
TEXTS = st.lists(st.tuples(WORDS, GAPS), min_size=1, max_size=25)


def letters(text):
    return [character for character in text if character.isalnum()]


@given(TEXTS, st.data())
def test_the_marked_word_is_the_one_asked_about(pairs, data):
    place = data.draw(st.integers(0, len(pairs) - 1))
    text = "".join((f"[[{word}]]" if n == place else word) + gap for n, (word, gap) in enumerate(pairs))
    assert tagged(text) == [pairs[place][0]]
    (hidden,) = WORD.scope.questions(text)
    before, after = hidden.query.text.split(BLANK)
    assert "".join(letters("".join(word for word, _ in pairs[:place]))).endswith("".join(letters(before)))
    assert "".join(letters("".join(word for word, _ in pairs[place + 1 :]))).startswith("".join(letters(after)))


@given(TEXTS)
def test_reading_never_loses_or_invents_a_word(pairs):
    whole = Query.from_text("".join(word + gap for word, gap in pairs))
    read = [word for first, end in sentence_bounds(whole) for word in whole.excerpt(first, end).words]
    assert [letters(word) for word in read if letters(word)] == [letters(word) for word, _ in pairs]
    assert not whole.asked


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((each, ["teeth"]) for each in ("Teeth.", ' "teeth"! ', "teeth%0A", '{"Q0":"teeth"}', "tee\xadth…")),
        *((each, ["coat", "hat"]) for each in ("coat, hat", "Coat/hat.", "coat;\nhat, coat", '["coat", "hat"]')),
        *((each, []) for each in ("{}", "No Response", "N/A", "?", "---", "I don’t know.")),
        *((each, [each]) for each in ("none", "na", "u.s.", "boys'", "1,000", "1/2", "5%", "ice cream", "x-ray")),
    ],
)
def test_the_answers_in_what_someone_wrote(written, expected):
    assert WORD.labels.answers(written) == expected


def test_tags_as_answers_and_as_offered():
    assert [BROWN_TAGS.answers(written) for written in (",", "nn, vbd.", "''")] == [[","], ["NN", "VBD"], ["''"]]
    assert "NIL" not in BROWN_TAGS.matching("nil") + BROWN_TAGS.matching("untagged")
    examples = " ".join(map(BROWN_TAGS.explain, BROWN_TAGS.ids)).lower().replace(",", "").split()
    assert not any(map(is_slur, examples)) and "af" not in examples


def test_slurs_are_matched_by_whole_words():
    assert masked("the japs") == "the ***" and is_slur("negroes")
    assert not any(map(is_slur, ["japan", "spices", "raccoon", "about", "crazy", "spade", "homogeneous"]))


@pytest.mark.parametrize("text", ["It rose by ___ % last year.", "He is #___ on the list.", "Stir it with a s _ _ _."])
def test_a_sign_or_a_cue_beside_a_blank_voids_the_guarantee(text):
    (question,) = WORD.scope.questions(text)
    assert WORD.scope.doubts(question)[0].startswith("not calibrated")


def test_fragments():
    assert {with_final_blank(f"Tea with a{end}") for end in ("", "...", " …", " ___")} == {"Tea with a ___"}
    assert with_final_blank("She saw Dr.") == "She saw Dr. ___"
    with pytest.raises(CpTuiError, match="finished already"):
        with_final_blank("Tea with a spoon.")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("#N/A", []),
        ("#NAME?", []),
        ("-99", []),
        ("w/o", ["w/o"]),
        ("bill (maybe)", ["bill"]),
        ("1/2", ["1/2"]),
        ("<b>cat</b>&nbsp;", ["cat"]),
    ],
)
def test_codes_and_remarks_are_no_words(written, meant):
    assert WORD.labels.answers(written) == meant
