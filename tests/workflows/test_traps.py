"""Simulated studies through the real commands: coverage holds under the product's rules.

Beside each stands a study that shows what the naive alternative would have given, so the trap is known to bite.
"""

from fractions import Fraction

import numpy as np
import pytest

import cp_tui
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import share_interval
from cp_tui.corpora import BROWN, examples
from cp_tui.study.judgments import exposures
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import POS, WORD
from tests.support.claims import FAILS, HOLDS, ITEMS, WASTES
from tests.support.world import blank_in, blanks, fresh_blanks, say_then_tick, tick_what_fits

LEVEL = Fraction(9, 10)


def unaided(blank):
    return {blank.unaided}


def test_items_that_were_set_aside_for_training_do_not_calibrate(world):
    def tick_the_top_row_of_training_items(draft, blank):
        if draft.card.item.role != "training":
            return tick_what_fits(draft, blank)
        draft.ticked = {blank.rows[0]}
        return "answered"

    study = world().prepare(blanks(ITEMS), "--training-share", 0.5).judge(tick_the_top_row_of_training_items)
    assert study.true_coverage() > HOLDS
    with Study.open(study.path) as opened:
        calibrating = sum(item.role != "training" for item in items.of_task(opened, WORD))
    assert study.json("calibrations")["calibrations"][-1]["items"] == calibrating


def test_none_fits_is_kept(world):
    chosen = blanks(ITEMS, kind="Strange")
    assert HOLDS < world().prepare(chosen).judge().true_coverage(kind="Strange") < WASTES
    answered = [blank for blank in chosen if blank.fits.intersection(blank.rows)]
    assert world().prepare(answered).judge().true_coverage(kind="Strange") < FAILS


def test_skips_fall_back_on_the_original(world):
    def skip_the_hard(draft, blank):
        return "skipped" if blank.best_fit > 3 else tick_what_fits(draft, blank)

    assert world().prepare(blanks(ITEMS)).judge(skip_the_hard).true_coverage() > HOLDS
    assert world().prepare([blank for blank in blanks(ITEMS) if blank.best_fit <= 3]).judge().true_coverage() < FAILS


def test_blind_skips_score_infinity(world):
    chosen = blanks(3 * ITEMS)  # Under a tenth may be skipped, so the effect is small.
    hard = np.quantile([blank.scores[blank.unaided] for blank in chosen], 0.93)

    def skip_the_hard(draft, blank):
        return "skipped" if blank.scores[blank.unaided] > hard else say_then_tick(draft, blank)

    study = world().prepare(chosen).judge(skip_the_hard, mode="blind")
    assert HOLDS < study.true_coverage("annotator", unaided, fresh=6_000) < WASTES
    easy = [blank for blank in chosen if blank.scores[blank.unaided] <= hard]
    assert (
        world().prepare(easy).judge(say_then_tick, mode="blind").true_coverage("annotator", unaided, fresh=6_000)
        < FAILS
    )


