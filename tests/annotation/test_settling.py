"""Answers, and how a unit's opinions become one."""

import json

import pytest

from cp_tui.annotation.answers import FLAGGED, NONE_FITS, SKIPPED, OneLabel, SeveralLabels, read_answer
from cp_tui.annotation.opinions import REVIEW, SIMULATED, Opinion, settle

A, B = OneLabel("a"), OneLabel("b")


def test_each_answer_equals_only_itself_once_it_is_stored():
    answers = [A, B, OneLabel(""), SeveralLabels("ab"), NONE_FITS, SKIPPED, FLAGGED]
    stored = [read_answer(json.dumps(answer.stored())) for answer in answers]
    assert [[other for other in stored if other == answer] for answer in answers] == [[each] for each in answers]
    assert SeveralLabels("ab") == SeveralLabels("ba") and [each.is_skip for each in stored].count(True) == 2


@pytest.mark.parametrize(
    ("history", "answer", "disputed"),
    [
        ([Opinion("ada", A), Opinion("ada", B)], B, False),
        ([Opinion("ada", A), Opinion("bo", B)], B, True),
        ([Opinion("ada", A), Opinion("bo", SKIPPED)], A, False),
        ([Opinion("ada", A), Opinion(SIMULATED[0], B)], A, True),
        ([Opinion("ada", A), Opinion("bo", B), Opinion("ada", A, REVIEW)], A, False),
        ([Opinion("lead", A, REVIEW), Opinion("bo", B)], A, True),
        ([Opinion("ada", A, rejected=frozenset()), Opinion("bo", B, rejected=frozenset())], SeveralLabels("ab"), False),
    ],
)
def test_who_outweighs_whom(history, answer, disputed):
    assert (settle(history).answer, settle(history).disputed) == (answer, disputed)
