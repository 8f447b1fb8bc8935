"""The BiLSTM: two one-way stacks that meet only in the heads, so a blank never sees itself."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cp_tui.text.query import BLANK

HIDDEN = 150
EMBEDDING = 96
_LAYERS = 2
_CHARACTERS = 14
FEATURES_PER_TOKEN = 10
IDENTITY_FEATURES = 2


def _shape(token: str) -> str:
    if token.isascii() and token.isalpha() and token.islower():  # as is nearly all of the lexicon
        return "a"
    return re.sub(r"(.)\1+", r"\1", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub(r"\d", "0", token))))


def features(token: str) -> list[str]:
    """Returns a token's feature names, starting with the word and its cased form. An absent feature is empty."""
    if token == BLANK:
        return ["", "", "blank"] + [""] * (FEATURES_PER_TOKEN - 3)
    lower = token.lower()
    return [
        f"word {lower}",
        f"cased {token}" if token != lower else "",
        f"shape {_shape(token)}",
        *(f"suffix {lower[-n:]}" if len(lower) > n else "" for n in (1, 2, 3, 4)),
        *(f"prefix {lower[:n]}" if len(lower) > n else "" for n in (2, 4, 6)),
    ]


class Spellings(NamedTuple):
    features: Tensor
    characters: Tensor

    def pick(self, rows: Tensor) -> "Spellings":
        return Spellings(self.features[rows], self.characters[rows])


class States(NamedTuple):
    """Each direction's states are a [layer, sentence, token, HIDDEN] table, with the token's own vector as layer 0."""

    left_to_right: Tensor
    right_to_left: Tensor

    def at_tokens(self) -> Tensor:
        return torch.cat(self, dim=-1)

    def around_tokens(self) -> Tensor:
        """The forward state before each token beside the backward state after it."""
        before = nn.functional.pad(self.left_to_right[:, :, :-1], (0, 0, 1, 0))
        after = nn.functional.pad(self.right_to_left[:, :, 1:], (0, 0, 0, 1))
        return torch.cat([before, after], dim=-1)


class LayerMix(nn.Module):
    """ELMo's learned weighting of layers (Peters et al., arXiv 1802.05365). Layers are the first axis."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(layers))

    def forward(self, states: Tensor) -> Tensor:
        return torch.tensordot(self.logits.softmax(0).to(states.dtype), states, dims=1)


def _head(outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        LayerMix(_LAYERS + 1),
        nn.Dropout(dropout),
        nn.Linear(2 * HIDDEN, 250),
        nn.ReLU(),
        nn.Linear(250, outputs),
    )


class BiLstm(nn.Module):
    def __init__(self, feature_names: Sequence[str], tags: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._feature_ids = {name: number for number, name in enumerate(feature_names, start=1)}
        self.features = nn.EmbeddingBag(len(feature_names) + 1, EMBEDDING, mode="sum", padding_idx=0)
        nn.init.normal_(self.features.weight, std=0.08)
        self.characters = nn.Embedding(128, 16)
        self.character_filters = nn.Linear(3 * 16, HIDDEN - EMBEDDING)
        self.dropout = nn.Dropout(dropout)
        self.left_to_right = nn.ModuleList(nn.LSTM(HIDDEN, HIDDEN, batch_first=True) for _ in range(_LAYERS))
        self.right_to_left = nn.ModuleList(nn.LSTM(HIDDEN, HIDDEN, batch_first=True) for _ in range(_LAYERS))
        self.visible_tag = _head(tags, dropout)
        self.masked_tag = _head(tags, dropout / 2)
        self.masked_word = _head(EMBEDDING, dropout / 2)
        self.next_word = nn.Linear(HIDDEN, EMBEDDING)
        self.previous_word = nn.Linear(HIDDEN, EMBEDDING)

    def feature_ids(self, tokens: Sequence[str]) -> Tensor:
        ids = [[self._feature_ids.get(name, 0) for name in features(token)] for token in tokens]
        return torch.tensor(ids, device=self.features.weight.device)

    def spell(self, tokens: Sequence[str]) -> Spellings:
        half = _CHARACTERS // 2
        framed = [f"<{token}>" for token in tokens]
        clipped = [text if len(text) <= _CHARACTERS else text[:half] + text[-half:] for text in framed]
        codes = [list(text.encode("ascii", "replace").ljust(_CHARACTERS, b"\0")) for text in clipped]
        return Spellings(self.feature_ids(tokens), torch.tensor(codes, device=self.features.weight.device))

    def forward(self, spellings: Spellings, sentences: Tensor) -> States:
        """`sentences` gives each token's row in `spellings`. The sentences have one length, so nothing is padded."""
        trigrams = self.characters(spellings.characters).unfold(1, 3, 1).flatten(2)
        letters = self.character_filters(trigrams).max(dim=1).values.tanh()
        vectors = torch.cat([self.features(spellings.features), letters / 2], dim=1)
        tokens = nn.functional.embedding(sentences, vectors)
        backward = self._stack(self.right_to_left, tokens.flip(1)).flip(2)
        return States(self._stack(self.left_to_right, tokens), backward)

    def _stack(self, layers: nn.ModuleList, tokens: Tensor) -> Tensor:
        first = layers[0](self.dropout(tokens))[0]
        second = first + layers[1](self.dropout(first))[0]
        return torch.stack([tokens, first, second])
