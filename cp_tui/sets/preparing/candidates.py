"""Choosing the ten candidates that people judge for an item. They never depend on a threshold."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice

from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.development import WORST_SCORE
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.words.spelling import Speller
from cp_tui.seeding import shuffled
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import STORED_LABELS
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task

ROWS = 10
_OWN_ROWS = 2  # for each model, so that its best answers are always judged
POOLED_FROM_EACH = 20
_ODD_WORDS = ("whom", "although", "elephants", "swam", "the", "cheerfully")


def pooled(
    rankings: Sequence[Sequence[str]], distributions: Sequence[Distribution], weights: Sequence[float]
) -> list[str]:
    """Returns each model's best few labels in turn, then those with the highest weighted product of probabilities."""

    def cost(label: str) -> float:
        weighted = zip(weights, distributions, strict=True)
        return sum(weight * min(each.score(label), WORST_SCORE) for weight, each in weighted)

    own = (ranking[rank] for rank in range(_OWN_ROWS) for ranking in rankings if rank < len(ranking))
    others = sorted(dict.fromkeys(chain(*rankings)), key=cost)
    return list(dict.fromkeys([*own, *others]))[:ROWS]


def _plainly_wrong(task: Task, item: Item, distributions: Sequence[Distribution]) -> str:
    """Returns a familiar label that every model finds unlikely, as an attention check's wrong candidate."""
    labels = task.labels.of_item(item.query)
    odd = labels.plain_ones if labels.closed else [" ".join([word] * len(item.query.asked)) for word in _ODD_WORDS]
    wrong = (label for label in odd if label != item.original)
    return max(wrong, key=lambda label: min(each.score(label) for each in distributions))


def choose(
    task: Task,
    item: Item,
    found: Mapping[str, Distribution],
    weights: Mapping[str, float],
    lexicon: Lexicon | None,
    settings: Settings,
) -> None:
    """Sets an item's candidates from each model's distribution and weight. Without a lexicon, any label is a word."""
    spell = Speller(lexicon, item.query) if lexicon and not task.labels.closed else str

    def offered(distribution: Distribution) -> list[str]:
        best, _ = distribution.best(STORED_LABELS)
        labels = (label for label in best if task.labels.is_offered(label, settings.show_slurs))
        return list(islice(filter(spell, labels), POOLED_FROM_EACH))

    item.suppliers = shuffled(found, "lead", settings.seed, item.uid)
    distributions = [found[name] for name in item.suppliers]
    item.candidates = pooled([*map(offered, distributions)], distributions, [weights[name] for name in item.suppliers])
    if item.role == "check" and item.original:
        item.wrong = _plainly_wrong(task, item, distributions)
        rows = list(dict.fromkeys([*item.candidates[: ROWS - 2], item.original]))
        rows.insert(shuffled(range(2, len(rows) + 1), "wrong", item.uid)[0], item.wrong)
        item.candidates = list(dict.fromkeys([*rows, *item.candidates]))[:ROWS]
    if item.query.options:  # Options keep their own order, which reveals nothing about the models.
        item.candidates = list(task.labels.of_item(item.query).ids)
    item.spellings = {row: written for row in item.candidates if (written := spell(row) or row) != row}
