"""Loading a pretrained Hugging Face model and its tokenizer, and telling whether they are the expected ones."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.predictors.encoders.fetching import locate, no_tokenizer, settings_in
from cp_tui.seeding import digest

# It shows how a tokenizer treats case, accents and marks.
_PROBE = "The QUICK café's dog (no. 12,345) ran - 快 Straße!"


def quiet_transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@contextmanager
def refusing_what_cannot_run(name: str, advice: str) -> Iterator[None]:
    """Each architecture that does not fit fails in a way of its own, so any error here is taken to mean that."""
    from safetensors import SafetensorError

    try:
        with gpu_faults_explained():
            yield
    except (CpTuiError, MemoryError):
        raise
    except SafetensorError as error:
        raise CpTuiError(f"The weights in {locate(name)} are damaged.", "Delete them, and get them again.") from error
    except ImportError as error:
        raise CpTuiError(f"{name} needs a package that is not installed.", " ".join(str(error).split())) from error
    except Exception as error:
        _refuse_its_own_code(name)
        kind = settings_in(locate(name)).get("model_type", "unknown")
        raise CpTuiError(f"cp-tui cannot run {name}, whose architecture is {kind}.", advice) from error


def _refuse_its_own_code(name: str) -> None:
    files = (each for each in ("config.json", "tokenizer_config.json") if (locate(name) / each).exists())
    if any("auto_map" in settings_in(locate(name), each) for each in files):
        raise CpTuiError(
            f"{name} needs code of its own, and cp-tui never runs code that comes with a model.",
            "Choose a model whose architecture is part of transformers.",
        )


def load_tokenizer(name: str) -> Any:
    loader, folder = quiet_transformers().AutoTokenizer, locate(name)
    with refusing_what_cannot_run(name, "Its tokenizer could not be loaded."):
        tokenizer = loader.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    if len(tokenizer) < 100:  # With no tokenizer files, transformers builds one from the special tokens alone.
        raise no_tokenizer(name)
    return tokenizer


def require_offsets(name: str, tokenizer: Any) -> None:
    if not tokenizer.is_fast:
        raise CpTuiError(
            f"The tokenizer of {name} does not say where in a text each of its pieces lies, and this task needs that.",
            "Choose a model with a tokenizer.json. This one can still read whole rows, for `cp-tui label --labels`.",
        )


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

    loader, folder = getattr(quiet_transformers(), head.loader), locate(name)
    with refusing_what_cannot_run(name, f"It must be {head.description}."):
        network, report = loader.from_pretrained(
            folder,
            dtype=torch.float32,
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
            output_loading_info=True,
            use_kernels=False,  # or it would fetch some from the hub when training starts on a GPU
        )
    if head is BODY and getattr(network, "pooler", None):  # An unsaved pooler is random, and would change the hash.
        network.pooler = None
    if any(head is not BODY or not key.startswith(("pooler.", "decoder.")) for key in report["missing_keys"]):
        _refuse_its_own_code(name)
        raise CpTuiError(f"{name} was saved without {head.lacking}.")
    return network.eval()


class Digests(NamedTuple):
    weights: str
    tokenizer: str

    @property
    def of_both(self) -> str:
        """What a model records of the pretrained one under it."""
        return digest(self.weights, self.tokenizer)


def _weights_digest(network: Any) -> str:
    """It does not depend on the weights' names, or on how the file was saved."""

    def hash_of(weights: Any) -> bytes:
        return hashlib.sha256(weights.detach().contiguous().numpy()).digest()

    with ThreadPoolExecutor() as threads:
        hashes = set(threads.map(hash_of, network.parameters()))
    return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()[:20]


def tokenizer_digest(tokenizer: Any) -> str:
    """It goes by what the tokenizer does, since its files differ from one way of saving them to another."""
    vocabulary = tokenizer.get_vocab()
    return digest("\n".join(sorted(vocabulary, key=vocabulary.__getitem__)), tokenizer(_PROBE)["input_ids"])


def digests_of(network: Any, tokenizer: Any) -> Digests:
    return Digests(_weights_digest(network), tokenizer_digest(tokenizer))


def dictionary(name: str) -> list[str]:
    """The whole words of a WordPiece vocabulary."""
    return [piece.lower() for piece in load_tokenizer(name).get_vocab() if piece.isalpha() and piece.isascii()]
