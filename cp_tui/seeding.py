"""Randomness from hashes, so that a draw is the same on every machine and Python version."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    return hashlib.sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:20]


def uniform(*parts: object) -> float:
    """A number in [0, 1) fixed by `parts`."""
    return int(digest(*parts)[:13], 16) / 16**13


def shuffled(values: Iterable[T], *seed: object) -> list[T]:
    return sorted(values, key=lambda value: digest(*seed, value))
