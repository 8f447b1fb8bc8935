"""The training loop that every network shares: schedule, progress, checkpoints and resuming."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import torch
from torch import nn

from cp_tui import outputs
from cp_tui.notices import progress_bar, say
from cp_tui.predictors.training.recipes import Run

Batch = TypeVar("Batch")
_CHECKPOINT_SECONDS = 60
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
) -> Iterator[int]:
    """Takes each step on the sum of its loss's terms, and then yields its number. `steps` may start part of the way in.

    With a warm-up, each group's rate climbs to its peak and then falls to zero. Without one it is constant.
    """
    scaler = scaler or torch.amp.GradScaler(enabled=False)
    for step in steps:
        if warm_up_share is not None:
            share = (step + 0.5) / steps.stop
            pace = min(share / warm_up_share, (1 - share) / (1 - warm_up_share))
            for group in optimizer.param_groups:
                group["lr"] = group.setdefault("peak", group["lr"]) * pace
        for term in terms(step):
            scaler.scale(term).backward()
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


def fit(
    run: Run,
    stage: str,
    rates: dict[nn.Module, float],
    epochs: Sequence[Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    report: Callable[[], str] | None = None,
    weight_decay: float = 0.01,
    mixed_precision: bool = False,
) -> None:
    """Train each module at its peak rate, carrying on from the stage's checkpoint if there is one.

    Each step seeds its own randomness, so a resumed run ends with the weights of an unbroken one.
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

    def terms(step: int) -> list[torch.Tensor]:
        torch.manual_seed(run.recipe.seed * 10**7 + step)
        batch, _ = schedule[step]
        with torch.autocast(run.device.type, enabled=on_cuda):
            return [loss(batch)]

    clipping = Clipping(list(modules.parameters()), _LARGEST_NORM)
    saved_at = time.monotonic()
    modules.train()
    with progress_bar(f"Training {stage}", len(schedule), done) as advance:
        for step in descend(optimizer, range(done, len(schedule)), terms, _WARM_UP_SHARE, clipping, scaler):
            _, ended_epoch = schedule[step]
            if ended_epoch or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                with outputs.replacing(checkpoint) as scratch:
                    torch.save((step + 1, [part.state_dict() for part in parts]), scratch)
                saved_at = time.monotonic()
            advance(1)
            if ended_epoch and report:
                with torch.no_grad():
                    modules.eval()
                    say(f"Epoch {ended_epoch} of {len(epochs)}, development slice: {report()}")
                    modules.train()
    modules.eval()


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
