"""Every printed claim is true: each figure is measured through the product's commands, on fresh items."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import cp_tui
from cp_tui.corpora import BROWN, examples
from cp_tui.study.storage.file import Study
from cp_tui.tasks import SPAN, WORD
from cp_tui.text.places import place_of
from tests.support.claims import FAILS, HOLDS, ITEMS, screen_text, table
from tests.support.simulated import judge
from tests.support.world import blank_in, blanks, fresh_blanks


def picks(chosen, keep_none):
    for blank in chosen:
        picked = sorted(blank.fits.intersection(blank.rows))
        yield from ((blank.text, word, "ada", "answered") for word in picked)
        if keep_none and not picked:
            yield blank.text, "", "ada", "none"


def test_imported_picks_can_say_that_nothing_fitted(cli, world, tmp_path):
    chosen, header = blanks(ITEMS, kind="Strange"), ["text", "answer", "annotator", "outcome"]
    study, fresh = world(), fresh_blanks("Strange")
    options = ["--picked", "--models", "oracle", "--study", study.path]

    def measured():
        result = study.recalibrate(confidence=50)
        pairs = zip(fresh, study.sets(fresh, "acceptable", confidence=50), strict=True)
        return result["claim"], np.mean([bool(blank.fits.intersection(blank.rows) & found) for blank, found in pairs])

    without = table(tmp_path / "without.csv", header[:3], (row[:3] for row in picks(chosen, keep_none=False)))
    assert "assume that some listed answer always fits" in cli("import", without, *options).stderr
    claim, coverage = measured()
    assert "assuming that some listed answer always fits" in claim and coverage < 0.45
    assert "assuming" in cp_tui.fill(fresh[0].text, target="acceptable", study=study.path)[0]["claim"]
    cli("import", table(tmp_path / "with.csv", header, picks(chosen, keep_none=True)), *options)
    claim, coverage = measured()
    assert claim == "an answer that the annotator accepts" and 0.46 < coverage < 0.55


def test_a_crowds_share_with_no_answer_is_never_covered(cli, world, tmp_path):
    rows = [row for b in blanks(200) for row in ((b.text, b.unaided, 3, "answered"), (b.text, "", 1, "Skipped"))]
    file, study = table(tmp_path / "crowd.csv", ["text", "answer", "weight", "outcome"], rows), world()
    cli("import", file, "--models", "oracle", "--study", study.path)
    assert study.recalibrate("annotator", confidence=50)["rows"][0]["ceiling"] == pytest.approx(0.75)
    assert "Added 0 items and 0 judgments" in cli("import", file, "--study", study.path).stdout


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("", "ada", "")], "write none"),
        ([("w1", "ada", "none")], "must be empty"),
        ([("", "ada", "maybe")], "answered, none or skipped"),
        ([("w1", "ada", "answered"), ("", "ada", "none")], "line 3: ada has both"),
    ],
)
def test_a_bad_outcome_is_refused(cli, tmp_path, rows, said):
    file = table(tmp_path / "a.csv", ["text", "answer", "annotator", "outcome"], [("A ___.", *row) for row in rows])
    assert said in cli.refuses("import", file)


def test_a_studys_spans_are_calibrated_for_each_length(cli, corpus, home):
    cli("prepare", "--task", "span", "--items", 500, "--models", "bilstm")
    cli("recalibrate", "--target", "original", "--confidence", 30)
    long = [each for each in examples.first(900, SPAN, BROWN.splits().development) if len(each.query.asked) == 2]

    def filled():
        results = cp_tui.fill([each.query.text for each in long], task="span", confidence=0.3, study=home / "study.db")
        found = [result["blanks"][0] for result in results]
        members = ([member["label"] for member in blank["sets"]["bilstm"]["labels"]] for blank in found)
        covered = [each.answers[0] in labels for each, labels in zip(long, members, strict=True)]
        return np.mean(covered), {blank["reason"] for blank in found if not is_odd(blank)}

    def is_odd(blank):
        return any(sign in blank.get("reason", "") for sign in ("as a cue", "does not know"))

    coverage, reasons = filled()
    assert 0.2 < coverage < 0.42 and reasons == {"not calibrated on your text"}
    with closing(sqlite3.connect(home / "study.db")) as db, db:
        db.execute("UPDATE calibration_scores SET per_score = NULL")  # as the first release stored it
    coverage, reasons = filled()
    assert coverage < 0.15 and reasons == {"calibration 2 pools several lengths; run `cp-tui recalibrate`"}


def test_each_source_is_calibrated_apart(cli, world, tmp_path):
    study = world().prepare(blanks(ITEMS + 200), originals=False).judge()
    alone = study.recalibrate()
    answers = [(blank.text, blank.unaided) for blank in blanks(ITEMS, first=10_000, kind="Strange")]
    cli("import", table(tmp_path / "crowd.csv", ["text", "answer"], answers), "--study", study.path)
    beside = study.recalibrate()
    assert (beside["source"], beside["claim"]) == ("own", alone["claim"])
    assert beside["rows"][0]["after"] == alone["rows"][0]["after"]
    assert any("nothing for own-crowd" in note for note in beside["notes"])
    assert "crowd" in study.json("recalibrate", "--source", "crowd")["claim"]

    def coverage(source):
        fresh = fresh_blanks("Strange")
        results = cp_tui.fill([blank.text for blank in fresh], target="acceptable", study=study.path, source=source)
        assert {result["source"] for result in results} == {source}
        found = ([member["label"] for member in each["blanks"][0]["sets"]["oracle"]["labels"]] for each in results)
        return np.mean([blank.unaided in labels for blank, labels in zip(fresh, found, strict=True)])

    assert coverage("own") < FAILS < HOLDS < coverage("own-crowd")
    assert "own, own-crowd" in cli.refuses("recalibrate", "--source", "brown", "--study", study.path)


def test_own_text_in_a_brown_study_has_no_share_in_its_claim(cli, brown_study, write):
    with Study.open(brown_study) as study:
        judge(study, "ada", 80)
    cli("prepare", "--from", write("own.txt", "".join(f"I saw {number} ___ there.\n" for number in range(30))))
    with Study.open(brown_study) as study:
        judge(study, "ada", 29)
    result = cli.json("recalibrate")
    assert (result["source"], result["calibration_items"], result["provisional"]) == ("brown", 80, False)
    assert "no guarantee: calibrated on Brown" in screen_text(brown_study)
    rows = cli.json("compare-models", "--source", "own sentences", "--target", "acceptable")["rows"]
    assert {(row["source"], row["provisional"]) for row in rows} == {("own", True)}


def test_an_original_that_nobody_saw_is_in_the_claim_and_is_counted(cli, world):
    study = world().prepare(blanks(ITEMS, kind="Strange")).judge()
    result = study.recalibrate()
    after = result["rows"][0]["after"]
    tested = [blank_in(row["text"]) for row in cp_tui.read_judgments(study.path) if row["role"] == "test"]
    only_that_way = [
        blank
        for blank in tested
        if not any(blank.scores[word] <= after["threshold"] for word in blank.fits.intersection(blank.rows))
        and blank.scores[blank.original] <= after["threshold"]
    ]
    assert result["claim"] == "an answer that the annotator accepts, or the original unless they rejected it"
    assert after["covered_by_original"] == pytest.approx(len(only_that_way) / len(tested))
    printed = " ".join(cli("recalibrate", "--study", study.path).stdout.split())
    assert f"nobody judged, at 90%: oracle {after['covered_by_original']:.1%}" in printed
    assert after["covered_by_original"] > 0.1 and "lower bound" not in printed


def test_nothing_but_skips_is_not_enough(cli, world):
    study = world().prepare(blanks(ITEMS)).judge(lambda *_: "skipped")
    assert "only skipped or flagged" in cli.refuses("recalibrate", "--study", study.path)
    assert study.json("status")["tasks"][0]["precision"]["calibration_items"] == 0
    assert "enough" not in cli("status", "--study", study.path).stdout
    assert list(study.json("compare-models")["claims"]) == ["original"]


@pytest.mark.parametrize("place", ["last in the sentence", "after an article or possessive"])
def test_browns_sets_reach_the_level_wherever_the_user_puts_the_blank(corpus, place):
    drawn = (each for seed in range(4) for each in examples.draw(WORD, BROWN.splits().test, seed=seed))
    chosen = [each for each in drawn if place_of(each.query, *each.query.asked * 2) == place][:700]
    results = cp_tui.fill([each.query.text for each in chosen], models=["bilstm"], confidence=0.6)
    found = ([member["label"] for member in result["blanks"][0]["sets"]["bilstm"]["labels"]] for result in results)
    assert 0.54 < np.mean([each.answers[0] in labels for each, labels in zip(chosen, found, strict=True)]) < 0.66


def test_fills_json_holds_the_claim_its_source_and_whether_it_is_provisional(world):
    (shipped,) = cp_tui.fill("A cup of ___.", models=["bilstm"], confidence=0.5)
    assert (shipped["source"], shipped["provisional"]) == ("brown", False)
    assert "50% of sets hold the corpus's own answer, on Brown" in shipped["claim"]
    assert shipped["blanks"][0]["place"] == "last in the sentence"
    study = world().prepare(blanks(100)).judge(count=90)
    study.recalibrate("recall")
    own = study.json("fill", blanks(1)[0].text, "--target", "recall")
    assert (own["source"], own["provisional"], own["calibrations"]["oracle"]["version"]) == ("own", True, 2)
    assert own["claim"].startswith("On average, a set holds 90% of the answers")


@pytest.mark.parametrize(("computed", "meant"), [(0.9500000000000004, 0.95), (1 - 1 / 3, "66.666666666666666667")])
def test_a_level_from_float_arithmetic_is_the_level_that_was_meant(computed, meant):
    generator = np.random.default_rng(0)
    calibrated = cp_tui.calibrate(generator.dirichlet(np.ones(5), 59), generator.integers(5, size=59))
    assert calibrated.threshold(computed) == calibrated.threshold(meant) < calibrated.threshold(computed + 1e-6)
