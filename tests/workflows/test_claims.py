"""Every printed claim is true: each figure is measured through the product's commands, on fresh items."""

import csv
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import cp_tui
from cp_tui.corpora import BROWN, examples
from cp_tui.screens.annotating import AnnotatePage
from cp_tui.study.file import Study
from cp_tui.study.sitting import Sitting
from cp_tui.tasks import SPAN, WORD
from cp_tui.text.places import place_of
from tests.support import world as made_up
from tests.support.pages import Pages
from tests.support.simulated import judge
from tests.support.world import blank_in, blanks, fresh_blanks, tick_what_fits

# With about 600 calibration items and 2,000 fresh ones, a true 90% is measured within these.
HOLDS, FAILS, WASTES = 0.875, 0.86, 0.935
ITEMS = 1_200


def tick_all_that_suit(draft, blank):
    draft.ticked = blank.suits.intersection(draft.card.item.candidates)
    return "answered" if draft.ticked else "none"


def table(path, header, rows):
    with path.open("w", newline="") as content:
        csv.writer(content).writerows([header, *rows])
    return path


def row_of(result, target, model="oracle"):
    (row,) = (row for row in result["rows"] if (row["target"], row["model"]) == (target, model))
    return row


def screen_text(path):
    with Study.open(path) as study:
        return Pages(study, AnnotatePage(Sitting(study, WORD, "newcomer"))).press("<enter>")


def test_recall_holds_its_share_of_what_people_tick(world):
    study, fresh = world().prepare(blanks(ITEMS)).judge(tick_all_that_suit), fresh_blanks()

    def recalled(target):
        study.recalibrate(target)
        pairs = zip((blank.suits.intersection(blank.rows) for blank in fresh), study.sets(fresh, target), strict=True)
        return np.mean([len(ticked & found) / len(ticked) if ticked else 1 for ticked, found in pairs])

    assert HOLDS < recalled("recall") < WASTES
    assert recalled("acceptable") < FAILS


def test_clean_sets_hold_nothing_else_and_say_how_many_are_not_empty(cli, world):
    study, fresh = world().prepare(blanks(ITEMS)).judge(tick_all_that_suit), fresh_blanks()
    after = study.recalibrate("clean")["rows"][0]["after"]
    found = study.sets(fresh, "clean")
    not_empty = np.mean(list(map(bool, found)))
    assert HOLDS < np.mean([members <= blank.suits for blank, members in zip(fresh, found, strict=True)]) < WASTES
    assert not_empty > 0.2
    assert 1 - after["empty"] == pytest.approx(not_empty, abs=0.05)
    assert all(map(set.issubset, found, study.sets(fresh, "clean", confidence=70))), "they shrink as the level rises"
    for command in (["recalibrate"], ["compare-models"], ["fill", fresh[0].text]):
        assert "not empty" in cli(*command, "--target", "clean", "--study", study.path).output


