"""Sets that keep their promise on hard items, and what is said of those that do not."""

import re
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from crepes import ConformalClassifier

import cp_tui
from cp_tui.annotation.answers import NONE_FITS
from cp_tui.conformal.calibration import Calibration, ExcludingCalibration
from cp_tui.conformal.groups import DIFFICULTY, FIFTHS, Grouping, edges_of_fifths
from cp_tui.conformal.intervals import expected_coverage
from cp_tui.sets.evaluation import chance
from cp_tui.sets.evaluation.cases import Case
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.claims import screen_text
from tests.support.world import blanks, fresh_blanks, install_model

LEVEL = Fraction(9, 10)


def by_fifth(values, best_scores):
    return [part.mean() for part in np.array_split(np.array(values)[np.argsort(best_scores)], 5)]


def test_the_sets_are_those_of_crepes_mondrian_classifier():
    generator = np.random.default_rng(0)
    p = np.concatenate([generator.dirichlet([spread] * 12, 300) for spread in (0.05, 0.3, 3)])[
        generator.permutation(900)
    ]
    scores, truth = -np.log(p + 1e-12), np.array([generator.choice(12, p=row) for row in p])
    grouping = Grouping(DIFFICULTY, edges_of_fifths(scores[:200].min(axis=1)))
    groups = np.array([grouping.of("", best) for best in scores.min(axis=1)])
    own, new = slice(200, 600), slice(600, None)
    true_scores = scores[np.arange(900), truth]
    ours = Calibration(true_scores[own], facts={"group": groups[own]}, grouping=grouping)
    theirs = ConformalClassifier().fit(true_scores[own], bins=groups[own])
    expected = theirs.predict_p(scores[new], bins=groups[new], smoothing=False)
    pairs = list(zip(groups[new], scores[new], strict=True))
    assert np.allclose([ours.of(group).p_values(row) for group, row in pairs], expected)
    assert np.array_equal([row <= ours.of(group).threshold(LEVEL) for group, row in pairs], expected > 0.1 + 1e-12)
    assert len({each.threshold(LEVEL) for each in ours.groups.values()}) == 5


@pytest.mark.parametrize("kind", [Calibration, ExcludingCalibration])
def test_the_shares_that_were_held_are_those_of_each_fifth(kind):
    best = np.arange(100.0)
    held = kind(best - 200, facts={"best": best}).held(Fraction(7, 10))
    assert held.shares == [1, 1, 1, 0.5, 0] and held.as_hard_as(65) == 0.5
    assert kind(best[:99], facts={"best": best[:99]}).held(LEVEL) is None


def test_judgments_can_be_calibrated_so_that_hard_items_keep_the_promise(world):
    study, fresh = world().prepare(blanks(1_500), originals=False).judge(), fresh_blanks()
    best = [min(blank.scores.values()) for blank in fresh]

    def measured(*flags):
        result = study.json("recalibrate", "--confidence", 70, *flags)
        filled = cp_tui.fill([blank.text for blank in fresh], target="acceptable", confidence=70, study=study.path)
        sets = [each["blanks"][0]["sets"]["oracle"] for each in filled]
        members = ({member["label"] for member in each["labels"]} for each in sets)
        met = [bool(blank.fits.intersection(blank.rows) & own) for blank, own in zip(fresh, members, strict=True)]
        return result, filled[0]["claim"], sets, by_fifth(met, best)

    result, claim, sets, pooled = measured()
    assert "difficulty" not in claim + result["promise"] and pooled[-1] < 0.55 and pooled[0] > 0.8
    told = by_fifth([each["held_when_as_hard"] for each in sets], best)
    assert told == pytest.approx(pooled, abs=0.09)

    result, claim, sets, apart = measured("--group", "difficulty", "--confidence", 50)
    assert all("each of five grades of difficulty" in each for each in (claim, result["promise"]))
    assert [row["group"] for row in result["groups"] if row["by"] == "difficulty"] == list(FIFTHS)
    assert {each["difficulty"] for each in sets if each["size"] is not None} <= set(FIFTHS)
    met_or_everything = np.maximum(apart, by_fifth([each["size"] is None for each in sets], best))
    assert min(met_or_everything) > 0.62 and max(apart) < 0.78


