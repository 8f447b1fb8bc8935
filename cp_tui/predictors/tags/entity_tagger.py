"""A start for a lab's entities, from a pretrained token-classification model whose types have the same names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from cp_tui.predictors.encoders.headed import Headed
from cp_tui.seeding import digest
from cp_tui.text.query import Query

_FLOOR = 1e-3  # No tag is ruled out, and a type that the model lacks starts from here.
_TEXT_PREPARATION = 2
_PROBE = ["Ada", "left", "the", "town"]


def shared_types(model: Headed, types: Sequence[str]) -> list[str]:
    return [name for name in types if name.upper() in {tag[2:].upper() for tag in model.names}]


def fingerprint(model: Headed) -> str:
    """The first text preparation gave words without their spaces, which is all the same to most tokenizers."""
    unspaced = model.encoded([_PROBE], is_split_into_words=True)
    if unspaced["input_ids"] == _encoded(model, [_PROBE])["input_ids"]:
        return model.digest
    return digest(model.digest, _TEXT_PREPARATION)


def _encoded(model: Headed, sentences: Sequence[Sequence[str]]) -> Any:
    """RoBERTa's pieces include the space before a word. So do ModernBERT's, which ignores `add_prefix_space`."""
    spaced = [[f" {word}" for word in words] for words in sentences]
    return model.encoded(spaced, is_split_into_words=True, truncation=True, max_length=model.longest)


def log_probabilities(model: Headed, types: Sequence[str], windows: Sequence[Query]) -> np.ndarray:
    """For each word: O, and then B and I of each type. The model's other types count as O."""
    numbers = {name.upper(): 1 + 2 * number for number, name in enumerate(types)}
    becomes = np.zeros((len(model.names), 1 + 2 * len(types)))
    for row, tag in zip(becomes, model.names, strict=True):
        row[numbers[tag[2:].upper()] + (tag[0] in "IEL") if tag[2:].upper() in numbers else 0] = 1
    encoded = _encoded(model, [each.words for each in windows])
    found = []
    for number, (logits,) in enumerate(model.run(encoded, lambda output, row, size: (output.logits[row, :size],))):
        p, owners = np.zeros((len(windows[number].words), becomes.shape[1])), encoded.word_ids(number)
        first_pieces = {word: piece for piece, word in reversed(list(enumerate(owners))) if word is not None}
        p[:, 0] = 1
        p[list(first_pieces)] = softmax(logits[list(first_pieces.values())], axis=1) @ becomes
        found.append(p + _FLOOR)
    return np.log(np.concatenate(found) / (1 + _FLOOR * becomes.shape[1]))
