"""What a sentence's context holds, and what it must never hold."""

from hypothesis import given
from hypothesis import strategies as st

from cp_tui.sets.own_items.contexts import Frames
from cp_tui.study.rounds.items import Item
from cp_tui.tasks import WORD
from cp_tui.text.documents import RunningText
from cp_tui.text.query import BLANK, Query

SENTENCES = st.lists(st.lists(st.sampled_from(["a", "cat", "Dogs", "don't", ","]), min_size=1, max_size=50), min_size=2)


@given(SENTENCES, st.data())
def test_a_context_is_the_nearest_text_and_ignores_its_own_sentence(sentences, data):
    place = data.draw(st.integers(0, len(sentences) - 1))
    other = [*sentences[:place], ["secret"] * len(sentences[place]), *sentences[place + 1 :]]
    context, again = (RunningText([*map(Query.from_words, each)]).around(place) for each in (sentences, other))
    assert context == again
    earlier, later = (sum(part, []) for part in (sentences[:place], sentences[place + 1 :]))
    before, after = context.before.split(), context.after.split()
    assert (before, after) == (earlier[len(earlier) - len(before) :], later[: len(after)])
    assert len(before) + len(after) == min(60, len(earlier) + len(later))
    assert len(before) >= min(40, len(earlier)) and len(after) >= min(20, len(later))
    assert context.counts.get("dogs", 0) == (earlier + later).count("Dogs")


def contexts(text):
    return [question.query.context for question in WORD.scope.questions(text, context=True)]


def test_a_marked_word_is_in_no_context():
    first, second = contexts("The [[walrus]] slept on the ice. It woke at [[dawn]], and swam.")
    assert (first.after, second.before) == (f"It woke at {BLANK}, and swam.", f"The {BLANK} slept on the ice.")
    assert {"walrus", "dawn"}.isdisjoint(first.counts | second.counts)


def test_only_the_middle_of_a_long_text_counts_as_a_document():
    asked, filler = "The dog ___ at the moon. ", "Nobody in the town could sleep. " * 200
    assert contexts(asked) == [None]
    assert [each.extent for each in contexts(asked + filler + asked + filler + asked)] == [
        "passage",
        "document",
        "passage",
    ]
    assert [each.extent for each in contexts(filler[:960] + asked + filler[:960])] == ["passage"]


def test_a_frame_with_no_two_words_in_a_row_is_hidden_in_a_passage():
    frames = Frames([Item("uid", "word", "test", "own", None, "dog", Query.from_text("The ___ barked."))])
    assert frames.side("At night the dog barked again.")[0].text == f"At night the {BLANK} barked again."