def test_the_screen_and_fill_give_an_item_the_same_set(cli, world, tmp_path):
    study = world().prepare(blanks(400))
    study.json("recalibrate", "--target", "original")
    assert re.search(r"On items this hard, the promise held for: oracle \d+%", screen_text(study.path, "d"))
    study.json("recalibrate", "--target", "original", "--group", "difficulty")
    screen = " ".join(screen_text(study.path, "d").split())
    assert "by place and difficulty" in screen and "On items this hard" not in screen
    cli("export", export := tmp_path / "s.jsonl", "--study", study.path)
    cli("import", export, "--study", copy := tmp_path / "copy.db")
    with Study.open(copy) as opened:
        sitting, thresholds = RoundSitting(opened, WORD, "ada"), set()
        for _ in range(25):
            card = (draft := sitting.next()).card
            (result,) = cp_tui.fill(card.item.query.text, study=copy)
            assert card.columns[0].size(LEVEL) == result["blanks"][0]["sets"]["oracle"]["size"]
            thresholds.add(card.columns[0].thresholds.by_level[LEVEL])
            sitting.save(draft, NONE_FITS)
    assert len(thresholds) == 5


def test_long_names_give_way_to_the_figures_for_hard_items(world):
    install_model("a-model-with-a-long-name")
    study = world().prepare(blanks(300), models="oracle,a-model-with-a-long-name")
    study.json("recalibrate", "--target", "original")
    assert re.search(r"the promise held for: \d+%, \d+%", screen_text(study.path, "d"))


def test_a_comparison_measures_the_grouped_sets_that_the_study_uses(cli, world):
    study = world().prepare(blanks(400))
    pooled = study.json("compare-models")
    study.json("recalibrate", "--target", "original", "--group", "difficulty")
    grouped = study.json("compare-models")
    assert grouped["rows"] == study.json("compare-models", "--group", "difficulty")["rows"] != pooled["rows"]
    assert "grades of difficulty" in grouped["promises"]["original"]
    assert "grouped by difficulty" in " ".join(cli("status", "--study", study.path).stdout.split())
    study.json("recalibrate", "--target", "original")
    assert study.json("compare-models")["rows"] == pooled["rows"]


def test_the_expected_range_of_grouped_sets_is_that_of_repeated_draws():
    sizes, generator = [(12, 90), (40, 30), (200, 50), (5, 30)], np.random.default_rng(0)

    def hits(calibrated, tested):
        threshold = Calibration(generator.random(calibrated)).threshold(LEVEL)
        return (generator.random(tested) <= threshold).sum()

    coverages = [sum(hits(*each) for each in sizes) / 200 for _ in range(4_000)]
    assert expected_coverage(sizes, LEVEL) == pytest.approx(np.quantile(coverages, [0.025, 0.975]), abs=0.011)


def scored_case(number, score):
    scores, one = np.array([float(score)]), np.ones(1)
    ranking = SimpleNamespace(scores=scores, complete=True, sizes=np.ones_like, estimated_sizes=np.ones_like)
    return Case(sentence=number, scores=scores, ranks=one, weights=one, correct=1, best_score=0, rankings={"": ranking})


@pytest.mark.parametrize(("covered", "verdict"), [(180, None), (164, "chance can explain"), (120, "items differ")])
def test_a_coverage_that_is_clearly_too_low_is_set_beside_what_chance_allows(covered, verdict):
    calibration = Calibration(np.arange(50))
    cases = (scored_case(number, 0 if number < covered else 99) for number in range(200))
    notes = list(chance.shortfalls(WORD, calibration, evaluate(cases, calibration, [LEVEL]), LEVEL))
    assert [verdict in note and "50 calibration items" in note for note in notes] == [True] * bool(verdict)