def test_a_clean_set_leaves_out_a_label_that_scores_exactly_the_threshold(world):
    chosen = blanks(60)
    study = world().prepare(chosen).judge(lambda *_: "none")
    study.recalibrate("clean", confidence=80)
    judged = {row["text"] for row in cp_tui.read_judgments(study.path) if row["role"] == "calibration"}
    found = study.sets([blank for blank in chosen if blank.text in judged], "clean", confidence=80)
    assert sum(map(bool, found)) == len(judged) - -(-(len(judged) + 1) * 4 // 5)


def test_with_too_few_items_a_clean_set_is_empty_on_screen_and_in_fill(world):
    study = world().prepare(blanks(14)).judge(tick_all_that_suit, count=13)
    study.recalibrate("clean", confidence=50)
    assert study.sets(fresh_blanks(count=20), "clean") == [set()] * 20
    text = screen_text(study.path)
    assert all(part in text for part in ("oracle: empty", "nothing but answers", "90% needs 9 judged items"))


@pytest.mark.parametrize("target", ["recall", "clean"])
def test_first_mode_skips_and_crowds_say_nothing_of_all_that_fits(cli, world, tmp_path, target):
    study = world().prepare(blanks(100)).judge(mode="first", count=50).judge(lambda *_: "skipped")
    crowd = table(tmp_path / "crowd.csv", ["text", "answer"], [(b.text, b.unaided) for b in blanks(99, first=500)])
    cli("import", crowd, "--picked", "--study", study.path)
    assert "the study has 0" in cli.refuses("recalibrate", "--target", target, "--study", study.path)


def test_a_top_k_list_is_calibrated_and_both_are_measured_on_easy_and_hard_items(world):
    study = world().prepare(blanks(ITEMS)).judge()
    row = row_of(study.json("compare-models", "--confidence", 90), "original")
    roles = {judgment["text"]: judgment["role"] for judgment in cp_tui.read_judgments(study.path)}
    calibrating, tested = ([b for b in blanks(ITEMS) if roles[b.text] == role] for role in ("calibration", "test"))
    ranks = sorted(blank.ranking.index(blank.original) + 1 for blank in calibrating)
    k = ranks[-(-(len(ranks) + 1) * 9 // 10) - 1]
    hardest = sorted(tested, key=lambda blank: min(blank.scores.values()))[-(len(tested) // 5) :]
    assert row["top_k"]["k"] == k
    assert row["top_k"]["coverage"] == pytest.approx(np.mean([b.original in b.ranking[:k] for b in tested]))
    assert row["top_k"]["hard_coverage"] == pytest.approx(np.mean([b.original in b.ranking[:k] for b in hardest]))
    assert row["hard_coverage"] == pytest.approx(np.mean([b.scores[b.original] <= row["threshold"] for b in hardest]))
    assert row["top_k"]["hard_coverage"] < FAILS < 0.9 < row["top_k"]["easy_coverage"]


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
        return np.mean(covered), {blank["guaranteed"] for blank in found}

    coverage, guaranteed = filled()
    assert 0.2 < coverage < 0.42 and guaranteed == {True}
    with closing(sqlite3.connect(home / "study.db")) as db, db:
        db.execute("UPDATE calibration_scores SET per_score = NULL")  # as the first release stored it
    coverage, guaranteed = filled()
    assert coverage < 0.15 and guaranteed == {False}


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
    assert (result["source"], result["calibration_items"], result["provisional"]) == ("brown", 40, False)
    assert "no guarantee: calibrated on Brown" in screen_text(brown_study)
    rows = cli.json("compare-models", "--source", "own sentences", "--target", "acceptable")["rows"]
    assert {(row["source"], row["provisional"]) for row in rows} == {("own", True)}


def test_equal_models_are_seldom_called_different(cli, world):
    made_up.install_model("left", blur=1)
    made_up.install_model("right", blur=2)
    called_different = 0
    for run in range(40):
        study = world().prepare(blanks(200, first=1_000 * run), models="left,right")
        result = study.json("compare-models", "--confidence", 80, "--target", "original")
        low, high = result["differences"][0]["mean_size"]["interval"]
        called_different += not low <= 0 <= high
    assert called_different <= 5
    study = world().prepare(blanks(ITEMS), models="left,oracle")
    assert "oracle needs" in (printed := cli("compare-models", "--study", study.path).stdout) and "clearly" in printed


@pytest.mark.parametrize("answers", [True, False])
def test_blanks_of_one_sentence_are_resampled_together(cli, corpus, tmp_path, answers):
    def width(study, texts):
        rows = [(text.format("___"), word if answers else "") for text, word in texts]
        cli("prepare", "--from", table(tmp_path / "s.csv", ["text", "answer"], rows), "--models", "bilstm", *study)
        with Study.open(study[1]) as opened:
            judge(opened, "ada", len(rows), answer=tick_by_sentence)
        low, high = cli.json("recalibrate", "--target", "recall", "--confidence", 20, *study)["rows"][0]["after"][
            "coverage_interval"
        ]
        return high - low

    def tick_by_sentence(draft, _):
        if int(draft.card.item.query.tokens[1]) % 2:
            return "none"
        draft.typed.append("zzzz")
        return "answered"

    words = ["the", "old", "man", "saw", "a", "dog", "near", "his", "house", "today"]

    def sentence(number, blank):
        return f"Room {number} {' '.join([*words[:blank], '{}', *words[blank + 1 :]])}.", words[blank]

    together = [sentence(number, blank) for number in range(24) for blank in range(10)]
    apart = [sentence(number, 0) for number in range(240)]
    assert width(["--study", tmp_path / "a.db"], together) > 1.7 * width(["--study", tmp_path / "b.db"], apart)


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
    assert shipped["claim"].startswith("50% of sets hold the corpus's own answer, on text like Brown")
    assert shipped["blanks"][0]["place"] == "last in the sentence"
    study = world().prepare(blanks(100)).judge(count=90)
    study.recalibrate("recall")
    own = study.json("fill", blanks(1)[0].text, "--target", "recall")
    assert (own["source"], own["provisional"], own["calibrations"]["oracle"]["version"]) == ("own", True, 2)
    assert own["claim"].startswith("On average, a set holds 90% of the answers")


@pytest.mark.parametrize("mode", ["mark", "first"])
def test_bounds_hold_the_truth_whoever_supplied_the_rows(world, mode):
    def answer(draft, blank):
        tick_all_that_suit(draft, blank)
        if mode == "first":
            draft.ticked = set([row for row in draft.card.item.candidates if row in draft.ticked][:1])
        return "answered" if draft.ticked else "none"

    made_up.install_model("stranger", blur=1, amount=30)
    study = world().prepare(blanks(400), originals=False, models="stranger").judge(answer, mode=mode)
    result = study.json("compare-models", "--models", "stranger,oracle", "--target", "acceptable", "--confidence", 50)
    row = row_of(result, "acceptable")
    tested = [blank_in(each["text"]) for each in cp_tui.read_judgments(study.path) if each["role"] == "test"]
    members = [word in b.suits for b in tested for word in b.ranking if b.scores[word] <= row["threshold"]]
    truths = {
        "accuracy_bounds": np.mean([b.ranking[0] in b.suits for b in tested]),
        "accepted_bounds": np.mean(members),
    }
    for name, truth in truths.items():
        assert row[name]["low"] < truth < row[name]["high"] and row[name]["judged"] < 0.5
    assert row["accuracy"] < truths["accuracy_bounds"] - 0.3
    assert row_of(result, "acceptable", "stranger")["accuracy_bounds"]["judged"] == 1


def test_coverage_is_reported_for_each_annotator(cli, world):
    study = world().prepare(blanks(600), "--overlap", 2).judge(name="strict")
    study.judge(lambda draft, blank: draft.ticked.update(blank.rows[:1]), name="lenient")
    for result in (study.recalibrate(), study.json("compare-models", "--target", "acceptable")):
        found = {row["group"]: row["coverage"] for row in result["groups"] if row["by"] == "annotator"}
        assert found["strict"] < FAILS and found["lenient"] > WASTES
    for command in ("recalibrate", "compare-models"):
        assert "strict" in cli(command, "--study", study.path).stdout


@pytest.mark.parametrize(("computed", "meant"), [(0.9500000000000004, 0.95), (1 - 1 / 3, "66.666666666666666667")])
def test_a_level_from_float_arithmetic_is_the_level_that_was_meant(computed, meant):
    generator = np.random.default_rng(0)
    calibrated = cp_tui.calibrate(generator.dirichlet(np.ones(5), 59), generator.integers(5, size=59))
    assert calibrated.threshold(computed) == calibrated.threshold(meant) < calibrated.threshold(computed + 1e-6)


def test_small_groups_are_merged_and_the_report_opens_with_its_answer(cli, world, tmp_path):
    genres = ["big", "large", *(f"tiny{number}" for number in range(40))]
    rows = [(b.text, b.original, genres[n % 2 if n < 200 else 2 + n % 40]) for n, b in enumerate(blanks(300))]
    study, page = world(), tmp_path / "report.html"
    file = table(tmp_path / "own.csv", ["text", "answer", "genre"], rows)
    cli("prepare", "--from", file, "--models", "oracle", "--study", study.path)
    study.judge(tick_what_fits)
    brief = cli("compare-models", "--study", study.path, "--html", page).stdout
    assert "original: oracle needs" in brief.splitlines()[1] and len(brief.splitlines()) < 60
    for text in (cli("compare-models", "--study", study.path, "--details").stdout, page.read_text()):
        assert "small groups" in text and "large" in text and "tiny" not in text and "first test items" in text
    example = json.loads(cli("compare-models", "--study", study.path, "--json").stdout)["examples"][0]
    found = example["sets"]["oracle"]
    assert found["labels"] == blank_in(example["text"]).ranking[: min(8, found["size"])]


def test_everything_is_never_called_clean(cli, world):
    study = world().prepare(blanks(100)).judge(lambda *_: "none")
    study.recalibrate("original", confidence=50)
    printed = cli("recalibrate", "--target", "clean", "--confidence", 50, "--confidence", 99, "--study", study.path)
    assert "everything" in printed.stdout and "trivially" not in printed.stdout


def test_a_joint_claim_says_that_it_is_one(cli, world):
    study = world().prepare(blanks(100)).judge(tick_all_that_suit)
    for target in ("clean", "recall"):
        study.recalibrate(target)
    fill = ["fill", blanks(1)[0].text, "--joint", "--study", study.path, "--target"]
    said = cli(*fill, "clean").stderr
    assert "whole texts" in said and "not empty" not in said
    assert "no joint form" in cli.refuses(*fill, "recall")
