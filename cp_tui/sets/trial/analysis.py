"""A trial of whether suggestions help people, from each one's first answer to each item."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from cp_tui.conformal import randomisation
from cp_tui.conformal.intervals import share_interval
from cp_tui.sets.trial.results import LEVEL, Arm, Effect, Trial, TrialProgress
from cp_tui.study.rounds.arms import ARMS, CONFORMAL, NO_HELP, TOP_K
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.rounds import Round
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.text.display import counted, model_title

POWER, DIFFERENCE = 0.8, 0.05
PAIRS = ((CONFORMAL, TOP_K), (CONFORMAL, NO_HELP), (TOP_K, NO_HELP))
_FEWEST_FOR_AN_ESTIMATE = 100
_FEWEST_FOR_AN_INTERVAL = 30  # Each arm needs this many judgments for a normal interval.
_MOST_RETIRED = 0.05  # A trial that loses more of its planned judgments to retirement was cut short.
_SHORTEST_SECONDS = 0.05


class Response(NamedTuple):
    annotator: str
    arm: str
    correct: bool
    seconds: float
    item: str = ""
    size: int = 0
    covered: bool = False
    skipped: bool = False


def responses(snapshot: Snapshot, own_round: Round) -> list[Response]:
    """Returns each person's first answers. Surplus ones are used too, since they were also given under an arm."""
    known = {item.uid: item.original for item in snapshot.counted_items if item.round == own_round.uid}
    return [
        Response(
            each.annotator,
            each.shown["arm"],
            each.accepted == [known[each.item]],
            each.seconds or 0.0,
            each.item,
            len(each.rows),
            known[each.item] in each.rows,
            not each.answered,
        )
        for each in snapshot.apart
        if each.mode.is_experiment and each.item in known and each.revision == 1 and not each.informed
    ]


def effects(found: Sequence[Response], measure: str, permutations: int = randomisation.PERMUTATIONS) -> list[Effect]:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in found:
        value = math.log(max(each.seconds, _SHORTEST_SECONDS)) if measure == "time" else float(each.correct)
        values[each.annotator][each.arm].append(value)
    contrasts = {}
    for one, other in PAIRS:
        people = [(np.array(own[one]), np.array(own[other])) for own in values.values()]
        contrast = randomisation.contrast(people, permutations)
        if contrast:
            contrasts[one, other] = contrast
    enough = min(sum(each.arm == arm for each in found) for arm in ARMS) >= _FEWEST_FOR_AN_INTERVAL
    scale: Callable[[float], float] = math.exp if measure == "time" else float
    adjusted = randomisation.holm([contrast.p_value for contrast in contrasts.values()]) if contrasts else []
    results = []
    for (pair, (difference, interval, p_value)), holm in zip(contrasts.items(), adjusted, strict=True):
        scaled = (scale(interval[0]), scale(interval[1])) if interval and enough else None
        results.append(Effect(measure, pair, scale(difference), scaled, p_value, holm))
    return results


def _arm(name: str, found: Sequence[Response]) -> Arm:
    own = [each for each in found if each.arm == name]
    if not own:
        return Arm(name, 0, None, None, None, None, None)
    correct = np.array([each.correct for each in own], dtype=float)
    items = np.unique([each.item for each in own], return_inverse=True)[1]
    if len(own) < _FEWEST_FOR_AN_INTERVAL or not np.ptp(correct):  # A bootstrap would collapse.
        interval = share_interval(np.bincount(items, correct) / np.bincount(items), np.unique(items))
    else:
        interval = share_interval(correct, items)
    return Arm(
        arm=name,
        judgments=len(own),
        accuracy=float(correct.mean()),
        accuracy_interval=interval,
        median_seconds=median(each.seconds for each in own),
        mean_size=None if name == NO_HELP else float(np.mean([each.size for each in own])),
        coverage=None if name == NO_HELP else float(np.mean([each.covered for each in own])),
    )


