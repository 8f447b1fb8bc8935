"""Choosing an ensemble's members and weights on the development slice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from cp_tui.corpus import examples
from cp_tui.errors import CpTuiError
from cp_tui.predictors.base import TAG_LABELS
from cp_tui.predictors.catalog import Model
from cp_tui.predictors.ensemble import Panel, combine
from cp_tui.predictors.inference import QUERIES_AT_ONCE
from cp_tui.progress import progress, say
from cp_tui.tasks import TASKS, task_named
from cp_tui.text.query import Query
from cp_tui.training.recipes import Run, read_settings
from cp_tui.training.runner import obtain

_NEGLIGIBLE = 0.02
_BLANKS_AT_ONCE = 64


@dataclass(frozen=True)
class Settings:
    members: list[str]
    development_sentences: int = 2_000


def train(run: Run) -> dict[str, Any]:
    settings = read_settings(Settings, run.recipe.settings)
    members = [obtain(name) for name in settings.members]
    if strangers := [member.name for member in members if member.config["split"] != run.recipe.split]:
        raise CpTuiError(f"{', '.join(strangers)} did not train on the {run.recipe.split} split.")
    panel = Panel(members)
    mixes = {}
    for head in sorted({task_named(name).head for name in run.recipe.calibration}):
        task = TASKS[head]
        blanks = 1 if task.masked else examples.EVERY_TOKEN
        chosen = examples.first(settings.development_sentences, task, run.splits.development, blanks)
        answers = [{answer: 1.0} for example in chosen for answer in example.answers]
        able = [number for number, member in enumerate(members) if head in member.config["tasks"]]
        if not able:
            raise CpTuiError(f"No member answers {head}.")
        mixes[head] = fit_mix(panel, able, head, [example.query for example in chosen], answers)
        say(f"{head}: {describe(mixes[head], members)}")
    return {"members": pinned(members), "mixes": mixes}


def pinned(members: Sequence[Model]) -> list[dict[str, str]]:
    return [{"name": member.name, "revision": member.revision} for member in members]


def describe(mix: dict[str, Any], members: Sequence[Model]) -> str:
    rows = zip(mix["members"], mix["exponents"], mix["shares"], strict=False)
    return ", ".join(f"{members[n].name} (exponent {exponent:.2f}, share {share:.2f})" for n, exponent, share in rows)


def fit_mix(
    panel: Panel, able: list[int], head: str, queries: Sequence[Query], answers: Sequence[Mapping[str, float]]
) -> dict[str, Any]:
    """The mix under which the weighted answers, one mapping for each blank, are likeliest."""
    labels = panel.words if head == "word" else TAG_LABELS
    remaining = iter(answers)
    parts = []
    with progress(f"Scoring {head} for the mix", len(queries)) as advance:
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            chunk = queries[start : start + QUERIES_AT_ONCE]
            for log_p in panel.predict(head, chunk, able).split(_BLANKS_AT_ONCE, dim=1):
                wanted = torch.zeros(log_p.shape[1:])
                for row in wanted:
                    for label, weight in next(remaining).items():
                        if (position := labels.position(label)) is not None:
                            row[position] = weight
                parts.append((log_p, wanted.to_sparse()))
            advance(len(chunk))
    exponents, shares = _maximise(parts)
    useful = (exponents > _NEGLIGIBLE) | (shares[:-1] > _NEGLIGIBLE)
    if useful.any() and not useful.all():
        able = [number for number, kept in zip(able, useful, strict=True) if kept]
        exponents, shares = _maximise([(log_p[useful], wanted) for log_p, wanted in parts])
    return {"members": able, "exponents": exponents.tolist(), "shares": shares.tolist()}


def _maximise(parts: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    count = len(parts[0][0])
    blanks = sum(log_p.shape[1] for log_p, _ in parts)
    log_exponents = torch.full((count,), 1 / count).log().requires_grad_()
    share_logits = torch.tensor([0.0] * count + [2.0], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [log_exponents, share_logits], max_iter=25, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    )

    def loss() -> float:
        optimizer.zero_grad()
        total = 0.0
        for log_p, wanted in parts:
            mixed = combine(log_p, log_exponents.exp(), share_logits.softmax(dim=0))
            value = -(mixed[tuple(wanted.indices())] * wanted.values()).sum() / blanks
            value.backward()
            total += value.item()
        return total

    optimizer.step(loss)
    return log_exponents.detach().exp(), share_logits.detach().softmax(dim=0)
