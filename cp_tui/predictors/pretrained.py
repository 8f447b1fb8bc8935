"""Pretrained Hugging Face models: from a folder, the local cache or, failing those, the hub."""

import hashlib
import os
from pathlib import Path
from typing import Any

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.predictors.catalog import local_name
from cp_tui.progress import say

BERT = "google-bert/bert-base-uncased"
FILES = ["*.json", "vocab.txt", "merges.txt", "*.model", "model*.safetensors"]


def _complete(folder: Path) -> bool:
    return os.access(folder / "config.json", os.R_OK) and any(folder.glob("*.safetensors"))


def find_local(name: str) -> Path | None:
    """The folder that holds a model, without touching the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if name == BERT and (chosen := os.environ.get("CP_TUI_BERT")):
        if not _complete(Path(chosen)):
            raise CpTuiError(f"CP_TUI_BERT names {chosen}, which lacks config.json or model.safetensors.")
        return Path(chosen)
    folders = [Path(name), *(folder / "pretrained" / local_name(name) for folder in paths.data_folders())]
    try:
        if isinstance(cached := try_to_load_from_cache(name, "config.json"), str):
            folders.append(Path(cached).parent)
    except HFValidationError:
        pass  # A path is no hub name, and has been tried as a folder.
    return next(filter(_complete, folders), None)


def locate(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if folder := find_local(name):
        return folder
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
        raise CpTuiError(f"{name} has no safetensors weights.", remedy)
    return folder


def _transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_tokenizer(name: str) -> Any:
    tokenizer = _transformers().AutoTokenizer.from_pretrained(locate(name), local_files_only=True)
    if len(tokenizer) < 100:  # With no tokenizer files, transformers builds one from the special tokens alone.
        raise CpTuiError(f"{name} lacks its tokenizer. Copy tokenizer.json or vocab.txt beside its weights.")
    return tokenizer


def load_network(name: str, causal: bool) -> Any:
    import torch

    transformers = _transformers()
    loader = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForMaskedLM
    try:
        network, report = loader.from_pretrained(
            locate(name),
            dtype=torch.float32,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        kind = "left-to-right" if causal else "masked"
        raise CpTuiError(f"{name} is not a {kind} language model: {str(error).splitlines()[0]}") from error
    if report["missing_keys"]:
        raise CpTuiError(f"{name} was saved without its language-model head, so it cannot predict words.")
    return network.eval()


def weights_digest(network: Any) -> str:
    """A hash of the weight matrices that does not depend on their names or on how the file was saved."""
    matrices = (weights for weights in network.base_model.parameters() if weights.ndim == 2)
    hashes = sorted(hashlib.sha256(weights.detach().cpu().contiguous().numpy()).digest() for weights in matrices)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:20]


def dictionary(name: str) -> list[str]:
    """The whole words of a WordPiece vocabulary."""
    return [piece.lower() for piece in load_tokenizer(name).get_vocab() if piece.isalpha() and piece.isascii()]
