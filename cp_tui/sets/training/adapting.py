"""The adapter: a study's models with refitted word heads, mixed, all from its training items."""

import dataclasses
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE, ANNOTATOR
from cp_tui.labelling.models import own_models
from cp_tui.labelling.models.teaching import taught
from cp_tui.notices import say
from cp_tui.predictors import ensemble_training
from cp_tui.predictors.context_heads import under_head_of, without_head
from cp_tui.predictors.core.catalog import HALF, Catalog
from cp_tui.predictors.core.corpus_scores import DEFAULT_SENTENCES
from cp_tui.predictors.core.kinds import EXTRACTIVE, OWN_LABELS, OWN_PAIRS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.ensemble import Committee, EnsembleConfig, Mix
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import ADAPTER, Count, Recipe, RecipeTable, read_table
from cp_tui.predictors.words.fitting.refitting import Refitting, can_refit
from cp_tui.sets import scoring
from cp_tui.sets.models import study_models
from cp_tui.sets.preparing import extending
from cp_tui.sets.training.adapter_comparison import beside_parents
from cp_tui.sets.training.adapter_results import Adaptation
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import training_items
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted
from cp_tui.text.query import Query

_MIX_SHARE = 0.25  # A head would look too good to the mix on items that it was fitted on.


class AdapterSettings(RecipeTable, frozen=True):
    share: Annotated[float, Meta(gt=0, le=0.8)] = 0.33
    fewest_items: Count = 10
    fewest_for_word_heads: Count = 60
    most_items: Count = 2_000


def train_adapter(study: Study, catalog: Catalog, task: Task, recipe: Recipe) -> Adaptation:
    """Add the adapter to the study, off screen. It has no name outside it, where its items might be test items."""
    settings = read_table(AdapterSettings, recipe.settings)
    share = study.settings.training_share or settings.share
    parents, notes = _parents(study, catalog, task)
    snapshot = Snapshot.take(study, task)
    judged = [item for item in snapshot.items if item.uid in snapshot.judgments]
    chosen = training_items.eligible(task, judged, study.settings, settings.share)[: settings.most_items]

    def judged_for(wanted: int) -> str:
        return f"About {len(judged) + training_items.enough_for(wanted - len(chosen), share):,} judged items are enough"

    if len(chosen) < settings.fewest_items:
        raise CpTuiError(
            f"An adapter needs {settings.fewest_items} training items, and this study has {len(chosen)} for "
            f"{task.name}, among {counted(len(judged), 'judged item')}.",
            f"{judged_for(settings.fewest_items)}, since {share:.0%} of them go to training.",
        )
    if parents[0].config.kind in (OWN_LABELS, OWN_PAIRS):
        notes += [f"{other.name} is left out, since only the study's first model is taught." for other in parents[1:]]
        parents = refitted = parents[:1]
        adapter = _taught(snapshot, parents[0], chosen)
    else:
        able = [parent for parent in parents if task.head == "word" and can_refit(without_head(parent))]
        refitted = able if len(chosen) >= settings.fewest_for_word_heads else []
        unable = ", ".join(parent.name for parent in parents if parent not in able)
        if unable:
            notes.append(f"Only rescaled and mixed, for lack of a head for {task.name} that can be refitted: {unable}.")
        if able and not refitted:
            notes.append(
                f"The models were only rescaled and mixed. New word heads need {settings.fewest_for_word_heads} "
                f"training items. {judged_for(settings.fewest_for_word_heads)} for that."
            )
        adapter = _mixed(snapshot, parents, chosen, refit=bool(refitted))
    added = study_models.newcomer(adapter, task, False, study_models.drawing_of(task, study.settings))
    stored = dataclasses.replace(added.stored, learned_from=tuple(item.uid for item in chosen))
    extending.extend(study, task, [dataclasses.replace(added, stored=stored)])
    comparison = beside_parents(study, catalog, task, [parent.name for parent in parents], share)
    return Adaptation(task.name, ADAPTER, len(chosen), [parent.name for parent in refitted], comparison, notes)


