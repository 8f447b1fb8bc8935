"""A sentence encoder as its makers meant it: with its own pooling, dense layers, prompt and length."""

import logging
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import affordable_pieces
from cp_tui.predictors.encoders.int8 import Int8Bert
from cp_tui.seeding import digest

_ADVICE = "Choose a sentence-transformers model for text, or a model like BERT."
_CPU_BATCH_PIECES = 512  # A batch of this size stays in a core's cache.
_TRAINING_PIECES = 1_024  # Each keeps its activations until the backward pass.
_LONGEST = 512  # for a model that states no length of its own
# With kernels on, transformers would fetch some from the hub when training starts on a GPU.
_LOADING = {"dtype": torch.float32, "use_safetensors": True, "use_kernels": False}
_PROMPT_NAMES = ("classification", "Classification", "query")
_E5 = re.compile(r"(?i)\be5-(small|base|large)(?!.*instruct)")  # Only the cards of these models state their prompt.
_POOLERS: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def save(model: Any, folder: Path) -> None:
    """Any unused pooler is saved too, or whoever loads the folder is warned that it has untrained weights."""
    body, pooler = model[0].auto_model, _POOLERS.get(model)
    if pooler:
        body.pooler = pooler
    model.save(str(folder), create_model_card=False)
    if pooler:
        body.pooler = None


def load(source: str) -> Any:
    """A SentenceTransformer on the CPU, with the prompt for classifying as its default."""
    pretrained.quiet_transformers()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    folder = fetching.locate_with_modules(source)
    with pretrained.refusing_what_cannot_run(source, _ADVICE):
        model = _with_its_modules(source, folder) if _has_modules(source, folder) else _mean_pooled(source, folder)
        body = model[0].auto_model
        if getattr(body, "pooler", None) and model[0].module_output_name == "token_embeddings":
            _POOLERS[model], body.pooler = body.pooler, None  # It is never used, and one that was not saved is random.
        if not 0 < (model.max_seq_length or 0) < 100_000:
            model.max_seq_length = _LONGEST
        if _E5.search(source) and not any(model.prompts.values()):
            model.prompts["query"] = "query: "
        named = (name for name in _PROMPT_NAMES if model.prompts.get(name))
        model.default_prompt_name = model.default_prompt_name or next(named, None)
        if not np.isfinite(model.encode(["A dog ran.", "It ran off into the woods."])).all():
            raise ValueError("Its vectors are not numbers.")
    return model


def _has_modules(source: str, folder: Path) -> bool:
    if fetching.lacks_modules(folder):
        say(f"This copy of {source} lacks its pooling settings, so a text's vector is the mean of its pieces'.")
        return False
    return (folder / "modules.json").exists()


def _with_its_modules(source: str, folder: Path) -> Any:
    from sentence_transformers import SentenceTransformer

    if any(not it["type"].startswith("sentence_transformers.") for it in fetching.settings_in(folder, "modules.json")):
        raise CpTuiError(
            f"{source} needs code of its own, and cp-tui never runs code that comes with a model.", _ADVICE
        )
    if "auto_map" in fetching.settings_in(folder):
        pretrained.load_network(source, pretrained.BODY)  # This refuses one whose weights only its own code can use.
    pretrained.load_tokenizer(source)
    return SentenceTransformer(
        str(folder), device="cpu", local_files_only=True, trust_remote_code=False, model_kwargs=dict(_LOADING)
    )


def _mean_pooled(source: str, folder: Path) -> Any:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    # The library would fill in missing weights at random, and build a tokenizer with no vocabulary.
    pretrained.load_network(source, pretrained.BODY)
    pretrained.load_tokenizer(source)
    local = {"local_files_only": True, "trust_remote_code": False}
    options = local | _LOADING
    body = Transformer(str(folder), model_kwargs=options, processor_kwargs=dict(local), config_kwargs=dict(local))
    if body.tokenizer.pad_token is None:
        body.tokenizer.pad_token = body.tokenizer.eos_token
    return SentenceTransformer(modules=[body, Pooling(body.get_embedding_dimension())], device="cpu")