def test_rows_do_not_follow_the_threshold(world):
    study = world().prepare(blanks(ITEMS // 2)).judge()
    study.recalibrate()
    later = blanks(ITEMS // 2, first=ITEMS)
    in_a_set = [
        blank for blank, found in zip(later, study.sets(later, "acceptable"), strict=True) if found & blank.fits
    ]
    assert study.prepare(later).judge().true_coverage() > HOLDS
    judged = cp_tui.read_judgments(study.path)
    assert all(judgment["rows"] == blank_in(judgment["text"]).rows for judgment in judged)
    assert world().prepare(in_a_set).judge().true_coverage() < FAILS


def test_items_are_queued_at_random(world):
    easy_first = sorted(blanks(2 * ITEMS), key=lambda blank: min(blank.scores.values()))
    assert world().prepare(easy_first).judge(count=ITEMS).true_coverage() > HOLDS
    assert world().prepare(easy_first[: ITEMS // 2]).judge().true_coverage() < FAILS


def test_an_item_weighs_one_however_many_judge_it(world):
    easy = [blank for blank in blanks(ITEMS) if blank.best_fit < 1.5]
    others = [blank for blank in blanks(ITEMS) if blank.best_fit >= 1.5]
    once = world().prepare(blanks(ITEMS)).judge()
    overlapping = world().prepare(easy, "--overlap", 4).prepare(others)
    for name in "abcd":
        overlapping.judge(name=f"simulated-{name}")
    assert overlapping.true_coverage() == once.true_coverage() > HOLDS
    by_judgment = Calibration([blank.best_fit for blank in 4 * easy + others]).threshold(LEVEL)
    assert np.mean([blank.best_fit <= by_judgment for blank in fresh_blanks()]) < FAILS


def test_many_judgments_of_few_items_are_too_few(cli, world):
    study = world().prepare(blanks(8), "--overlap", 5)
    for name in "abcde":
        study.judge(name=f"simulated-{name}")
    assert "needs 9 calibration items" in cli.refuses("recalibrate", "--study", study.path)


def test_figures_are_provisional_until_the_round_is_finished(world):
    study = world().prepare(blanks(100))

    def provisional():
        result = study.recalibrate()
        assert any("Provisional" in note for note in result["notes"]) == result["provisional"]
        stored = study.json("calibrations")["calibrations"][-1]
        return [result["provisional"], stored["provisional"], study.json("compare-models")["provisional"]]

    study.judge(count=99)
    assert provisional() == [True] * 3
    study.judge()
    assert provisional() == [False] * 3

    scores = np.array([blank.best_fit for blank in fresh_blanks()])
    rounds = np.random.default_rng(0).choice(scores, (200, 200))
    smallest = [min(Calibration(judged[:n]).threshold(LEVEL) for n in range(19, 200, 10)) for judged in rounds]
    assert np.mean([(scores <= threshold).mean() for threshold in smallest]) < HOLDS


def test_picking_from_a_list_says_nothing_about_unaided_answers(cli, world):
    blind = world().prepare(blanks(ITEMS)).judge(say_then_tick, mode="blind")
    assert HOLDS < blind.true_coverage("annotator", unaided) < WASTES
    picked = world().prepare(blanks(ITEMS)).judge(mode="first")
    assert "the study has 0" in cli.refuses("recalibrate", "--target", "annotator", "--study", picked.path)
    assert picked.true_coverage("acceptable", unaided) < FAILS


@pytest.mark.parametrize("seen", ["original", "colleagues", None])
def test_edits_after_seeing_another_answer_do_not_count(world, seen):
    study = world().prepare(blanks(ITEMS)).judge()
    with Study.open(study.path) as opened, opened.writing():
        sitting = RoundSitting(opened, WORD, "simulated")
        for back in range(1, ITEMS + 1):
            draft = sitting.revisit(back)
            if seen == "original":
                sitting.reveal(draft.card.item)
            elif seen:
                exposures.record(opened, "simulated", [draft.card.item.uid], seen)
            draft.ticked = {draft.card.item.candidates[0]}
            sitting.save(draft, draft.answer)
    coverage = study.true_coverage()
    assert coverage > HOLDS if seen else coverage < FAILS


def test_hidden_marks_cannot_sway_ticks(world):
    def follow_the_marks(draft, blank):
        tick_what_fits(draft, blank)
        if draft.shows_models:
            draft.ticked |= {row for row in blank.rows if draft.card.columns[0].probability(row) > 0.08}
        return "answered" if draft.ticked else "none"

    assert world().prepare(blanks(ITEMS), "--hide-models").judge(follow_the_marks).true_coverage() > HOLDS
    swayed = world().prepare(blanks(ITEMS)).judge(follow_the_marks)
    assert swayed.true_coverage() < FAILS
    assert any("can sway them" in note for note in swayed.recalibrate()["notes"])


def test_other_text_needs_its_own_calibration(world):
    assert world().prepare(blanks(ITEMS, kind="Strange")).judge().true_coverage(kind="Strange") > HOLDS
    assert world().prepare(blanks(ITEMS)).judge().true_coverage(kind="Strange") < FAILS


def test_each_candidate_is_tested_against_its_own_class(cli, corpus):
    def coverage_and_size(*options):
        result = cli.json("compare-models", "--items", 900, "--models", "bilstm", "--confidence", 90, *options)
        (nouns,) = (group for group in result["groups"] if group["group"] == "noun")
        (function_words,) = (group for group in result["groups"] if group["group"] == "function word")
        return nouns["coverage"], function_words["mean_size"]

    (pooled, pooled_size), (by_class, class_size) = coverage_and_size(), coverage_and_size("--group", "class")
    assert pooled < 0.8 and by_class > FAILS
    # A set cannot know that its hidden word is a function word, so it must offer the nouns all the same.
    assert class_size > pooled_size


def test_a_joint_claim_covers_all_of_a_sentences_blanks(corpus):
    chosen = examples.first(700, POS, BROWN.splits().test, 3)

    def all_covered(joint):
        results = cp_tui.fill([example.query.text for example in chosen], task="pos", models=["bilstm"], joint=joint)
        hits = [
            answer in [member["label"] for member in blank["sets"]["bilstm"]["labels"]]
            for example, result in zip(chosen, results, strict=True)
            for answer, blank in zip(example.answers, result["blanks"], strict=True)
        ]
        return np.reshape(hits, (-1, 3)).all(axis=1).mean()

    assert all_covered(joint=True) > HOLDS
    assert all_covered(joint=False) < 0.8


def test_intervals_resample_sentences():
    generator = np.random.default_rng(4)
    samples = [(generator.random((60, 20)) < generator.beta(1.8, 0.2, (60, 1))).ravel() * 1.0 for _ in range(120)]

    def holds_the_truth(sentences):
        return np.mean([low <= 0.9 <= high for low, high in (share_interval(hits, sentences) for hits in samples)])

    assert holds_the_truth(np.arange(1_200) // 20) > 0.88
    assert holds_the_truth(np.arange(1_200)) < 0.7
