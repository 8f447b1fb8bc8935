"""The items behind a comparison's figures."""

import subprocess
import sys

import msgspec
import numpy as np
import pytest

from cp_tui import levels
from cp_tui.sets.comparing import notable, one_level, plots
from cp_tui.sets.comparing.results import StudyComparison, default_target, levels_in, targets_in
from cp_tui.sets.comparing.tables import with_slurs_masked
from tests.support import world as made_up

JUDGED = 60


def with_items(study, *flags):
    return msgspec.convert(study.json("compare-models", "--with-items", *flags), StudyComparison)


@pytest.fixture
def study(world):
    made_up.install_model("blurred", blur=1)
    return world().prepare(made_up.blanks(80), models="oracle,blurred").judge(count=JUDGED)


def test_only_finished_items_are_listed_and_only_on_request(study, tmp_path):
    result = with_items(study)
    for target in targets_in(result):
        assert sum(item.target == target for item in result.items) == JUDGED
    assert "items" not in study.json("compare-models", "--html", tmp_path / "report.html")


@pytest.mark.parametrize("flags", [(), ("--group", "difficulty")])
def test_the_items_add_up_to_the_coverage_at_every_level(study, flags):
    result = with_items(study.judge(), *flags)
    assert result.item_levels == levels_in(result) == [float(level) for level in levels.GRID]
    for curve in result.curves:
        tested = [item for item in result.items if (item.target, item.role) == (curve.target, "test")]
        covered = np.mean([item.models[curve.model].covered for item in tested], axis=0)
        assert covered == pytest.approx([point.coverage for point in curve.points], abs=1e-3)


def test_each_list_has_the_items_that_its_title_names(study):
    result = with_items(study)
    blanks = {item.uid: made_up.blank_in(item.text.replace("___", "[BLANK]")) for item in result.items}
    listed = [item for item in result.items if item.target == "acceptable"]

    def uids(key, level=0.9):
        return {each.item.uid for each in notable.items_for(result, key, "acceptable", level)}

    assert all(item.models["oracle"].best == blanks[item.uid].ranking[0] for item in listed)
    best = {item.uid: {found.best for found in item.models.values()} for item in listed}
    assert uids("disagree") == {uid for uid, labels in best.items() if len(labels) > 1}
    assert uids("rejected") == {uid for uid, labels in best.items() if labels - blanks[uid].fits}
    assert set() < uids("missed") < uids("missed", 0.5)
    assert not uids("everything")


def test_items_with_no_answer_are_named_at_the_levels_that_they_put_out_of_reach(world):
    study = world().prepare(made_up.blanks(120), originals=False).judge()
    result = with_items(study, "--target", "acceptable")
    unanswered = {item.uid for item in result.items if not item.accepted}
    named = {level: notable.items_for(result, "everything", "acceptable", level) for level in (0.5, 0.95, 0.999)}
    assert unanswered and {each.item.uid for each in named[0.95]} == unanswered
    assert not named[0.5] and not named[0.999], "At 99.9% there are too few items, whatever their answers."


def test_slurs_are_masked(study, monkeypatch):
    monkeypatch.setattr("cp_tui.text.slurs._slurs", lambda: frozenset(made_up.WORDS))
    shown = with_items(study, "--show-slurs")
    assert with_items(study) == with_slurs_masked(shown) != shown
    for item in with_slurs_masked(shown).items:
        assert {item.known, *item.accepted, *item.rejected, *(found.best for found in item.models.values())} == {"***"}


def test_the_plot_and_the_table_of_a_level_come_from_the_curves(study):
    result = with_items(study)
    assert default_target(result) == "original"
    assert len(plots.curves_plot(result, "acceptable").drawn_panels) == 2
    sizes = [[float(row[2]) for row in one_level.at_level(result, "original", level).rows] for level in (0.5, 0.9)]
    assert len(sizes[0]) == 2 and np.less(*sizes).all()


def test_what_the_app_needs_loads_no_numpy():
    modules = ", ".join(f"cp_tui.sets.comparing.{name}" for name in ("results", "report", "plots", "notable"))
    program = f"import sys, {modules}, cp_tui.sets.recalibrating.report; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()
