"""A model for entities that works without cp-tui: an encoder's lower layers under a linear head, for transformers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models.portable import DenseHead
from cp_tui.notices import in_chunks
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.encoders import fetching, pretrained

Mark = tuple[int, int, str]  # an entity's start, end and type

_SHARE_OF_LAYERS = 2 / 3  # The highest layers serve a masked model's own task, and tell a linear head less.
_SENTENCES_AT_ONCE, _LONGEST = 16, 512


def piece_tags(offsets: Sequence[tuple[int, int]], marks: Sequence[Mark]) -> list[str]:
    """Every piece of an entity is tagged, since the pipeline's own division into words fails at punctuation."""
    tags = ["O"] * len(offsets)
    for start, end, name in marks:
        inside = [at for at, (first, last) in enumerate(offsets) if first < end and start < last]
        for at in inside:
            tags[at] = f"B-{name}" if at == inside[0] else f"I-{name}"
    return tags


class PortableTagger:
    def __init__(self, encoder: str, types: Sequence[str], device: torch.device) -> None:
        self._tags = ["O", *(f"{letter}-{name}" for name in types for letter in "BI")]
        self._tokenizer = pretrained.load_tokenizer(encoder)
        pretrained.require_offsets(encoder, self._tokenizer)
        self._network = self._load(encoder).to(device)
        self._device = device
        self._batcher = Batcher()
        positions = getattr(self._network.config, "max_position_embeddings", _LONGEST)
        self._tokenizer.model_max_length = min(self._tokenizer.model_max_length, positions, _LONGEST)
        self.layers: int = self._network.config.num_hidden_layers
        self.longest: int = self._tokenizer.model_max_length
        self._vectors: list[np.ndarray] = []
        self._wanted: list[list[int]] = []

    def _load(self, encoder: str) -> Any:
        transformers, folder = pretrained.quiet_transformers(), fetching.locate(encoder)
        local = {"local_files_only": True, "trust_remote_code": False}
        with pretrained.refusing_what_cannot_run(encoder, "It must be a model like BERT."):
            config = transformers.AutoConfig.from_pretrained(folder, **local)
            config.num_hidden_layers = round(_SHARE_OF_LAYERS * config.num_hidden_layers)
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[: config.num_hidden_layers]
            config.id2label = dict(enumerate(self._tags))
            config.label2id = {tag: number for number, tag in enumerate(self._tags)}
            network = transformers.AutoModelForTokenClassification.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                use_kernels=False,
                ignore_mismatched_sizes=True,
                **local,
            )
        if not isinstance(getattr(network, "classifier", None), torch.nn.Linear):
            raise CpTuiError(f"cp-tui cannot put a head for entities on {encoder}.")
        return network.eval()

    def read(self, texts: Sequence[str], marks: Sequence[Sequence[Mark]]) -> None:
        """Keeps what the head is given for each piece of each text, and the tag that it should give."""
        self._vectors, self._wanted = [np.empty(0)] * len(texts), [[] for _ in texts]
        by_length = sorted(range(len(texts)), key=lambda number: len(texts[number]))
        for batch in in_chunks("Reading the sentences", by_length, _SENTENCES_AT_ONCE):
            inputs = self._tokenizer(
                [texts[number] for number in batch],
                padding=True,
                truncation=True,
                return_offsets_mapping=True,
                return_special_tokens_mask=True,
                return_tensors="pt",
            )
            offsets = inputs.pop("offset_mapping")
            is_text = inputs.pop("special_tokens_mask") == 0
            states = self._batcher.in_order(range(len(batch)), partial(self._given_to_the_head, inputs))
            for row, number in enumerate(batch):
                tags = piece_tags(offsets[row, is_text[row]].tolist(), marks[number])
                self._vectors[number] = states[row][is_text[row]].numpy()
                self._wanted[number] = [self._tags.index(tag) for tag in tags]

    @torch.inference_mode()
    def _given_to_the_head(self, inputs: dict[str, torch.Tensor], rows: list[int]) -> list[torch.Tensor]:
        """Some architectures have further layers between their last hidden state and the head."""
        given: list[torch.Tensor] = []
        with self._network.classifier.register_forward_pre_hook(lambda _, arguments: given.append(arguments[0])):
            self._network(**{name: each[rows].to(self._device) for name, each in inputs.items()})
        return list(given[0].cpu())

    def fit(self, numbers: Sequence[int]) -> None:
        """Fits the head to these of the texts that were read."""
        vectors = np.concatenate([self._vectors[number] for number in numbers])
        wanted = [tag for number in numbers for tag in self._wanted[number]]
        scale = vectors.std(axis=0).clip(1e-6)  # A few of an encoder's dimensions are far larger than the rest.
        vectors /= scale
        head = DenseHead.fitted(vectors, np.eye(len(self._tags), dtype=np.float32)[wanted])
        weights = {"weight": torch.from_numpy(head.weights.T / scale), "bias": torch.from_numpy(head.bias)}
        self._network.classifier.load_state_dict(weights)

    def marks(self, texts: Sequence[str]) -> list[list[Mark]]:
        """The entities that transformers' own pipeline finds with this model."""
        pipeline = pretrained.quiet_transformers().pipeline(
            "token-classification",
            model=self._network,
            tokenizer=self._tokenizer,
            aggregation_strategy="simple",
            device=self._device,
        )
        chunks = in_chunks("Comparing it with the study", texts, _SENTENCES_AT_ONCE)
        found = (entities for chunk in chunks for entities in pipeline(list(chunk)))
        return [[(it["start"], it["end"], it["entity_group"]) for it in entities] for entities in found]

    def save(self, folder: Path) -> None:
        self._network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
