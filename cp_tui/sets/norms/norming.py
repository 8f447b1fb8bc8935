"""A study's cloze norms as a table, with each model's surprisal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models import own_models
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.requests import TaskRequest, back_up_first
from cp_tui.sets.evaluation.caveats import about_left_out
from cp_tui.sets.models import study_models
from cp_tui.sets.norms import figures as norms
from cp_tui.sets.norms import writing
from cp_tui.sets.norms.figures import Correlation, Norm
from cp_tui.study.rounds import models, stimuli
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.rounds.stimuli import Stimulus
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.tasks import Task
from cp_tui.text.display import counted
from cp_tui.text.query import SEPARATOR

Surprisals = dict[tuple[str, str], float]  # in bits, by item and answer
_COLUMNS = ("item", "text", "answer", "is_original", "count", "cloze", "n", "skipped", "entropy")


@dataclass
class Norms:
    header: list[str]
    rows: list[list[object]]
    sentences: int
    pairs: int  # of a sentence and an answer that people gave and every model can produce
    correlations: dict[str, Correlation | None]  # by model
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class NormsRequest(TaskRequest):
    file: Path
    models: Sequence[str] | None = None
    merge: Sequence[tuple[str, str]] = ()
    unmerge: Sequence[str] = ()


def write_norms(request: NormsRequest) -> tuple[Norms, Path | None]:
    """Writes and returns the norms. It also returns where a file that they replaced is kept."""
    if request.file.suffix.lower() not in (".csv", ""):
        raise CpTuiError(f"Norms are written as CSV, and {request.file} is named otherwise.", "End its name in .csv.")
    with request.open() as study:
        task = request.task_in(study)
        spellings = merged(task, study.settings.merged_spellings, request.merge, request.unmerge)
        result = compute(study, Catalog.from_environment(), task, request.models, spellings)
        if request.merge or request.unmerge:
            back_up_first(study)
            study.configure({"merged_spellings": spellings})
    return result, writing.write(request.file, WrittenFiles.of(request.path), result.header, result.rows)


def merged(
    task: Task, present: Mapping[str, str], merges: Sequence[tuple[str, str]], undo: Sequence[str]
) -> dict[str, str]:
    """Returns the merged spellings after these changes. Each form maps straight to its final spelling."""
    found = dict(present)
    for written in map(task.labels.read, undo):
        if not found.pop(written, None):
            raise CpTuiError(f"'{written}' is not merged with anything.")
    for written, meant in (map(task.labels.read, pair) for pair in merges):
        meant = meant if found.get(meant) == written else found.get(meant, meant)
        found = {one: meant if other == written else other for one, other in found.items()} | {written: meant}
    return {written: meant for written, meant in found.items() if written != meant}


def _model(study: Study, catalog: Catalog, task: Task, name: str) -> Model:
    """Surprisal needs no calibration, so the model need not be one of the study's."""
    kept = models.current(study, task).get(name)
    if kept:
        return study_models.existing(catalog, kept).model
    model = own_models.obtain(study, catalog, task, name).require(task)
    return in_context(model) if study_models.drawing_of(task, study.settings).extent else model


def compute(
    study: Study, catalog: Catalog, task: Task, names: Sequence[str] | None, spellings: Mapping[str, str]
) -> Norms:
    snapshot, from_files = Snapshot.take(study, task), stimuli.every(study)
    items = {item.uid: item for item in snapshot.counted_items}
    found = {uid: norm for uid in items if (norm := norms.norm(snapshot.judgments.get(uid, ()), spellings))}
    if not found:
        raise CpTuiError(
            f"No {task.name} item has an answer that was given unaided.",
            "Collect some with `cp-tui prepare --mode cloze`, or with `cp-tui import`.",
        )
    listed = {each.item for each in from_files}
    every = [each for each in from_files if each.item in items]
    every += [Stimulus(uid, items[uid].original, {}) for uid in found if uid not in listed]
    every = [each._replace(word=each.word and spellings.get(each.word, each.word)) for each in every]
    answers = {each.item: set(found[each.item].cloze if each.item in found else ()) for each in every}
    for each in every:
        answers[each.item].update(filter(None, [each.word]))
    chosen = (_model(study, catalog, task, name) for name in names or study_models.names_on_screen(study, task))
    surprisals = {model.name: _surprisals(model, task, [items[uid] for uid in answers], answers) for model in chosen}
    header = [*_COLUMNS, *(f"surprisal_{name}" for name in surprisals)]
    own = stimuli.column_names(every, header)
    rows = [
        [*(each.columns.get(name) for name in own), *cells]
        for each in every
        for cells in _cells(items[each.item], each.word, found.get(each.item), list(surprisals.values()))
    ]
    given = [(uid, answer) for uid, norm in found.items() for answer in norm.cloze]
    pairs = [pair for pair in given if all(math.isfinite(by_pair[pair]) for by_pair in surprisals.values())]
    sentences = np.unique([uid for uid, _ in pairs], return_inverse=True)[1]
    people = np.array([-math.log2(found[uid].cloze[answer]) for uid, answer in pairs])
    correlations = {
        name: norms.correlation(sentences, people, np.array([by_pair[pair] for pair in pairs]))
        for name, by_pair in surprisals.items()
    }
    notes = _notes(snapshot, found, len(given) - len(pairs), spellings)
    return Norms([*own.values(), *header], rows, len(found), len(pairs), correlations, notes)


def _surprisals(model: Model, task: Task, items: Sequence[Item], answers: Mapping[str, set[str]]) -> Surprisals:
    predicted = distributions(model, task, [item.query for item in items], "Scoring the answers")
    bits: Surprisals = {}
    for item, (found,) in zip(items, predicted, strict=True):
        bits |= {(item.uid, answer): found.score(answer) / math.log(2) for answer in answers[item.uid]}
    return bits


def _cells(item: Item, word: str | None, norm: Norm | None, surprisals: Sequence[Surprisals]) -> Iterator[list[object]]:
    for answer in dict.fromkeys([*(norm.cloze if norm else ()), *filter(None, [word])]):
        figures: list[object] = [0, None, 0, None, None]
        if norm:
            figures = [norm.count(answer), norm.cloze.get(answer, 0.0), norm.n, norm.skipped, norm.entropy]
        bits = [each[item.uid, answer] for each in surprisals]
        yield [item.uid, SEPARATOR.join(item.query.parts), answer, answer == word, *figures, *bits]


def _notes(snapshot: Snapshot, found: Mapping[str, Norm], unreachable: int, spellings: Mapping[str, str]) -> list[str]:
    notes = about_left_out(snapshot.left_out)
    if unreachable:
        notes.append(f"Left out of the correlations: {counted(unreachable, 'answer')} that some model cannot produce.")
    shares_only = sum(norm.n is None for norm in found.values())
    if shares_only:
        notes.append(
            f"For {counted(shares_only, 'sentence')} the file gave shares and no counts, so count and n are NA."
        )
    with_counts = (snapshot.judgments[uid] for uid, norm in found.items() if norm.n)
    count = sum(any(map(norms.is_uncounted_crowd, given)) for given in with_counts)
    if count:
        notes.append(
            f"For {counted(count, 'sentence')}, a crowd of unknown size is left out beside people who are counted."
        )
    if snapshot.unfinished:
        notes.append(f"Provisional, with {counted(len(snapshot.unfinished), 'item')} still to judge.")
    if spellings:
        notes.append(f"Merged: {', '.join(f'{written} as {meant}' for written, meant in spellings.items())}.")
    return notes
