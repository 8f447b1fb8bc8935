"""Sequences of the tags O, B and I, in which an I must go on with the type before it."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

_IMPOSSIBLE, _SENTENCES_AT_ONCE = -1e4, 2_000


class Chains(NamedTuple):
    best: np.ndarray  # each word's tag on its sentence's likeliest path
    log_total: np.ndarray  # for each sentence, over all the paths that are allowed


def decode(log_p: np.ndarray, starts: np.ndarray) -> Chains:
    """Tag 0 is O, and then come B and I of each type. `starts` has each sentence's first word, and last the end."""
    count, lengths = log_p.shape[1], np.diff(starts)
    inside = np.arange(2, count, 2)
    steps = np.zeros((count, count), dtype=np.float32)
    steps[:, inside] = _IMPOSSIBLE
    steps[inside - 1, inside] = steps[inside, inside] = 0
    best, log_total = np.zeros(len(log_p), dtype=int), np.zeros(len(lengths))
    longest_first = np.argsort(-lengths, kind="stable")
    for part in np.array_split(longest_first, max(1, len(lengths) * count**2 // (50 * _SENTENCES_AT_ONCE))):
        first, length = starts[part], lengths[part]
        going = [int((length > at).sum()) for at in range(length.max(initial=0))]  # how many sentences reach each word
        top, came_from = log_p[first] + steps[0], []
        total = top.copy()
        for at, size in enumerate(going[1:], start=1):
            here, ways = log_p[first[:size] + at], top[:size, :, None] + steps
            came_from.append(ways.argmax(axis=1))
            top[:size], total[:size] = ways.max(axis=1) + here, logsumexp(total[:size, :, None] + steps, axis=1) + here
        log_total[part], tags = logsumexp(total, axis=1), top.argmax(axis=1)
        for at, size in reversed(list(enumerate(going))):
            best[first[:size] + at] = tags[:size]
            if at:
                tags[:size] = came_from[at - 1][np.arange(size), tags[:size]]
    return Chains(best, log_total)


def chances(log_p: np.ndarray, starts: np.ndarray, tags: np.ndarray, log_total: np.ndarray) -> np.ndarray:
    """The probability of each sentence's path."""
    return np.exp(np.add.reduceat(log_p[np.arange(len(tags)), tags], starts[:-1]) - log_total).clip(max=1)
