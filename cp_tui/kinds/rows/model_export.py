"""`export --model`: what a table's labelling has learned, as a folder that works without cp-tui."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cp_tui import outputs
from cp_tui.errors import CpTuiError
from cp_tui.kinds.rows import model_card
from cp_tui.kinds.rows.model_card import Accuracy
from cp_tui.labelling.models import own_models, portable
from cp_tui.labelling.models.portable import DenseHead
from cp_tui.labelling.models.teaching import predictor_of, untaught, vectors_of
from cp_tui.labelling.models.tuning import best_encoder
from cp_tui.labelling.outcome import labelled_corpus
from cp_tui.labelling.planning.planner import Planner
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.requests import StudyRequest
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage import destinations
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.tasks.own_labels import described
from cp_tui.text.query import Query

_FOLDS, _MOST_ROWS = 5, 30_000  # Beyond that many rows, more of the model's own labels teach a dense head nothing.


@dataclass(frozen=True, kw_only=True)
class ModelRequest(StudyRequest):
    folder: Path


class _Table:
    """A table's distinct rows as vectors. Each label's own name is one more row, so that none is left unlearned."""

    def __init__(self, state: LabellingState, queries: list[Query], encoder: str) -> None:
        task = state.labelling.task
        order = np.random.default_rng(0).permutation([it for it in range(len(queries)) if it not in state.repeats])
        judged = np.isin(order, list(state.distinct))
        self.units = np.sort(np.concatenate([order[judged], order[~judged][:_MOST_ROWS]]))
        model = untaught(Catalog.from_environment(), "the encoder", task, base=encoder)
        self.vectors = vectors_of(model, [queries[unit] for unit in self.units])
        self._names = predictor_of(model).label_vectors
        self.numbers = {name: number for number, (name, _) in enumerate(described(task))}

    def head(self, labels: np.ndarray) -> DenseHead:
        """`labels` has a number for each of `units`, or -1 to leave it out."""
        count, used = len(self._names), labels >= 0
        vectors = np.concatenate([self.vectors[used], self._names])
        return DenseHead.fitted(vectors, np.eye(count)[np.concatenate([labels[used], np.arange(count)])])


def _held_out(planner: Planner, state: LabellingState, table: _Table) -> Accuracy | None:
    """Cross-validation of the whole way to the model, since the model's labels for the other rows carry an answer
    too.
    """
    weights = model_card.rows_stood_for(state)
    if not weights:
        return None
    labelling, right = state.labelling, dict[int, bool]()
    numbers = {label: number for number, label in enumerate(labelling.task.labels.ids)}
    given = {unit: numbers[it.answer.labels[0]] for unit, it in state.distinct.items() if not it.answer.is_skip}
    tested = np.random.default_rng(0).permutation(sorted(weights))
    for (fold,) in in_chunks("Measuring its accuracy", [tested[start::_FOLDS] for start in range(_FOLDS)], 1):
        unseen = set(fold.tolist())
        learning = planner.learning(labelling, {it: each for it, each in state.distinct.items() if it not in unseen})
        guesses = learning.suggestions(table.units)
        labels = [given.get(it, numbers[guesses.answer(at).labels[0]]) for at, it in enumerate(table.units.tolist())]
        is_unseen = np.isin(table.units, fold)
        best = table.head(np.where(is_unseen, -1, labels)).best(table.vectors[is_unseen])
        right |= {it: guess == given[it] for it, guess in zip(table.units[is_unseen].tolist(), best, strict=True)}
    return Accuracy.of([right[unit] for unit in weights], list(weights.values()))


def _can_take_a_model(folder: Path, record: WrittenFiles) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    outputs.remove_abandoned_scratch(folder)
    return model_card.is_in(folder) or bool(record.model_files(folder)) or not any(folder.iterdir())


def export(request: ModelRequest) -> tuple[Accuracy | None, Path | None]:
    """Returns the model's accuracy, and the folder that keeps any replaced files which were not this study's own."""
    folder, record = request.folder.resolve(), WrittenFiles.of(request.path)
    if not _can_take_a_model(folder, record):
        raise CpTuiError(f"{request.folder} is there already, and is no model from cp-tui.", "Choose another name.")
    with request.open() as study, study.reading():
        labelling = corpus.require(study)
        queries = [each.query() for each in corpus.documents(study, labelling)]
        if not labelling.kind.has_a_classifier or any(query.pair for query in queries):
            raise CpTuiError(
                "--model is for a table whose rows have one text and one label.",
                f"To label another file with this study, give `cp-tui label` --models {request.path}.",
            )
        if not own_models.has_learned(study, labelling.task):
            raise CpTuiError(
                f"{study.path} has learned nothing yet.", "Judge some of it first, with `cp-tui annotate`."
            )
        state, encoder, exported = LabellingState(study), best_encoder(study), labelled_corpus(study).labels
        table = _Table(state, queries, encoder)
        head = table.head(np.array([table.numbers.get(str(exported[unit].label), -1) for unit in table.units]))
        held_out, base = _held_out(Planner(study), state, table), study.settings.encoder
    card = model_card.text(state, base, [exported[unit] for unit in table.units], held_out)
    with destinations.writing_folder(folder, record) as output:
        portable.save(encoder, head, output.scratch)
        (output.scratch / "labels.txt").write_text("".join(f"{name}\n" for name in table.numbers), encoding="utf-8")
        (output.scratch / "README.md").write_text(card, encoding="utf-8")
    return held_out, output.kept
