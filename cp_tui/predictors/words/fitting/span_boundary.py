"""Training the span-boundary head through the encoder's own frozen output layer."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn.functional import cross_entropy

from cp_tui.corpora import examples
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.predictors.adopting import obtain
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.model_files import Pin
from cp_tui.predictors.training.loop import fit, share_right, shuffled_rows
from cp_tui.predictors.training.recipes import Amount, Count, RecipeTable, Run, read_table
from cp_tui.predictors.words.fitting.answers import first_pieces
from cp_tui.predictors.words.fitting.transformer import training_vectors
from cp_tui.predictors.words.span_boundary import BoundaryHead, word_places
from cp_tui.predictors.words.transformer import TransformerPredictor
from cp_tui.tasks import SPAN

_BATCH = 128


class SpanSettings(RecipeTable, frozen=True):
    base: str
    sentences: Count
    epochs: Count
    development_sentences: Count = 500
    learning_rate: Amount = 1e-3


def train(run: Run) -> dict[str, list[Pin]]:
    settings = read_table(SpanSettings, run.recipe.settings)
    base = obtain(run.catalog, settings.base)
    if not isinstance(base.predictor, TransformerPredictor) or base.predictor.encoder.causal:
        raise CpTuiError(f"A span-boundary head needs a masked language model under it, and {base.name} is none.")
    encoder = base.predictor.encoder
    encoder.network.requires_grad_(False)
    head = BoundaryHead(encoder).to(run.device)

    def data(chosen: Sequence[Example]) -> tuple[Tensor, ...]:
        queries = [example.query for example in chosen]
        inputs = [pieces.outside_span() for pieces in encoder.pieces(queries)]
        boundaries = training_vectors(encoder, inputs, encoder.top_layers).unflatten(0, (-1, 2))
        numbers, places = word_places(queries, boundaries.device)
        return boundaries[numbers], places, first_pieces(encoder, chosen)

    def loss(*columns: Tensor) -> Tensor:
        boundaries, places, pieces = (column.to(run.device) for column in columns)
        return cross_entropy(encoder.piece_logits(head(boundaries, places)), pieces)

    def accuracies(*columns: Tensor) -> dict[str, float]:
        boundaries, places, pieces = (column.to(run.device) for column in columns)
        return {"word accuracy": share_right(encoder.piece_logits(head(boundaries, places)), pieces)}

    training = data(examples.first(settings.sentences, SPAN, run.splits.training))
    development = data(examples.first(settings.development_sentences, SPAN, run.splits.development))
    fit(
        run,
        "the span head",
        {head: settings.learning_rate},
        shuffled_rows(run, len(training[0]), settings.epochs, _BATCH),
        lambda rows: loss(*(column[rows] for column in training)),
        lambda: accuracies(*development),
    )
    save_weights(head, run.output)
    return {"members": [base.pin]}
