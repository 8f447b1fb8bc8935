"""`compare-models`: the models side by side, on a corpus's test split or on a study's items."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import Drawing
from cp_tui.errors import CpTuiError
from cp_tui.evaluation.corpus_cases import Method
from cp_tui.evaluation.results.comparison import Comparison
from cp_tui.guarantees import Guarantee
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.tasks import WORD
from cp_tui.workflows.requests import TaskRequest, require_a_task_with_context
from cp_tui.workflows.results import comparing_on_corpus, comparing_on_study, scoring


@dataclass(frozen=True, kw_only=True)
class CompareRequest(TaskRequest):
    models: Sequence[str] | None = None
    guarantee: Guarantee | None = None
    source: str | None = None
    wanted: Sequence[Fraction] = ()  # the confidence levels to report
    with_growth: bool = False
    count: int | None = None  # sentences of the corpus's test split. The fields below apply only to those.
    split: str | None = None
    score: str | None = None
    group: str | None = None
    context: bool | None = None
    words: str | None = None


class Compared(NamedTuple):
    comparison: Comparison
    show_slurs: bool = False  # by the study's setting


def compare(request: CompareRequest) -> Compared:
    catalog = Catalog.from_environment()
    if request.count:
        return Compared(_on_corpus(request, catalog, request.count))
    if request.split or request.score or request.group or request.words or request.context is not None:
        flags = "--split, --score, --group, --context and --words"
        raise CpTuiError(f"{flags} apply to Brown's test split.", "Add --items N.")
    with request.open() as study:
        snapshot = scoring.scored_snapshot(study, catalog, request.task_in(study), request.models)
        choices = (request.guarantee, request.wanted, request.with_growth, request.source)
        return Compared(comparing_on_study.compare(study, catalog, snapshot, *choices), study.settings.show_slurs)


def _on_corpus(request: CompareRequest, catalog: Catalog, count: int) -> Comparison:
    task, guarantee, words = request.task or WORD, request.guarantee, request.words
    if guarantee and guarantee.from_judgments:
        lacking = f"Brown's test split has no judgments, so --items cannot measure {guarantee.name}."
        raise CpTuiError(lacking, "Leave it out.")
    if request.source and request.source.lower() != corpus_for(task).name:
        raise CpTuiError("--items uses Brown's test split, and --source a study's items.", "Leave one out.")
    require_a_task_with_context(task, request.context, words)
    drawing = Drawing.chosen(task, bool(request.context) if words else request.context, words or "all")
    names, method = request.models or task.models, Method(request.score or "log", request.group, drawing)
    return comparing_on_corpus.compare(catalog, task, names, count, request.wanted, request.split or task.split, method)
