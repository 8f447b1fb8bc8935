"""Which weights a study uses. They change only when the lead asks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog
from cp_tui.predictors.catalog import DEFAULT_MODELS, Model
from cp_tui.progress import say
from cp_tui.seeding import digest
from cp_tui.study import predictions
from cp_tui.study.file import Study, now
from cp_tui.study.predictions import StudyModel
from cp_tui.tasks import Task
from cp_tui.training.runner import obtain

MOST_ON_SCREEN = 4


@dataclass(frozen=True)
class Member:
    stored: StudyModel
    model: Model
    newly_adopted: bool = False


def weights_of(stored: StudyModel) -> Model | None:
    model = catalog.find_revision(stored.name, stored.revision)
    return model if model and model.fingerprint == stored.fingerprint else None


def missing_weights(stored: StudyModel) -> CpTuiError:
    return CpTuiError(
        f"The weights of {stored.name} that this study uses (revision {stored.revision}) are not here. Install a "
        "bundle from the account that prepared it, or move on to today's with `cp-tui prepare --update-models`."
    )


def existing(stored: StudyModel) -> Member:
    if not (model := weights_of(stored)):
        raise missing_weights(stored)
    return Member(stored, model)


def newcomer(model: Model, task: Task, on_screen: bool) -> Member:
    uid = digest(task.name, model.require(task).name, model.fingerprint)
    return Member(StudyModel(uid, task.name, model.name, model.revision, model.fingerprint, on_screen), model, True)


def choose(study: Study, task: Task, names: Sequence[str] | None = None, update: bool = False) -> list[Member]:
    """Every model that the study will hold for a task. `names`, if given, are those for the screen."""
    current = {stored.name: stored for stored in predictions.current_models(study, task)}
    if names is None:
        names = [name for name, stored in current.items() if stored.on_screen] or DEFAULT_MODELS
    added = {model.name: model for model in (obtain(name) for name in names if name not in current)}
    shown = [*(name for name in names if name in current), *added]
    if len(shown) > MOST_ON_SCREEN:
        raise CpTuiError(f"The screen has room for {MOST_ON_SCREEN} models. Add others with compare-models --models.")
    members = []
    for name, stored in current.items():
        latest = catalog.find(name)
        changed = latest and latest.fingerprint != stored.fingerprint
        if latest and changed and update:
            members.append(newcomer(latest, task, name in shown))
        elif name in shown or weights_of(stored):
            members.append(existing(replace(stored, on_screen=name in shown)))
            if changed:
                say(f"This study keeps its own weights of {name}. `cp-tui prepare --update-models` takes the new ones.")
    return members + [newcomer(model, task, True) for name, model in added.items() if name not in current]


def record(study: Study, members: Sequence[Member]) -> None:
    for member in members:
        renewed = ", adopted_at = excluded.adopted_at" if member.newly_adopted else ""
        update = f"(uid) DO UPDATE SET on_screen = excluded.on_screen{renewed}"
        study.insert("models", [asdict(member.stored) | {"adopted_at": now()}], update)
