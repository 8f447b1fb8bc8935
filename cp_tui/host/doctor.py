"""Checks of everything that cp-tui depends on, each fault with its remedy. None touches the network."""

import os
import shutil
import sqlite3
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from cp_tui import paths
from cp_tui.corpora import brown, brown_sources
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.guarantees import guarantee_named
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.kinds import IN_CONTEXT
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders import fetching
from cp_tui.requests import StudyRequest
from cp_tui.sets.models.study_models import missing_weights, weights_of
from cp_tui.study.rounds import calibrations, items, models
from cp_tui.study.storage import backups, filesystems, migrations, sqlite_version
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.soundness import verify
from cp_tui.tasks import task_named
from cp_tui.tasks.task import DEFAULT_MODELS
from cp_tui.text.context import DOCUMENT
from cp_tui.text.display import unicode_terminal

_LOW_SPACE = 500 * 2**20
_OFFLINE = "With no network: `cp-tui bundle` on a connected machine, then `cp-tui bundle --install FILE` here."
State = Literal["ok", "note", "fault"]


class Check(msgspec.Struct):
    subject: str
    state: State
    detail: str
    remedy: str


class _Finding(NamedTuple):
    state: State
    detail: str
    remedy: str = ""


def examine(request: StudyRequest) -> list[Check]:
    study, catalog = Path(os.path.realpath(request.path)), Catalog.from_environment()
    subjects = {
        "corpus": _corpus(),
        "models": _models(catalog),
        "GPU": _gpu(catalog),
        "terminal": _terminal(),
        "SQLite": _sqlite(),
        "filesystem": _filesystem(study),
        "permissions": _permissions(study),
        "study": _study(catalog, study, expected=bool(request.study) or study != paths.own_study().resolve()),
    }
    checks = []
    for subject, findings in subjects.items():
        try:
            with gpu_faults_explained():
                for finding in findings:
                    checks.append(Check(subject, *finding))
        except CpTuiError as error:
            checks.append(Check(subject, "fault", error.cause, error.remedy))
        except OSError as error:
            detail = f"{error.filename}: {error.strerror}"
            checks.append(Check(subject, "fault", detail, "Ask the lab lead for access."))
    return checks


def _corpus() -> Iterator[_Finding]:
    cache = brown.cached_file()
    if cache:
        yield _Finding("ok", f"{len(brown.BROWN.sentences()):,} sentences in {cache}")
        return
    copy = next(brown_sources.local_copies(), None)
    if copy:
        brown_sources.read_copy(copy)
        yield _Finding("ok", f"{copy} is verified, and will be read on first use")
    else:
        remedy = f"`cp-tui prepare` downloads it, or takes --corpus PATH. {_OFFLINE}"
        yield _Finding("fault", "Brown is not here.", remedy)


def _missing_bases(model: Model) -> list[str]:
    base = model.config.base
    own = [base] if base and not model.config.fine_tuned and not fetching.find_local(base) else []
    return own + [name for member in model.members for name in _missing_bases(member)]


def _is_calibrated(model: Model) -> bool:
    drawing = Drawing(DOCUMENT) if model.config.kind == IN_CONTEXT else AS_TRAINED
    return all(corpus_scores.stored(model, task_named(task), drawing=drawing) for task in model.config.tasks)


def _models(catalog: Catalog) -> Iterator[_Finding]:
    installed = catalog.installed()
    for name in DEFAULT_MODELS:
        if name not in installed:
            yield _Finding("fault", f"{name} is missing.", f"Reinstall cp-tui, or run `cp-tui train {name}`.")
    for name, model in installed.items():
        missing = ", ".join(_missing_bases(model))
        damage = model.damage()
        if damage:
            yield _Finding("fault", damage.cause, damage.remedy)
        elif missing and model.config.kind == IN_CONTEXT:
            continue  # The model under this context head has already been reported.
        elif missing and name in DEFAULT_MODELS:
            yield _Finding("fault", f"{name} needs {missing}.", f"Its first use downloads that. {_OFFLINE}")
        elif missing:
            yield _Finding("note", f"{name} needs {missing}.", "Its first use downloads that.")
        elif not _is_calibrated(model):
            remedy = "Its first use computes one, in some minutes."
            yield _Finding("note", f"{name} lacks a calibration for its weights.", remedy)
        else:
            yield _Finding("ok", f"{name}, revision {model.checksum}")


