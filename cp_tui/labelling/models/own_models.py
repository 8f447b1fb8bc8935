"""What a model's name means for a lab's own labels: an encoder, or what some study has learned.

What needs torch is imported late, since every command on a study comes through here.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE
from cp_tui.labelling.outcome import labelled_corpus
from cp_tui.notices import say
from cp_tui.predictors import adopting
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.kinds import OWN_LABELS, OWN_PAIRS
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.seeding import digest
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, steps
from cp_tui.study.labelling.answer_kind import find_kind
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.rounds import items
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import listed
from cp_tui.tasks import OWN_LABELS as ANY_OWN_LABELS
from cp_tui.tasks import Task
from cp_tui.tasks.own_labels import described, list_of
from cp_tui.text.display import counted
from cp_tui.text.query import Query

LEARNED = "learned"  # This names the model that the current study has learned.
_MOST_SEEN = 0.05  # Some texts repeat by chance.

Lesson = tuple[Query, dict[str, float]]


def obtain(study: Study | None, catalog: Catalog, task: Task, name: str) -> Model:
    """Returns the model that a name in --models means, for any task."""
    kind = find_kind(task)
    if kind and kind.makes_its_models:
        return kind.model(study, catalog, name)
    return adopting.obtain(catalog, name, task)


def for_rows(study: Study | None, catalog: Catalog, task: Task, name: str, int8: bool | None = None) -> Model:
    """Unless `int8` is given, an encoder reads in float32, and what a study has learned in that study's precision."""
    if study and name == LEARNED:
        return _learned(study, catalog, task, name, int8)
    if label_lists.names_a_study(name):
        with Study.open(Path(name), upgrade=False) as other:
            return _learned(other, catalog, task, Path(name).name, int8)
    from cp_tui.labelling.models.teaching import untaught

    return untaught(catalog, name, task, int8=bool(int8))


def latest(study: Study, catalog: Catalog, task: Task, name: str, update: bool) -> Model | None:
    """Returns the newest model of that name. One for own labels needs fitting, so only an update makes it."""
    kind = find_kind(task)
    if not kind or not kind.makes_its_models:
        return catalog.find(name, task)
    return obtain(study, catalog, task, name) if update and name != ADAPTER else None


def has_learned(study: Study, task: Task) -> bool:
    """Whether the study labels a table with this task's own labels, and has some of them to learn from."""
    labelling = corpus.find(study)
    if not labelling or not labelling.task.name == task.name == ANY_OWN_LABELS.name:
        return False
    return labelling.audit or bool(LabellingState(study).labelled)


def lessons_of_items(snapshot: Snapshot, chosen: Iterable[Item]) -> list[Lesson]:
    found = []
    for item in chosen:
        weights: Counter[str] = Counter()
        for demand in ACCEPTABLE.weighted_demands(item, snapshot.judgments.get(item.uid, ())):
            weights.update(dict.fromkeys(demand.labels, demand.weight / max(1, len(demand.labels))))
        if weights or (item.original and item.uid not in snapshot.judgments):
            found.append((item.query, dict[str, float](weights) or {item.original or "": 1.0}))
    return found


def _lessons(study: Study, task: Task) -> list[Lesson]:
    """Returns the corpus's current labels, including predicted ones, or the items' answers if there is no corpus."""
    if has_learned(study, task):
        with study.reading():
            rows = ((row.query(), it.label) for row, (it,) in labelled_corpus(study) if it.label)
            named = ((query, label if isinstance(label, list) else [str(label)]) for query, label in rows)
            return [(query, dict.fromkeys(map(task.labels.read, names), 1.0)) for query, names in named]
    snapshot = Snapshot.take(study, task) if task in items.tasks(study) else None
    return lessons_of_items(snapshot, snapshot.counted_items) if snapshot else []


def _learned(study: Study, catalog: Catalog, task: Task, name: str, int8: bool | None) -> Model:
    """A model that was fitted to the same answers before is used again."""
    from cp_tui.labelling.models.teaching import untaught
    from cp_tui.labelling.models.tuning import best_encoder

    key = _answers_in(study)
    blank = untaught(catalog, name, task, best_encoder(study), study.settings.int8 if int8 is None else int8)

    def fit(_missing: list[int]) -> Iterator[dict[int, Arrays]]:
        yield {0: (np.array(_fitted(study, blank, task).checksum),)}

    ((checksum,),) = cached("learned", [digest(blank.fingerprint, key)], fit)
    found = catalog.find_exact(name, str(checksum))
    return replace(found, name=name, half=blank.half) if found and not found.damage() else _fitted(study, blank, task)


def _answers_in(study: Study) -> str:
    """A hash of all that a study's lessons depend on."""
    with study.reading():
        theirs = label_lists.bound(study, ANY_OWN_LABELS)
        if not has_learned(study, theirs):
            return digest(
                [(query.marked_text, weights) for query, weights in _lessons(study, theirs)], described(theirs)
            )
        state = LabellingState(study)
        given = [(unit, it.answer.key, it.needs, it.by.uid) for unit, it in sorted(state.settled.items())]
        return digest(state.labelling.uid, state.labelling.taggers, steps.freeze_uid(study), given, described(theirs))


def _fitted(study: Study, blank: Model, task: Task) -> Model:
    from cp_tui.labelling.models.teaching import taught

    theirs = label_lists.bound(study, ANY_OWN_LABELS)
    lessons = _lessons(study, theirs)
    if not lessons:
        raise CpTuiError(f"{study.path} has learned nothing yet.", "Judge some of it first, with `cp-tui annotate`.")
    here = {label: list_of(task).find(theirs.labels.name_of(label)) for label in theirs.labels.ids}
    lessons = [(query, kept) for query, weights in lessons if (kept := _under(here, weights))]
    if not lessons:
        raise CpTuiError(f"{study.path} has none of these labels.", "Name an encoder instead, as in --models minilm.")
    say(f"Making a model from the labels of {counted(len(lessons), 'row')} in {study.path.name}.")
    new = [label for label in task.labels.ids if label not in here.values()]
    if new:
        say(
            f"It has never seen {listed([*map(task.labels.name_of, new)])}, and goes by the name until answers "
            "teach it."
        )
    queries, answers = zip(*lessons, strict=True)
    return taught(blank, blank.name, task, queries, answers, new)


def _under(here: Mapping[str, str | None], weights: Mapping[str, float]) -> dict[str, float]:
    found: dict[str, float] = {}
    for label, weight in weights.items():
        present = here[label]
        if present:
            found[present] = found.get(present, 0) + weight
    return found


def require_unseen_texts(models: Iterable[Model], chosen: Sequence[Item]) -> None:
    queries = [item.query for item in chosen if item.role in ("calibration", "test")]
    for model in models:
        if model.config.kind in (OWN_LABELS, OWN_PAIRS) and queries:
            from cp_tui.labelling.models.teaching import predictor_of

            seen = int(predictor_of(model).has_learned_from(queries).sum())
            if seen > _MOST_SEEN * len(queries):
                raise CpTuiError(
                    f"The model '{model.name}' has already seen the labels of {seen:,} of the study's "
                    f"{len(queries):,} texts, "
                    "so its sets would look better on them than on any others.",
                    "Give other texts, or name an encoder that has learned nothing, as in --models minilm.",
                )
