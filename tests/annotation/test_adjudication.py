"""How two blind opinions, a third and a review settle a unit."""

import pytest

from cp_tui.annotation.adjudication import adjudicate
from cp_tui.annotation.answers import FLAGGED, SKIPPED, OneLabel
from cp_tui.annotation.opinions import PILOT, REVIEW, Opinion, settle

A, B, C = map(OneLabel, "abc")


def said(*answers):
    return [Opinion(f"person {number}", answer) for number, answer in enumerate(answers)]


REVIEWED = [*said(A, B), Opinion("lead", B, REVIEW)]


@pytest.mark.parametrize(
    ("history", "answer", "needs", "disputed"),
    [
        (said(A), A, 1, False),
        (said(A, A, B), A, 0, False),
        (said(A, B), A, 1, True),
        (said(A, B, B), B, 0, False),
        (said(A, B, C), C, 0, True),
        (said(SKIPPED, B), B, 1, True),
        (said(SKIPPED, FLAGGED), SKIPPED, 0, False),
        ([*said(A), Opinion("person 0", A, edit=True)], A, 1, False),
        ([*said(A, A), Opinion("person 0", B, edit=True)], B, 1, True),
        (REVIEWED, B, 0, False),
        ([*REVIEWED, Opinion("person 0", B, edit=True)], B, 0, False),
        ([*REVIEWED, Opinion("person 1", C, edit=True)], A, 1, True),
    ],
)
def test_what_stands_and_what_is_still_needed(history, answer, needs, disputed):
    found = adjudicate(history)
    assert (found.answer, found.needs, found.disputed) == (answer, needs, disputed)


def test_with_one_opinion_a_pilots_commonest_answer_stands():
    assert settle([Opinion(name, answer, PILOT) for name, answer in zip("xyz", (A, A, B), strict=True)]).answer == A
