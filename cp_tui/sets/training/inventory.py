"""The models and recipes on this host, read from their files alone, so that the app can list them at once."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from cp_tui import paths
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import folders, model_files
from cp_tui.predictors.core.kinds import ALIGNED, IN_CONTEXT
from cp_tui.predictors.core.model_files import KEPT, Config, Pin
from cp_tui.predictors.encoders import fetching
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import models as stored_models
from cp_tui.study.storage.file import Study
from cp_tui.tasks import TASKS
from cp_tui.text.display import model_title

_EVERYDAY_RECIPES = ("bilstm", "bert", "adapter")
Origin = Literal["shipped", "trained", "study"]


class ModelEntry(NamedTuple):
    name: str
    title: str
    tasks: list[str]
    origin: Origin  # "study" is for weights that only the study names: an adapter, or an earlier training's.
    in_use: bool  # by the study
    is_downloaded: bool  # If false, its first use downloads pretrained weights.


class RecipeEntry(NamedTuple):
    name: str
    description: str
    resumable: bool  # A run has started and not ended. It may still be going on.
    quick_resumable: bool
    needs_a_file: bool


def models(study: Study | None) -> list[ModelEntry]:
    """Lists the study's models first. A trained model and the shipped one that it hides have the same name.

    Context heads are left out, since a study adds them by itself.
    """
    unmatched = _used_in_rounds(study) if study else {}
    labelling = corpus.find(study) if study else None
    read_by = set(labelling.taggers) if labelling else set()
    entries = []
    for folder, config, origin in _installed():
        in_rounds = _take_matches(unmatched, folder)
        in_use = in_rounds or folder.name in read_by
        read_by.discard(folder.name)
        title = model_title(folder.name)
        entries.append(ModelEntry(folder.name, title, config.tasks, origin, in_use, is_downloaded(folder)))
    for pin, tasks in unmatched.items():
        entries.append(ModelEntry(pin.name, model_title(pin.name), tasks, "study", True, True))
    if labelling:
        for name in sorted(read_by):
            entries.append(ModelEntry(name, model_title(name), [labelling.task.name], "study", True, True))
    return sorted(entries, key=lambda entry: (not entry.in_use, entry.origin == "shipped", entry.name))


def recipes() -> list[RecipeEntry]:
    """The shipped recipes, everyday ones first."""
    files = folders.shipped_recipes()
    return [_recipe_entry(files[name]) for name in dict.fromkeys([*_EVERYDAY_RECIPES, *files])]


def is_downloaded(folder: Path) -> bool:
    """Whether the pretrained weights of the model in this folder, and of its members, are on this host."""
    config = _config_in(folder)
    if not config:
        return False
    try:
        if config.base and not config.fine_tuned and not fetching.find_local(config.base):
            return False
    except CpTuiError:
        return False
    members = (_folder_of(pin) for pin in config.members)
    return all(member and is_downloaded(member) for member in members)


def _recipe_entry(file: Path) -> RecipeEntry:
    text = file.read_text(encoding="utf-8")
    fields = tomllib.loads(text)
    return RecipeEntry(
        name=file.stem,
        description=text.splitlines()[0].removeprefix("# "),
        resumable=_is_unfinished(fields["name"], fields),
        quick_resumable=_is_unfinished(fields["name"] + folders.QUICK, fields),
        needs_a_file=fields.get("corpus", "brown") != "brown",
    )


def _is_unfinished(name: str, recipe: dict) -> bool:
    """Two recipes may train one name, as bert and bert-gpu do, and only one of them can resume its run."""
    try:
        started = msgspec.json.decode((folders.work_folder(name) / folders.STARTED_WITH).read_bytes())
    except (OSError, msgspec.DecodeError):
        return False
    return ("fine_tune" in started["settings"]) == ("fine_tune" in recipe.get("settings", {}))


def _stores() -> list[Path]:
    return folders.stores(paths.data_folders())


def _config_in(folder: Path) -> Config | None:
    try:
        return model_files.read_config(folder, Config)
    except (OSError, msgspec.DecodeError):
        return None


def _installed() -> Iterator[tuple[Path, Config, Origin]]:
    for store in _stores():
        origin: Origin = "shipped" if store == paths.shipped("models") else "trained"
        for folder in folders.models_in(store):
            config = _config_in(folder)
            if config and config.kind != IN_CONTEXT:
                yield folder, config, origin


def _folder_of(pin: Pin) -> Path | None:
    """The kept copy of these weights, or else the shipped model of their name."""
    places = [*(store / KEPT / pin.checksum for store in _stores()), paths.shipped("models") / pin.name]
    return next((place for place in places if place.is_dir()), None)


def _used_in_rounds(study: Study) -> dict[Pin, list[str]]:
    """The tasks for which the study uses each model."""
    used: dict[Pin, list[str]] = {}
    for task in TASKS.values():
        for stored in stored_models.current(study, task).values():
            pin = Pin(stored.name, _checksum_as_trained(stored.name, stored.checksum))
            used.setdefault(pin, []).append(task.name)
    return used


def _checksum_as_trained(name: str, checksum: str) -> str:
    """A study may hold a model under a context head, or aligned to its text."""
    places = [store / KEPT / checksum for store in _stores()]
    for store in _stores():
        head = store / f"{_plain(name)}-context"
        if head.is_dir() and model_files.checksum(head) == checksum:
            places.append(head)
    for config in filter(None, map(_config_in, places)):
        if config.kind in (IN_CONTEXT, ALIGNED):
            return config.members[0].checksum
    return checksum


def _plain(name: str) -> str:
    return folders.local_name(name.removesuffix(folders.HALF))


def _take_matches(unmatched: dict[Pin, list[str]], folder: Path) -> bool:
    """Removes the pins of the model in this folder, and says whether there were any."""
    # The name bert may stand for bert-genre. Only such folders are hashed, to save time.
    named = [pin for pin in unmatched if folder.name.startswith(_plain(pin.name))]
    if not named:
        return False
    resolved = folder.resolve()
    checksum = resolved.name if resolved.parent.name == KEPT else model_files.checksum(folder)
    matches = [pin for pin in named if pin.checksum == checksum]
    for pin in matches:
        del unmatched[pin]
    return bool(matches)
