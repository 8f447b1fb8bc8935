"""What an encoder makes of a table's rows."""

from collections.abc import Sequence

from cp_tui.errors import CpTuiError
from cp_tui.labelling import row_vectors
from cp_tui.labelling.features import Features, given_labels
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.pieces import TooLong
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text import files
from cp_tui.text.query import Query
from cp_tui.training.teaching import predictor_of, vectors_of
from cp_tui.workflows.models import own_models


def models(study: Study, catalog: Catalog, task: Task, names: Sequence[str]) -> list[Model]:
    if len(names) > 1:
        raise CpTuiError("A table is read by one encoder.", "Name one in --models.")
    return [own_models.obtain(study, catalog, task, names[0])]


def features(labelling: Labelling, taggers: Sequence[Model], blocks: Sequence[Block], lines: Sequence[int]) -> Features:
    """`lines` has each row's line in its file."""
    (model,), queries = taggers, [row.query() for block in blocks for row in block.documents(labelling.format)]
    try:
        predictor_of(model).require_room(queries)
    except TooLong as error:
        line = next(line for query, line in zip(queries, lines, strict=True) if error.text in query.parts)
        raise files.fault(labelling.file, line, error) from error
    numbers: dict[Query, int] = {}  # Each distinct text is read once.
    rows = [numbers.setdefault(query, len(numbers)) for query in queries]
    vectors, texts = vectors_of(model, list(numbers)), [query.marked_text for query in queries]
    log_p, given = predictor_of(model).log_p(vectors)[rows], given_labels(labelling, blocks)
    return Features.of(log_p, row_vectors.for_the_learner(vectors)[rows], texts, given, len(labelling.label_ids))
