"""Fitting the head that puts a model in context."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor, nn

from cp_tui.corpora import examples
from cp_tui.corpora.drawing import Drawing
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks, progress_bar
from cp_tui.predictors.adopting import for_split
from cp_tui.predictors.context_heads import takes_a_head
from cp_tui.predictors.core.base import QUERIES_AT_ONCE
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.model_files import Pin
from cp_tui.predictors.training.loop import descend, minimise
from cp_tui.predictors.training.recipes import Count, RecipeTable, Run, read_table
from cp_tui.predictors.words.context_head import ContextHead, neighbour_features
from cp_tui.predictors.words.in_context import Blank, MemberOutput, blanks_of
from cp_tui.tasks import POS, WORD
from cp_tui.tasks.scopes import is_judgeable
from cp_tui.text.context import DOCUMENT, PASSAGE
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.query import Query, is_word_or_contraction

_NUMBERS = {word: number for number, word in enumerate(CONTRACTIONS, start=1)}  # 0 stands for any other word
_OTHER_WORDS_KEPT = 0.15
_SHORT_TEXTS = 0.3  # This many examples with a short passage are added for each with a whole document.


class InContextSettings(RecipeTable, frozen=True):
    member: str
    training_sentences: Count = 10**6
    development_sentences: Count = 2_000


def train(run: Run) -> dict[str, list[Pin]]:
    settings = read_table(InContextSettings, run.recipe.settings)
    member = for_split(run.catalog, settings.member, run.recipe.split, WORD).require(WORD)
    if not takes_a_head(member):
        raise CpTuiError(f"{member.name} has no lexicon, reads from the left alone, or is in context already.")
    output, head = MemberOutput(member), ContextHead()
    development = run.splits.development[: settings.development_sentences]
    chosen = list(Drawing(DOCUMENT).examples(WORD, run.corpus, development))
    chosen += islice(Drawing(PASSAGE).examples(WORD, run.corpus, development), round(_SHORT_TEXTS * len(development)))
    _fit_odds(head, run, settings.training_sentences)
    every_contraction = (
        examples.asking(WORD, sentence, [token])
        for sentence in filter(is_judgeable, development)
        for token, word in enumerate(sentence.tokens)
        if word.lower() in CONTRACTIONS
    )
    others = [each for each in chosen if each.answers[0] not in CONTRACTIONS and each.query.extent == DOCUMENT]
    _fit_contractions(head, output, others, list(Drawing(DOCUMENT).in_context(run.corpus, every_contraction)))
    _fit_boost(head, output, chosen)
    if POS.name in run.recipe.calibration:
        _fit_tags(head, output, run, chosen)
    save_weights(head, run.output)
    return {"members": [member.pin]}


def _predicted(
    output: MemberOutput, chosen: Sequence[Example], doing: str
) -> Iterator[tuple[Sequence[Example], list[Blank], Tensor]]:
    for part in in_chunks(doing, chosen, QUERIES_AT_ONCE):
        queries = [example.query for example in part]
        yield part, blanks_of(queries), output.predicted("word", queries).clone()


def _minimise(parameters: Sequence[Tensor], loss: Callable[[], Tensor], pull: float) -> None:
    """Minimises the loss plus a quadratic pull of the parameters towards their starting values."""
    starts = [(each, each.detach().clone()) for each in parameters]
    minimise(parameters, lambda: [loss() + pull * sum((each - start).square().sum() for each, start in starts)])


def _fit_odds(head: ContextHead, run: Run, sentences: int) -> None:
    """Fits the contractions' odds on every contraction in the training sentences and a sample of the other words."""
    generator, queries, answers = random.Random(run.recipe.seed), [], []
    for sentence in run.splits.training[: max(1, sentences)]:
        for token, word in enumerate(sentence.tokens):
            answer = _NUMBERS.get(word.lower(), 0)
            if answer or (is_word_or_contraction(word) and generator.random() < _OTHER_WORDS_KEPT):
                queries.append(Query.from_tokens(sentence.tokens, [token], hide=True))
                answers.append(answer)
    features, wanted = neighbour_features(blanks_of(queries)), torch.tensor(answers)
    sampled = torch.tensor(_OTHER_WORDS_KEPT).log().item()
    embeddings, output, bias = head.odds.parameters()
    nn.init.normal_(embeddings, std=0.02)
    nn.init.constant_(bias, -9)
    groups: list[dict] = [{"params": [embeddings], "weight_decay": 0.1}, {"params": [output, bias]}]
    optimizer = torch.optim.AdamW(groups, lr=0.01, weight_decay=0.0)
    batches = [rows for _ in range(3) for rows in torch.randperm(len(wanted)).split(256)]

    def terms(step: int) -> list[Tensor]:
        logits = nn.functional.pad(head.odds(features[batches[step]]), (1, 0), value=sampled)
        return [nn.functional.cross_entropy(logits, wanted[batches[step]])]

    with progress_bar("Fitting the odds of contractions", len(batches)) as advance:
        for _ in descend(optimizer, range(len(batches)), terms):
            advance(1)
    head.odds.requires_grad_(False)


