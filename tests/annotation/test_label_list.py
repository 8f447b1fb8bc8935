"""A list of labels through its changes, and what becomes of the opinions that used it."""

import pytest

from cp_tui import CpTuiError
from cp_tui.annotation.adjudication import adjudicate
from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.annotation.opinions import SECOND_LOOK, Opinion
from cp_tui.annotation.relabelling import still_standing
from cp_tui.labels.editing import Edits
from cp_tui.tasks.label_list import Label, LabelList

A, B, C = map(OneLabel, "abc")


def after(*edits, names="abc"):
    labels = LabelList([Label(name, name) for name in names])
    for each in edits:
        labels = labels.after(Edits(**each).changes(labels))
    return labels


def keys(labels):
    return {labels.name_of(label): labels.key_of(label) for label in labels.ids}


def test_each_label_keeps_its_digit_and_a_former_one_is_the_last_to_be_used_again():
    assert keys(after({"merge": [("a", "c")]}, {"add": ["d"], "rename": [("b", "x")]})) == {
        "x": "2",
        "c": "3",
        "d": "4",
    }
    assert keys(after({"remove": ["b"]}, {"add": ["x", "y", "z"]}, names="abcdefghi")).items() >= {
        ("x", "0"),
        ("y", "2"),
        ("z", ""),
    }
    assert keys(after({"key": [("a", "3"), ("b", "P")]})) == {"a": "3", "b": "p", "c": "1"}


def test_former_names_still_read_and_a_name_can_come_back():
    labels = after(
        {"rename": [("a", "x")]}, {"merge": [("x", "b")]}, {"merge": [("b", "c")], "add": ["d"]}, {"add": ["b"]}
    )
    assert [labels.read(name) for name in "axcb"] == ["c", "c", "c", "b (2)"] and labels.present("b") == "c"
    with pytest.raises(CpTuiError, match="has been removed"):
        after({"remove": ["a"]}).read("a")


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({"add": [" B "]}, "a label 'B' already"),
        ({"rename": [("a", "b")]}, "use --merge"),
        ({"add": [" "]}, "is empty"),
        ({"add": ["x\x07"]}, "control character"),
        ({"merge": [("a", "A")]}, "into itself"),
        ({"merge": [("a", "b")], "remove": ["a"]}, "It has become 'b'"),
        ({"remove": ["a", "b"]}, "would leave 1"),
        ({"remove": ["d"]}, "not one of the 3 labels"),
        ({"key": [("a", "q")]}, "the screen's own"),
        ({"description": "text"}, "goes with one --add"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(edits, said):
    with pytest.raises(CpTuiError, match=said):
        after(edits)


@pytest.mark.parametrize(
    ("history", "standing"),
    [
        ([Opinion("x", B), Opinion("y", B), Opinion("x", C, edit=True)], [("y", B)]),
        ([Opinion("x", A), Opinion("y", B)], [("x", B), ("y", B)]),
        ([Opinion("x", B), Opinion("y", B), Opinion("z", A, SECOND_LOOK)], [("z", B)]),
        ([Opinion("x", B), Opinion("z", SKIPPED, SECOND_LOOK)], [("x", B)]),
    ],
)
def test_what_stands_once_a_is_merged_into_b_and_c_is_removed(history, standing):
    labels = after({"add": ["d"], "merge": [("a", "b")], "remove": ["c"]})
    assert [(each.annotator, each.answer) for each in still_standing(history, labels.present)] == standing


def test_a_merge_does_not_settle_again_what_a_third_opinion_decided():
    history = [Opinion("x", A), Opinion("y", B), Opinion("z", C)]
    assert adjudicate(still_standing(history, after({"merge": [("a", "b")]}).present)).answer == C
