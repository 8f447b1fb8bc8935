"""What earlier releases recorded of the pretrained model under a trained one.

Release 0.1 hashed only the matrices of its body, and 0.2 all of its weights. Neither hashed its tokenizer.
"""

import hashlib
from collections.abc import Callable
from typing import Any

# The digests that those releases lacked are known for the models that they downloaded by default.
_STOCK_WEIGHTS = {  # by name and hash of the matrices
    ("google-bert/bert-base-uncased", "79c8b035d6c086a92441"): "ce7912d48d855b588b02",
    ("FacebookAI/roberta-base", "aadba5b885cbee7e33fe"): "ce3e8dd1e2ac5e2c6477",
    ("answerdotai/ModernBERT-base", "f2270edaf91f73922b5f"): "7a7a7682ddf80a6b9ca3",
    ("openai-community/gpt2", "d5c5240bec403a2a3b6b"): "baec65f2824685713bd2",
}
_STOCK_TOKENIZERS = {
    "google-bert/bert-base-uncased": "e6aae49d04311541cd59",
    "FacebookAI/roberta-base": "b717df887d5d8e250988",
    "FacebookAI/xlm-roberta-base": "1f0979c415cee9687d87",
    "answerdotai/ModernBERT-base": "436fda67d01a559acaf9",
    "openai-community/gpt2": "f11d9eac90bf162faa08",
    "sentence-transformers/all-MiniLM-L6-v2": "e6aae49d04311541cd59",
}


def describes(recorded: str, base: str, weights: str, tokenizer: str, load_network: Callable[[], Any]) -> bool:
    """Whether an earlier release would have recorded this for `base`, which now has the digests that are given.

    `load_network` returns it on the CPU and in float32, and is called only if the digests cannot tell.
    """
    if tokenizer != _STOCK_TOKENIZERS.get(base, tokenizer):
        return False
    if (base, recorded) in _STOCK_WEIGHTS:
        return weights == _STOCK_WEIGHTS[base, recorded]
    return recorded == weights or recorded == _digest_of_matrices(load_network())


def _digest_of_matrices(network: Any) -> str:
    matrices = (weights for weights in network.base_model.parameters() if weights.ndim == 2)
    hashes = sorted(hashlib.sha256(weights.detach().contiguous().numpy()).digest() for weights in matrices)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:20]
