"""What a table's labelling has learned, as a folder that works without cp-tui."""

from pathlib import Path

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.kinds.rows import model_card
from cp_tui.kinds.rows.model_card import Accuracy
from cp_tui.labelling.models import own_models, portable
from cp_tui.labelling.models.exporting import PortableModel
from cp_tui.labelling.models.portable import DenseHead
from cp_tui.labelling.models.teaching import predictor_of, untaught, vectors_of
from cp_tui.labelling.models.tuning import best_encoder
from cp_tui.labelling.outcome import labelled_corpus
from cp_tui.labelling.planning.planner import Planner
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks.own_labels import described
from cp_tui.text.query import Query

_FOLDS, _MOST_ROWS = 5, 30_000  # Beyond that many rows, more of the model's own labels teach a dense head nothing.


class _Table:
    """A table's distinct rows as vectors. Each label's own name is one more row, so that none is left unlearned."""

    def __init__(self, state: LabellingState, queries: list[Query], encoder: str) -> None:
        task = state.labelling.task
        order = np.random.default_rng(0).permutation([it for it in range(len(queries)) if it not in state.repeats])
        judged = np.isin(order, list(state.distinct))
        self.units = np.sort(np.concatenate([order[judged], order[~judged][:_MOST_ROWS]]))
        # The exported encoder runs in float32, so its head is fitted to that, whatever the study's precision.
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


def portable_model(study: Study) -> PortableModel | None:
    labelling = corpus.require(study)
    queries = [each.query() for each in corpus.documents(study, labelling)]
    if not labelling.kind.has_a_classifier or any(query.pair for query in queries):
        return None
    if not own_models.has_learned(study, labelling.task):
        raise CpTuiError(f"{study.path} has learned nothing yet.", "Judge some of it first, with `cp-tui annotate`.")
    state, encoder, exported = LabellingState(study), best_encoder(study), labelled_corpus(study).labels
    table = _Table(state, queries, encoder)
    head = table.head(np.array([table.numbers.get(str(exported[unit].label), -1) for unit in table.units]))
    held_out = _held_out(Planner(study), state, table)

    def save(folder: Path) -> None:
        portable.save(encoder, head, folder)
        (folder / "labels.txt").write_text("".join(f"{name}\n" for name in table.numbers), encoding="utf-8")

    card = model_card.text(state, study.settings.encoder, [exported[unit] for unit in table.units], held_out)
    if not held_out:
        return PortableModel(save, card, "Its accuracy cannot be measured before the sample.")
    return PortableModel(save, card, f"Its held-out accuracy is {held_out}.")
