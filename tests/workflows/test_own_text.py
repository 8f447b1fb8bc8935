"""`fill` guarantees a set only under a calibration on the user's own items, and keeps its groups by place."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import cp_tui
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.groups import DIFFICULTY, FIFTHS, Grouping
from cp_tui.predictors.core import difficulty
from cp_tui.study.storage.file import Study
from tests.support.cards import shown_in_round
from tests.support.simulated import judge
from tests.support.world import blanks, fresh_blanks

TEXT = "It was raining, but I forgot my ___ at home. Then we all had some ___."
LEVEL = Fraction(9, 10)


@pytest.mark.parametrize("options", [{}, {"joint": True}, {"group": "difficulty"}, {"task": "pos"}, {"task": "span"}])
def test_browns_calibration_guarantees_nothing(options):
    (result,) = cp_tui.fill(TEXT, models="bilstm", **options)
    assert [(blank["guaranteed"], blank["reason"]) for blank in result["blanks"]] == [
        (False, "not calibrated on your text")
    ] * 2
    assert result["claim"].startswith("These sets were sized on Brown, and have no guarantee for your text.")


def test_the_command_says_so_once_and_gives_the_remedy(cli):
    printed = cli("fill", TEXT, "--models", "bilstm", "--top", 1)
    line, advice = printed.stderr.splitlines()
    assert line == "bilstm: 90% sets, sized on Brown, with no guarantee for your text."
    assert "no judging" in advice and "cp-tui recalibrate --target original" in advice
    assert "guarantee" not in printed.stdout


def test_judgments_of_browns_items_guarantee_nothing_for_other_text(cli, corpus, home):
    cli("prepare", "--items", 60, "--models", "bilstm", "--no-context")
    with Study.open(home / "study.db") as study:
        judge(study, "ada", 60)
    for target in ("acceptable", "original"):
        cli("recalibrate", "--target", target)
        result = cli.json("fill", TEXT, "--target", target)
        assert not any(blank["guaranteed"] for blank in result["blanks"])
        assert result["calibrations"]["bilstm"]["sized_on"] == "60 items of Brown"


def test_only_the_blanks_that_the_users_own_calibration_sized_are_guaranteed(cli, write, home):
    lines = "\n".join(f"We saw the [[dog]] at {number} today." for number in range(40))
    cli("prepare", "--from", write("own.txt", lines), "--models", "bilstm")
    one, two = "We saw the ___ today.", "We ___ the ___ today."
    assert not cli.json("fill", one)["blanks"][0]["guaranteed"]
    cli("recalibrate", "--target", "original")
    result = cli.json("fill", f"{one} {two}")
    assert [blank["guaranteed"] for blank in result["blanks"]] == [True, False, False]
    assert result["calibrations"]["bilstm"]["advice"] is None
    assert "(no guarantee: sized on Brown" in cli("fill", two, "--top", 1).stdout


def test_the_users_own_calibration_keeps_the_level_in_each_place_that_it_has(world):
    """People stray further from the model in strange sentences, and those end at their blanks."""

    def last(chosen):
        return [replace(blank, text=blank.text.replace(" here.", ".")) for blank in chosen]

    study = world().prepare(blanks(1_000) + last(blanks(300, first=5_000, kind="Strange")))
    study.recalibrate("original")
    fresh = last(fresh_blanks("Strange", 600))
    sets = study.sets(fresh, "original")
    assert np.mean([blank.original in found for blank, found in zip(fresh, sets, strict=True)]) > 0.85
    results = cp_tui.fill([fresh[0].text, "Plain 7 is the ___ here."], study=study.path)
    seen, unseen = (result["blanks"][0] for result in results)
    assert seen["guaranteed"] and not unseen["guaranteed"] and "after an article" in unseen["reason"]


def test_a_calibration_on_whole_paragraphs_guarantees_nothing_for_their_sentences(world):
    study = world().prepare([replace(blank, text=f"{blank.text} Then we all went home.") for blank in blanks(60)])
    study.recalibrate("original")
    (result,) = cp_tui.fill("Plain 900 is ___ here. Then we all went home.", study=study.path)
    assert not result["blanks"][0]["guaranteed"] and "several sentences" in result["blanks"][0]["reason"]


def test_each_place_keeps_the_level_when_its_small_grades_are_joined():
    """The rare place has higher scores than any grade would suggest, and its easy grades are nearly empty."""
    generator, grouping = np.random.default_rng(0), Grouping(DIFFICULTY, [0.5, 1.5, 2.5, 3.5], within_places=True)
    shares = {"rare": [0.02, 0.08, 0.2, 0.3, 0.4], "common": [0.2] * 5}

    def drawn(place, count):
        grades = generator.choice(5, count, p=shares[place])
        scores = generator.normal(grades + (3 if place == "rare" else 0))
        return scores, np.array([grouping.of(place, grade) for grade in grades])

    covered = {"rare": [], "common": []}
    for _ in range(150):
        scores, groups = map(np.concatenate, zip(drawn("rare", 60), drawn("common", 400), strict=True))
        calibration = Calibration(scores, facts={"group": groups}, grouping=grouping)
        for place, found in covered.items():
            thresholds = [
                (score, calibration.of(group).threshold(LEVEL)) for score, group in zip(*drawn(place, 60), strict=True)
            ]
            assert all(np.isfinite(threshold) for _, threshold in thresholds)
            found += [score <= threshold for score, threshold in thresholds]
    assert all(0.89 < np.mean(found) < 0.93 for found in covered.values())


def test_small_grades_join_their_neighbours_and_never_another_place():
    cells = [f"last, difficulty {grade}" for grade in FIFTHS]
    groups = np.repeat([*cells, f"elsewhere, difficulty {FIFTHS[0]}"], [0, 5, 25, 12, 9, 100])
    calibration = Calibration(np.arange(151), facts={"group": groups}, grouping=Grouping(DIFFICULTY, [], True))
    assert [calibration.of(cell).items for cell in cells] == [30, 30, 30, 21, 21]
    assert calibration.title_of(cells[4]) == "last, difficulty 4 to 5 (hardest)"


def test_grouping_by_difficulty_keeps_browns_hard_places_covered(cli, corpus):
    result = cli.json("compare-models", "--items", 3_000, "--models", "bilstm", "--no-context", "--group", "difficulty")
    places = {row["group"]: row["coverage"] for row in result["groups"] if row["by"] == "place"}
    assert min(places["last in the sentence"], places["before punctuation"]) > 0.87
    assert all(row["expected_coverage"] for row in result["rows"])


@pytest.mark.parametrize("own", [True, False])
def test_a_stored_calibration_by_difficulty_alone_gives_the_same_sets(cli, corpus, world, home, monkeypatch, own):
    text, path = blanks(1, first=900)[0].text if own else TEXT, home / "study.db"

    def sets():
        (result,) = cp_tui.fill(text, study=path)
        return [blank["sets"] for blank in result["blanks"]], result["claim"], shown_in_round(path, 1)

    with monkeypatch.context() as patch:
        patch.setattr(difficulty, "graded", lambda _task, edges: Grouping(DIFFICULTY, edges))
        if own:
            path = world().prepare(blanks(150)).path
            cli("recalibrate", "--target", "original", "--group", "difficulty", "--study", path)
        else:
            cli("prepare", "--items", 5, "--models", "bilstm", "--no-context", "--group", "difficulty")
        before = sets()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE calibration_scores SET groups = json_remove(groups, '$.within_places')")
    assert sets() == before and "kind of place" not in before[1]
