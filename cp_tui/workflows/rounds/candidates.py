"""The ten rows that people judge. They never depend on a threshold."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice

from cp_tui.predictors.core.base import Distribution
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.predictors.words.spelling import Speller
from cp_tui.seeding import shuffled
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import STORED_LABELS
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task

ROWS = 10
_OWN_ROWS = 2  # for each model, so that its best answers are always judged
_POOLED_FROM_EACH = 20
_ODD_WORDS = ("whom", "although", "elephants", "swam", "the", "cheerfully")
_WORST_SCORE = 20.0  # for a label that a model cannot produce


def pooled(rankings: Sequence[Sequence[str]], distributions: Sequence[Distribution]) -> list[str]:
    """Each model's best few in turn, and then the labels with the highest product of probabilities."""
    own = (ranking[rank] for rank in range(_OWN_ROWS) for ranking in rankings if rank < len(ranking))
    others = sorted(
        dict.fromkeys(chain(*rankings)),
        key=lambda label: sum(min(each.score(label), _WORST_SCORE) for each in distributions),
    )
    return list(dict.fromkeys([*own, *others]))[:ROWS]


def _plainly_wrong(task: Task, item: Item, distributions: Sequence[Distribution]) -> str:
    """Of some labels that everyone knows, the one that even the most willing model likes least."""
    labels = task.labels.of_item(item.query)
    odd = labels.plain_ones if labels.closed else [" ".join([word] * len(item.query.asked)) for word in _ODD_WORDS]
    return max(
        (label for label in odd if label != item.original),
        key=lambda label: min(each.score(label) for each in distributions),
    )


def choose(
    task: Task, item: Item, found: Mapping[str, Distribution], lexicon: Lexicon | None, settings: Settings
) -> None:
    """`found` is by the name of each model on screen. Without a lexicon, any label is taken to be a word."""
    spell = Speller(lexicon, item.query) if lexicon and not task.labels.closed else str

    def offered(distribution: Distribution) -> list[str]:
        labels = (
            label for label in distribution.best(STORED_LABELS)[0] if task.labels.is_offered(label, settings.show_slurs)
        )
        return list(islice(filter(spell, labels), _POOLED_FROM_EACH))

    item.suppliers = shuffled(found, "lead", settings.seed, item.uid)
    distributions = [found[name] for name in item.suppliers]
    item.candidates = pooled([*map(offered, distributions)], distributions)
    if item.role == "check" and item.original:
        item.wrong = _plainly_wrong(task, item, distributions)
        rows = list(dict.fromkeys([*item.candidates[: ROWS - 2], item.original]))
        rows.insert(shuffled(range(2, len(rows) + 1), "wrong", item.uid)[0], item.wrong)
        item.candidates = list(dict.fromkeys([*rows, *item.candidates]))[:ROWS]
    if item.query.options:  # Their order says nothing of the models.
        item.candidates = list(task.labels.of_item(item.query).ids)
    item.spellings = {row: written for row in item.candidates if (written := spell(row) or row) != row}
