"""Which weights a study uses. They change only when the lead asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cp_tui.corpora.drawing import Drawing
from cp_tui.errors import CpTuiError
from cp_tui.labelling.models import default_models, own_models
from cp_tui.notices import say
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.kinds import ALIGNED, IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.seeding import digest
from cp_tui.sets.models.aligning import aligned
from cp_tui.study.rounds import models
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import Task

MOST_ON_SCREEN = 4


@dataclass(frozen=True)
class ModelInUse:
    """A study's record of a model, with the weights that it names."""

    stored: StudyModel
    model: Model
    newly_adopted: bool = False


def drawing_of(task: Task, settings: Settings) -> Drawing:
    return Drawing.chosen(task, settings.context, settings.words)


def weights_of(catalog: Catalog, stored: StudyModel) -> Model | None:
    model = catalog.find_exact(stored.name, stored.checksum)
    return model if model and model.fingerprint == stored.fingerprint else None


def missing_weights(stored: StudyModel) -> CpTuiError:
    return CpTuiError(
        f"The weights of {stored.name} that this study uses (revision {stored.checksum}) are not here.",
        "Have the account that prepared it run `cp-tui share` or make a bundle, "
        "or move on to today's with `cp-tui prepare --update-models`.",
    )


def existing(catalog: Catalog, stored: StudyModel) -> ModelInUse:
    model = weights_of(catalog, stored)
    if not model:
        raise missing_weights(stored)
    return ModelInUse(stored, model)


def newcomer(model: Model, task: Task, on_screen: bool, drawing: Drawing) -> ModelInUse:
    """Makes a study's record of a model. Its uid covers the drawing, so a merge never mixes unlike predictions."""
    uid = digest(task.name, model.require(task).name, model.fingerprint, *filter(None, [drawing.name]))
    stored = StudyModel(uid, task.name, model.name, model.checksum, model.fingerprint, on_screen)
    return ModelInUse(stored, model, newly_adopted=True)


def suited(
    model: Model, study: Study, task: Task, on_screen: bool, drawing: Drawing, text: Sequence[Item] = ()
) -> ModelInUse:
    """Adopts a model in the form that the study needs: in context, or aligned to `text` and the study's items."""
    model = in_context(model.require(task)) if drawing.extent else aligned(model, study, task, text)
    return newcomer(model, task, on_screen, drawing)


def names_on_screen(study: Study | None, task: Task) -> Sequence[str]:
    current = models.current(study, task) if study else {}
    shown = [name for name, stored in current.items() if stored.on_screen]
    if shown:
        return shown
    return [own_models.LEARNED] if study and own_models.has_learned(study, task) else task.models


def _fingerprint_as_trained(catalog: Catalog, stored: StudyModel) -> str:
    model = weights_of(catalog, stored)
    return model.members[0].fingerprint if model and model.config.kind in (ALIGNED, IN_CONTEXT) else stored.fingerprint


def choose(
    study: Study,
    catalog: Catalog,
    task: Task,
    names: Sequence[str] | None = None,
    update: bool = False,
    text: Sequence[Item] = (),
    drawing: Drawing | None = None,
) -> list[ModelInUse]:
    """Returns every model that the study will hold for a task. `names`, if given, are those for the screen."""
    drawing = drawing or drawing_of(task, study.settings)
    current = models.current(study, task)
    if not names and not current and not own_models.has_learned(study, task):
        names = default_models.for_round(task, [item.query for item in text])
    names = names or names_on_screen(study, task)
    obtained = (own_models.obtain(study, catalog, task, name) for name in names if name not in current)
    added = {model.name: model for model in obtained}
    shown = [*(name for name in names if name in current), *added]
    if len(shown) > MOST_ON_SCREEN:
        raise CpTuiError(
            f"The screen has room for {MOST_ON_SCREEN} models.", "Add others with compare-models --models."
        )
    chosen = []
    for name, stored in current.items():
        latest = own_models.latest(study, catalog, task, name, update)
        changed = latest and latest.fingerprint not in (stored.fingerprint, _fingerprint_as_trained(catalog, stored))
        if latest and changed and update:
            chosen.append(suited(latest, study, task, name in shown, drawing, text))
        elif name in shown or weights_of(catalog, stored):
            chosen.append(existing(catalog, replace(stored, on_screen=name in shown)))
            if changed:
                say(f"This study keeps its own weights of {name}. `cp-tui prepare --update-models` takes the new ones.")
    new = [model for name, model in added.items() if name not in current]
    return chosen + [suited(model, study, task, True, drawing, text) for model in new]
