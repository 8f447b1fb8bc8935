"""Coarse word classes, such as noun, for coverage and calibration by class."""

import functools
from collections.abc import Sequence

from cp_tui.corpora import corpus_for
from cp_tui.corpora.corpus import Corpus
from cp_tui.predictors.core.lexicon import Lexicon
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.word import WORDS


@functools.cache
def _training_lexicon(corpus: Corpus, split: str) -> Lexicon:
    return Lexicon.build(corpus.splits(split).training, corpus.tags, dictionary=[])


def _tag_set(task: Task) -> LabelSet:
    return corpus_for(task).tags if task.labels is WORDS else task.labels


def has_classes(task: Task) -> bool:
    tags = _tag_set(task)
    return any(map(tags.word_class, tags.ids))


def classes_of(task: Task, split: str, labels: Sequence[str]) -> list[str]:
    """A word's class comes from its commonest training tag, never from the hidden token."""
    tag_set, tags = _tag_set(task), labels
    if task.labels is WORDS:
        likeliest = _training_lexicon(corpus_for(task), split).tag_probabilities(labels).argmax(axis=1)
        tags = [tag_set.ids[number] for number in likeliest]
    classes = {tag: tag_set.word_class(tag) or "other" for tag in set(tags)}
    if task.scope.hidden:  # No blank is punctuation, so that class could never be calibrated.
        classes = {tag: "function word" if name == "punctuation" else name for tag, name in classes.items()}
    return [classes[tag] for tag in tags]
