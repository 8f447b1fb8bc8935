"""Ctrl+P lists what can be done now, and a theme that is chosen there is remembered."""

import pytest

from cp_tui.study.storage.file import Study
from tests.support.simulated import stored
from tests.support.sittings import annotating


@pytest.fixture
def study(simulated_study, monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")
    with Study.open(simulated_study()) as opened:
        yield opened


def test_a_command_is_run_by_its_own_word(study):
    app = annotating(study)
    app.press("<ctrl+p>skip<enter><ctrl+p>flag<enter><ctrl+p>none<enter>")
    assert [each.outcome for each in stored(study.path)] == ["skipped", "flagged", "none"]


def test_enter_alone_and_unknown_words_run_nothing(study):
    app = annotating(study)
    assert "No command has those words" in app.press("1<ctrl+p><enter>snq<enter>")
    assert "1 [x] word0" in app.press("<escape><escape>")
    assert not stored(study.path) and not app.leaving


def test_it_offers_nothing_that_the_study_hides(cli, study):
    assert "List the sets" in annotating(study, "ada").press("<ctrl+p>sets")
    cli("configure", "--hide-models")
    with Study.open(study.path) as hiding:
        assert "No command has those words" in annotating(hiding, "bo").press("<ctrl+p>sets")


def test_a_theme_lasts_to_the_next_sitting(study):
    app = annotating(study)
    assert app.style_at("Sentence").bgcolor.triplet == (0x1C, 0x1C, 0x1C)
    app.press("<ctrl+p>light<enter>")
    app.close()
    assert annotating(study).style_at("Sentence").bgcolor.triplet == (255, 255, 255)


def test_a_remembered_theme_that_is_unknown_gives_the_dark_one(study, home):
    (home / "theme").write_bytes(b"\xff sepia")
    assert annotating(study).app.theme == "dark"
