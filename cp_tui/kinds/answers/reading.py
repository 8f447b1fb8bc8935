"""What an extractive model makes of each question: a short list of spans, and the chance of none or another."""

from pathlib import Path

import numpy as np

from cp_tui.annotation.answers import Extract, read_answer
from cp_tui.errors import CpTuiError
from cp_tui.kinds.answers.learning import NONE, OTHER
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.models import default_models
from cp_tui.labelling.models.encoder_names import encoder_named
from cp_tui.labelling.models.teaching import kept
from cp_tui.labelling.reading.job import Read, ToRead
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.core.kinds import EXTRACTIVE
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import EXTRACTS
from cp_tui.predictors.texts.extractive import Extractive, ScoredSpan
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus
from cp_tui.study.storage.file import Study
from cp_tui.tasks import ANSWERS

_QUESTIONS_AT_ONCE, _FLOOR = 50, 1e-6


def model_named(catalog: Catalog, name: str) -> Model:
    """An older study hands on its model, which does not change as people answer."""
    if label_lists.names_a_study(name):
        with Study.open(Path(name), upgrade=False) as other:
            labelling = corpus.require(other)
        if labelling.task is not ANSWERS:
            raise CpTuiError(f"{name} labels {labelling.task.name}, and not answers.")
        name = next(iter(labelling.taggers))
    base = encoder_named(catalog, name.removesuffix(HALF))
    return kept(catalog, name, ANSWERS, EXTRACTIVE, base, shared_headed(catalog, base, EXTRACTS).digest)


def read(job: ToRead) -> Read:
    if len(job.models) > 1:
        raise CpTuiError("Questions are read by one model.", "Name one in --models.")
    documents = job.documents()
    queries = [each.query() for each in documents]
    model = model_named(job.catalog, job.models[0] if job.models else default_models.for_answers(queries))
    chunks = in_chunks(f"Reading with {model.name}", queries, _QUESTIONS_AT_ONCE)
    found = [spans for chunk in chunks for spans in model.predictor_as(Extractive).spans(chunk)]
    p, edges = np.zeros((len(queries), OTHER + 1)), np.zeros((len(queries), NONE, 2), dtype=np.uint32)
    given = np.full(len(queries), NO_LABEL)
    for unit, (document, spans) in enumerate(zip(documents, found, strict=True)):
        listed = [each for each in spans if each.end][:NONE]
        key = document.labels_in("")[0]
        if key and isinstance(known := read_answer(key), Extract):
            given[unit] = _place_of(known, queries[unit].pair, listed)
        for number, (start, end, log_p) in enumerate(listed):
            edges[unit, number], p[unit, number] = (start, end), np.exp(log_p)
        p[unit, NONE] = sum(np.exp(each.log_p) for each in spans if not each.end)
    p[:, OTHER] = 1 - p.sum(axis=1)
    openings = [query.text.split()[0] for query in queries]  # "When" is answered more surely than "why".
    features = Features.of(np.log(p.clip(_FLOOR)), np.zeros((len(p), 0)), openings, given)
    features = features._replace(spelling=np.column_stack([features.spelling, edges.reshape(len(p), -1)]))
    return Read(features, {model.name: model.fingerprint}, model.config.base)


def _place_of(known: Extract, passage: str, listed: list[ScoredSpan]) -> int:
    """In an audit the file's own span is listed as it was given, in place of the model's like one or of its last."""
    if not known.words:
        return NONE
    same = [at for at, each in enumerate(listed) if Extract((each.start, passage[each.start : each.end])) == known]
    place = same[0] if same else min(len(listed), NONE - 1)
    listed[place : place + 1] = [ScoredSpan(known.start, known.end, listed[place].log_p if same else np.log(_FLOOR))]
    return place
