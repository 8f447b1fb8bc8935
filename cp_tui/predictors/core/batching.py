"""Dividing inputs into batches that have little padding, and halving the batches when a GPU's memory runs out."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from cp_tui.errors import is_out_of_memory

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_PADDING = 1.2  # times the inputs' own length


class Batcher:
    """A batch's size is the number of its inputs times the length of the longest. `most` stays halved once it is."""

    def __init__(self, most: float = math.inf, most_padding: float = _MOST_PADDING) -> None:
        self.most = most
        self._most_padding = most_padding
        self._half_of_the_latest = 0  # It is 0 if that batch had only one input.

    def batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """Yields the inputs' numbers, with the longest inputs first."""
        waiting = _longest_first(lengths)
        while waiting:
            batch = self._first_batch(waiting, lengths)
            _drop(waiting, len(batch))
            yield batch

    def run(self, lengths: Sequence[int], work: Callable[[list[int]], Result]) -> Iterator[tuple[list[int], Result]]:
        """Yields each batch with what `work` makes of it. Only a batch that did not fit is done again."""
        waiting = _longest_first(lengths)

        def attempt() -> tuple[list[int], Result]:
            batch = self._first_batch(waiting, lengths)
            return batch, work(batch)

        while waiting:
            batch, result = self.until_it_fits(attempt)
            _drop(waiting, len(batch))
            yield batch, result

    def in_order(self, items: Sequence[Item], work: Callable[[list[Item]], Sequence[Result]]) -> list[Result]:
        """One result for each item, where the items' lengths do not matter."""
        parts = self.run([1] * len(items), lambda batch: work([items[number] for number in batch]))
        return [result for _, results in parts for result in results]

    def until_it_fits(self, attempt: Callable[[], Result]) -> Result:
        """`attempt` takes its batches from here. It is begun again, with smaller ones, whenever memory runs out."""
        while True:
            try:
                return attempt()
            except RuntimeError as error:
                if not is_out_of_memory(error) or not self._half_of_the_latest:
                    raise
            # Only now has the error let go of the failed batch's tensors.
            self.most, self._half_of_the_latest = self._half_of_the_latest, 0
            _hand_back_memory()

    def _first_batch(self, waiting: deque[int], lengths: Sequence[int]) -> list[int]:
        longest = lengths[waiting[0]]
        batch: list[int] = []
        unpadded = 0
        for number in waiting:
            unpadded += lengths[number]
            size = (len(batch) + 1) * longest
            if batch and (size > self.most or size > self._most_padding * unpadded):
                break
            batch.append(number)
        self._half_of_the_latest = len(batch) // 2 * longest
        return batch


def _longest_first(lengths: Sequence[int]) -> deque[int]:
    return deque(sorted(range(len(lengths)), key=lambda number: -lengths[number]))


def _drop(waiting: deque[int], count: int) -> None:
    for _ in range(count):
        waiting.popleft()


def _hand_back_memory() -> None:
    """cuBLAS and cuDNN cannot use the memory that PyTorch keeps for later."""
    import torch

    torch.cuda.empty_cache()
