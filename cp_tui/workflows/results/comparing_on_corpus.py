"""Comparing models on a corpus's test split."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import corpus_for
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.evaluation import comparison, corpus_cases, word_classes
from cp_tui.evaluation.comparison import Entry
from cp_tui.evaluation.corpus_cases import Method
from cp_tui.evaluation.evaluator import evaluate
from cp_tui.evaluation.results.comparison import CorpusComparison
from cp_tui.guarantees import ORIGINAL
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.tasks import Task
from cp_tui.training.adopting import for_split
from cp_tui.training.context_heads import in_context


def compare(
    catalog: Catalog,
    task: Task,
    names: Sequence[str],
    count: int,
    wanted: Sequence[Fraction],
    split: str,
    method: Method,
) -> CorpusComparison:
    corpus_for(task).sentences()  # One that has none says so.
    if method.grouping == "genre" and task.asks_for_the_genre:
        raise CpTuiError(f"For {task.name}, --group genre is the answer.", "Leave it out.")
    if method.grouping not in (None, *task.scope.groupings):
        lacking = "blanks to place" if method.grouping == "place" else "word to take the class of"
        raise CpTuiError(f"{task.name} has no {lacking}.", f"Use --group {' or --group '.join(task.scope.groupings)}.")
    if method.grouping == "class" and not word_classes.has_classes(task):
        raise CpTuiError(f"A {task.labels.noun} has no one word class.", "Use --group genre.")
    corpus = corpus_for(task)
    models = [for_split(catalog, name, split, task).require(task) for name in names]
    models = [in_context(model) if method.drawing.extent else model for model in models]
    chosen = list(
        islice(method.drawing.examples(task, corpus, corpus.splits(split).test, task.scope.scored_count), count)
    )
    if len(chosen) < count:
        say(f"The test split has {len(chosen):,} sentences for {task.name}, and all are used.")
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    entries = [_entry(model, task, chosen, comparison.curve_levels(shown), method) for model in models]
    result = comparison.compare(task, entries, shown, corpus.name)
    documents = (
        f" from {len({each.sentence.document for each in chosen})} documents" if task.split == "document" else ""
    )
    result.notes.append(
        f"{len(chosen):,} test sentences{documents} of {corpus.title}, split by {split}, "
        f"with {task.scope.scored_text} of each scored."
    )
    result.notes += filter(None, [drawn := method.drawing.description])
    return CorpusComparison(**asdict(result), split=split, score=method.score, group=method.grouping, drawing=drawn)


def _entry(model: Model, task: Task, chosen: Sequence[Example], curve: Sequence[Fraction], method: Method) -> Entry:
    stored, corpus = (
        corpus_scores.obtain(model, task, task.scope.scored_count, ranked=True, drawing=method.drawing),
        corpus_for(task),
    )
    calibration = corpus_cases.calibrations(model, task, stored, method)
    return Entry(
        model=model.name,
        fingerprint=model.fingerprint,
        guarantee=ORIGINAL,
        basis=Basis(Source(corpus.title), originals=True),
        calibrated_on=corpus.name,
        calibration=Calibration(method.scores(stored), sentences=stored.resampled),
        evaluation=evaluate(corpus_cases.cases(model, task, chosen, method), calibration, curve, stored.on_ranks()),
    )