def test_uninformative_sets_are_explained_once_for_each_level_that_adds_some():
    groups = np.repeat(FIFTHS, [3, 3, 10, 10, 30])
    calibration = Calibration(np.arange(56), facts={"group": groups}, grouping=Grouping(DIFFICULTY))
    first, second = calibration.trivial_sets([Fraction(8, 10), LEVEL, Fraction(95, 100)])
    assert first.startswith("sets at 80% and above are uninformative for the difficulty 1 (easiest), 2: ")
    assert second.startswith("sets at 95% and above are uninformative for the difficulty 3, 4: ")


def test_a_lack_of_judgments_points_to_the_known_answers(cli, world):
    hint, options = "add `--target original`", ("recalibrate", "--group", "difficulty", "--study")
    assert hint in cli.refuses(*options, world().prepare(blanks(200)).path)
    assert hint not in cli.refuses(*options, world().prepare(blanks(200), originals=False).path)


def test_small_grades_are_joined_and_a_place_with_too_few_items_gets_everything(cli, world):
    few = world().prepare(blanks(60))
    options = ("recalibrate", "--target", "original", "--group", "difficulty", "--study")
    assert "at each grade of difficulty needs 45 calibration items" in cli.refuses(*options, few.path)
    assert "grouped by difficulty" in cli.refuses(
        "fill", "Plain 1 is ___ here.", "--target", "acceptable", "--group", "difficulty", "--study", few.path
    )
    last = [replace(blank, text=blank.text.replace(" here.", ".")) for blank in blanks(10, first=500)]
    study = world().prepare(blanks(100) + last)
    result = cli.json(*options, study.path, "--confidence", 90)
    assert any(re.search("for blanks last in the sentence.*90% needs 9 calibration", note) for note in result["notes"])
    filled = cp_tui.fill([blank.text for blank in (last[0], *fresh_blanks(count=40))], study=study.path)
    rare, *common = (each["blanks"][0]["sets"]["oracle"] for each in filled)
    assert rare["size"] is None and "90% needs 9" in rare["reason"]
    assert all(each["size"] is not None for each in common)


def test_the_shipped_calibration_keeps_its_level_in_every_fifth_of_brown(cli, corpus):
    def fifths(*flags):
        result = cli.json("compare-models", "--items", 1_000, "--models", "bilstm", "--no-context", *flags)
        return [row["coverage"] for row in result["groups"] if row["by"] == "difficulty"], result["promises"]

    (pooled, _), (apart, promises) = fifths(), fifths("--group", "difficulty")
    assert min(pooled) < 0.83 < 0.85 < min(apart) and "difficulty" in promises["original"]


@pytest.mark.parametrize("by", ["difficulty", "place"])
def test_a_lead_can_give_the_screen_and_fill_browns_calibration_in_groups(cli, corpus, home, by):
    cli("prepare", "--items", 5, "--models", "bilstm", "--no-context")
    assert re.search(r"On items this hard, .* BiLSTM \d+%", screen_text(study := home / "study.db", "d"))
    assert "The screen now shows bilstm under calibration 2" in cli("prepare", "--items", 0, "--group", by).stderr
    assert {"place": "at each place", "difficulty": "by place and difficulty"}[by] in screen_text(study)
    assert [row["group"] for row in cli.json("calibrations")["calibrations"]] == [None, by]
    with Study.open(study) as opened:
        card = RoundSitting(opened, WORD, "ada").next().card
    text = card.item.query.text
    (own,), (asked,) = cp_tui.fill(text, study=study), cp_tui.fill(text, models="bilstm", group=by)
    sizes = {each["blanks"][0]["sets"]["bilstm"]["size"] for each in (own, asked)}
    assert sizes == {card.columns[0].size(LEVEL)} and ("grades of difficulty" in own["claim"]) == (by == "difficulty")
