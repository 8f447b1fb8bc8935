"""What an encoder makes of a table that is to be labelled."""

import numpy as np

from cp_tui.exchange.labelled_tables import Table
from cp_tui.labelling import row_vectors
from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.pieces import TooLong
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.text import files
from cp_tui.training.teaching import predictor_of, vectors_of


def evidence(labelling: Labelling, model: Model, table: Table) -> Features:
    queries, names = [row.query() for row in table.rows], labelling.task.labels.ids
    try:
        predictor_of(model).require_room(queries)
    except TooLong as error:
        line = next(line for row, line in zip(table.rows, table.lines, strict=True) if error.text in row.parts)
        raise files.fault(labelling.file, line, error) from error
    vectors = vectors_of(model, queries)
    given = np.array([names.index(row.label) if row.label else NO_LABEL for row in table.rows])
    log_p, texts = predictor_of(model).log_p(vectors), [query.marked_text for query in queries]
    return Features.of(log_p, row_vectors.for_the_learner(vectors), texts, given, len(names))
