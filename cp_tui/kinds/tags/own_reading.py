"""What models make of each word, for a lab's own tags.

A tagger for Universal tags supplies each word's vector. The first probabilities come from an older study, or from tags
that have the names of Universal ones. Without either, all start equal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.kinds.tags.reading import taggers_named
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learner import in_label_order
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.reading.job import Read, ToRead
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.base import CorpusReader
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks import UPOS
from cp_tui.tasks.own_labels import list_of
from cp_tui.text.query import Query

_DIMENSIONS, _VECTOR_BYTES, _SENTENCES_AT_ONCE = 256, 250 * 10**6, 200
_FLAG = 0.25  # the size of each part of a word's shape and of its Universal tag, beside a vector of length one


class OwnTagReader:
    takes_a_pretrained_model = False

    def __init__(self, job: ToRead) -> None:
        self.job, self.labelling = job, job.labelling
        self.outputs = self.labelling.kind.learning().outputs(self.labelling.label_ids)
        self.names = list(map(self.labelling.task.labels.name_of, self.labelling.label_ids))
        self._older = [name for name in job.models if label_lists.names_a_study(name)]
        others = [name for name in job.models if name not in self._older]
        self.pretrained = [name for name in others if not job.catalog.find(name) and "/" in name]
        taggers = [name for name in others if name not in self.pretrained]
        starts = len(self._older) + len(self.pretrained)
        if len(taggers) > 1 or starts > 1 or (self.pretrained and not self.takes_a_pretrained_model):
            raise CpTuiError("--models takes one tagger, and one older study or, for entities, one pretrained model.")
        (self._tagger,) = taggers_named(job.catalog, UPOS, taggers or self.labelling.task.models)
        self.fingerprints = {self._tagger.name: self._tagger.fingerprint}

    def first_guess(self, windows: Sequence[Query], universal: np.ndarray) -> np.ndarray:
        """The log-probability of each [word, output]. `universal` has those of the Universal tags."""
        logits = np.full((len(universal), len(self.outputs)), -np.log(len(self.outputs)))
        for number, name in enumerate(self.names):
            if name.upper() in UPOS.labels.ids:
                logits[:, number] = universal[:, UPOS.labels.ids.index(name.upper())]
        return log_softmax(logits, axis=1)

    def numbers(self, query: Query, answers: Sequence[Answer | None]) -> list[int]:
        """Each word's output, from the answers of a sentence's units."""
        return [self.labelling.label_ids.index(each.labels[0]) if each else NO_LABEL for each in answers]

    def for_the_learner(self, features: Features) -> Features:
        return features

    def read(self) -> Read:
        documents = self.job.documents()
        queries = [each.query() for each in documents]
        dimensions = min(_DIMENSIONS, _VECTOR_BYTES // sum(len(each.spans) for each in queries))
        reader = self._tagger.predictor.reader(UPOS.head, lambda doing: _in_windows(queries, doing), dimensions)
        features = self._features_of(queries, reader, "Labelling sentences")
        if self._older:
            older = Path(self._older[0])
            features, self.fingerprints[older.name] = self._taught_by(older, features, reader)
        if self.labelling.audit:
            features = features._replace(given=np.array(self._in_the_file(documents), dtype=np.int16))
        return Read(features, self.fingerprints, self._tagger.config.base)

    def _features_of(self, sentences: Sequence[Query], reader: CorpusReader, doing: str) -> Features:
        found = Features.joined((self._part(windows, reader) for windows in _in_windows(sentences, doing)), None)
        numbers = np.repeat(np.arange(len(sentences), dtype=np.uint32), [len(each.spans) for each in sentences])
        return found._replace(spelling=np.column_stack([found.spelling, numbers]))

    def _part(self, windows: Sequence[Query], reader: CorpusReader) -> Features:
        universal, vectors = reader(windows)
        words = [word for each in windows for word in each.words]
        shapes = np.array(
            [[it[0].isupper(), it.isupper(), any(map(str.isdigit, it)), not it.isalnum()] for it in words]
        )
        log_p = self.first_guess(windows, universal)
        vectors = np.hstack([_FLAG * shapes, _FLAG * np.exp(universal), vectors])
        return Features.of(log_p, vectors, words, np.full(len(words), NO_LABEL), log_p.shape[1])

    def _in_the_file(self, documents: Sequence[Document]) -> list[int]:
        labels, kind, found = self.labelling.task.labels, self.labelling.kind, []
        for document in documents:
            keys = map(labels.stored, document.labels_in(labels.column))
            found += self.numbers(document.query(), [kind.answer(key) if key else None for key in keys])
        return found

    def _taught_by(self, path: Path, features: Features, reader: CorpusReader) -> tuple[Features, str]:
        """The older study's answered sentences are read as this corpus was, and teach the labels that the two share."""
        labelling = self.labelling
        with Study.open(path, upgrade=False) as other:
            state, queries, tags, first = LabellingState(other), [], [], 0
            if state.labelling.task.name != labelling.task.name:
                raise CpTuiError(f"{path} labels {state.labelling.task.name}, and not {labelling.task.name}.")
            theirs, labelled = state.labelling.task.labels, state.labelled
            here = {label: list_of(labelling.task).find(theirs.name_of(label)) for label in theirs.ids}
            for document in corpus.documents(other, state.labelling):
                units, first = range(first, first + len(document)), first + len(document)
                answers = [labelled[unit].answer.relabelled(here.get) if unit in labelled else None for unit in units]
                if any(answers):
                    queries.append(document.query())
                    tags += self.numbers(queries[-1], answers)
        if not queries:
            raise CpTuiError(f"{path} has learned nothing about these labels yet.")
        taught = self.for_the_learner(self._features_of(queries, reader, f"Reading {path.name}"))
        known = np.flatnonzero(np.array(tags) != NO_LABEL)
        unknown = [bool(label) and label not in here.values() for _, label in self.outputs]
        lessons = Lessons(known, np.array(tags)[known], np.tile(unknown, (len(known), 1)))
        learner = lessons.learner(taught, replace(labelling, audit=False))
        log_p = in_label_order(learner, self.for_the_learner(features))
        return features.rescored(np.take_along_axis(log_p, features.candidates.astype(int), axis=1)), digest(*tags)


def _in_windows(sentences: Sequence[Query], doing: str) -> Iterator[list[Query]]:
    for chunk in in_chunks(doing, sentences, _SENTENCES_AT_ONCE):
        yield [window for sentence in chunk for window in sentence.in_windows()]
