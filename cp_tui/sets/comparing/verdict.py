"""Which model is better, and what that means for its sets, in a newcomer's words."""

from collections import Counter

from cp_tui.guarantees import guarantee_named
from cp_tui.render import formatting
from cp_tui.sets.comparing import set_tables, tables
from cp_tui.sets.comparing.results import Comparison, ComparisonRow, HeadToHead
from cp_tui.tasks import task_named
from cp_tui.text.display import model_title

SIGNIFICANCE = 0.05
_BIAS = "Unjudged answers count as bad, which favours models that gave more candidates."


def sentences(result: Comparison, target: str) -> list[str]:
    rows = {row.model: row for row in tables.at_main_level(result, target)}
    contests = [each for each in result.head_to_head if each.target == target]
    if not contests:
        return [_about_sizes(result, list(rows.values()))]
    of_the_leader = _leaders_contests(contests)
    closest = max(of_the_leader, key=lambda each: (not _is_won(each), each.p_value))  # Winning this is winning all.
    pair = [rows[name] for name in closest.models]
    found = [_about_ranks(result, closest, pair), _about_sizes(result, pair)]
    beaten = [model_title(each.models[1]) for each in of_the_leader if _is_won(each)]
    if beaten and not _is_won(closest):
        found[0] += f" It clearly beats {' and '.join(beaten)}."
    if guarantee_named(target).from_ticks:
        found[0] += f" {_BIAS}"
    return found


def _leaders_contests(contests: list[HeadToHead]) -> list[HeadToHead]:
    """The leader is the first of each one's `models`."""
    both_ways = [*contests, *(each.turned() for each in contests)]
    lead: Counter[str] = Counter()
    for each in both_ways:
        lead[each.models[0]] += each.higher - each.lower
    leader = max(lead, key=lead.__getitem__)
    return [each for each in both_ways if each.models[0] == leader]


def _is_won(contest: HeadToHead) -> bool:
    return contest.higher > contest.lower and contest.adjusted_p_value <= SIGNIFICANCE


def _about_ranks(result: Comparison, contest: HeadToHead, pair: list[ComparisonRow]) -> str:
    first, second = map(model_title, contest.models)
    voters = tables.voters(result, contest)
    if guarantee_named(contest.target).excluding:
        claim = f"puts more good answers first than {second} does on {contest.higher:,} of {voters}, and fewer"
    else:
        ranked = _what_is_ranked(result, contest.target)
        claim = f"ranks {ranked} higher than {second} does on {contest.higher:,} of {voters}, and lower"
    claim += f" on {contest.lower:,} ({tables.p_value(contest)})."
    if not _is_won(contest):
        return f"There is no clear winner: {first} {claim}"
    if _has_worse_sets(pair):
        return f"{first} {claim} Its sets are not the better ones, though."
    return f"{first} is the {'better' if len(result.models) == 2 else 'best'} model here: it {claim}"


def _what_is_ranked(result: Comparison, target: str) -> str:
    guarantee, task = guarantee_named(target), task_named(result.task)
    if not guarantee.from_judgments:
        return f"the original {task.labels.noun}" if task.scope.hidden else "the known answer"
    if guarantee.is_a_mean:
        return "the accepted answers"
    return "its first good answer" if guarantee.assumes_originals else guarantee.briefly


def _has_worse_sets(pair: list[ComparisonRow]) -> bool:
    _, (first, second) = set_tables.telling_sizes(pair)
    if first is None or second is None:
        return False
    return first < second if guarantee_named(pair[0].target).excluding else first > second


def _about_sizes(result: Comparison, rows: list[ComparisonRow]) -> str:
    kind, sizes = set_tables.telling_sizes(rows)
    first, *others = (model_title(row.model) for row in rows)
    level = formatting.level(result.main_confidence)
    start = f"To keep the {'same ' if others else ''}{level} promise, {first}'s {kind} set has"
    sentence = f"{start} {set_tables.size_in_words(sizes[0], kind, result.task)}"
    if others:
        sentence += f", and {others[0]}'s has {set_tables.size_in_words(sizes[1], kind, result.task)}"
    return f"{sentence}."
