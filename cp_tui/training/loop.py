"""The training loop that every network shares: schedule, progress, checkpoints and resuming."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import torch
from torch import nn

from cp_tui import outputs
from cp_tui.notices import progress_bar, say
from cp_tui.training.recipes import Run

Batch = TypeVar("Batch")
_CHECKPOINT_SECONDS = 60
_WARM_UP_SHARE = 0.03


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
    saved_at = time.monotonic()
    modules.train()
    with progress_bar(f"Training {stage}", len(schedule), done) as advance:
        for step, (batch, ended_epoch) in enumerate(schedule[done:], start=done):
            torch.manual_seed(run.recipe.seed * 10**7 + step)
            share = (step + 0.5) / len(schedule)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(share / _WARM_UP_SHARE, (1 - share) / (1 - _WARM_UP_SHARE))
            with torch.autocast(run.device.type, enabled=on_cuda):
                value = loss(batch)
            scaler.scale(value).backward()
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(modules.parameters(), 5.0)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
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
