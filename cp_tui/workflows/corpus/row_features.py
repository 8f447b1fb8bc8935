"""What an encoder makes of a table's rows."""

from cp_tui.errors import CpTuiError
from cp_tui.labelling import row_vectors
from cp_tui.labelling.features import Features, given_labels
from cp_tui.predictors.encoders.pieces import TooLong
from cp_tui.text import files
from cp_tui.text.query import Query
from cp_tui.training.teaching import predictor_of, vectors_of
from cp_tui.workflows.corpus.reading import Read, ToRead
from cp_tui.workflows.models import own_models

FOR_PAIRS = "nli"


def read(job: ToRead) -> Read:
    labelling, blocks, lines, queries = job.labelling, job.blocks, job.lines, [row.query() for row in job.documents()]
    if len(job.models) > 1:
        raise CpTuiError("A table is read by one encoder.", "Name one in --models.")
    default = FOR_PAIRS if all(query.pair for query in queries) else labelling.task.models[0]
    model = own_models.obtain(job.study, job.catalog, labelling.task, job.models[0] if job.models else default)
    try:
        predictor_of(model).require_room(queries)
    except TooLong as error:
        line = next(line for query, line in zip(queries, lines, strict=True) if error.text in query.parts)
        raise files.fault(labelling.file, line, error) from error
    numbers: dict[Query, int] = {}  # Each distinct text is read once.
    rows = [numbers.setdefault(query, len(numbers)) for query in queries]
    vectors, texts = vectors_of(model, list(numbers)), [query.marked_text for query in queries]
    log_p, given = predictor_of(model).log_p(vectors)[rows], given_labels(labelling, blocks)
    features = Features.of(log_p, row_vectors.for_the_learner(vectors)[rows], texts, given, len(labelling.label_ids))
    return Read(features, {model.name: model.fingerprint}, model.config.base)
