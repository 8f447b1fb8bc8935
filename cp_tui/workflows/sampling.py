"""Drawing a study's items from a corpus or a file, at random and never by what a model thinks of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import Drawing, places
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.study import items
from cp_tui.study.file import Study
from cp_tui.study.items import EVERYONE, Item
from cp_tui.study.settings import Settings
from cp_tui.tasks import Task
from cp_tui.text.query import Query
from cp_tui.text.sentence import Sentence

Drawn = tuple[Item, Example]


def drawing_of(task: Task, settings: Settings) -> Drawing:
    return Drawing.chosen(task, settings.context, settings.words)


def _seed(settings: Settings) -> str:
    return f"study {settings.seed}"


def _unused(study: Study, task: Task, sentences: Sequence[Sentence], settings: Settings) -> Iterator[Drawn]:
    """Items in the study's random order. No sentence comes twice, or one task could give away another's answer."""
    seed = settings.seed
    corpus = corpus_for(task)
    taken = items.uids(study)
    seen = {
        example.sentence.tokens
        for present in items.tasks(study)
        if corpus.knows(present.labels)
        for example in drawing_of(present, settings).blanks(present, corpus, sentences, seed=_seed(settings))
        if items.item_uid(present, example.query) in taken
    }
    ordered = [sentences[number] for number in shuffled(range(len(sentences)), "queue", seed)]
    for example in drawing_of(task, settings).blanks(task, corpus, ordered, seed=_seed(settings)):
        uid, sentence = items.item_uid(task, example.query), example.sentence
        if uid not in taken and sentence.tokens not in seen:
            whole = Query.from_tokens(sentence.tokens, [], hide=False).text
            role = items.role_of(whole, seed, settings.training_share)
            yield Item(uid, task.name, role, corpus.title, sentence.genre, example.answers[0], example.query), example
        taken.add(uid)
        seen.add(sentence.tokens)


def _placed(task: Task, drawn: Sequence[Drawn], settings: Settings) -> list[Item]:
    """With where each stands in the corpus, and any context."""
    corpus = corpus_for(task)
    numbers = places(corpus)
    found = drawing_of(task, settings).in_context(corpus, (example for _, example in drawn), _seed(settings))
    for (item, _), example in zip(drawn, found, strict=True):
        item.query, item.document, item.place = (
            example.query,
            example.sentence.document,
            numbers[example.sentence.number],
        )
    return [item for item, _ in drawn]


def from_corpus(study: Study, task: Task, count: int, settings: Settings) -> list[Item]:
    """Exactly as many calibration as test items. Roles come from a hash, so a quota biases nothing."""
    if not count:
        return []
    training = round(count * settings.training_share)
    quota = Counter(training=training, test=(count - training) // 2, calibration=(count - training + 1) // 2)
    chosen: list[Drawn] = []
    spare: list[Drawn] = []
    corpus = corpus_for(task)
    for item, example in _unused(study, task, corpus.splits().test, settings):
        if quota[item.role] > 0:
            chosen.append((item, example))
        else:
            spare.append((item, example))
        quota[item.role] -= 1
        if len(chosen) == count:
            break
    if len(chosen) + len(spare) < count:
        left = len(chosen) + len(spare)
        raise CpTuiError(
            f"{corpus.title}'s test split has {left:,} sentences left for this study, not {count:,}.",
            "Ask for fewer, or add your own with --from.",
        )
    # The quota fills one role first, so the order is drawn again to keep every stretch of the queue mixed.
    return in_queue_order(_placed(task, [*chosen, *spare][:count], settings), settings.seed)


def from_own(study: Study, own: Sequence[Item], count: int | None) -> list[Item]:
    """Those of a lab's own sentences that the study lacks."""
    taken = items.uids(study)
    return in_queue_order([item for item in own if item.uid not in taken], study.settings.seed)[:count]


def in_queue_order(chosen: Sequence[Item], seed: int) -> list[Item]:
    by_uid = {item.uid: item for item in chosen}
    return [by_uid[uid] for uid in shuffled(by_uid, "order", seed)]


def set_overlap(chosen: Sequence[Item], overlap: int, shared: int | None, seed: int) -> None:
    """Give `overlap` annotators to a random `shared` of the items, or to all of them."""
    overlapping = set(shuffled((item.uid for item in chosen), "shared", seed)[:shared])
    for item in chosen:
        item.overlap = overlap if item.uid in overlapping else 1


def practice(study: Study, task: Task, count: int, settings: Settings) -> list[Item]:
    """From the development slice, which no figure uses."""
    if not count:
        return []
    chosen = _placed(
        task, list(islice(_unused(study, task, corpus_for(task).splits().development, settings), count)), settings
    )
    for item in chosen:
        item.role, item.overlap = "practice", EVERYONE
    return chosen
