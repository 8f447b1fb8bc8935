"""Drawing a study's items from a corpus or a file, at random and never by what a model thinks of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import places
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.seeding import shuffled
from cp_tui.sets.models.study_models import drawing_of
from cp_tui.sets.own_items.contexts import given_away
from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import EVERYONE, Item
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task
from cp_tui.text.context import DOCUMENT
from cp_tui.text.documents import TOKENS_AFTER, TOKENS_BEFORE
from cp_tui.text.sentence import Sentence

_PASSAGE_TOKENS = TOKENS_BEFORE + TOKENS_AFTER  # A passage may have all of its tokens on one side.

Drawn = tuple[Item, Example]


def _seed(settings: Settings) -> str:
    return f"study {settings.seed}"


def _part(task: Task, practice: bool) -> Sequence[Sentence]:
    splits = corpus_for(task).splits(task.split)
    return splits.development if practice else splits.test


def _in_view(task: Task, example: Example, settings: Settings) -> set[int]:
    """Returns the numbers of the corpus's sentences that an example's item shows."""
    own = example.sentence
    found = {own.number, *example.beside}
    if drawing_of(task, settings).extent == DOCUMENT:
        before = [each for each in reversed(own.in_document) if each.number < own.number]
        after = [each for each in own.in_document if each.number > own.number]
        for side in (before, after):
            starts = accumulate((len(each.tokens) for each in side), initial=0)
            found.update(each.number for each, start in zip(side, starts, strict=False) if start < _PASSAGE_TOKENS)
    return found


def _unused(study: Study, task: Task, practice: bool, settings: Settings) -> Iterator[Drawn]:
    """Yields unused items in random order. No sentence repeats, or one task could give away another's answer."""
    seed, corpus, taken = settings.seed, corpus_for(task), items.uids(study)
    seen: set[tuple[str, ...]] = set()
    asked_about: set[int] = set()  # These sentences belong to tasks that may give this one away.
    in_view: set[int] = set()
    for present in (each for each in items.tasks(study) if corpus.knows(each.labels)):
        clashes = task.may_give_away(present)
        sentences = [*_part(present, practice), *(_part(present, not practice) if clashes else ())]
        for example in drawing_of(present, settings).blanks(present, corpus, sentences, seed=_seed(settings)):
            if items.item_uid(present, example.query) in taken:
                seen.add(example.sentence.tokens)
                asked_about.update([example.sentence.number] if clashes else ())
                in_view.update(_in_view(present, example, settings) if clashes else ())
    part = _part(task, practice)
    ordered = [part[number] for number in shuffled(range(len(part)), "queue", seed)]
    for example in drawing_of(task, settings).blanks(task, corpus, ordered, seed=_seed(settings)):
        uid, sentence = items.item_uid(task, example.query), example.sentence
        clash = asked_about and (sentence.number in in_view or asked_about & _in_view(task, example, settings))
        if uid not in taken and sentence.tokens not in seen and not clash:
            whole = sentence.document if task.split == "document" else sentence.query().text
            role, genre = items.role_of(whole, seed, settings.training_share), sentence.genre
            shown = None if task.asks_for_the_genre else genre
            yield Item(uid, task.name, role, corpus.title, shown, example.answers[0], example.query), example
        taken.add(uid)
        seen.add(sentence.tokens)


def _placed(task: Task, drawn: Sequence[Drawn], settings: Settings) -> list[Item]:
    """Returns the drawn items, each with its context and its place in the corpus filled in."""
    corpus = corpus_for(task)
    numbers = places(corpus)
    found = drawing_of(task, settings).in_context(corpus, (example for _, example in drawn), _seed(settings))
    for (item, _), example in zip(drawn, found, strict=True):
        item.query, sentence = example.query, example.sentence
        item.document, item.place = sentence.document, numbers[sentence.number]
    return [item for item, _ in drawn]


def from_corpus(study: Study, task: Task, count: int, settings: Settings) -> list[Item]:
    """Draws as many calibration items as test items. Roles come from a hash, so the quota biases nothing."""
    if not count:
        return []
    training = round(count * settings.training_share)
    quota = Counter(training=training, test=(count - training) // 2, calibration=(count - training + 1) // 2)
    chosen: list[Drawn] = []
    spare: list[Drawn] = []
    corpus = corpus_for(task)
    for item, example in _unused(study, task, False, settings):
        pile = chosen if quota[item.role] > 0 else spare
        pile.append((item, example))
        quota[item.role] -= 1
        if len(chosen) == count:
            break
    left = len(chosen) + len(spare)
    if left < count:
        raise CpTuiError(
            f"{corpus.title}'s test split has {left:,} sentences left for this study, not {count:,}.",
            "Ask for fewer, or add your own with --from.",
        )
    # The quota fills one role first, so the order is drawn again to keep every stretch of the queue mixed.
    return in_queue_order(_placed(task, [*chosen, *spare][:count], settings), settings.seed)


def from_own(study: Study, own: Sequence[Item], count: int | None = None) -> list[Item]:
    """Returns those of a lab's own items that the study lacks, in queue order."""
    taken = items.uids(study)
    return in_queue_order([item for item in own if item.uid not in taken], study.settings.seed)[:count]


def not_given_away(study: Study, task: Task, own: Sequence[Item]) -> tuple[list[Item], list[str]]:
    """A stored passage never changes, so an item whose answer it shows is left out. Also returns a note on that."""
    shown = given_away(from_own(study, own), items.of_task(study, task))
    if not shown:
        return list(own), []
    note = (
        f"Items that are left out, since a passage in the study shows their answers: {len(shown):,}. "
        "To use them, read both files together into a new study."
    )
    return [item for item in own if item.uid not in shown], [note]


def in_queue_order(chosen: Sequence[Item], seed: int) -> list[Item]:
    by_uid = {item.uid: item for item in chosen}
    return [by_uid[uid] for uid in shuffled(by_uid, "order", seed)]


def set_overlap(chosen: Sequence[Item], overlap: int, shared: int | None, seed: int) -> None:
    """Give `overlap` annotators to a random `shared` of the items, or to all of them."""
    overlapping = set(shuffled((item.uid for item in chosen), "shared", seed)[:shared])
    for item in chosen:
        item.overlap = overlap if item.uid in overlapping else 1


def practice(study: Study, task: Task, count: int, settings: Settings) -> list[Item]:
    """Draws practice items from the development slice, which no reported figure uses."""
    if not count:
        return []
    chosen = _placed(task, list(islice(_unused(study, task, True, settings), count)), settings)
    for item in chosen:
        item.role, item.overlap = "practice", EVERYONE
    return chosen
