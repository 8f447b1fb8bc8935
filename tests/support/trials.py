"""Simulated annotators in a trial: they differ in skill, pace and amount of work, and improve as they go."""

import numpy as np

from cp_tui.sets.trial.analysis import Response
from cp_tui.study.rounds.arms import CONFORMAL, arm_at


def simulated_responses(judgments, seed, gain=0.0, people=12):
    """`gain` is added to the chance of being right with a conformal set. Mean accuracy is about 70%."""
    generator = np.random.default_rng(seed)
    counts = generator.multinomial(judgments, generator.dirichlet(np.full(people, 3.0)))
    found = []
    for person, count in enumerate(counts):
        skill, pace = generator.uniform(0.55, 0.85), generator.normal(1.5, 0.5)
        arms = [arm_at(place, seed, person) for place in range(count)]
        practice = np.linspace(-0.03, 0.03, count)
        chance = skill + practice + gain * (np.array([arm == CONFORMAL for arm in arms]) - 0.5)
        correct, seconds = generator.random(count) < chance, generator.lognormal(pace - practice, 0.5)
        found += map(Response, [str(person)] * count, arms, correct, seconds)
    return found
