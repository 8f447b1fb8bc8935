"""A few lines on what was made of a user's file, before anything is stored."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.sets.models import study_models
from cp_tui.sets.own_items.item_maker import ItemMaker
from cp_tui.study.rounds import items, models
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.display import shortened
from cp_tui.text.slurs import masked

_MOST_LISTED = 5


def summary(
    study: Study, catalog: Catalog, names: Sequence[str] | None, maker: ItemMaker, read: Sequence[Item]
) -> list[str]:
    task, lines, answers = maker.task, maker.read_report.lines(), Counter(maker.read_report.answers)
    readable = str if study.settings.show_slurs else masked
    if len(answers) > 1:
        lines.append(f"Commonest answers: {_commonest(answers, readable)}.")
    if answers and not task.labels.closed and (words := _vocabulary(study, catalog, task, names)):
        beyond = Counter({label: n for label, n in answers.items() if not set(task.scope.token_labels(label)) <= words})
        if beyond:
            share = f"{beyond.total():,} of {answers.total():,}"
            lines.append(
                f"Answers that no model can produce, and no set will hold: {share}. "
                f"Commonest: {_commonest(beyond, readable)}."
            )
    return lines + _about_those_present(study, task, read) + _about_other_tasks(study, task, read)


def _in_full(task: Task, item: Item) -> set[str]:
    """Returns an item's texts in lower case, with any blank filled if its answer is known."""
    query = item.query
    if query.masked and item.original and not task.labels.closed:
        return {query.filled_with(item.original).casefold()}
    return {part.casefold() for part in query.parts}


def _about_other_tasks(study: Study, task: Task, read: Sequence[Item]) -> list[str]:
    others = filter(task.may_give_away, items.tasks(study))
    theirs = {text for other in others for item in items.of_task(study, other) for text in _in_full(other, item)}
    count = sum(not theirs.isdisjoint(_in_full(task, item)) for item in read)
    if count:
        return [
            f"Texts that another task of this study has too: {count:,}. Each may show the other's answer, "
            "so give the two tasks to different people, or use another study."
        ]
    return []


def _commonest(answers: Counter[str], readable: Callable[[str], str]) -> str:
    listed = answers.most_common(_MOST_LISTED)
    return ", ".join(f"{shortened(readable(label), 30)} ({count:,})" for label, count in listed)


def _vocabulary(study: Study, catalog: Catalog, task: Task, names: Sequence[str] | None) -> set[str]:
    """Returns the words that the wanted models can produce, ignoring models that are not installed yet."""
    current = models.current(study, task)
    wanted = names or study_models.names_on_screen(study, task)
    found = (
        study_models.weights_of(catalog, current[name]) if name in current else catalog.find(name) for name in wanted
    )
    words = {word for model in found if model for word in _words(model)}
    return words and words | set(CONTRACTIONS if study_models.drawing_of(task, study.settings).extent else ())


def _words(model: Model) -> Collection[str]:
    """Returns a model's words, from its lexicon if it has one, since loading the model takes seconds."""
    if model.members:
        return set.intersection(*(set(_words(each)) for each in model.members))
    return model.lexicon.words if model.lexicon else model.predictor.words


def _about_those_present(study: Study, task: Task, read: Sequence[Item]) -> list[str]:
    present = {item.uid: item for item in items.of_task(study, task)}
    pairs = [(item, present[item.uid]) for item in read if item.uid in present]
    lines = [f"Items that the study has already: {len(pairs):,}."] if pairs else []
    differing = sum(
        new.original not in (None, old.original) or new.genre not in (None, old.genre) for new, old in pairs
    )
    if differing:
        lines.append(
            f"The original or genre given for {differing:,} of them is not stored with it: an item never changes, "
            "since its role and its calibrations rest on it. "
            "To use them, read this file into a new study first."
        )
    return lines
