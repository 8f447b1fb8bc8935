"""Choosing an ensemble's members and weights on the development slice."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import torch
from torch import Tensor

from cp_tui.corpora import examples
from cp_tui.errors import CpTuiError
from cp_tui.notices import in_chunks, say
from cp_tui.predictors.adopting import obtain
from cp_tui.predictors.core.base import QUERIES_AT_ONCE, OutputLabels
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.ensemble import Committee, EnsembleConfig, Mix, combine
from cp_tui.predictors.training.convex import minimise_with_readings
from cp_tui.predictors.training.recipes import Count, RecipeTable, Run, read_table
from cp_tui.tasks import WORD, Task, task_named
from cp_tui.text.query import Query

_NEGLIGIBLE = 0.02
_BLANKS_AT_ONCE = 64


class EnsembleSettings(RecipeTable, frozen=True):
    members: list[str]
    development_sentences: Count = 2_000


def train(run: Run) -> EnsembleConfig:
    settings = read_table(EnsembleSettings, run.recipe.settings)
    members = [obtain(run.catalog, name) for name in settings.members]
    strangers = [member.name for member in members if member.config.split != run.recipe.split]
    if strangers:
        raise CpTuiError(f"{', '.join(strangers)} did not train on the {run.recipe.split} split.")
    committee = Committee(members)
    mixes = {}
    for head, task in sorted(_tasks_by_head(run).items()):
        chosen = examples.first(settings.development_sentences, task, run.splits.development, task.scope.scored_count)
        answers = [{answer: 1.0} for example in chosen for answer in example.answers]
        able = [number for number, member in enumerate(members) if task.name in member.config.tasks]
        if not able:
            raise CpTuiError(f"No member answers {task.name}.")
        mixes[head] = fit_mix(committee, able, task, [example.query for example in chosen], answers)
        say(f"{head}: {describe(mixes[head], members)}")
    return EnsembleConfig([member.pin for member in members], mixes)


def _tasks_by_head(run: Run) -> dict[str, Task]:
    """The task that each head is fitted on. Phrases are made of words, so their head is fitted on those."""
    tasks = (task_named(name) for name in run.recipe.calibration)
    return {task.head: task if task.labels.closed else WORD for task in tasks}


def describe(mix: Mix, members: Sequence[Model]) -> str:
    rows = zip(mix.members, mix.exponents, mix.shares, strict=False)
    return ", ".join(f"{members[n].name} (exponent {exponent:.2f}, share {share:.2f})" for n, exponent, share in rows)


def fit_mix(
    committee: Committee, able: list[int], task: Task, queries: Sequence[Query], answers: Sequence[Mapping[str, float]]
) -> Mix:
    """The mix under which the weighted answers, one mapping for each blank, are likeliest."""
    head = task.head
    labels = OutputLabels(task.labels.ids) if task.labels.closed else committee.words
    remaining = iter(answers)
    parts = []
    for chunk in in_chunks(f"Scoring {head} for the mix", queries, QUERIES_AT_ONCE):
        for log_p in committee.predict(head, chunk, able).split(_BLANKS_AT_ONCE, dim=1):
            wanted = torch.from_numpy(labels.table(list(islice(remaining, log_p.shape[1]))))
            parts.append((log_p, wanted.to_sparse()))
    exponents, shares = _maximise(parts)
    useful = (exponents > _NEGLIGIBLE) | (shares[:-1] > _NEGLIGIBLE)
    if useful.any() and not useful.all():
        able = [number for number, kept in zip(able, useful, strict=True) if kept]
        exponents, shares = _maximise([(log_p[useful], wanted) for log_p, wanted in parts])
    return Mix(able, exponents.tolist(), shares.tolist())


def _maximise(parts: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    count = len(parts[0][0])
    blanks = sum(log_p.shape[1] for log_p, _ in parts)
    log_exponents = torch.full((count,), 1 / count).log().requires_grad_()
    share_logits = torch.tensor([0.0] * count + [2.0], requires_grad=True)

    def losses() -> Iterator[Tensor]:
        for log_p, wanted in parts:
            mixed = combine(log_p, log_exponents.exp(), share_logits.softmax(dim=0))
            yield -(mixed[tuple(wanted.indices())] * wanted.values()).sum() / blanks

    minimise_with_readings("mix", [log_exponents, share_logits], losses, steps=25, tolerance_change=1e-5)
    return log_exponents.detach().exp(), share_logits.detach().softmax(dim=0)
