"""`prepare`: adding a round of items to a study."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cp_tui.annotation.modes import Mode
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.requests import AddingRequest, back_up_first, require_a_task_with_context
from cp_tui.sets.models import study_models
from cp_tui.sets.models.study_models import ModelInUse
from cp_tui.sets.own_items.sentences import read_sentences
from cp_tui.sets.preparing import designing, extending, sampling
from cp_tui.sets.preparing.configuring import Presentation
from cp_tui.sets.preparing.importing import Added, item_maker
from cp_tui.sets.preparing.summarising import summary
from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import EVERYONE, Item
from cp_tui.study.rounds.rounds import RoundPlan
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import Task
from cp_tui.text.display import model_title

_DEFAULT_ITEMS, _DEFAULT_TOP_K = 400, 3
_ITEMS_SOON_AFTER_THE_FIRST = 28  # A newcomer judges these while all the others are predicted.


@dataclass(frozen=True, kw_only=True)
class PrepareRequest(AddingRequest):
    count: int | None = None
    source: Path | None = None  # a file of the lab's own, in place of the corpus
    overlap: int = 1
    shared: int | None = None
    practice: int = 0
    practice_from: Path | None = None
    checks: int = 0  # the number of attention checks
    trial: bool = False
    top_k: int | None = None
    context: bool | None = None
    words: str | None = None
    group: str | None = None
    freeze: bool = False
    lock: bool = False
    update_models: bool = False
    presentation: Presentation = field(default_factory=Presentation)
    first: int | None = None  # for a first run: only so many of the items now
    rest: bool = False  # for a first run: the items that `first` left

    @property
    def trial_top_k(self) -> int:
        return (self.top_k or _DEFAULT_TOP_K) if self.trial else 0


def prepare(request: PrepareRequest) -> Added:
    catalog = Catalog.from_environment()
    if not request.rest:
        return _prepare(request, catalog)
    soon = _prepare(replace(request, count=_ITEMS_SOON_AFTER_THE_FIRST), catalog)
    later = _prepare(replace(request, count=_DEFAULT_ITEMS), catalog)
    return Added(later.task, soon.items + later.items)


def _prepare(request: PrepareRequest, catalog: Catalog) -> Added:
    files = [file for file in (request.source, request.practice_from) if file]
    if not files and (request.dry_run or request.how != ReadOptions()):
        raise CpTuiError("--dry-run and the options for reading are about a file.", "Add --from FILE.")
    count = request.count
    if count is None and not request.source:
        count = 0 if request.update_models else _DEFAULT_ITEMS
    with request.open_to_add() as study:
        task = request.task_in(study)
        changes = request.presentation.changes() | _drawing_settings(study, task, request)
        settings = replace(study.settings, **changes)
        if request.first and task in items.tasks(study):  # Another screen has prepared them meanwhile.
            return Added(task.name, 0)
        if request.first or request.rest:
            to_come = settings.to_come.get(task.name, 0) if request.rest else _DEFAULT_ITEMS
            count = request.first or min(count or 0, to_come)
            if not count:
                return Added(task.name, 0)
            changes["to_come"] = settings.to_come | {task.name: to_come - count}
        _require_sense(request, task, settings)

        makers = [item_maker(study, task, settings, request.how) for _ in files]
        read = read_sentences(*zip(files, makers, strict=True))
        read_report = []
        for maker, found in zip(makers, read, strict=True):
            read_report += summary(study, catalog, request.models, maker, found)
        own, left_out = sampling.not_given_away(study, task, read[0] if request.source else [])
        read_report += left_out
        if request.dry_run:
            return Added(task.name, read_report=read_report)
        for line in read_report:
            say(line)
        if not request.rest:
            back_up_first(study)
        if request.source:
            chosen = sampling.from_own(study, own, count)
        else:
            chosen = _from_corpus(study, catalog, task, request, count or 0, settings)
        sampling.set_overlap(chosen, request.overlap, request.shared, settings.seed)
        drawing = study_models.drawing_of(task, settings)
        in_use = study_models.choose(study, catalog, task, request.models, request.update_models, own, drawing)
        if request.first:
            _load_step_by_step(in_use)

        spare_count = request.practice + request.checks * designing.TRIED_FOR_A_CHECK
        spare = sampling.practice(study, task, spare_count, settings)
        own_practice = _own_practice(study, task, own, read[-1] if request.practice_from else [])
        checks = designing.plainest(task, in_use, spare[request.practice :], request.checks)
        top_k = request.trial_top_k
        trial = designing.trial(task, in_use, chosen, top_k, settings) if top_k and chosen else None
        plan, stimuli = RoundPlan(request.freeze, request.lock, trial, request.rest), makers[0].stimuli if own else ()
        queued = spare[: request.practice] + own_practice + designing.mixed_in(chosen, checks, settings.seed)
        extending.extend(study, task, in_use, queued, plan=plan, settings=changes, stimuli=stimuli, group=request.group)
    return Added(task.name, len(chosen))


def _load_step_by_step(in_use: Sequence[ModelInUse]) -> None:
    """Loading takes most of a first run's time, so the welcome page is told of each step."""
    for each in in_use:
        say(f"Loading {model_title(each.model.name)}...")
        _ = each.model.predictor
    say("Predicting the first items...")


