"""Learning entities as a tag for each word.

A sentence's doubt is the chance that its likeliest tags are not all right.
"""

from collections.abc import Sequence, Set
from functools import cached_property

import numpy as np

from cp_tui.annotation.answers import Answer, Entities
from cp_tui.kinds.entities import chains
from cp_tui.kinds.entities.file_layouts import tagging
from cp_tui.kinds.entities.file_layouts.sentences import entities_of
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learner import in_label_order
from cp_tui.labelling.learning.learning import Learning
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.learning.settings import FOLDS
from cp_tui.study.labelling.suggestions import SURE, SpanSuggestions
from cp_tui.text.query import Query

SENTENCE = 2  # the column of `Features.spelling` that has each word's sentence
NEIGHBOURS_DIMENSIONS, MEAN_DIMENSIONS = 40, 150  # of the words beside one, and of its other uses


def tag_numbers(query: Query, answer: Answer, label_ids: Sequence[str]) -> list[int]:
    assert isinstance(answer, Entities)
    tags = [0] * len(query.spans)
    for start, end, label, _ in answer.entities:
        inside = [at for at, (first, last) in enumerate(query.spans) if start <= first and last <= end]
        for at in inside:
            tags[at] = 1 + 2 * label_ids.index(label) + (at != inside[0])
    return tags


def with_neighbours(features: Features) -> Features:
    """Each word's vector, then the first part of those on either side of it, and of the mean of all its uses."""
    vectors, sentence = features.coarse_vectors, features.spelling[:, SENTENCE]
    beside = (
        np.roll(vectors[:, :NEIGHBOURS_DIMENSIONS], shift, axis=0) * (np.roll(sentence, shift) == sentence)[:, None]
        for shift in (1, -1)
    )
    _, word, uses = np.unique(features.spelling[:, 0], return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(word, each) / uses for each in vectors[:, :MEAN_DIMENSIONS].T])
    return features._replace(coarse_vectors=np.hstack([vectors, *beside, np.rint(means).astype(np.int8)[word]]))


class EntityLearning(Learning):
    has_a_row_for_each_unit = False

    @staticmethod
    def rows_of(features: Features, units: slice) -> slice:
        """The features have a row for each word."""
        return slice(*features.spelling[:, SENTENCE].searchsorted([units.start, units.stop]))

    @staticmethod
    def outputs(label_ids: Sequence[str]) -> list[tuple[str, str]]:
        return [("O", ""), *((letter, label) for label in label_ids for letter in "BI")]

    def _fit(self) -> None:
        labelling, queries, lacked = self.labelling, self._queries(), self.labelling.task.labels.added_since
        self._words = words = with_neighbours(self.features)
        self._starts = starts = np.searchsorted(words.spelling[:, SENTENCE], np.arange(labelling.units + 1))
        self._lengths = np.diff(starts)[list(self.answered)]
        tags = [
            it
            for unit, each in self.answered.items()
            for it in tag_numbers(queries[unit], each.answer, labelling.label_ids)
        ]
        outputs = self.outputs(labelling.label_ids)
        unknown = np.array(
            [[label in lacked(it.by.additions) for _, label in outputs] for it in self.answered.values()], bool
        )
        places = np.fromiter((at for unit in self.answered for at in range(starts[unit], starts[unit + 1])), dtype=int)
        self._lessons = Lessons(
            places, np.array(tags, dtype=int), np.repeat(unknown.reshape(-1, len(outputs)), self._lengths, axis=0)
        )

        log_p = in_label_order(self._lessons.learner(words, labelling), words)
        best, log_total = chains.decode(log_p, starts)
        audited = np.repeat(np.maximum.reduceat(words.given, starts[:-1]) != NO_LABEL, np.diff(starts))
        self._tags = np.where(audited, words.given.clip(0), best)  # In an audit the file's entities stand.
        self.risk = self.doubt = 1 - chains.chances(log_p, starts, self._tags, log_total)
        self.words = np.arange(labelling.units)
        self.in_file = np.add.reduceat(words.given * words.spelling[:, 0].astype(np.int64), starts[:-1])

    def _answer(self, unit: int) -> Entities:
        query, names = self._queries()[unit], self._names
        found = tagging.chunks([names[tag] for tag in self._tags[self._starts[unit] : self._starts[unit + 1]]])
        return entities_of(
            query.text, ((query.spans[first][0], query.spans[end - 1][1], it) for first, end, it in found)
        )

    @cached_property
    def _names(self) -> list[str]:
        return [f"{letter}-{label}" if label else letter for letter, label in self.outputs(self.labelling.label_ids)]

    def suggestions(self, units: np.ndarray, from_people: Set[int] = frozenset()) -> SpanSuggestions:
        answers = (self.answered[it].answer if it in from_people else self._answer(it) for it in units.tolist())
        rows = [
            [(answer.key, round(SURE * (1 - float(risk))))]
            for answer, risk in zip(answers, self.risk[units], strict=True)
        ]
        return SpanSuggestions(units.tolist(), rows, self.labelling.kind.answer)

    @cached_property
    def _held_out(self) -> np.ndarray:
        folds = np.repeat(np.random.default_rng(0).permutation(len(self.answered)) % FOLDS, self._lengths)
        return self._lessons.held_out(self._words, self.labelling, folds)

    def own_chances(self) -> dict[int, float]:
        if not self.answered:
            return {}
        log_p, starts = np.log(self._held_out.clip(1e-30)), np.append(0, np.cumsum(self._lengths))
        found = chains.chances(log_p, starts, self._lessons.labels, chains.decode(log_p, starts).log_total)
        return dict(zip(self.answered, found.tolist(), strict=True))

    def label_chances(self) -> dict[int, dict[str, float]]:
        """A type's chance in a sentence is that of the word likeliest to start one."""
        if not self.answered:
            return {}
        most = np.maximum.reduceat(self._held_out[:, 1::2], np.cumsum(self._lengths) - self._lengths).tolist()
        return {
            unit: dict(zip(self.labelling.label_ids, row, strict=True))
            for unit, row in zip(self.answered, most, strict=True)
        }
