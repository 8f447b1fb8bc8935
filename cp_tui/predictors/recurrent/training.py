"""Training the BiLSTM as a tagger, an infiller and a two-way language model at once."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from cp_tui import paths
from cp_tui.predictors.core.devices import save_weights
from cp_tui.predictors.core.lexicon import LEXICON_FILE, Lexicon
from cp_tui.predictors.encoders import pretrained
from cp_tui.predictors.recurrent.bilstm import save_feature_names, word_prior
from cp_tui.predictors.recurrent.bilstm_network import HIDDEN, IDENTITY_FEATURES, BiLstm, States, features
from cp_tui.predictors.training.loop import fit
from cp_tui.predictors.training.recipes import Amount, Count, RecipeTable, Run, read_table
from cp_tui.text.query import BLANK
from cp_tui.text.sentence import Sentence

_BLANK_SHARE = 0.02
_FREQUENT_WORDS = 300
_SAMPLED_WORDS = 400
_WORDS_AT_ONCE = 128


class BiLstmSettings(RecipeTable, frozen=True):
    dictionary: str  # a pretrained model, or a shipped one, whose words join those of the training sentences
    epochs: Count
    sentences: Count = 10**6
    development_sentences: Count = 300
    features: Count = 40_000
    batch_tokens: Count = 700
    learning_rate: Amount = 0.004
    weight_decay: Amount = 0.05
    dropout: Amount = 0.25
    word_weight: Amount = 0.3
    language_model_weight: Amount = 0.05


def train(run: Run) -> None:
    settings = read_table(BiLstmSettings, run.recipe.settings)
    sentences = run.splits.training[: settings.sentences]
    lexicon = Lexicon.build(sentences, run.corpus.tags, _dictionary(run, settings.dictionary))
    names = _common_features(sentences, settings.features)
    network = BiLstm(names, len(run.corpus.tags.ids), settings.dropout).to(run.device)
    development = run.splits.development[: max(1, min(settings.sentences, settings.development_sentences))]
    objective = _Objective(network, lexicon, [*sentences, *development], settings)
    epochs = [_batches(sentences, settings.batch_tokens, epoch) for epoch in range(settings.epochs)]
    accuracies = partial(objective.accuracies, development)
    fit(run, "bilstm", {network: settings.learning_rate}, epochs, objective.loss, accuracies, settings.weight_decay)
    lexicon.save(run.output)
    save_feature_names(names, run.output)
    save_weights(network, run.output)


def _dictionary(run: Run, name: str) -> list[str]:
    shipped = paths.shipped("models") / name
    if name.isidentifier() and (shipped / LEXICON_FILE).exists():
        return Lexicon.load(shipped, run.corpus.tags).words
    return pretrained.dictionary(name)


def _common_features(sentences: Sequence[Sentence], most: int) -> list[str]:
    counts: Counter[str] = Counter()
    for token, count in Counter(token for sentence in sentences for token in sentence.tokens).items():
        for name in filter(None, features(token)):
            # A word's own vector is worth more than an affix seen as often.
            counts[name] += count * (4 if name.startswith("word ") else 1)
    return ["blank", *(name for name, _ in counts.most_common(most - 1))]


def _batches(sentences: Sequence[Sentence], tokens: int, seed: int) -> list[list[Sentence]]:
    by_length = defaultdict(list)
    for sentence in random.Random(seed).sample(list(sentences), len(sentences)):
        by_length[len(sentence.tokens)].append(sentence)
    batches = []
    for length, group in by_length.items():
        count = min(len(group), -(-len(group) * length // tokens))
        batches += [group[start::count] for start in range(count)]
    return batches


class _Objective:
    def __init__(
        self, network: BiLstm, lexicon: Lexicon, sentences: Sequence[Sentence], settings: BiLstmSettings
    ) -> None:
        self.network = network
        self.settings = settings
        self.tags = lexicon.tags
        self.device = network.features.weight.device
        types = [BLANK, *sorted({token for sentence in sentences for token in sentence.tokens})]
        self.type_ids = {token: number for number, token in enumerate(types)}
        self.spellings = network.spell(types)
        self.type_counts = self._tensor([lexicon.count(token.lower()) for token in types])
        positions = [lexicon.words.position(token.lower()) for token in types]
        self.type_words = self._tensor([-1 if position is None else position for position in positions])
        self.word_features = network.feature_ids(lexicon.words)
        self.word_prior = word_prior(lexicon).to(self.device)
        self.frequent = self.word_prior.topk(_FREQUENT_WORDS).indices
        proposal = (0.75 * self.word_prior).exp().index_fill(0, self.frequent, 0)
        self.proposal = proposal / proposal.sum()

    def _tensor(self, values: Sequence[Any]) -> Tensor:
        return torch.tensor(values, device=self.device)

    def _encode(self, batch: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        types = self._tensor([[self.type_ids[token] for token in sentence.tokens] for sentence in batch])
        return types, self._tensor([[self.tags.positions[tag] for tag in self.tags.of(s)] for s in batch])

    def _states(self, types: Tensor) -> States:
        distinct, sentences = types.unique(return_inverse=True)
        spellings = self.spellings.pick(distinct)
        if self.network.training:
            # Forgetting rare words now and then teaches the network to read unknown ones by their letters.
            forgotten = torch.rand(len(distinct), device=self.device) < 0.7 / (0.7 + self.type_counts[distinct])
            spellings.features[forgotten, :IDENTITY_FEATURES] = 0
        return self.network(spellings, sentences)

    def loss(self, batch: Sequence[Sentence]) -> Tensor:
        network, settings = self.network, self.settings
        types, tags = self._encode(batch)
        words = self.type_words[types]
        # A few blanks in the input prepare the network for sentences that have several.
        shown = torch.rand(types.shape, device=self.device) >= _BLANK_SHARE
        states = self._states(types * shown)
        visible = cross_entropy(network.visible_tag(states.at_tokens()).flatten(0, 1), tags.flatten(), reduction="none")
        total = (visible * shown.flatten()).sum()

        is_word = words >= 0
        around, answers = states.around_tokens()[:, is_word], words[is_word]
        total += 0.5 * cross_entropy(network.masked_tag(around), tags[is_word], reduction="sum")
        # Each direction predicts a third of the words, which costs a third as much and teaches as well.
        thirds = torch.randint(3, answers.shape, device=self.device)
        contexts = [
            network.masked_word(around),
            network.next_word(around[-1, thirds == 0, :HIDDEN]),
            network.previous_word(around[-1, thirds == 1, HIDDEN:]),
        ]
        wanted = [answers, answers[thirds == 0], answers[thirds == 1]]
        losses = self._word_losses(torch.cat(contexts), torch.cat(wanted))
        total += settings.word_weight * losses[: len(answers)].sum()
        total += 3 * settings.language_model_weight * losses[len(answers) :].sum()
        return total / settings.batch_tokens

    def _word_losses(self, contexts: Tensor, answers: Tensor) -> Tensor:
        """Softmax loss that counts frequent words exactly and estimates the rest from a sample."""
        sampled = torch.multinomial(self.proposal, _SAMPLED_WORDS, replacement=True)
        rivals = torch.cat([self.frequent, sampled])
        bias = self.word_prior[rivals]
        bias[_FREQUENT_WORDS:] -= (self.proposal[sampled] * _SAMPLED_WORDS).log()
        distinct, rows = torch.cat([rivals, answers]).unique(return_inverse=True)
        vectors = torch.nn.functional.embedding(rows, self.network.features(self.word_features[distinct]))
        right = (contexts * vectors[len(rivals) :]).sum(dim=1) + self.word_prior[answers]
        wrong = torch.nn.functional.linear(contexts, vectors[: len(rivals)], bias)
        wrong = wrong.masked_fill(answers[:, None] == rivals, -1e4).logsumexp(dim=1)
        return torch.nn.functional.softplus(wrong - right)

    def accuracies(self, sentences: Sequence[Sentence]) -> dict[str, float]:
        """How often the best word for a hidden word is right, and the best tag for a visible one."""
        right_tags, contexts, answers = [], [], []
        for batch in _batches(sentences, 4_000, 0):
            types, tags = self._encode(batch)
            states = self._states(types)
            right_tags.append((self.network.visible_tag(states.at_tokens()).argmax(-1) == tags).flatten())
            words = self.type_words[types]
            contexts.append(self.network.masked_word(states.around_tokens()[:, words >= 0]))
            answers.append(words[words >= 0])
        vectors = self.network.features(self.word_features)
        parts = torch.cat(contexts).split(_WORDS_AT_ONCE)
        guesses = [torch.nn.functional.linear(part, vectors, self.word_prior).max(dim=1).indices for part in parts]
        return {
            "word accuracy": (torch.cat(guesses) == torch.cat(answers)).float().mean().item(),
            "tag accuracy": torch.cat(right_tags).float().mean().item(),
        }
