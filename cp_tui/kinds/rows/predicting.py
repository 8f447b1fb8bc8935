"""The likeliest label of new texts, from what a study has learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models import own_models
from cp_tui.labelling.models.teaching import predictor_of, vectors_of
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.requests import StudyRequest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus
from cp_tui.tasks import OWN_LABELS
from cp_tui.text.query import Query, Written
from cp_tui.text.tidying import tidy


class Predicted(NamedTuple):
    label: str  # It is empty for an empty text.
    confidence: float | None


def _query(number: int, written: Written) -> Query | None:
    parts = [written] if isinstance(written, str) else written
    try:
        is_empty = isinstance(parts, list | tuple) and all(isinstance(it, str) and not tidy(it) for it in parts[:1])
        return None if is_empty else OWN_LABELS.scope.questions(written)[0].query
    except CpTuiError as error:
        raise CpTuiError(f"Text {number:,}: {error}") from error


def predict(request: StudyRequest, texts: Sequence[Written]) -> list[Predicted]:
    queries = [_query(number, each) for number, each in enumerate(texts, start=1)]
    with request.open() as study:
        task = label_lists.bound(study, OWN_LABELS)
        labelling = corpus.find(study)
        if labelling and labelling.task.name == task.name and not labelling.kind.has_a_classifier:
            raise CpTuiError(
                "predict gives one label, and this study's rows have several.",
                "Label the new texts in a study of their own, with several=True and this study as models.",
            )
        model = own_models.obtain(study, Catalog.from_environment(), task, own_models.LEARNED)
    distinct = list(dict.fromkeys(filter(None, queries)))
    p = np.exp(predictor_of(model).log_p(vectors_of(model, distinct))) if distinct else []
    found = {
        query: Predicted(task.labels.name_of(task.labels.ids[row.argmax()]), round(float(row.max()), 4))
        for query, row in zip(distinct, p, strict=True)
    }
    return [found[query] if query else Predicted("", None) for query in queries]