def _planned(items: Iterable[Item], own_round: Round) -> int:
    return sum(item.overlap for item in items if item.counts and item.round == own_round.uid)


def is_cut_short(snapshot: Snapshot, own_round: Round) -> bool:
    kept, retired = (_planned(items, own_round) for items in (snapshot.items, snapshot.retired))
    return retired > _MOST_RETIRED * (kept + retired)


def evaluate(snapshot: Snapshot, own_round: Round, model: str) -> Trial:
    found, design = responses(snapshot, own_round), own_round.trial
    assert design
    planned, retired = (_planned(items, own_round) for items in (snapshot.items, snapshot.retired))
    cut_short = is_cut_short(snapshot, own_round)
    unfinished = any(item.round == own_round.uid and item.uid in snapshot.unfinished for item in snapshot.items)
    result = Trial(
        round=own_round.number,
        model=model,
        k=design.k,
        design_coverage=design.coverage,
        calibration_items=design.calibration_items,
        annotators=len({each.annotator for each in found}),
        skipped=sum(each.skipped for each in found),
        provisional=unfinished or cut_short,
        planned=planned + retired,
        retired=retired,
        cut_short=cut_short,
        arms=[_arm(name, found) for name in ARMS],
        effects=[*effects(found, "accuracy"), *effects(found, "time")],
    )
    result.methods = _methods(result, len(found), len({each.item for each in found}))
    return result


def _methods(trial: Trial, judgments: int, items: int) -> str:
    return (
        f"In round {trial.round}, {counted(trial.annotators, 'annotator')} gave {counted(judgments, 'judgment')} on "
        f"{counted(items, 'item')} with known answers. Each judgment had no help, the best {trial.k} labels of "
        f"{model_title(trial.model)}, or its conformal set, assigned at random within annotators in blocks of three. "
        f"The sets' threshold gave them the coverage of the lists on {trial.calibration_items:,} calibration items "
        f"({trial.design_coverage:.1%}). Any label could be given in any arm, with the same keys. Skips and flags "
        f"({trial.skipped:,}) counted as wrong. Differences in accuracy and in log time are weighted means of "
        f"differences within annotators, with 95% normal intervals from Neyman's variance. P-values are two-sided, "
        f"from {randomisation.PERMUTATIONS:,} permutations of the arms within annotators, and adjusted by Holm's "
        "method for each measure's three comparisons. They are about these annotators and these items."
        + _about_its_end(trial, judgments)
    )


def _about_its_end(trial: Trial, judgments: int) -> str:
    if trial.cut_short:
        return (
            f" The trial was cut short, by retiring items, with {judgments:,} of its {trial.planned:,} planned "
            "judgments. The figures are provisional: if anyone had seen results by then, the p-values are too small."
        )
    caveats = ""
    if trial.retired:
        caveats += f" Retired items took away {trial.retired:,} of the {trial.planned:,} planned judgments."
    if trial.provisional:
        caveats += " The round was unfinished, so the figures are provisional."
    return caveats


def needed(accuracy: float, difference: float = DIFFERENCE) -> int:
    """Counts the judgments needed to tell two arms apart, even at the strictest step of Holm's method."""
    return len(ARMS) * randomisation.needed_for_each_arm(accuracy, difference, LEVEL / len(PAIRS), POWER)


def progress(snapshot: Snapshot, own_round: Round) -> TrialProgress:
    """Progress pools the arms, so looking at it reveals nothing of the result."""
    found = responses(snapshot, own_round)
    accuracy = float(np.mean([each.correct for each in found])) if len(found) >= _FEWEST_FOR_AN_ESTIMATE else 0.5
    planned = _planned([*snapshot.items, *snapshot.retired], own_round)
    cut_short = is_cut_short(snapshot, own_round)
    return TrialProgress(
        own_round.number, len(found), planned, needed(accuracy), DIFFERENCE, POWER, accuracy, cut_short
    )
