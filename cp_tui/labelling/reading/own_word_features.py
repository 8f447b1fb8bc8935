"""What models make of each word, for a lab's own tags or entities.

A tagger for Universal tags supplies each word's vector. The first probabilities come from an older study, from a
pretrained entity model, or from tags that have the names of Universal ones. Without any of those, all start equal.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.labelling.learning.entity_learning import in_label_order, tag_numbers, with_neighbours
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.lessons import Lessons
from cp_tui.labelling.planning.planner import learning_for
from cp_tui.labelling.reading.job import Read, ToRead
from cp_tui.labelling.reading.word_features import taggers_named
from cp_tui.notices import in_chunks, say
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import ENTITY_TAGS
from cp_tui.predictors.tags import entity_tagger
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import listed
from cp_tui.tasks import ENTITIES, UPOS
from cp_tui.tasks.own_labels import list_of
from cp_tui.text.query import Query

_DIMENSIONS, _VECTOR_BYTES, _SENTENCES_AT_ONCE = 256, 250 * 10**6, 200
_FLAG = 0.25  # the size of each part of a word's shape and of its Universal tag, beside a vector of length one
_USUAL_LOG_ODDS_OF_O = 4


def read(job: ToRead) -> Read:
    labelling, documents = job.labelling, job.documents()
    older = [name for name in job.models if label_lists.names_a_study(name)]
    pretrained = [name for name in job.models if name not in older and not job.catalog.find(name) and "/" in name]
    own = [name for name in job.models if name not in (*older, *pretrained)]
    if len(own) > 1 or len(older) + len(pretrained) > 1 or (pretrained and labelling.task.name != ENTITIES.name):
        raise CpTuiError("--models takes one tagger, and one older study or, for entities, one pretrained model.")
    (tagger,) = taggers_named(job.catalog, UPOS, own or labelling.task.models)
    queries, fingerprints = [each.query() for each in documents], {tagger.name: tagger.fingerprint}
    dimensions = min(_DIMENSIONS, _VECTOR_BYTES // sum(len(each.spans) for each in queries))
    reader = tagger.predictor.reader(
        UPOS.head, lambda doing: map(_windows, in_chunks(doing, queries, _SENTENCES_AT_ONCE)), dimensions
    )

    def first_guess(windows: Sequence[Query], universal: np.ndarray) -> np.ndarray:
        return _by_name(labelling, universal)

    if pretrained:
        model, types = shared_headed(job.catalog, pretrained[0], ENTITY_TAGS), _names(labelling)
        if not (shared := entity_tagger.shared_types(model, types)):
            raise CpTuiError(f"{pretrained[0]} has none of your types.", f"Its tags are: {listed(model.names)}.")
        say(f"{pretrained[0]} gives a start for {listed(shared)}.")
        fingerprints[pretrained[0]] = model.digest

        def first_guess(windows: Sequence[Query], universal: np.ndarray) -> np.ndarray:
            return entity_tagger.log_probabilities(model, types, windows)

    def features_of(sentences: Sequence[Query], doing: str) -> Features:
        found = Features.joined(_parts(sentences, reader, first_guess, doing), None)
        numbers = np.repeat(np.arange(len(sentences), dtype=np.uint32), [len(each.spans) for each in sentences])
        return found._replace(spelling=np.column_stack([found.spelling, numbers]))

    features = features_of(queries, "Labelling sentences")
    if older:
        features, fingerprints[Path(older[0]).name] = _taught_by(Path(older[0]), labelling, features, features_of)
    if labelling.audit:
        features = features._replace(given=np.array(_in_the_file(labelling, documents), dtype=np.int16))
    return Read(features, fingerprints, tagger.config.base)


def _windows(sentences: Sequence[Query]) -> list[Query]:
    return [window for sentence in sentences for window in sentence.in_windows()]


def _names(labelling: Labelling) -> list[str]:
    return list(map(labelling.task.labels.name_of, labelling.label_ids))


def _by_name(labelling: Labelling, universal: np.ndarray) -> np.ndarray:
    count = len(learning_for(labelling).outputs(labelling.label_ids))
    logits = np.zeros((len(universal), count))
    if labelling.task.name == ENTITIES.name:
        logits[:, 0] = _USUAL_LOG_ODDS_OF_O
    for number, name in enumerate(_names(labelling)) if labelling.task.name != ENTITIES.name else ():
        shared = name.upper() in UPOS.labels.ids
        logits[:, number] = universal[:, UPOS.labels.ids.index(name.upper())] if shared else -np.log(count)
    return log_softmax(logits, axis=1)


def _parts(sentences: Sequence[Query], reader: Callable, first_guess: Callable, doing: str) -> Iterator[Features]:
    for windows in map(_windows, in_chunks(doing, sentences, _SENTENCES_AT_ONCE)):
        (universal, vectors), words = reader(windows), [word for each in windows for word in each.words]
        shapes = np.array(
            [[it[0].isupper(), it.isupper(), any(map(str.isdigit, it)), not it.isalnum()] for it in words]
        )
        log_p, vectors = (
            first_guess(windows, universal),
            np.hstack([_FLAG * shapes, _FLAG * np.exp(universal), vectors]),
        )
        yield Features.of(log_p, vectors, words, np.full(len(words), NO_LABEL), log_p.shape[1])


def _tags(labelling: Labelling, query: Query, answers: Sequence[Answer | None]) -> list[int]:
    """Each word's number, from the answers of a sentence's units."""
    if labelling.task.name == ENTITIES.name:
        return tag_numbers(query, answers[0], labelling.label_ids) if answers[0] else [NO_LABEL] * len(query.spans)
    return [labelling.label_ids.index(each.labels[0]) if each else NO_LABEL for each in answers]


def _in_the_file(labelling: Labelling, documents: Sequence[Document]) -> list[int]:
    labels, found = labelling.task.labels, []
    for document in documents:
        keys = map(labels.stored, document.labels_in(labels.column))
        found += _tags(labelling, document.query(), [labelling.kind.answer(key) if key else None for key in keys])
    return found


def _taught_by(
    path: Path, labelling: Labelling, features: Features, features_of: Callable[[Sequence[Query], str], Features]
) -> tuple[Features, str]:
    """The older study's answered sentences are read as this corpus was, and teach the labels that the two share."""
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
                tags += _tags(labelling, queries[-1], answers)
    if not queries:
        raise CpTuiError(f"{path} has learned nothing about these labels yet.")
    widen = with_neighbours if labelling.task.name == ENTITIES.name else lambda found: found
    taught, known = widen(features_of(queries, f"Reading {path.name}")), np.flatnonzero(np.array(tags) != NO_LABEL)
    unknown = [
        bool(label) and label not in here.values() for _, label in learning_for(labelling).outputs(labelling.label_ids)
    ]
    lessons = Lessons(known, np.array(tags)[known], np.tile(unknown, (len(known), 1)))
    log_p = in_label_order(lessons.learner(taught, replace(labelling, audit=False)), widen(features))
    return features.rescored(np.take_along_axis(log_p, features.candidates.astype(int), axis=1)), digest(*tags)