def _fit_contractions(
    head: ContextHead, output: MemberOutput, others: list[Example], contractions: list[Example]
) -> None:
    """Random blanks seldom hide a contraction, so all are used, each weighted by its chance of being drawn."""
    chosen = [*others, *contractions]
    chances = [1 / sum(map(is_word_or_contraction, each.sentence.tokens)) for each in contractions]
    weights = torch.tensor([1.0] * len(others) + chances)
    parts = [
        (neighbour_features(blanks), output.hints(log_p))
        for _, blanks, log_p in _predicted(output, chosen, "Fitting contractions")
    ]
    neighbours, hints = map(torch.cat, zip(*parts, strict=True))
    wanted = torch.tensor([_NUMBERS.get(each.answers[0], 0) for each in chosen])

    def loss() -> Tensor:
        return nn.functional.nll_loss(head.contraction_shares(neighbours, hints), wanted, reduction="none") @ weights

    _minimise([head.contraction_weights], loss, pull=0.05)


def _fit_boost(head: ContextHead, output: MemberOutput, chosen: Sequence[Example]) -> None:
    """Fits the boost for a document's words. No other word changes, so their total probability is one number."""
    rows: list[tuple[Tensor, ...]] = []
    with torch.no_grad():
        for part, blanks, log_p in _predicted(output, chosen, "Fitting the document's words"):
            for example, row in zip(part, output.with_contractions(head, log_p, blanks), strict=True):
                answer = output.words.position(example.answers[0])
                if example.query.context and answer is not None:
                    words, features = output.document_words.features(example.query.context, row)
                    rows.append((features, row[words].exp(), words == answer, torch.full_like(words, len(rows))))
    features, probabilities, is_answer, blank = map(torch.cat, zip(*rows, strict=True))

    def loss() -> Tensor:
        boost = head.boost(features)[:, 0]
        totals = torch.ones(len(rows)).index_add(0, blank, probabilities * boost.expm1())
        return totals.clamp(min=1e-6).log().sum() - boost[is_answer].sum()

    _minimise(list(head.boost.parameters()), loss, pull=1)


def _fit_tags(head: ContextHead, output: MemberOutput, run: Run, chosen: Sequence[Example]) -> None:
    parts, tags = [], run.corpus.tags
    with torch.no_grad():
        for part, blanks, log_p in _predicted(output, chosen, "Fitting tags"):
            plain = output.with_contractions(head, log_p, blanks)
            own = output.predicted("pos", [example.query for example in part])
            parts.append(output.tag_views(own, plain, output.favoured(head, plain, blanks)))
    views = torch.cat(parts)
    wanted = torch.tensor([tags.positions[tags.of(each.sentence)[each.query.asked[0]]] for each in chosen])
    _minimise([head.tag_weights], lambda: nn.functional.nll_loss(head.tags(views), wanted, reduction="sum"), pull=1)
