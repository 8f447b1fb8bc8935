"""What a name in --models means, where a pretrained model reads a lab's own texts. It needs no torch."""

from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.encoders.fetching import locate, settings_in

MULTILINGUAL = "multilingual"
ENCODERS = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    MULTILINGUAL: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "nli": "cross-encoder/nli-MiniLM2-L6-H768",
    "squad": "deepset/tinyroberta-squad2",
}


def encoder_named(catalog: Catalog, name: str) -> str:
    """Returns the Hugging Face name or folder that `name` means. It may be a short name, or a model's name."""
    model = catalog.find(name)
    base = ENCODERS.get(name) or (model and not model.config.fine_tuned and model.config.base)
    if base:
        return base
    if (Path(name) / "config.json").is_file():
        return str(Path(name).resolve())
    if "/" not in name or name.startswith(("/", ".")):
        raise CpTuiError(
            f"There is no encoder '{name}'.",
            f"Give {', '.join(ENCODERS)}, a Hugging Face name such as sentence-transformers/all-mpnet-base-v2, "
            "its folder, or a study that has learned these labels.",
        )
    return name


def may_read_in_int8(name: str, base: str) -> bool:
    """Rounding harms some encoders, so it is only for the one on which it was measured to add no work."""
    return base == ENCODERS["minilm"] and not name.endswith(HALF)


def is_a_cross_encoder(base: str) -> bool:
    """Other classifiers read one text, and serve as plain encoders."""
    config = settings_in(locate(base))
    classifies = any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())
    return classifies and (base.startswith("cross-encoder/") or "entail" in str(config.get("id2label")).lower())
