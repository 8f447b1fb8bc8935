"""The freeze: every unit's label, their order of doubt, and the sample that tests them."""

from collections.abc import Callable, Mapping
from importlib.metadata import version

import numpy as np

from cp_tui.annotation.opinions import Settled
from cp_tui.labelling.learning import settings
from cp_tui.labelling.planning import sample_size
from cp_tui.labelling.planning.orders import draw_sample, sample_seed
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.steps import Freeze, Work
from cp_tui.study.labelling.suggestions import AnySuggestions
from cp_tui.study.storage.file import now

_PROGRAM = version("cp-tui")


def plan(
    labelling: Labelling, risks: np.ndarray, costs: np.ndarray, unexpected: float
) -> tuple[sample_size.SamplePlan, Work]:
    """The sample for units in this order, and all the work that it leads to.

    `unexpected` is the share of units that a test found wrong beyond the learner's own estimate. The plan errs towards
    a larger sample, since an early cut costs far more.
    """
    usual, least, most = (
        risks + of_the_bound * float(labelling.error) + of_the_test * unexpected
        for of_the_bound, of_the_test in settings.HIDDEN_ERRORS
    )
    planned = sample_size.plan(usual, labelling.most_wrong, costs)
    if not planned.sample:
        return planned, Work(*[planned.work] * 3)
    sample, allowed = np.array([planned.sample]), np.array([planned.allowed])
    lucky, unlucky = (sample_size.outcomes(each, costs, sample, allowed) for each in (least, most))
    ends = [round(np.quantile(lucky, 0.1)), round(np.quantile(unlucky, 0.9))]
    return planned, Work(planned.work, min(planned.work, *ends), max(planned.work, *ends))


def freeze(
    labelling: Labelling,
    suggest: Callable[[np.ndarray], AnySuggestions],
    risk: np.ndarray,
    pool: np.ndarray,
    seed: int,
    costs: np.ndarray | None = None,
    unexpected: float = 0,
) -> Freeze:
    """`pool` holds the units that may be sampled, the least doubtful first. All others stand after any cut."""
    costs = np.ones(len(pool)) if costs is None else costs[pool]
    planned, work = plan(labelling, risk[pool], costs, unexpected)
    size = planned.sample or (settings.LEAST_SAMPLE if labelling.overlap > 1 else 0)
    own_seed = sample_seed(labelling, seed)
    sample = draw_sample(own_seed, labelling.units, pool, size)
    order = np.concatenate([pool, np.setdiff1d(np.arange(labelling.units), pool)])
    return Freeze(
        suggestions=suggest(order),
        error=labelling.error,
        pool=len(pool),
        sample=sample.tolist(),
        allowed=planned.allowed,
        work=work.plus(-round(costs[sample].sum())),
        program=_PROGRAM,
        seed=str(own_seed),
        chosen_seed="" if labelling.random_value else str(seed),
        overlap=labelling.overlap,
        attempt=labelling.attempt,
        created_at=now(),
        find=labelling.find,
        recall=labelling.recall,
    )


def for_two_opinions(
    model_risk: np.ndarray, held_out: Mapping[int, float], settled: Mapping[int, Settled], labels: int
) -> tuple[np.ndarray, np.ndarray]:
    """For every unit, the risk that two people would not confirm its label, and the answers that they would take.

    `held_out` has the probability that the model gives to each label that a person gave.
    """
    risk, needs = model_risk.astype(np.float64), np.full(len(model_risk), 2.0)
    doubt = 1 - np.fromiter(held_out.values(), dtype=float)
    odds = (
        settings.A_PERSONS_ODDS * min(1, 2 / max(1, labels - 1)) ** 0.5
    )  # Among many labels, slips seldom hit a likely one.
    risk[list(held_out)] = odds * doubt / (odds * doubt + 1 - doubt)
    needs[list(settled)] = [each.needs for each in settled.values()]
    risk[[unit for unit, each in settled.items() if each.disputed]] = 0.5
    risk[needs == 0] = 0
    risk[[unit for unit, each in settled.items() if each.answer.is_skip and not each.needs]] = 1
    return risk, needs + (needs > 0) * (settings.USUAL_SPLITS + risk.clip(max=0.5))
