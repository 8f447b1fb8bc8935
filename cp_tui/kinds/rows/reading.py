"""What an encoder makes of a table's rows."""

from collections.abc import Callable

import numpy as np
from scipy.stats import norm, rankdata

from cp_tui.kinds.rows.vectors import coarse_vectors, evened, parts_of
from cp_tui.labelling.learning import tf_idf
from cp_tui.labelling.learning.features import NO_LABEL, Features, given_labels
from cp_tui.labelling.learning.settings import for_the_learner
from cp_tui.labelling.models import default_models, own_models
from cp_tui.labelling.models.encoder_names import ENCODERS, MULTILINGUAL
from cp_tui.labelling.models.teaching import predictor_of, vectors_of
from cp_tui.labelling.reading.job import Read, ToRead, row_model_name
from cp_tui.notices import say
from cp_tui.predictors.core.model import Model
from cp_tui.study.answering.label_lists import names_a_study
from cp_tui.study.labelling import corpus
from cp_tui.text.query import Query


def model_for(job: ToRead, queries: list[Query]) -> Model:
    name = row_model_name(job.models, queries)
    return own_models.for_rows(job.study, job.catalog, job.labelling.task, name, job.int8)


def read(job: ToRead) -> Read:
    queries = job.queries()
    model = model_for(job, queries)
    if model.config.base == ENCODERS["minilm"] and (corpus.find(job.study) or any(map(names_a_study, job.models))):
        advice = f"The study's encoder is for English. A new study with --models {MULTILINGUAL} may suit them better."
        default_models.warn_unless_english(queries, advice)
    return read_with(model, job, queries, lambda _: None)


def read_with(model: Model, job: ToRead, queries: list[Query], meanwhile: Callable[[float], None]) -> Read:
    """`meanwhile` is told now and then what share has been read."""
    overlong, longest = predictor_of(model).overlong(queries)
    if overlong:
        say(
            f"Rows that are longer than the {longest:,} word pieces that {model.name} reads: {overlong:,}. "
            "The model goes by their start, and people see all of each."
        )
    numbers: dict[Query, int] = {}  # Each distinct text is read once.
    rows = [numbers.setdefault(query, len(numbers)) for query in queries]
    vectors = vectors_of(model, list(numbers), lambda done: meanwhile(done / len(numbers)))
    log_p = np.concatenate([predictor_of(model).log_p(vectors[part]) for part in parts_of(len(vectors))])
    vectors = evened(vectors)  # Each large array is let go as soon as it has been used.
    coarse = coarse_vectors(vectors, lambda: meanwhile(1))[rows]
    del vectors
    log_p = log_p[rows]
    texts, given = [query.marked_text for query in queries], given_labels(job.labelling, job.blocks)
    features = Features.of(log_p, coarse[:, :0], texts, np.full(len(texts), NO_LABEL), len(job.labelling.label_ids))
    features = features._replace(coarse_vectors=coarse, given=given.astype(np.int16), told=_told(job))
    del log_p
    if for_the_learner(job.labelling).term_scale and not any(query.pair for query in queries):
        features = features._replace(terms=tf_idf.of_texts(texts))
    return Read(features, {model.name: model.fingerprint}, model.config.base)


def _told(job: ToRead) -> np.ndarray:
    """Only the order of the confidences is used, so their scale makes no difference.

    One that is missing is middling.
    """
    if not job.labelling.has_confidences:
        return np.zeros((job.labelling.units, 0), dtype=np.float16)
    given = np.array([getattr(each, "confidence", None) for each in job.documents()], dtype=float)
    scores = norm.ppf((rankdata(given, nan_policy="omit") - 0.5) / np.isfinite(given).sum())
    return np.nan_to_num(scores).astype(np.float16)[:, None]
