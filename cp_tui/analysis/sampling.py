"""Drawing a study's items from Brown, at random and never by what a model thinks of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cp_tui.corpus import examples
from cp_tui.corpus.brown import Sentence
from cp_tui.corpus.splits import splits
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.study import items
from cp_tui.study.file import Study
from cp_tui.study.items import BROWN, EVERYONE, Item
from cp_tui.tasks import Task
from cp_tui.text.query import Query


def _unused(study: Study, task: Task, sentences: Sequence[Sentence]) -> Iterator[Item]:
    """Items in the study's random order. No sentence comes twice, or one task could give away another's answer."""
    settings = study.settings
    seed = settings["seed"]
    taken = items.uids(study)
    seen = {
        example.sentence.tokens
        for present in items.tasks(study)
        for example in examples.draw(present, sentences, seed=f"study {seed}")
        if items.item_uid(present, example.query) in taken
    }
    ordered = [sentences[number] for number in shuffled(range(len(sentences)), "queue", seed)]
    for example in examples.draw(task, ordered, seed=f"study {seed}"):
        uid, sentence = items.item_uid(task, example.query), example.sentence
        if uid not in taken and sentence.tokens not in seen:
            whole = Query.from_tokens(sentence.tokens, [], hide=False).text
            role = items.role_of(whole, seed, settings["training_share"])
            yield Item(uid, task.name, role, BROWN, sentence.genre, example.answers[0], example.query)
        taken.add(uid)
        seen.add(sentence.tokens)


def from_brown(study: Study, task: Task, count: int) -> list[Item]:
    """Exactly as many calibration as test items. Roles come from a hash, so a quota biases nothing."""
    if not count:
        return []
    training = round(count * study.settings["training_share"])
    quota = Counter(training=training, test=(count - training) // 2, calibration=(count - training + 1) // 2)
    chosen: list[Item] = []
    spare: list[Item] = []
    for item in _unused(study, task, splits().test):
        (chosen if quota[item.role] > 0 else spare).append(item)
        quota[item.role] -= 1
        if len(chosen) == count:
            break
    if len(chosen) + len(spare) < count:
        raise CpTuiError(
            f"Brown's test split has {len(chosen) + len(spare):,} sentences left for this study, not {count:,}. "
            "Ask for fewer, or add your own with --from."
        )
    # The quota fills one role first, so the order is drawn again to keep every stretch of the queue mixed.
    return in_queue_order([*chosen, *spare][:count], study.settings["seed"])


def in_queue_order(chosen: Sequence[Item], seed: int) -> list[Item]:
    by_uid = {item.uid: item for item in chosen}
    return [by_uid[uid] for uid in shuffled(by_uid, "order", seed)]


def practice(study: Study, task: Task, count: int) -> list[Item]:
    """From the development slice, which no figure uses."""
    if not count:
        return []
    chosen = [item for _, item in zip(range(count), _unused(study, task, splits().development), strict=False)]
    for item in chosen:
        item.role, item.overlap = "practice", EVERYONE
    return chosen
