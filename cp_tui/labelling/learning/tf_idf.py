"""TF-IDF of a row's words and of their parts, which tells apart what an encoder finds alike.

Each term is packed into one number: a hash of it, and below that its weight. A row's numbers are padded with zeros.
"""

from collections.abc import Sequence

import numpy as np

HASH_BITS, WEIGHT_BITS = 20, 12
_MOST_IN_A_ROW, _MOST_IN_ALL = 700, 10_000_000
_CHARACTERS_READ, _ROWS_AT_ONCE, _ROWS_COUNTED = 3_000, 2_000, 20_000


def of_texts(texts: Sequence[str]) -> np.ndarray:
    """A term that only one row has can teach nothing, and is left out."""
    from scipy import sparse
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.preprocessing import normalize

    options = {"n_features": 2 ** (HASH_BITS - 1), "alternate_sign": False, "norm": None, "dtype": np.float32}
    makers = [
        HashingVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[?!]", **options),
        HashingVectorizer(ngram_range=(3, 4), analyzer="char_wb", **options),
    ]

    def counts(part: Sequence[str]) -> list[sparse.csr_matrix]:
        return [each.transform([text[:_CHARACTERS_READ] for text in part]) for each in makers]

    counted = texts[:: -(-len(texts) // _ROWS_COUNTED)]
    parts = (counts(counted[at : at + _ROWS_AT_ONCE]) for at in range(0, len(counted), _ROWS_AT_ONCE))
    uses = sum(np.stack([each.getnnz(axis=0) for each in part]) for part in parts)
    rarities = (1 + np.log(len(counted) / np.maximum(uses, 1))) * (np.asarray(uses) > 1)
    found = np.zeros((len(texts), min(_MOST_IN_A_ROW, _MOST_IN_ALL // len(texts))), dtype=np.uint32)
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        tables = counts(texts[start : start + _ROWS_AT_ONCE])
        for table, rarity in zip(tables, rarities, strict=True):
            table.data = (1 + np.log(table.data)) * rarity[table.indices]
            table.eliminate_zeros()
        both = sparse.hstack(list(map(normalize, tables)), format="csr") / 2**0.5
        for row, first, end in zip(found[start:], both.indptr, both.indptr[1:], strict=False):
            kept = first + np.sort(np.argsort(-both.data[first:end], kind="stable")[: len(row)])
            weights = np.rint(both.data[kept] * (2**WEIGHT_BITS - 1)).astype(np.uint32)
            row[: len(kept)] = both.indices[kept].astype(np.uint32) << WEIGHT_BITS | weights
    return found[:, : max(1, int((found > 0).sum(axis=1).max()))].copy()


def hashes(packed: np.ndarray) -> np.ndarray:
    return packed >> WEIGHT_BITS


def weights(packed: np.ndarray) -> np.ndarray:
    return (packed & (2**WEIGHT_BITS - 1)).astype(np.float32) / (2**WEIGHT_BITS - 1)
