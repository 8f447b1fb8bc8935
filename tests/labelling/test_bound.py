"""The certificate's arithmetic, against exact counts and against errors that are known."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest

from cp_tui.annotation.opinions import CHECKING, LEARNING
from cp_tui.labelling.planning import sample_size
from cp_tui.study.labelling.standing import standing
from tests.support.certifying import NAMES, errors_left, frozen, made_up_errors, said

ERROR = Fraction(2, 100)


def chance_of_at_most(k, pool, errors, sample):
    return Fraction(sum(comb(errors, i) * comb(pool - errors, sample - i) for i in range(k + 1)), comb(pool, sample))


@pytest.mark.parametrize(("pool", "most_wrong"), [(40, 0), (200, 4), (1_000, 20), (3_000, 300), (17_000, 342)])
def test_a_plan_allows_the_most_errors_that_the_exact_test_does(pool, most_wrong):
    plan = sample_size.plan(np.linspace(0, 1.5 * most_wrong / pool, pool), most_wrong)
    chances = [chance_of_at_most(plan.allowed + more, pool, most_wrong + 1, plan.sample) for more in (0, 1)]
    assert plan.allowed >= 0 and chances[0] <= Fraction(1, 20) + 1e-12 < chances[1]


def test_a_harder_corpus_gets_a_larger_sample_and_a_tiny_one_none():
    easy, hard = (sample_size.plan(np.full(20_000, risk), 400) for risk in (0.001, 0.012))
    assert easy.sample < hard.sample < hard.work < 20_000
    assert sample_size.plan(np.full(30, 0.5), 30) == (0, -1, 0)


@pytest.mark.parametrize("run_length", [1, 20])
def test_one_error_too_many_slips_through_in_about_one_run_of_twenty(run_length, monkeypatch):
    wrong, risk, pool = made_up_errors(2_000, 41, run_length)
    plan = sample_size.plan(risk, 40)
    monkeypatch.setattr(sample_size, "plan", lambda *_: plan)  # It is the same for every seed, and slow.
    failures = sum(errors_left(wrong, risk, pool, ERROR, seed) > 40 for seed in range(1_000))
    assert 25 <= failures <= 68, "50, give or take the 99% range; far fewer would mean wasted work"


def test_the_cut_follows_the_answers_and_skips_count():
    freeze = frozen(np.full(1_000, 0.005), np.arange(990), ERROR, seed=0)
    sample, allowed = freeze.sample, freeze.allowed
    answers = {unit: said(NAMES[0]) for unit in sample}
    assert standing(freeze, answers).unanswered == list(range(990, 1_000)), "those outside the pool"

    answers[sample[0]] = said(None, LEARNING)
    assert standing(freeze, answers).unanswered == [sample[0]], "a skip from before the freeze is asked again"

    answers |= {unit: said(NAMES[1]) for unit in sample[:allowed]}
    answers |= {sample[0]: said(NAMES[allowed > 0]), sample[-5]: said(None)}
    now = standing(freeze, answers)
    assert (now.stage, now.cut, now.sampled_errors, now.skipped) == (CHECKING, sample[-5], allowed + 1, [sample[-5]])
    assert now.unanswered == [unit for unit in range(now.cut, 1_000) if unit not in sample]


def test_the_sample_is_uniform_over_the_order():
    places = [frozen(np.full(400, 0.005), np.arange(400), Fraction(1, 10), seed).sample for seed in range(40)]
    counts = np.bincount(np.concatenate(places) // 100)
    assert len(counts) == 4 and np.ptp(counts) < 5 * np.sqrt(counts.mean())
