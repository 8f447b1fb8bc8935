"""Comparing models on a corpus's test split."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import corpus_for, examples
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.evaluation import comparison, corpus_cases, word_classes
from cp_tui.evaluation.comparison import Entry
from cp_tui.evaluation.corpus_cases import Method
from cp_tui.evaluation.evaluator import evaluate
from cp_tui.evaluation.results.comparison import CorpusComparison
from cp_tui.guarantees import ORIGINAL
from cp_tui.predictors import corpus_scores
from cp_tui.predictors.catalog import Catalog
from cp_tui.predictors.model import Model
from cp_tui.progress import say
from cp_tui.tasks import Task
from cp_tui.training.adopting import obtain


def compare(
    catalog: Catalog,
    task: Task,
    names: Sequence[str],
    count: int,
    wanted: Sequence[Fraction],
    split: str,
    method: Method,
) -> CorpusComparison:
    if method.grouping == "class" and not word_classes.has_classes(task):
        raise CpTuiError(f"A {task.labels.noun} has no one word class.", "Use --group genre.")
    corpus = corpus_for(task)
    models = [_model_for_split(catalog, name, split).require(task) for name in names]
    chosen = examples.first(count, task, corpus.splits(split).test, task.unit.scored_count)
    if len(chosen) < count:
        say(f"The test split has {len(chosen):,} sentences for {task.name}, and all are used.")
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    entries = [_entry(model, task, chosen, comparison.curve_levels(shown), method) for model in models]
    result = comparison.compare(task, entries, shown, corpus.name, {ORIGINAL.name: ORIGINAL.claim()})
    if method.grouping:  # Each group has its own threshold.
        for row in result.rows:
            row.threshold = row.expected_coverage = None
    result.notes.append(
        f"{len(chosen):,} test sentences of {corpus.title}, split by {split}, "
        f"with {task.unit.scored_text} of each scored."
    )
    return CorpusComparison(**asdict(result), split=split, score=method.score, group=method.grouping)


def _model_for_split(catalog: Catalog, name: str, split: str) -> Model:
    model = catalog.find(f"{name}-{split}") or obtain(catalog, name)
    if model.config.split != split:
        raise CpTuiError(
            f"{name} trained on the {model.config.split} split, which holds some of these test sentences.",
            f"Train it with `cp-tui train {name} --split {split}`.",
        )
    return model


def _entry(model: Model, task: Task, chosen: Sequence[Example], curve: Sequence[Fraction], method: Method) -> Entry:
    stored = corpus_scores.obtain(model, task, task.unit.scored_count)
    by_group = corpus_cases.calibrations(model, task, stored, method)
    evaluation = evaluate(corpus_cases.cases(model, task, chosen, method), by_group, curve)
    pooled = Calibration(method.scores(stored))
    return Entry(model.name, model.fingerprint, ORIGINAL, corpus_for(task).name, pooled, evaluation)