def _gpu(catalog: Catalog) -> Iterator[_Finding]:
    from cp_tui.predictors.core.devices import describe_gpu, unusable_gpu

    fault = unusable_gpu() if catalog.wanted_device == "auto" else None
    if fault:
        yield _Finding("note", f"{fault.cause} Models run on the CPU.", fault.remedy)
        return
    gpu = describe_gpu(catalog.device)
    if gpu:
        yield _Finding("ok", gpu)
    elif shutil.which("nvidia-smi") and catalog.wanted_device != "cpu":
        remedy = "Install a CUDA build of torch that fits the driver; see docs/reference/models.md."
        yield _Finding("note", "PyTorch cannot use this host's GPU.", remedy)
    else:
        yield _Finding("ok", "none in use; models run on the CPU")


def _terminal() -> Iterator[_Finding]:
    columns, lines = shutil.get_terminal_size()
    kind = os.environ.get("TERM", "dumb")
    if not sys.stdin.isatty():
        yield _Finding("note", "This is not a terminal.", "`annotate` needs one; over SSH use ssh -t.")
    elif kind == "dumb":
        yield _Finding("fault", "TERM is dumb or unset.", "Set TERM=xterm-256color.")
    elif columns < 80 or lines < 24:
        yield _Finding("note", f"The terminal is {columns}x{lines}.", "Enlarge it to 80x24.")
    else:
        yield _Finding("ok", f"{kind}, {columns}x{lines}, {'UTF-8' if unicode_terminal() else 'ASCII'}")


def _sqlite() -> Iterator[_Finding]:
    sqlite_version.require_usable()
    yield _Finding("ok", f"version {sqlite3.sqlite_version}")


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.path.isdir(folder))  # noqa: PTH112


def _filesystem(study: Path) -> Iterator[_Finding]:
    folder = _nearest_folder(study)
    kind, free = filesystems.filesystem_type(folder), shutil.disk_usage(folder).free
    if free < _LOW_SPACE:
        remedy = "Free some space, or saves and backups will fail."
        yield _Finding("fault", f"Only {free // 2**20} MB are free in {folder}.", remedy)
    if filesystems.is_networked(folder):
        detail = f"{folder} is on {kind}, so the study uses a slower journal that relies on the server's locks."
        yield _Finding("note", detail, "A local disk is safer: `cp-tui share` moves it to one.")
    else:
        yield _Finding("ok", f"{kind}, local, {free / 2**30:.1f} GB free")


def _permissions(study: Path) -> Iterator[_Finding]:
    if not os.access(_nearest_folder(paths.home()), os.W_OK):
        yield _Finding("fault", f"You may not write to {paths.home()}.", "Set CP_TUI_HOME to a folder of your own.")
    share = "The lab lead runs `sudo cp-tui share --group GROUP`, and adds you to that group."
    needed = [_nearest_folder(study), *(Path(f"{study}{suffix}") for suffix in ("", "-wal", "-shm"))]
    closed = [path for path in needed if os.path.lexists(path) and not os.access(path, os.W_OK)]
    if closed:
        yield _Finding("fault", f"You may not write to {closed[0]}.", share)
    elif not study.exists():
        yield _Finding("ok", "a new study will be private to you")
    elif study.stat().st_mode & stat.S_IWOTH:
        yield _Finding("fault", "Anyone on this host can change the study.", f"chmod o-rw {study}")
    elif not study.stat().st_mode & stat.S_IWGRP:
        yield _Finding("ok", "only its owner can change the study")
    elif not study.parent.stat().st_mode & stat.S_ISGID:
        yield _Finding("fault", "One annotator's side files would lock out the others.", share)
    else:
        yield _Finding("ok", f"shared with the group {study.group()}")


def _study(catalog: Catalog, path: Path, expected: bool) -> Iterator[_Finding]:
    if not expected and not path.exists():
        yield _Finding("ok", "none yet; `cp-tui annotate` prepares one")
        return
    file_format = verify(path, thorough=True)
    with Study.open(path, upgrade=False) as study:
        if migrations.broken_references(study.db):
            remedy = "`cp-tui restore` brings back a backup."
            yield _Finding("fault", f"Rows of {path} refer to rows that are gone.", remedy)
        else:
            yield _Finding("ok", f"{path} is sound, in format {file_format}")
        if file_format < migrations.current_format():
            yield _Finding("note", "The next command upgrades it, after a backup.", "Upgrade every account's cp-tui.")
        for version in calibrations.versions(study):
            guarantee_named(version.target)
        for task in items.tasks(study):
            for model in models.current(study, task).values():
                if not weights_of(catalog, model):
                    missing = missing_weights(model)
                    yield _Finding("note", missing.cause, missing.remedy)
    made = backups.listed(path)
    if made:
        yield _Finding("ok", f"the last backup is {(time.time() - made[-1].stat().st_mtime) / 3600:.1f} hours old")
    else:
        yield _Finding("note", "There is no backup yet.", "Annotating makes them; so does `cp-tui backup`.")
