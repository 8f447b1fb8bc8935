"""The training loop that every network shares: schedule, progress, checkpoints and resuming."""

import math
import random
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

import torch
from torch import nn

from cp_tui import outputs
from cp_tui.notices import Reading, progress_bar, say
from cp_tui.predictors.core.batching import Batcher
from cp_tui.predictors.training import readings
from cp_tui.predictors.training.recipes import Run

Batch = TypeVar("Batch")
_CHECKPOINT_SECONDS = 60
_FEWEST_READINGS, _MOST_READINGS = 4, 24  # in a stage
_STEPS_FOR_A_READING = 10  # Measuring more often would take longer than training.
_WARM_UP_SHARE, _LARGEST_NORM = 0.03, 5.0


class Clipping(NamedTuple):
    """The gradient of these parameters is scaled down to this norm."""

    parameters: Sequence[torch.Tensor]
    largest_norm: float


def descend(
    optimizer: torch.optim.Optimizer,
    steps: range,
    terms: Callable[[int], Iterable[torch.Tensor]],
    warm_up_share: float | None = None,
    clipping: Clipping | None = None,
    scaler: torch.amp.GradScaler | None = None,
    batcher: Batcher | None = None,
) -> Iterator[int]:
    """Takes each step on the sum of its loss's terms, and then yields its number. `steps` may start part of the way in.

    With a warm-up, each group's rate climbs to its peak and then falls to zero. Without one it is constant.
    If `terms` divides a step with a `batcher`, a step that runs out of memory is begun again in smaller parts.
    """
    scaler = scaler or torch.amp.GradScaler(enabled=False)
    batcher = batcher or Batcher()

    def add_up_gradients(step: int) -> None:
        optimizer.zero_grad()  # An attempt that failed may have left some.
        for term in terms(step):
            scaler.scale(term).backward()

    for step in steps:
        if warm_up_share is not None:
            share = (step + 0.5) / steps.stop
            pace = min(share / warm_up_share, (1 - share) / (1 - warm_up_share))
            for group in optimizer.param_groups:
                group["lr"] = group.setdefault("peak", group["lr"]) * pace
        batcher.until_it_fits(partial(add_up_gradients, step))
        if clipping:
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(clipping.parameters, clipping.largest_norm)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        yield step


def shuffled_rows(run: Run, rows: int, epochs: int, batch: int = 256) -> list[Sequence[torch.Tensor]]:
    """Returns each epoch's batches of row numbers, in an order that the recipe's seed fixes."""
    generator = torch.Generator().manual_seed(run.recipe.seed)
    return [torch.randperm(rows, generator=generator).split(batch) for _ in range(epochs)]