def _drawing_settings(study: Study, task: Task, request: PrepareRequest) -> dict[str, Any]:
    require_a_task_with_context(task, request.context, request.words)
    settings, given = study.settings, {"context": request.context, "words": request.words}
    wanted = {name: value for name, value in given.items() if value is not None}
    if not items.drawing_is_fixed(study):
        return {"context": True} | wanted if wanted and settings.context is None else wanted
    present = {"context": bool(settings.context), "words": settings.words}
    if task.takes_context and not wanted.items() <= present.items():
        raise CpTuiError(
            f"This study's blanks are drawn with {'--context' if settings.context else '--no-context'} and "
            f"--words {settings.words}. One calibration cannot serve blanks of two kinds.",
            "Keep those, or start another study with --study.",
        )
    return {}


def _require_sense(request: PrepareRequest, task: Task, settings: Settings) -> None:
    task.require_a_grouping(request.group)
    if request.group and not corpus_for(task).is_known_text:
        raise CpTuiError(
            f"With prepare, --group divides Brown's calibration, and Brown has no answers for {task.name}.",
            f"Leave it out, and then run `cp-tui recalibrate --group {request.group}`.",
        )
    if request.top_k and not request.trial:
        raise CpTuiError("--top-k is the length of a trial's lists.", "Add --trial.")
    if request.shared and request.overlap == 1:
        raise CpTuiError("--shared says how many items get the overlap, so it needs --overlap 2 or more.")
    if request.trial:
        designing.require_a_closed_task(task, request.trial_top_k)
        if request.presentation.mode:
            raise CpTuiError("A trial has a mode of its own.", "Leave out --mode.")
    elif request.checks and not Mode(settings.mode).lists_candidates:
        raise CpTuiError("An attention check needs candidates, and cloze mode shows none.", "Leave out --checks.")
    if (request.practice or request.checks) and not corpus_for(task).is_known_text:
        flag = "--practice" if request.practice else "--checks"
        remedy = "Use --practice-from FILE." if request.practice else "Leave it out."
        raise CpTuiError(f"{flag} draws from Brown, which has no answers for {task.name}.", remedy)


def _from_corpus(
    study: Study, catalog: Catalog, task: Task, request: PrepareRequest, count: int, settings: Settings
) -> list[Item]:
    if count:  # These faults must show before any model is put in context, which can take minutes.
        corpus_for(task).sentences()
        named = (catalog.find(name, task) for name in request.models or ())
        extending.require_unseen_sentences((model.require(task) for model in named if model), task)
    return sampling.from_corpus(study, task, count, settings)


def _own_practice(study: Study, task: Task, own: Sequence[Item], wanted: Sequence[Item]) -> list[Item]:
    """Returns the practice items from a lab's file that the study lacks, in the file's order."""
    counted, taken = {item.uid for item in own}, items.uids(study)
    earlier = (item for item in items.of_task(study, task) if item.role == "practice")
    both = next((item for item in (*wanted, *earlier) if item.uid in counted), None)
    if both:
        raise CpTuiError(f"'{both.query.marked_text}' is both a practice item and a real one.")
    return [replace(item, role="practice", overlap=EVERYONE) for item in wanted if item.uid not in taken]
