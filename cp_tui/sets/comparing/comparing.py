"""`compare-models`: the models side by side, on a corpus's test split or on a study's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.groups import DIFFICULTY, PLACE
from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import Drawing
from cp_tui.corpora.examples import Example
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ORIGINAL, Guarantee
from cp_tui.labelling.scores.scoring import Scoring
from cp_tui.notices import say
from cp_tui.predictors.adopting import for_split
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core import corpus_scores, difficulty
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.requests import TaskRequest, require_a_task_with_context
from cp_tui.sets import scoring
from cp_tui.sets.comparing import comparison, on_study
from cp_tui.sets.comparing.comparison import ComparedModel
from cp_tui.sets.comparing.ranking import Ranks
from cp_tui.sets.comparing.results import Comparison, CorpusComparison
from cp_tui.sets.evaluation import corpus_cases, word_classes
from cp_tui.sets.evaluation.corpus_cases import Method
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.study.labelling import corpus as labelled_corpus
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.tasks import WORD, Task


@dataclass(frozen=True, kw_only=True)
class CompareRequest(TaskRequest):
    models: Sequence[str] | None = None
    guarantee: Guarantee | None = None
    source: str | None = None
    wanted: Sequence[Fraction] = ()  # the confidence levels to report
    with_growth: bool = False
    with_items: bool = False
    whole_grid: bool = False  # If true, the curves have every level that the screen offers.
    labelled: bool = False
    group: str | None = None
    count: int | None = None  # sentences of the corpus's test split. The fields below apply only to those.
    split: str | None = None
    score: str | None = None
    context: bool | None = None
    words: str | None = None


def of_a_labelling(request: CompareRequest) -> tuple[Scoring, object] | None:
    """None if the request is about Brown or a round. In a study that has both, it is so unless it says `labelled`."""
    if request.count:
        return None
    with request.open() as study:
        labelling = labelled_corpus.require(study) if request.labelled else labelled_corpus.find(study)
        if not labelling:
            return None
        names_another_task = request.task and request.task.name != labelling.task.name
        if not request.labelled and (names_another_task or items.tasks(study)):
            if not request.task:
                say("This is about the study's rounds. For its labelled corpus, add --labelled.")
            return None
        if request.models or request.guarantee or request.wanted or request.source or request.group:
            raise CpTuiError(
                "A labelling has no sets, and its intervals are 95% ones.", "Leave out the options for sets."
            )
        scoring = labelling.kind.scoring()
        return scoring, scoring.compute(study)


def compare(request: CompareRequest) -> tuple[Comparison, bool]:
    """Returns the comparison, and whether the study's settings let slurs be shown."""
    catalog = Catalog.from_environment()
    if request.count:
        return _on_corpus(request, catalog, request.count), False
    by = request.group or ""
    if (
        request.split
        or request.score
        or by not in ("", DIFFICULTY, PLACE)
        or request.words
        or request.context is not None
    ):
        flags = "--split, --score, --context, --words, and --group with genre or class"
        raise CpTuiError(f"{flags} apply to Brown's test split.", "Add --items N.")
    with request.open() as study:
        task = request.task_in(study)
        task.require_a_grouping(by)
        snapshot = scoring.scored_snapshot(study, catalog, task, request.models)
        chosen = on_study.answered_evidence(snapshot, request.guarantee, request.source)
        extras = on_study.Extras(request.with_growth, request.with_items, request.whole_grid)
        result = on_study.compare(study, catalog, snapshot, chosen, request.wanted, extras, by)
        return result, study.settings.show_slurs


def _on_corpus(request: CompareRequest, catalog: Catalog, count: int) -> Comparison:
    task, guarantee, words = request.task or WORD, request.guarantee, request.words
    corpus = corpus_for(task)
    if guarantee and guarantee.from_judgments:
        lacking = f"Brown's test split has no judgments, so --items cannot measure {guarantee.name}."
        raise CpTuiError(lacking, "Leave it out.")
    if request.source and request.source.lower() != corpus.name:
        raise CpTuiError("--items uses Brown's test split, and --source a study's items.", "Leave one out.")
    require_a_task_with_context(task, request.context, words)
    drawing = Drawing.chosen(task, bool(request.context) if words else request.context, words or "all")
    split, method = request.split or task.split, Method(request.score or "log", drawing=drawing)
    corpus.sentences()  # This raises an error if the corpus has none.
    if request.group == "genre" and task.asks_for_the_genre:
        raise CpTuiError(f"For {task.name}, --group genre is the answer.", "Leave it out.")
    task.require_a_grouping(request.group)
    if request.group == "class" and not word_classes.has_classes(task):
        raise CpTuiError(f"A {task.labels.noun} has no one word class.", "Use --group genre.")
    models = [for_split(catalog, name, split, task).require(task) for name in request.models or task.models]
    models = [in_context(model) if drawing.extent else model for model in models]
    examples = drawing.examples(task, corpus, corpus.splits(split).test, task.scope.scored_count)
    chosen = list(islice(examples, count))
    if len(chosen) < count:
        say(f"The test split has {len(chosen):,} sentences for {task.name}, and all are used.")
    shown = sorted(set(request.wanted)) or levels.around(task.confidence)
    entries = [
        _entry(model, task, chosen, comparison.curve_levels(shown), method, request.group or "") for model in models
    ]
    result = comparison.compare(task, entries, shown, corpus.name)
    document_count = len({each.sentence.document for each in chosen})
    documents = f" from {document_count} documents" if task.split == "document" else ""
    tested = (
        f"{len(chosen):,} test sentences{documents} of {corpus.title}, split by {split}, "
        f"with {task.scope.scored_text} of each scored."
    )
    result.notes.append(tested)
    result.cautions = {ORIGINAL.name: [tested]}
    drawn = method.drawing.description
    if drawn:
        result.notes.append(drawn)
    return CorpusComparison(**asdict(result), split=split, score=method.score, group=request.group, drawing=drawn)


def _entry(
    model: Model, task: Task, chosen: Sequence[Example], curve: Sequence[Fraction], method: Method, by: str
) -> ComparedModel:
    corpus = corpus_for(task)
    stored = corpus_scores.obtain(model, task, task.scope.scored_count, ranked=True, drawing=method.drawing, by=by)
    method = replace(method, grouping=difficulty.grouping_for(model, task, by, method.drawing))
    calibration = corpus_cases.calibration(model, task, stored, method)
    ranks = Ranks()
    cases = ranks.noting(corpus_cases.cases(model, task, chosen, method))
    return ComparedModel(
        model=model.name,
        fingerprint=model.fingerprint,
        guarantee=ORIGINAL,
        basis=Basis(Source(corpus.title), originals=True),
        calibrated_on=corpus.name,
        calibration=calibration,
        evaluation=evaluate(cases, calibration, curve, stored.on_ranks()),
        ranks=ranks,
    )