@contextmanager
def _postponed_signals() -> Iterator[list[int]]:
    """Holds a signal that would end the process, and delivers it after the block. A second one acts at once."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in numbers}
    handlers = {number: handler for number, handler in handlers.items() if handler not in (signal.SIG_IGN, None)}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def postpone(number: int, _frame: object) -> None:
        received.append(number)
        restore()

    for number in handlers:
        signal.signal(number, postpone)
    try:
        yield received
    finally:
        restore()
    if received:
        signal.raise_signal(received[0])


def _reading_steps(steps: int, most: int) -> set[int]:
    """Evenly spaced steps, counted from 1, among which is the last."""
    count = max(_FEWEST_READINGS, min(most, steps // _STEPS_FOR_A_READING))
    return {math.ceil(steps * number / count) for number in range(1, count + 1)}


def fit(
    run: Run,
    stage: str,
    rates: dict[nn.Module, float],
    epochs: Sequence[Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    accuracies: Callable[[], dict[str, float]] | None = None,
    weight_decay: float = 0.01,
    mixed_precision: bool = False,
    divide: Callable[[Batch, Batcher], Iterable[tuple[Batch, float]]] = lambda batch, _: [(batch, 1.0)],
) -> None:
    """Train each module at its peak rate, carrying on from the stage's checkpoint if there is one.

    Each step seeds its own randomness, so a resumed run ends with the weights of an unbroken one.
    A reading has the mean training loss since the last one, and the `accuracies` on development data.
    `divide` gives a batch in parts that fit in the GPU's memory, each with its share of the loss.
    """
    modules = nn.ModuleList(rates)
    groups = [{"params": list(module.parameters()), "peak": rate} for module, rate in rates.items()]
    optimizer = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
    on_cuda = mixed_precision and run.device.type == "cuda"
    scaler = torch.amp.GradScaler(run.device.type, enabled=on_cuda)
    schedule = []
    for epoch, batches in enumerate(epochs, start=1):
        order = random.Random(f"{run.recipe.seed} {epoch}").sample(list(batches), len(batches))
        schedule += [(batch, epoch if number == len(order) else None) for number, batch in enumerate(order, 1)]

    checkpoint = run.checkpoints / f"{stage}.pt"
    parts: tuple[Any, ...] = (modules, optimizer, scaler)
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, map_location="cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            if state:
                part.load_state_dict(state)
        say(f"Resuming {stage} at step {done:,}.")

    recent_losses: list[torch.Tensor] = []
    batcher = Batcher(most_padding=math.inf)

    def terms(step: int) -> Iterator[torch.Tensor]:
        torch.manual_seed(run.recipe.seed * 10**7 + step)
        batch, _ = schedule[step]
        step_losses = []
        for part, share in divide(batch, batcher):
            with torch.autocast(run.device.type, enabled=on_cuda):
                term = share * loss(part)
            step_losses.append(term.detach().float())
            yield term
        recent_losses.append(torch.stack(step_losses).sum())

    def take_a_reading(steps_done: int) -> None:
        figures = {"loss": torch.stack(recent_losses).mean().item()}
        recent_losses.clear()
        if not math.isfinite(figures["loss"]):  # JSON has no such number.
            figures.clear()
        if accuracies:
            with torch.no_grad():
                modules.eval()
                figures |= accuracies()
                modules.train()
        readings.add(run.checkpoints, Reading(stage, steps_done, len(schedule), figures))

    # Stages without accuracies come in numbers, as the folds of a calibration do.
    read_after = _reading_steps(len(schedule), _MOST_READINGS if accuracies else _FEWEST_READINGS)
    clipping = Clipping(list(modules.parameters()), _LARGEST_NORM)
    saved_at = time.monotonic()
    modules.train()
    # A signal waits for the end of a step, since weights that are half updated cannot be saved.
    with progress_bar(f"Training {stage}", len(schedule), done) as advance, _postponed_signals() as signals:
        for step in descend(optimizer, range(done, len(schedule)), terms, _WARM_UP_SHARE, clipping, scaler, batcher):
            advance(1)
            if step + 1 in read_after:
                take_a_reading(step + 1)
            _, ended_epoch = schedule[step]
            stopping = bool(signals)
            if stopping or ended_epoch or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                with outputs.replacing(checkpoint) as scratch:
                    torch.save((step + 1, [part.state_dict() for part in parts]), scratch)
                saved_at = time.monotonic()
            if stopping:
                break
    modules.eval()


def share_right(scores: torch.Tensor, answers: torch.Tensor) -> float:
    """The share of rows whose highest score is in the answer's column."""
    return (scores.argmax(dim=1).cpu() == answers.cpu()).float().mean().item()


def minimise(
    parameters: Sequence[torch.Tensor], terms: Callable[[], Iterable[torch.Tensor]], steps: int = 60, **options: Any
) -> None:
    """Minimises a sum of terms by L-BFGS. Each term's graph is freed before the next is computed."""
    optimizer = torch.optim.LBFGS(parameters, max_iter=steps, line_search_fn="strong_wolfe", **options)

    def loss() -> float:
        optimizer.zero_grad()
        total = 0.0
        for term in terms():
            term.backward()
            total += term.item()
        return total

    optimizer.step(loss)