def _parents(study: Study, catalog: Catalog, task: Task) -> tuple[list[Model], list[str]]:
    """Returns the study's models that can be adapted, and a note on each of the others."""
    parents, notes = [], []
    for stored in scoring.included_models(study, catalog, task, None):
        if stored.name == ADAPTER:
            continue
        if stored.on_screen or study_models.weights_of(catalog, stored):
            parents.append(study_models.existing(catalog, stored).model)
        else:
            notes.append(f"{stored.name} is left out. {study_models.missing_weights(stored).cause}")
    if not parents:
        raise CpTuiError("The study has no model to adapt.", *notes[:1])
    if parents[0].config.kind == EXTRACTIVE:
        raise CpTuiError(
            f"There is no adapter for {task.name}, since each question has its own possible answers.",
            "`cp-tui recalibrate` still sizes the sets by the judgments.",
        )
    return parents, notes


def _taught(snapshot: Snapshot, parent: Model, chosen: Sequence[Item]) -> Model:
    lessons = own_models.lessons_of_items(snapshot, chosen)
    if not lessons:
        raise CpTuiError("None of the judged training items has a label.", "Judge more.")
    queries, labels = zip(*lessons, strict=True)
    adapter = taught(parent, ADAPTER, snapshot.task, queries, labels)
    say(f"Fitted on {len(lessons)} training items.")
    return adapter


def _mixed(snapshot: Snapshot, members: list[Model], chosen: Sequence[Item], refit: bool) -> Model:
    task, catalog = snapshot.task, members[0].catalog
    answers = [blank for item in chosen for blank in _weighted_answers(task, item, snapshot.judgments[item.uid])]
    if not any(answers):
        raise CpTuiError("None of the judged training items has an answer.", "Judge more.")
    queries = [item.query for item in chosen]
    with tempfile.TemporaryDirectory() as folder:
        if refit:
            members, mix = _refit_and_mix(task, members, queries, answers, Path(folder))
        else:
            mix = ensemble_training.fit_mix(Committee(members), list(range(len(members))), task, queries, answers)
        say(f"Fitted on {len(chosen)} training items: {ensemble_training.describe(mix, members)}")
        config = EnsembleConfig([member.pin for member in members], {task.head: mix})
        return catalog.keep(_described(Path(folder) / ADAPTER, ADAPTER, "ensemble", task, members, config))


def _refit_and_mix(
    task: Task, members: Sequence[Model], queries: Sequence[Query], answers: Sequence[Mapping[str, float]], folder: Path
) -> tuple[list[Model], Mix]:
    """Returns the members refitted on all items, and a mix chosen on items that were held out from a first fit."""
    bases = {member.name: without_head(member) for member in members}
    refits = {name: Refitting(base, queries, answers) for name, base in bases.items() if can_refit(base)}

    def refitted(member: Model, blanks: int) -> Model:
        if member.name not in refits:
            return member
        own = Path(tempfile.mkdtemp(dir=folder))
        refits[member.name].save_head(blanks, own)
        base, name = bases[member.name], f"refitted-{member.name.removesuffix(HALF)}"
        made = _described(own, name, refits[member.name].kind, task, [base], {"members": [base.pin]})
        return under_head_of(member, made) if member.reads_context else made

    first_items = round(len(queries) * (1 - _MIX_SHARE))
    first_blanks = sum(len(query.asked) for query in queries[:first_items])
    panel = Committee([refitted(member, first_blanks) for member in members])
    mix = ensemble_training.fit_mix(
        panel, list(range(len(members))), task, queries[first_items:], answers[first_blanks:]
    )
    return [member.catalog.keep(refitted(member, len(answers))) for member in members], mix


def _described(folder: Path, name: str, kind: str, task: Task, members: Sequence[Model], learned: object) -> Model:
    recipe = Recipe(name, kind, {task.name: DEFAULT_SENTENCES}, corpus=members[0].config.corpus)
    if any(member.config.split == "document" for member in members):
        recipe = replace(recipe, split="document")
    folder.mkdir(exist_ok=True)
    runner.describe(folder, recipe, learned)
    return Model(name, folder, members[0].catalog)


def _weighted_answers(task: Task, item: Item, given: Sequence[Judgment]) -> list[dict[str, float]]:
    """Returns for each blank what people typed unaided, or else accepted, with a total weight of one."""
    wanted = ANNOTATOR.weighted_demands(item, given) or ACCEPTABLE.weighted_demands(item, given)
    blanks: list[dict[str, float]] = [defaultdict(float) for _ in range(item.query.rows)]
    for demand in wanted:
        for label in sorted(demand.labels):
            parts = task.scope.token_labels(label)
            if len(parts) == len(blanks):
                for blank, part in zip(blanks, parts, strict=True):
                    blank[part] += demand.weight / len(demand.labels)
    return blanks
