"""Finding a pretrained model's files: in a folder, a bundle, the local cache or, failing those, the hub."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.folders import local_name

BERT = "google-bert/bert-base-uncased"
# The default models are fetched as they were when cp-tui was tested with them.
_REVISIONS = {
    BERT: "86b5e0934494bd15c9632b12f734a8a67f723594",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    "answerdotai/ModernBERT-large": "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
}
_FILES = ["*.json", "vocab.txt", "merges.txt", "*.model", "model*.safetensors"]
_MODULE_FILES = ["[0-9]*_*/*.json", "[0-9]*_*/model.safetensors"]  # such as a sentence encoder's 1_Pooling
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_REMEDY = (
    "Check the name, or give a folder with config.json, model.safetensors and the tokenizer. "
    "With no network, run `cp-tui bundle` on a connected machine and install that here."
)


def _has_weights(folder: Path) -> bool:
    return os.access(folder / "config.json", os.R_OK) and any(folder.glob("*.safetensors"))


def _complete(folder: Path) -> bool:
    return _has_weights(folder) and any(file.exists() for pattern in _VOCABULARIES for file in folder.glob(pattern))


def find_local(name: str, data_folders: Sequence[Path] = (), hub_cache: Path | None = None) -> Path | None:
    """The folder that holds a model, without touching the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    chosen = os.environ.get("CP_TUI_BERT")
    if name == BERT and chosen:
        if not _complete(Path(chosen)):
            raise CpTuiError(
                f"CP_TUI_BERT names {chosen}, which lacks config.json, model.safetensors or the tokenizer."
            )
        return Path(chosen)
    bundled = (folder / "pretrained" / local_name(name) for folder in data_folders or paths.data_folders())
    folders = [Path(name), *bundled]
    with suppress(HFValidationError):  # A path is no hub name, and is tried as a folder.
        for revision in dict.fromkeys([_REVISIONS.get(name), None]):
            cached = try_to_load_from_cache(name, "config.json", hub_cache, revision)
            if isinstance(cached, str):
                folders.append(Path(cached).parent)
    return next(filter(_complete, folders), None)


@contextmanager
def _limited_waits() -> Iterator[None]:
    """The hub client limits its wait for a file, but would wait for ever for the list of a model's files."""
    from huggingface_hub import constants, get_session

    def limit(request: Any) -> None:
        waits = request.extensions["timeout"]
        request.extensions["timeout"] = {step: it or constants.HF_HUB_DOWNLOAD_TIMEOUT for step, it in waits.items()}

    hooks = get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)


def _download(name: str) -> Path:
    """A mirror may serve only a model's latest revision. A checksum then shows whether that is the same model."""
    from cp_tui.predictors.encoders.downloading import download_snapshot

    say(f"Downloading {name} from Hugging Face, once...")
    wanted: dict[str, Any] = {"allow_patterns": _FILES + _MODULE_FILES, "ignore_patterns": ["[!0-9]*/*"]}
    for revision in dict.fromkeys([_REVISIONS.get(name), None]):
        try:
            with _limited_waits():
                return download_snapshot(name, revision=revision, etag_timeout=10, **wanted)
        except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
            cause = error
    raise CpTuiError(f"The model {name} is not here and could not be downloaded.", _REMEDY) from cause


def locate(name: str) -> Path:
    folder = find_local(name)
    if folder:
        return folder
    folder = Path(name)
    if not (folder / "config.json").is_file():
        folder = _download(name)
    if _complete(folder):
        return folder
    if _has_weights(folder):
        raise no_tokenizer(name)
    raise CpTuiError(
        f"{name} has no weights in the safetensors format. cp-tui does not open pytorch_model.bin, which can "
        "hold code.",
        "If you trust it, load the model with transformers and call save_pretrained, which writes model.safetensors.",
    )


def no_tokenizer(name: str) -> CpTuiError:
    return CpTuiError(f"{name} lacks its tokenizer.", "Copy tokenizer.json or vocab.txt beside its weights.")


def settings_in(folder: Path, file: str = "config.json") -> Any:
    try:
        return json.loads((folder / file).read_bytes())
    except ValueError as error:
        raise CpTuiError(f"{folder / file} is damaged.", "Delete the model, and get it again.") from error


def lacks_modules(folder: Path) -> bool:
    """Whether this copy of a sentence encoder lacks the folders of its pooling and its dense layers."""
    modules = settings_in(folder, "modules.json") if (folder / "modules.json").exists() else []
    return any(not (folder / it["path"]).is_dir() for it in modules if not it["type"].endswith("Normalize"))


def locate_with_modules(name: str) -> Path:
    """The folder still lacks them if they cannot be downloaded."""
    folder = locate(name)
    if lacks_modules(folder) and not Path(name).is_dir():
        with suppress(CpTuiError):
            return _download(name)
    return folder


def files_in(folder: Path) -> Iterator[Path]:
    """Those that a model needs."""
    return (file for pattern in (*_FILES, *_MODULE_FILES) for file in sorted(folder.glob(pattern)))
