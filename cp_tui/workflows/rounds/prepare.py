"""What `prepare` does: from a lead's wishes to a stored round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.answering import label_lists
from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import EVERYONE, Item
from cp_tui.study.rounds.judgments import CLOZE
from cp_tui.study.rounds.rounds import RoundPlan
from cp_tui.study.rounds.stimuli import Stimulus
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task
from cp_tui.workflows.models import study_models
from cp_tui.workflows.rounds import designing, extending, sampling


@dataclass(frozen=True)
class Wishes:
    count: int | None  # None for all of `own`
    models: Sequence[str] | None = None
    update_models: bool = False
    overlap: int = 1
    shared: int | None = None
    practice: int = 0
    checks: int = 0
    top_k: int | None = None  # for a trial
    plan: RoundPlan = field(default_factory=RoundPlan)
    settings: Mapping[str, Any] = field(default_factory=dict)
    own: Sequence[Item] | None = None  # in place of the corpus's
    own_practice: Sequence[Item] = ()
    stimuli: Sequence[Stimulus] = ()


def require_sense(task: Task, wishes: Wishes, settings: Settings) -> None:
    if wishes.shared and wishes.overlap == 1:
        raise CpTuiError("--shared says how many items get the overlap, so it needs --overlap 2 or more.")
    if wishes.top_k:
        designing.require_a_closed_task(task, wishes.top_k)
        if "mode" in wishes.settings:
            raise CpTuiError("A trial has a mode of its own.", "Leave out --mode.")
    elif wishes.checks and settings.mode == CLOZE:
        raise CpTuiError(
            "A check has a right row and a wrong one, and cloze mode shows no rows.", "Leave out --checks."
        )
    if wishes.practice and not corpus_for(task).is_known_text:
        raise CpTuiError(
            f"--practice draws from Brown, which has no answers for {task.name}.", "Use --practice-from FILE."
        )
    if wishes.checks and not corpus_for(task).is_known_text:
        raise CpTuiError(f"Checks come from Brown, which has no answers for {task.name}.", "Leave out --checks.")


def add(study: Study, catalog: Catalog, task: Task, wishes: Wishes) -> list[Item]:
    """Returns the new items that count."""
    settings, plan = replace(study.settings, **wishes.settings), wishes.plan
    label_lists.require_room(study, task)
    if wishes.own is None:
        if wishes.count:  # before any model is put in context, which can take minutes
            corpus_for(task).sentences()
            named = (catalog.find(name, task) for name in wishes.models or ())
            extending.require_unseen_sentences((model.require(task) for model in named if model), task)
        chosen = sampling.from_corpus(study, task, wishes.count or 0, settings)
    else:
        chosen = sampling.from_own(study, wishes.own, wishes.count)
    sampling.set_overlap(chosen, wishes.overlap, wishes.shared, settings.seed)
    drawing = study_models.drawing_of(task, settings)
    in_use = study_models.choose(study, catalog, task, wishes.models, wishes.update_models, wishes.own or (), drawing)
    uncounted = sampling.practice(
        study, task, wishes.practice + wishes.checks * designing.CANDIDATES_FOR_A_CHECK, settings
    )
    practice = uncounted[: wishes.practice] + _own_practice(study, task, wishes)
    checks = designing.plainest(task, in_use, uncounted[wishes.practice :], wishes.checks)
    if wishes.top_k and chosen:
        helper = [each for each in in_use if each.stored.on_screen][-1]
        plan = replace(plan, trial=(design := designing.trial(task, helper, chosen, wishes.top_k, settings)))
        say(
            f"The trial's help comes from {helper.model.name}: its best {design.k}, or its sets. "
            f"Both hold the answer for {design.coverage:.1%} of {design.calibration_items:,} calibration items. "
            f"People will get {sum(item.overlap > 0 for item in chosen):,} other items."
        )
    new_items = practice + designing.mixed_in(chosen, checks, settings.seed)
    extending.extend(study, task, in_use, new_items, plan=plan, settings=wishes.settings, stimuli=wishes.stimuli)
    return chosen


def _own_practice(study: Study, task: Task, wishes: Wishes) -> list[Item]:
    """In the order of their file."""
    counted = {item.uid for item in wishes.own or ()}
    earlier = (item for item in items.of_task(study, task) if item.role == "practice")
    if both := next((item for item in (*wishes.own_practice, *earlier) if item.uid in counted), None):
        raise CpTuiError(f"'{both.query.marked_text}' is both a practice item and a real one.")
    taken = items.uids(study)
    return [replace(item, role="practice", overlap=EVERYONE) for item in wishes.own_practice if item.uid not in taken]
