"""Batches have little padding, and are halved when a GPU's memory runs out."""

import numpy as np
import pytest
import torch

from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.training.loop import descend

OUT_OF_MEMORY = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."),
    RuntimeError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
]
LENGTHS = np.random.default_rng(0).lognormal(2.7, 0.6, 1_000).astype(int).clip(3).tolist()


def size(batch):
    return len(batch) * max(LENGTHS[number] for number in batch)


@pytest.mark.parametrize("most", [512, 65_536])
def test_batches_of_any_size_have_little_padding_and_every_input_once(most):
    batches = list(Batcher(most).batches(LENGTHS))
    assert sorted(number for batch in batches for number in batch) == list(range(len(LENGTHS)))
    assert max(map(size, batches)) <= most
    assert sum(map(size, batches)) <= 1.2 * sum(LENGTHS)
    assert len(batches) < 15 + sum(LENGTHS) * 1.2 / most


@pytest.mark.parametrize("fault", OUT_OF_MEMORY)
def test_only_the_batch_that_did_not_fit_is_done_again(fault):
    done = []

    def work(batch):
        if size(batch) > 300:
            raise fault
        done.extend(batch)
        return [LENGTHS[number] for number in batch]

    batcher = Batcher(65_536)
    found = {number: it for batch, own in batcher.run(LENGTHS, work) for number, it in zip(batch, own, strict=True)}
    assert found == dict(enumerate(LENGTHS)) and len(done) == len(LENGTHS)
    assert 100 < batcher.most <= 300


@pytest.mark.parametrize(("fault", "sizes"), [(OUT_OF_MEMORY[0], [5, 2, 1]), (RuntimeError("CUDA error: busy"), [5])])
def test_a_fault_that_smaller_batches_do_not_cure_is_raised(fault, sizes):
    tried = []

    def work(batch):
        tried.append(len(batch))
        raise fault

    with pytest.raises(RuntimeError) as raised:
        Batcher().in_order("abcde", work)
    assert raised.value is fault and tried == sizes


def test_a_step_that_fails_part_of_the_way_counts_each_row_once():
    weight, rows = torch.zeros(1, requires_grad=True), torch.arange(8.0)
    batcher, faults = Batcher(4), [OUT_OF_MEMORY[0]]

    def fail_once(_gradient):
        if faults:
            raise faults.pop()

    def terms(_step):
        for batch in batcher.batches([1] * len(rows)):
            term = (weight * rows[batch]).sum()
            if 7 in batch:
                term.register_hook(fail_once)
            yield term

    list(descend(torch.optim.SGD([weight], lr=1), range(1), terms, batcher=batcher))
    assert weight.item() == -rows.sum() and batcher.most == 2
