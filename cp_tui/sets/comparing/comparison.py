"""Models side by side: rows, paired differences, curves, examples and coverage by group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, groupby

from msgspec import UNSET
from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.intervals import share_interval
from cp_tui.figures import Interval
from cp_tui.guarantees import Guarantee
from cp_tui.sets.comparing import ranking
from cp_tui.sets.comparing.results import (
    Comparison,
    ComparisonRow,
    Curve,
    CurvePoint,
    Difference,
    ExampleSet,
    HeadToHead,
    ShownExample,
)
from cp_tui.sets.evaluation import chance, criteria, groups
from cp_tui.sets.evaluation.caveats import about_documents
from cp_tui.sets.evaluation.criteria import mean, paired_difference, set_figures
from cp_tui.sets.evaluation.evaluator import Evaluation
from cp_tui.sets.evaluation.study_cases import StudyCase
from cp_tui.study.rounds.sources import Basis
from cp_tui.tasks import Task

_EXAMPLE_LABELS = 8


@dataclass(frozen=True, kw_only=True)
class ComparedModel:
    """One model under one guarantee. Entries of the same guarantee are adjacent, and share their test items."""

    model: str
    fingerprint: str
    guarantee: Guarantee
    basis: Basis
    calibrated_on: str
    calibration: Calibration
    evaluation: Evaluation
    ranks: ranking.Ranks
    provisional: bool = False
    judged: Sequence[StudyCase] = ()  # These are the test cases, if they come from people's judgments.


def curve_levels(shown: Sequence[Fraction]) -> list[Fraction]:
    """Return the levels to plot: those in the table, and the screen's levels from well below them."""
    lowest = Fraction(8, 10) if min(shown) >= Fraction(95, 100) else min(Fraction(1, 2), min(shown))
    return sorted({*shown, *(level for level in levels.GRID if lowest <= level <= max(shown))})


def main_level(task: Task, shown: Sequence[Fraction]) -> Fraction:
    return min(shown, key=lambda level: abs(level - task.confidence))


def compare(task: Task, entries: Sequence[ComparedModel], shown: Sequence[Fraction], data: str) -> Comparison:
    main = main_level(task, shown)
    by_group = [_by_group(entry, main) for entry in entries]
    warnings = (
        f"{entry.model}, {entry.guarantee.name}: {why}."
        for entry in entries
        for why in (
            *chance.shortfalls(task, entry.calibration, entry.evaluation, main),
            *entry.calibration.trivial_sets(shown),
        )
    )
    return Comparison(
        task=task.name,
        main_confidence=float(main),
        models={entry.model: entry.fingerprint for entry in entries},
        rows=[row for entry in entries for row in _rows(task, entry, shown)],
        differences=[
            difference
            for earlier, later in combinations(entries, 2)
            if earlier.guarantee is later.guarantee
            for difference in _differences(later, earlier, shown)
        ],
        head_to_head=list(_head_to_head(entries)),
        curves=[_curve(entry) for entry in entries],
        groups=[row for each, _ in by_group for row in each],
        small_groups=[row for _, merged in by_group for row in merged],
        examples=list(_examples(entries, main)),
        notes=[*dict.fromkeys(warnings), *about_documents(task)],
        data=data,
        claims={entry.guarantee.name: entry.guarantee.claim(entry.basis) for entry in entries},
        promises={
            each.guarantee.name: task.qualified(
                f"{each.guarantee.promise(main, each.basis)}.", each.calibration.grouping.kind
            )
            for each in entries
        },
    )


def _rows(task: Task, entry: ComparedModel, shown: Sequence[Fraction]) -> Iterator[ComparisonRow]:
    outcomes, calibration = entry.evaluation.outcomes, entry.calibration
    count, groups_tested = len(outcomes.sentences), entry.evaluation.groups
    accuracy_interval = share_interval(outcomes.correct, outcomes.sentences)
    for level in shown:
        found = entry.evaluation.levels[level]
        expected = chance.expected_range(task, calibration, groups_tested, level)
        yield ComparisonRow(
            **asdict(set_figures(entry.evaluation, level)),
            task=task.name,
            model=entry.model,
            target=entry.guarantee.name,
            confidence=float(level),
            n=count,
            accuracy=mean(outcomes.correct),
            accuracy_interval=accuracy_interval,
            accuracy_bounds=criteria.accuracy_bounds(outcomes),
            ceiling=mean(outcomes.reachable),
            credibility=mean(outcomes.best_p),
            op=mean(outcomes.true_p),
            of=mean(outcomes.false_p),
            calibrated_on=entry.calibrated_on,
            calibration_items=calibration.items,
            expected_coverage=expected,
            accepted_share=criteria.accepted_share(found.sets) if entry.guarantee.from_ticks else UNSET,
            source=entry.basis.source.name if entry.basis.source else "",
            provisional=entry.provisional,
        )


