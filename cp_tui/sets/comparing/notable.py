"""Which of a comparison's items are worth reading, and why. The app uses this, so it imports no statistics."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from cp_tui.guarantees import guarantee_named
from cp_tui.render import formatting
from cp_tui.sets.comparing.results import Comparison, ItemResult, StudyComparison
from cp_tui.text.display import model_title

LISTS = {
    "missed": "Where a set missed",
    "disagree": "Where the models disagree",
    "rejected": "Where people rejected a model's best answer",
    "everything": 'What makes a set "everything"',
}


class Notable(NamedTuple):
    item: ItemResult
    why: str


class _Reason(NamedTuple):
    text: str
    interest: float = 0  # A list begins with the items that have the most.


class _Level(NamedTuple):
    value: float
    position: int  # in each `covered`


def items_for(comparison: Comparison, key: str, target: str, level: float | Fraction) -> list[Notable]:
    """The items of one of LISTS, the most telling first. It is empty if the comparison was made without items."""
    if not isinstance(comparison, StudyComparison) or not comparison.items or not comparison.item_levels:
        return []
    at = _Level(float(level), comparison.item_levels.index(float(level)))
    found = []
    for item in comparison.items:
        reason = _RULES[key](item, at) if item.target == target else None
        if reason:
            found.append((reason, item))
    found.sort(key=lambda pair: -pair[0].interest)
    return [Notable(item, reason.text) for reason, item in found]


def _titles(models: Iterable[str]) -> str:
    return " and ".join(map(model_title, models))


def _missed(item: ItemResult, level: _Level) -> _Reason | None:
    missing = [name for name, found in item.models.items() if found.covered[level.position] < 1]
    if not missing:
        return None
    guarantee = guarantee_named(item.target)
    sets = f"The {formatting.level(level.value)} set{'s' if len(missing) > 1 else ''} of {_titles(missing)}"
    if guarantee.excluding:
        fault = "held an answer that was not accepted"
    elif any(item.models[name].covered[level.position] for name in missing):
        fault = "missed some of the answers"
    else:
        fault = "missed"
    if item.role != "test":
        return _Reason(f"{sets} {fault} (not a test item).")
    return _Reason(f"{sets} {fault}.", len(missing))


def _disagree(item: ItemResult, _level: _Level) -> _Reason | None:
    best = {name: found.best for name, found in item.models.items()}
    if len(set(best.values())) < 2:
        return None
    said = ", ".join(f'{model_title(name)} says "{label}"' for name, label in best.items())
    is_good = {label == item.known or label in item.accepted for label in best.values()}
    return _Reason(f"{said}.", len(is_good))


def _rejected(item: ItemResult, _level: _Level) -> _Reason | None:
    rejected = {name: found.best for name, found in item.models.items() if found.best in item.rejected}
    if not rejected:
        return None
    answers = ", ".join(f'{model_title(name)}\'s "{label}"' for name, label in rejected.items())
    by_everyone = sum(label not in item.accepted for label in rejected.values())
    who = "Rejected" if by_everyone == len(rejected) else "Rejected by some"
    return _Reason(f"{who}: {answers}.", by_everyone)


def _everything(item: ItemResult, level: _Level) -> _Reason | None:
    unable = [name for name, found in item.models.items() if level.value in found.everything_at]
    if not unable:
        return None
    return _Reason(f'Only "everything" covers this item for {_titles(unable)}.', len(unable))


_RULES: dict[str, Callable[[ItemResult, _Level], _Reason | None]] = {
    "missed": _missed,
    "disagree": _disagree,
    "rejected": _rejected,
    "everything": _everything,
}
