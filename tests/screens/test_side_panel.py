"""A large terminal shows more, but never what a round hides, and it records what was in view."""

import pytest

from cp_tui.study.storage.file import Study
from tests.support.simulated import stored
from tests.support.sittings import annotating

LARGE = (160, 50)


@pytest.mark.parametrize(("size", "in_view"), [((80, 24), False), (LARGE, True)])
def test_sets_beside_the_item_are_recorded_as_viewed(simulated_study, size, in_view):
    with Study.open(path := simulated_study()) as study:
        app = annotating(study, size=size)
        assert ("word10" in app.text) == in_view
        app.press("1<enter>")
    assert stored(path)[0].shown["viewed_sets"] == in_view


def test_a_blind_round_shows_no_member_of_a_set_before_the_answer(simulated_study):
    with Study.open(simulated_study(mode="blind")) as study:
        app = annotating(study, size=LARGE)
        app.press("guess<enter>")
        assert "word0" not in app.everything_drawn and "BERT" not in app.everything_drawn
        assert "word10" in app.press("<enter>")


@pytest.mark.parametrize("settings", [{"hide_models": True}, {"mode": "cloze"}])
def test_hidden_models_stay_hidden(simulated_study, settings):
    with Study.open(path := simulated_study(**settings)) as study:
        app = annotating(study, size=LARGE)
        app.press("1<enter>" if "hide_models" in settings else "guess<enter>")
    assert " 2 of 30" in app.text
    assert "BERT" not in app.everything_drawn and "word10" not in app.everything_drawn
    assert not stored(path)[0].shown.get("viewed_sets")


def test_the_last_answers_are_ones_own(simulated_study):
    with Study.open(simulated_study(overlap=2)) as study:
        annotating(study, "bo").press("tmarmot<enter><enter>")
        text = annotating(study, "ada", LARGE).press("tbeaver<enter><enter>")
    assert "beaver  Sentence 1" in text and "marmot" not in text
