"""The files that a model needs, and putting them where every account on a host can use them."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cp_tui import outputs
from cp_tui.notices import say
from cp_tui.predictors.core import calibration_files
from cp_tui.predictors.core.catalog import Catalog, local_name
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import KEPT
from cp_tui.predictors.encoders import fetching
from cp_tui.sets.models.study_models import missing_weights, weights_of
from cp_tui.study.labelling import corpus
from cp_tui.study.rounds import items, models
from cp_tui.study.storage.file import Study

Files = Iterator[tuple[str, Path]]  # Each file comes with its path within a data folder.
_DATA_IN_A_HOME, _HUB_CACHE_IN_A_HOME = ".local/share/cp-tui", ".cache/huggingface/hub"


def files_in(folder: Path, name: str) -> Files:
    for file in sorted(folder.rglob("*")):
        if file.is_file():
            yield f"{name}/{file.relative_to(folder)}", file


def pretrained_files(catalog: Catalog, base: str, homes: Sequence[Path] = ()) -> Files:
    folder = _pretrained_folder(catalog, base, homes)
    for file in fetching.files_in(folder):
        yield f"pretrained/{local_name(base)}/{file.relative_to(folder)}", file


def _pretrained_folder(catalog: Catalog, base: str, homes: Sequence[Path]) -> Path:
    for home in homes:
        folder = fetching.find_local(base, catalog.data_folders, home / _HUB_CACHE_IN_A_HOME)
        if folder:
            return folder
    return fetching.locate_with_modules(base)


def model_files(model: Model, homes: Sequence[Path] = ()) -> Files:
    """Yields every file that a model needs. Its pretrained weights may be in `homes`, other accounts' home folders."""
    yield from files_in(model.folder, f"models/{KEPT}/{model.checksum}")
    for data in reversed(model.catalog.data_folders):
        yield from files_in(calibration_files.computed_folder(model, data), f"calibrations/{model.fingerprint}")
    if model.config.base:
        yield from pretrained_files(model.catalog, model.config.base, homes)
    for member in model.members:
        yield from model_files(member, homes)


def place_files(scratch: Path, names: Iterable[str], place: Path) -> None:
    """Moves the named files from `scratch` to `place`, and makes them readable by every account."""
    for name in names:
        for folder in reversed(Path(name).parents[:-1]):
            (place / folder).mkdir(exist_ok=True)
            if (place / folder).stat().st_mode & 0o755 != 0o755:
                (place / folder).chmod(0o755)
        (scratch / name).chmod(0o644)
        (scratch / name).replace(place / name)


def carry_weights(study: Study, homes: Sequence[Path], site: Path) -> None:
    catalog = Catalog("cpu", [home / _DATA_IN_A_HOME for home in homes])
    files: dict[str, Path] = {}
    for stored in (model for task in items.tasks(study) for model in models.current(study, task).values()):
        model = weights_of(catalog, stored)
        if model:
            files.update(model_files(model, homes))
        else:
            say(f"{missing_weights(stored).cause} Run this again with CP_TUI_HOME set to the folder that has them.")
    labelling = corpus.find(study)
    if labelling and labelling.tune:  # Any annotator's screen may do the fine-tuning.
        files.update(pretrained_files(catalog, study.settings.encoder, homes))
    names = [name for name in files if not (site / name).exists()]
    with outputs.scratch_folder(site) as scratch:
        for name in names:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], scratch / name)
        place_files(scratch, names, site)
