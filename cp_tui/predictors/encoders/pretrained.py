"""Pretrained Hugging Face models: from a folder, the local cache or, failing those, the hub."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import local_name

BERT = "google-bert/bert-base-uncased"
FILES = ["*.json", "vocab.txt", "merges.txt", "*.model", "model*.safetensors"]
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
# These are the whole digests of the pretrained weights that the shipped models are built on.
_STOCK = {
    BERT: "ce7912d48d855b588b02",
    "FacebookAI/roberta-base": "ce3e8dd1e2ac5e2c6477",
    "answerdotai/ModernBERT-base": "7a7a7682ddf80a6b9ca3",
    "openai-community/gpt2": "baec65f2824685713bd2",
}


def _has_weights(folder: Path) -> bool:
    return os.access(folder / "config.json", os.R_OK) and any(folder.glob("*.safetensors"))


def _complete(folder: Path) -> bool:
    return _has_weights(folder) and any(file.exists() for pattern in _VOCABULARIES for file in folder.glob(pattern))


def find_local(name: str, data_folders: Sequence[Path] = (), hub_cache: Path | None = None) -> Path | None:
    """The folder that holds a model, without touching the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if name == BERT and (chosen := os.environ.get("CP_TUI_BERT")):
        if not _complete(Path(chosen)):
            raise CpTuiError(
                f"CP_TUI_BERT names {chosen}, which lacks config.json, model.safetensors or the tokenizer."
            )
        return Path(chosen)
    bundled = (folder / "pretrained" / local_name(name) for folder in data_folders or paths.data_folders())
    folders = [Path(name), *bundled]
    with suppress(HFValidationError):  # A path is no hub name, and is tried as a folder.
        if isinstance(cached := try_to_load_from_cache(name, "config.json", hub_cache), str):
            folders.append(Path(cached).parent)
    return next(filter(_complete, folders), None)


def locate(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if folder := find_local(name):
        return folder
    if _has_weights(Path(name)):
        raise _no_tokenizer(name)
    remedy = (
        "Check the name, or give a folder with config.json, model.safetensors and the tokenizer. "
        "With no network, run `cp-tui bundle` on a connected machine and install that here."
    )
    say(f"Downloading {name} from Hugging Face, once...")
    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, ignore_patterns=["*/*"], etag_timeout=10))
    except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
        raise CpTuiError(f"The model {name} is not here and could not be downloaded.", remedy) from error
    if not _complete(folder):
        raise CpTuiError(f"{name} has no safetensors weights, or no tokenizer.", remedy)
    return folder


def _transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_tokenizer(name: str) -> Any:
    tokenizer = _transformers().AutoTokenizer.from_pretrained(locate(name), local_files_only=True)
    if len(tokenizer) < 100:  # With no tokenizer files, transformers builds one from the special tokens alone.
        raise _no_tokenizer(name)
    return tokenizer


def _no_tokenizer(name: str) -> CpTuiError:
    return CpTuiError(f"{name} lacks its tokenizer.", "Copy tokenizer.json or vocab.txt beside its weights.")


class Head(NamedTuple):
    """The output layer to load a network with: its transformers class, and how error messages describe it."""

    loader: str
    description: str
    lacking: str


_NO_WORDS = "its language-model head, so it cannot predict words"
MASKED = Head("AutoModelForMaskedLM", "a masked language model", _NO_WORDS)
CAUSAL = Head("AutoModelForCausalLM", "a left-to-right language model", _NO_WORDS)
NEXT_SENTENCE = Head("AutoModelForNextSentencePrediction", "a next-sentence model", "its next-sentence head")
PAIRS = Head("AutoModelForSequenceClassification", "a cross-encoder", "its classification head")
ENTITY_TAGS = Head("AutoModelForTokenClassification", "a token-classification model", "its head for tags")
EXTRACTS = Head("AutoModelForQuestionAnswering", "an extractive question-answering model", "its head for spans")
BODY = Head("AutoModel", "a text encoder", "some of its weights")


def language_model(causal: bool) -> Head:
    return CAUSAL if causal else MASKED


def load_network(name: str, head: Head) -> Any:
    import torch
    from safetensors import SafetensorError

    loader = getattr(_transformers(), head.loader)
    try:
        network, report = loader.from_pretrained(
            locate(name),
            dtype=torch.float32,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
            use_kernels=False,  # or it would fetch some from the hub when training starts on a GPU
        )
    except SafetensorError as error:
        raise CpTuiError(f"The weights in {locate(name)} are damaged.", "Delete them, and get them again.") from error
    except (OSError, ValueError) as error:
        raise CpTuiError(f"{name} is not {head.description}: {str(error).splitlines()[0]}") from error
    if head is BODY and getattr(network, "pooler", None):  # An unsaved pooler is random, and would change the hash.
        network.pooler = None
    if any(head is not BODY or not key.startswith("pooler.") for key in report["missing_keys"]):
        raise CpTuiError(f"{name} was saved without {head.lacking}.")
    return network.eval()


class Digests(NamedTuple):
    """Hashes of a network's weights that do not depend on their names, or on how the file was saved."""

    whole: str
    matrices: str  # The first release recorded only this hash, of the body's matrices.

    def match(self, base: str, recorded: str) -> bool:
        return recorded == self.whole or (recorded == self.matrices and _STOCK.get(base, self.whole) == self.whole)


def weights_digests(network: Any) -> Digests:
    parameters = list(network.parameters())
    with ThreadPoolExecutor() as threads:
        found = threads.map(lambda weights: hashlib.sha256(weights.detach().contiguous().numpy()).digest(), parameters)
        hashes = dict(zip(map(id, parameters), found, strict=True))
    matrices = [hashes[id(weights)] for weights in network.base_model.parameters() if weights.ndim == 2]
    parts = set(hashes.values()), matrices
    return Digests(*(hashlib.sha256(b"".join(sorted(part))).hexdigest()[:20] for part in parts))


def dictionary(name: str) -> list[str]:
    """The whole words of a WordPiece vocabulary."""
    return [piece.lower() for piece in load_tokenizer(name).get_vocab() if piece.isalpha() and piece.isascii()]
