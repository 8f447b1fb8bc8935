"""Simulated annotators: coverage holds under the product's rules, and fails under each naive one."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import numpy as np
from scipy.special import softmax

from cp_tui.analysis.predicting import interleave
from cp_tui.analysis.sampling import in_queue_order
from cp_tui.analysis.targets import demands
from cp_tui.conformal.calibration import Calibration, GroupCalibration
from cp_tui.conformal.intervals import share_interval
from cp_tui.predictors.reference import Reference
from cp_tui.study import judgments
from cp_tui.study.calibrations import Version
from cp_tui.study.cards import Card
from cp_tui.study.items import Item
from cp_tui.study.sitting import Draft

LEVEL = Fraction(9, 10)
HOLDS, FAILS = 0.89, 0.88
LABELS = [f"w{number}" for number in range(40)]
REPEATS = 300


@dataclass
class Blank:
    item: Item
    scores: dict
    fits: set
    unaided: str

    @property
    def true_score(self):
        return min(self.scores[label] for label in self.fits)


@cache
def world(noise=1.5, size=3_000):
    """A model that is right up to noise. What fits a blank is its original and one other likely word."""
    generator = np.random.default_rng(0)
    blanks = []
    for number in range(size):
        logits = generator.normal(size=len(LABELS)) * generator.uniform(0.3, 3.5)
        scores = dict(zip(LABELS, -np.log(softmax(logits)), strict=True))
        original, other = generator.choice(LABELS, 2, p=softmax(logits + noise * generator.normal(size=len(LABELS))))
        rows = interleave([sorted(LABELS, key=scores.get)])
        item = Item(str(number), "word", "calibration", "simulated", None, str(original), None, candidates=rows)
        blanks.append(Blank(item, scores, {str(original), str(other)}, str(other)))
    return blanks


def judged(blank, ticked=None, outcome=None, mode="mark", unaided=None, rows=None):
    item = replace(blank.item, candidates=blank.item.candidates if rows is None else rows)
    card = Card(item, Version(1, "", "word", "original", "brown", False, False, "", {}), [], hidden=True)
    ticked = (blank.fits if ticked is None else ticked) & set(item.candidates)
    outcome = outcome or ("answered" if ticked or unaided else "none")
    return Draft(card, mode, ticked, unaided=unaided).judgment("simulated", outcome, LEVEL)


def scored(blank, given, target="acceptable"):
    wanted = demands(blank.item, given, target)
    return [(min((blank.scores[label] for label in labels), default=math.inf), weight) for labels, weight in wanted]


def coverage(pool, truth=None, items=200, repeats=REPEATS, fit=Calibration.from_items):
    """Mean true coverage over calibration samples from `pool`, in which None is an item that was dropped."""
    generator = np.random.default_rng(1)
    truth = np.array([blank.true_score for blank in world()] if truth is None else truth)
    samples = ([pool[n] for n in generator.integers(len(pool), size=items)] for _ in range(repeats))
    return np.mean([(truth <= fit([item for item in sample if item]).threshold(LEVEL)).mean() for sample in samples])


def test_none_fits_is_kept():
    given = [(blank, judged(blank)) for blank in world()]
    assert HOLDS < coverage([scored(b, [j]) for b, j in given]) < 0.93
    assert coverage([scored(b, [j]) if j.outcome != "none" else None for b, j in given]) < FAILS


def test_skips_fall_back_on_the_original():
    given = [(blank, judged(blank, outcome="skipped" if blank.true_score > 3 else None)) for blank in world()]
    assert coverage([scored(b, [j]) for b, j in given]) > HOLDS
    assert coverage([scored(b, [j]) if j.answered else None for b, j in given]) < FAILS


def test_blind_skips_score_infinity():
    truth = [blank.scores[blank.unaided] for blank in world()]
    given = [
        (blank, judged(blank, mode="blind", **{"outcome": "skipped"} if hard else {"unaided": blank.unaided}))
        for blank, hard in zip(world(), np.array(truth) > np.quantile(truth, 0.94), strict=True)
    ]
    assert HOLDS < coverage([scored(b, [j], "annotator") for b, j in given], truth) < 0.93
    assert coverage([scored(b, [j], "annotator") if j.answered else None for b, j in given], truth) < FAILS


def test_rows_do_not_follow_the_threshold():
    def after_five_rounds(offer_only_the_set):
        threshold, results = math.inf, []
        for start in range(0, 2_500, 500):
            pool = []
            for blank in world()[start : start + 500]:
                in_set = [label for label in LABELS if blank.scores[label] <= threshold]
                judgment = judged(blank, rows=in_set if offer_only_the_set else None)
                pool += [scored(blank, [judgment])] if judgment.ticked or not offer_only_the_set else []
            threshold = Calibration.from_items(pool).threshold(LEVEL)
            results.append(np.mean([blank.true_score <= threshold for blank in world()]))
        return np.mean(results[1:])

    assert after_five_rounds(False) > HOLDS
    assert after_five_rounds(True) < 0.8


def test_items_are_queued_at_random():
    by_confidence = sorted(world(), key=lambda blank: min(blank.scores.values()))
    queued = [world()[int(item.uid)] for item in in_queue_order([blank.item for blank in by_confidence], seed=0)]
    assert coverage([scored(blank, [judged(blank)]) for blank in queued[:1_000]]) > HOLDS
    assert coverage([scored(blank, [judged(blank)]) for blank in by_confidence[:1_000]]) < FAILS


def test_items_are_counted_not_judgments():
    pool = [scored(blank, [judged(blank)] * 5) for blank in world()]

    def by_judgment(items):
        return Calibration([score for pairs in items for score, _ in pairs])

    assert coverage(pool, items=12, repeats=2_000) > HOLDS
    assert coverage(pool, items=12, repeats=2_000, fit=by_judgment) < FAILS


def test_the_round_is_finished_however_the_sets_look():
    pool = [scored(blank, [judged(blank)]) for blank in world()]

    def stop_when_small(items):
        looks = (Calibration.from_items(items[:count]) for count in range(19, 200, 10))
        return min(looks, key=lambda calibration: calibration.threshold(LEVEL))

    assert coverage(pool) > HOLDS
    assert coverage(pool, fit=stop_when_small) < FAILS


def test_picking_from_a_list_says_nothing_about_unaided_answers():
    truth = [blank.scores[blank.unaided] for blank in world()]
    blind = [scored(blank, [judged(blank, mode="blind", unaided=blank.unaided)], "annotator") for blank in world()]
    assert HOLDS < coverage(blind, truth) < 0.92
    assert not any(scored(blank, [judged(blank, mode="first")], "annotator") for blank in world())
    assert coverage([scored(blank, [judged(blank, mode="first")]) for blank in world()], truth) < FAILS


def test_edits_after_seeing_a_colleague_do_not_count():
    histories = [(b, [judged(b), replace(judged(b, ticked={b.item.candidates[0]}), informed=True)]) for b in world()]
    assert coverage([scored(b, judgments.counting(history)[b.item.uid]) for b, history in histories]) > HOLDS
    assert coverage([scored(b, history[-1:]) for b, history in histories]) < FAILS


def test_hidden_marks_cannot_sway_ticks():
    def swayed(blank, sees_marks):
        likely = {row for row in blank.item.candidates if sees_marks and blank.scores[row] < 2.5}
        return scored(blank, [judged(blank, ticked=blank.fits | likely)])

    assert coverage([swayed(blank, judged(blank).shown["marks_visible"]) for blank in world()]) > HOLDS
    assert coverage([swayed(blank, True) for blank in world()]) < FAILS


def test_each_candidate_is_tested_against_its_own_class():
    generator = np.random.default_rng(2)
    classes = generator.integers(2, size=80_000)
    scores = generator.exponential(1 + 5 * classes)
    guessed = np.where(generator.random(80_000) < 0.65, classes, 1 - classes)
    groups = GroupCalibration(scores[:40_000], classes[:40_000])
    thresholds = np.array([groups[name].threshold(LEVEL) for name in (0, 1)])
    hard = np.flatnonzero(classes[40_000:]) + 40_000
    assert np.mean(scores[hard] <= thresholds[classes[hard]]) > HOLDS
    assert np.mean(scores[hard] <= thresholds[guessed[hard]]) < 0.8


def test_a_joint_claim_calibrates_the_largest_score():
    table = np.random.default_rng(3).exponential(size=(12_000, 3))
    stored = Reference(table[:6_000].ravel(), None, None)
    assert np.mean((table[6_000:] <= stored.joint(3).threshold(LEVEL)).all(axis=1)) > HOLDS
    assert np.mean((table[6_000:] <= stored.each_blank(3).threshold(LEVEL)).all(axis=1)) < 0.8


def test_intervals_resample_sentences():
    generator = np.random.default_rng(4)
    samples = [(generator.random((60, 20)) < generator.beta(1.8, 0.2, (60, 1))).ravel() * 1.0 for _ in range(120)]

    def holds_the_truth(sentences):
        return np.mean([low <= 0.9 <= high for low, high in (share_interval(hits, sentences) for hits in samples)])

    assert holds_the_truth(np.arange(1_200) // 20) > 0.88
    assert holds_the_truth(np.arange(1_200)) < 0.7


def test_other_text_needs_its_own_calibration():
    truth = [blank.true_score for blank in world(noise=4)]
    assert coverage([scored(blank, [judged(blank)]) for blank in world(noise=4)], truth) > HOLDS
    assert coverage([scored(blank, [judged(blank)]) for blank in world()], truth) < FAILS
