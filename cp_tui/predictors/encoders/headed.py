"""A pretrained model that is run whole, with its own tokenizer's framing and its own head."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from cp_tui.errors import CpTuiError
from cp_tui.notices import progress_bar
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import forward, pretrained
from cp_tui.predictors.encoders.pretrained import Head
from cp_tui.seeding import digest

_BATCH_PIECES = {"cpu": 1_024, "cuda": 16_384}


class Headed:
    def __init__(self, source: str, head: Head, device: torch.device) -> None:
        self.network = pretrained.load_network(source, head)
        self.tokenizer = pretrained.load_tokenizer(source)
        pretrained.require_offsets(source, self.tokenizer)
        self.digest = pretrained.digests_of(self.network, self.tokenizer).of_both
        self._device = device
        self._batcher = Batcher(_BATCH_PIECES[device.type])
        positions = getattr(self.network.config, "max_position_embeddings", 0)
        self.longest = min(self.tokenizer.model_max_length, positions if positions > 0 else 512, 512)
        self.names: list[str] = [name for _, name in sorted(self.network.config.id2label.items())]
        self.network.to(device)
        if device.type == "cpu":
            forward.multiply_with_one_dnn(self.network)
        with pretrained.refusing_what_cannot_run(source, f"It must be {head.description}."), torch.inference_mode():
            self.network(**self.encoded(["A dog ran."], ["It did."], return_tensors="pt").to(device))

    def encoded(self, *texts: Any, **options: Any) -> Any:
        """A literal "[SEP]" or "<mask>" stays ordinary text."""
        return self.tokenizer(*texts, split_special_tokens=True, verbose=False, **options)

    def run(
        self, encoded: Mapping[str, Any], keep: Callable[[Any, int, int], Sequence[torch.Tensor]], doing: str = ""
    ) -> list[Arrays]:
        """What `keep` takes from the output for each input, given its row in the batch and its length. It is cached."""
        inputs = {name: encoded[name] for name in self.tokenizer.model_input_names if name in encoded}
        ids = inputs["input_ids"]

        @torch.inference_mode()
        def run_batch(batch: list[int]) -> dict[int, Arrays]:
            padded = self.tokenizer.pad(
                {name: [rows[it] for it in batch] for name, rows in inputs.items()}, return_tensors="pt"
            )
            output = self.network(**padded.to(self._device), output_hidden_states=True)
            kept = {it: keep(output, row, len(ids[it])) for row, it in enumerate(batch)}
            return {it: tuple(part.cpu().numpy().copy() for part in parts) for it, parts in kept.items()}

        def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
            lengths = [len(ids[number]) for number in missing]
            with progress_bar(doing, len(ids), len(ids) - len(missing)) as advance:
                for _, found in self._batcher.run(lengths, lambda places: run_batch([missing[at] for at in places])):
                    yield found
                    advance(len(found))

        return cached(f"{self.digest}-headed", [digest(each) for each in ids], compute)


def shared_headed(catalog: Catalog, source: str, head: Head, recorded_digest: str = "") -> Headed:
    found = catalog.once(("headed", source, head), lambda: Headed(source, head, catalog.device))
    if recorded_digest not in ("", found.digest):
        raise CpTuiError(
            f"The weights or the tokenizer found for {source} are not the ones that this study began with."
        )
    return found