class SentenceEncoder:
    def __init__(self, source: str, device: torch.device, half: bool = False) -> None:
        self._model = model = load(source)
        self.device, self._prompt = device, model.prompts.get(model.default_prompt_name) or None
        self._tokenizing = threading.Lock()  # A tokenizer changes its own settings as it is called.
        self.longest: int = model.max_seq_length
        settings = [each.get_config_dict() for each in list(model)[1:] if hasattr(each, "pooling_mode")]
        pooling = [(each.get("pooling_mode"), each.get("include_prompt")) for each in settings]
        self.digest = digest(pretrained.digests_of(model, model.tokenizer).of_both, pooling, self._prompt, self.longest)
        self._cache_name = f"{self.digest}-{'float16' if half else 'float32'}-sentences"
        model.to(device, torch.float16 if half else torch.float32)
        self._batcher = Batcher(_CPU_BATCH_PIECES)
        if device.type == "cuda":
            self._batcher = Batcher(affordable_pieces(device, model[0].get_embedding_dimension()))
        # A step's rows are already of like length, and dividing them further would only add passes.
        self.training_batcher = Batcher(_TRAINING_PIECES, most_padding=math.inf)

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """In word pieces, with the prompt and the framing."""
        prompted = [(self._prompt or "") + text for text in texts]
        return list(map(len, self._model.tokenizer(prompted, verbose=False)["input_ids"])) if texts else []

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Of a text that is longer than the model reads, only the start counts."""

        def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
            found = self.run([texts[number] for number in missing])
            yield {number: (vector,) for number, vector in zip(missing, found, strict=True)}

        return np.stack([vector for (vector,) in cached(self._cache_name, list(map(digest, texts)), compute)])

    def _lengths_as_read(self, texts: Sequence[str]) -> list[int]:
        return [min(length, self.longest) for length in self.lengths(texts)]

    def _inputs(self, texts: Sequence[str], batch: list[int]) -> dict[str, Any]:
        with self._tokenizing:
            return self._model.preprocess([texts[at] for at in batch], prompt=self._prompt)

    def run(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's vector, uncached."""

        @torch.inference_mode()
        def read(batch: list[int]) -> np.ndarray:
            return self._forward(self._inputs(texts, batch)).float().cpu().numpy()

        return self._in_batches(self._lengths_as_read(texts), read)

    def _in_batches(self, lengths: Sequence[int], read: Callable[[list[int]], np.ndarray]) -> np.ndarray:
        """Each core takes whole batches."""
        threads = torch.get_num_threads()
        if self.device.type != "cpu" or threads == 1:
            done = list(self._batcher.run(lengths, read))
        else:
            batches = list(self._batcher.batches(lengths))
            try:
                with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as workers:
                    done = list(zip(batches, workers.map(read, batches), strict=True))
            finally:
                torch.set_num_threads(threads)
        order = np.concatenate([batch for batch, _ in done])
        return np.concatenate([vectors for _, vectors in done])[np.argsort(order)]

    def _forward(self, inputs: dict[str, Any]) -> torch.Tensor:
        placed = {name: it.to(self.device) if isinstance(it, torch.Tensor) else it for name, it in inputs.items()}
        return self._model(placed)["sentence_embedding"]

    def tunable_weights(self) -> list[torch.nn.Parameter]:
        """All but the tables of embeddings, most of whose rows a few hundred texts never touch."""
        for module in self._model.modules():
            if isinstance(module, torch.nn.Embedding):
                module.requires_grad_(False)
        return [each for each in self._model.parameters() if each.requires_grad]

    @torch.no_grad()
    def set_weights(self, tuned: Sequence[np.ndarray]) -> None:
        for own, values in zip(self.tunable_weights(), tuned, strict=True):
            own.copy_(torch.tensor(values))

    def in_training(self, texts: Sequence[str]) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Some of the texts' numbers at a time, and their vectors with dropout and gradients."""
        for batch in self.training_batcher.batches(self._lengths_as_read(texts)):
            self._model.train()
            try:
                vectors = self._forward(self._inputs(texts, batch))
            finally:
                self._model.eval()
            yield batch, vectors

    def save(self, folder: Path) -> None:
        save(self._model, folder)


class Int8SentenceEncoder(SentenceEncoder):
    """It reads in int8, and is only for a BERT with GELU and no prompt."""

    def __init__(self, source: str, device: torch.device) -> None:
        super().__init__(source, device)
        self._cache_name = f"{self.digest}-int8-sentences"
        self._body = Int8Bert(self._model[0].auto_model)

    def run(self, texts: Sequence[str]) -> np.ndarray:
        wanted = {"return_attention_mask": False, "return_token_type_ids": False}
        ids = self._model.tokenizer(list(texts), truncation=True, max_length=self.longest, **wanted)["input_ids"]

        @torch.inference_mode()
        def read(batch: list[int]) -> np.ndarray:
            groups = self._body([ids[number] for number in batch])
            return torch.cat([self._pooled(states) for states in groups]).cpu().numpy()

        return self._in_batches([len(each) for each in ids], read)

    def _pooled(self, states: torch.Tensor) -> torch.Tensor:
        features = {"token_embeddings": states, "attention_mask": torch.ones_like(states[:, :, 0], dtype=torch.long)}
        for module in list(self._model)[1:]:
            features = module(features)
        return features["sentence_embedding"]


def shared_sentence_encoder(
    catalog: Catalog, source: str, half: bool, int8: bool, recorded_digest: str = ""
) -> SentenceEncoder:
    def load_it() -> SentenceEncoder:
        return Int8SentenceEncoder(source, catalog.device) if int8 else SentenceEncoder(source, catalog.device, half)

    found = catalog.once(("sentences", source, half, int8), load_it)
    if recorded_digest not in ("", found.digest):
        raise CpTuiError(
            f"The weights or the settings found for {source} are not the ones that this study began with.",
            "Use the original files, or move on to these with `cp-tui prepare --update-models`.",
        )
    return found
