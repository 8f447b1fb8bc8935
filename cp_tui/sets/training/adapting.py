"""The adapter: a study's models with refitted word heads, mixed, all from its training items."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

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
from cp_tui.predictors.core.kinds import OWN_LABELS, OWN_PAIRS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.ensemble import EnsembleConfig, Mix, Panel
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import ADAPTER, Count, Recipe, RecipeTable, read_table
from cp_tui.predictors.words.fitting.refitting import Refitting, can_refit
from cp_tui.sets.models import study_models
from cp_tui.sets.preparing import extending
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import models
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.query import Query

_MIX_SHARE = 0.25  # A head would look too good to the mix on items that it was fitted on.


class AdapterSettings(RecipeTable, frozen=True):
    fewest_items: Count = 10
    fewest_for_word_heads: Count = 60
    most_items: Count = 2_000


def train_adapter(study: Study, catalog: Catalog, task: Task, recipe: Recipe) -> Model:
    """Add the adapter to the study, off screen. It has no name outside it, where its items might be test items."""
    settings = read_table(AdapterSettings, recipe.settings)
    snapshot = Snapshot.take(study, task)
    chosen = [item for item in snapshot.items if item.role == "training" and item.uid in snapshot.judgments]
    if len(chosen) < settings.fewest_items:
        how = "Judge more." if study.settings.training_share else "Only a study made with --training-share has any."
        raise CpTuiError(
            f"An adapter needs {settings.fewest_items} judged items that were set aside for training, "
            f"and this study has {len(chosen)} for {task.name}.",
            how,
        )
    chosen = chosen[: settings.most_items]
    stored = [model for name, model in models.current(study, task).items() if name != ADAPTER]
    members = [study_models.existing(catalog, model).model for model in stored]
    if members[0].config.kind in (OWN_LABELS, OWN_PAIRS):
        lessons = own_models.lessons_of_items(snapshot, chosen)
        if not lessons:
            raise CpTuiError("None of the judged training items has a label.", "Judge more.")
        adapter = taught(members[0], ADAPTER, task, *zip(*lessons, strict=True))
        say(f"Fitted on {len(lessons)} training items.")
    else:
        adapter = _mixed(snapshot, members, chosen, settings)
    drawing = study_models.drawing_of(task, study.settings)
    extending.extend(study, task, [study_models.newcomer(adapter, task, False, drawing)])
    return adapter


def _mixed(snapshot: Snapshot, members: list[Model], chosen: Sequence[Item], settings: AdapterSettings) -> Model:
    task, catalog = snapshot.task, members[0].catalog
    answers = [blank for item in chosen for blank in _weighted_answers(task, item, snapshot.judgments[item.uid])]
    queries = [item.query for item in chosen]
    enough_words = task.head == "word" and len(chosen) >= settings.fewest_for_word_heads
    with tempfile.TemporaryDirectory() as folder:
        if enough_words and any(can_refit(without_head(member)) for member in members):
            members, mix = _refit_and_mix(task, members, queries, answers, Path(folder))
        else:
            mix = ensemble_training.fit_mix(Panel(members), list(range(len(members))), task, queries, answers)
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
        made = _described(own, name, "refitted-words", task, [base], {"members": [base.pin]})
        return under_head_of(member, made) if member.reads_context else made

    first_items = round(len(queries) * (1 - _MIX_SHARE))
    first_blanks = sum(len(query.asked) for query in queries[:first_items])
    panel = Panel([refitted(member, first_blanks) for member in members])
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