def _differences(first: ComparedModel, second: ComparedModel, shown: Sequence[Fraction]) -> Iterator[Difference]:
    one, other = first.evaluation, second.evaluation
    sentences = one.outcomes.sentences
    accuracy = paired_difference(one.outcomes.correct, other.outcomes.correct, sentences)
    for level in shown:
        yield Difference(
            target=first.guarantee.name,
            confidence=float(level),
            models=[first.model, second.model],
            accuracy=accuracy,
            coverage=paired_difference(one.levels[level].sets.covered, other.levels[level].sets.covered, sentences),
            mean_size=criteria.size_difference(one.levels[level], other.levels[level]),
            accuracy_bounds=_accuracy_bounds(one, other),
        )


def _head_to_head(entries: Sequence[ComparedModel]) -> Iterator[HeadToHead]:
    for guarantee, alike in groupby(entries, key=lambda entry: entry.guarantee):
        pairs = list(combinations(alike, 2))
        for earlier, later in pairs:
            found = ranking.tally(later.ranks, earlier.ranks, len(pairs))
            yield HeadToHead(**asdict(found), target=guarantee.name, models=[later.model, earlier.model])


def _accuracy_bounds(first: Evaluation, second: Evaluation) -> Interval | None:
    one, other = criteria.accuracy_bounds(first.outcomes), criteria.accuracy_bounds(second.outcomes)
    if not one or not other or one.judged == other.judged == 1:
        return None
    return one.low - other.high, one.high - other.low


def _curve(entry: ComparedModel) -> Curve:
    figures = {level: set_figures(entry.evaluation, level) for level in entry.evaluation.levels}
    points = [
        CurvePoint(
            confidence=float(level),
            coverage=found.coverage,
            mean_size=found.mean_size,
            coverage_interval=found.coverage_interval,
            mean_size_interval=found.mean_size_interval,
            top_k=found.top_k.k if found.top_k else None,
            median_size=found.median_size,
            everything=found.everything,
        )
        for level, found in figures.items()
    ]
    return Curve(entry.model, entry.guarantee.name, points)


def _by_group(entry: ComparedModel, level: Fraction) -> tuple[list[groups.GroupRow], list[groups.GroupRow]]:
    grouped = groups.by_trait(entry.evaluation, level)
    if entry.judged:
        grouped |= groups.by_annotator(entry.judged, entry.evaluation, level)
    return groups.rows(grouped, entry.model, entry.guarantee.name, level)


def _examples(entries: Sequence[ComparedModel], level: Fraction) -> Iterator[ShownExample]:
    for guarantee, group in groupby(entries, key=lambda entry: entry.guarantee):
        alike = list(group)
        for number, case in alike[0].evaluation.examples.items():
            sets = {entry.model: _example_set(entry.evaluation, number, level) for entry in alike}
            yield ShownExample(guarantee.name, case.text, list(case.answers[:_EXAMPLE_LABELS]), sets)


def _example_set(evaluation: Evaluation, number: int, level: Fraction) -> ExampleSet:
    members = sorted(
        (score, label)
        for group, ranked in evaluation.examples[number].rankings.items()
        for score, label in zip(ranked.scores.tolist(), ranked.best(_EXAMPLE_LABELS), strict=False)
        if score <= evaluation.calibration_of(group).threshold(level)
    )
    sets = evaluation.levels[level].sets
    size = int(sets.sizes[number]) if math.isfinite(sets.sizes[number]) else None
    return ExampleSet(size, [label for _, label in members[:_EXAMPLE_LABELS]], float(sets.covered[number]))
