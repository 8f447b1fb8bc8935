"""Checks of everything that cp-tui depends on, each fault with its remedy. None touches the network."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cp_tui import paths
from cp_tui.corpus import brown, sources
from cp_tui.errors import CpTuiError
from cp_tui.predictors import catalog, pretrained, reference
from cp_tui.predictors.catalog import DEFAULT_MODELS, Model
from cp_tui.study import backups, filesystems, items, predictions
from cp_tui.study.file import Study, verify
from cp_tui.tasks import TASKS
from cp_tui.text.display import unicode_terminal

_LOW_SPACE = 500 * 2**20
_OFFLINE = "With no network: `cp-tui bundle` on a connected machine, then `cp-tui bundle --install FILE` here."


class Finding(NamedTuple):
    subject: str
    state: str  # ok, note or fault
    detail: str
    remedy: str = ""


def examine(named: Path | None) -> list[Finding]:
    study = Path(os.path.realpath(named or paths.default_study()))
    checks = {
        "corpus": _corpus(),
        "models": _models(),
        "GPU": _gpu(),
        "terminal": _terminal(),
        "filesystem": _filesystem(study),
        "permissions": _permissions(study),
        "study": _study(study, expected=bool(named) or study != paths.own_study().resolve()),
    }
    findings = []
    for subject, check in checks.items():
        try:
            for found in check:
                findings.append(Finding(subject, *found))
        except CpTuiError as error:
            findings.append(Finding(subject, "fault", *str(error).split(". ", 1)))
        except OSError as error:
            findings.append(
                Finding(subject, "fault", f"{error.filename}: {error.strerror}", "Ask the lab lead for access.")
            )
    return findings


Found = Iterator[tuple[str, ...]]


def _corpus() -> Found:
    if cache := brown.cached_file():
        yield "ok", f"{len(brown.sentences()):,} sentences in {cache}"
    elif copy := next(sources.local_copies(), None):
        sources.read_copy(copy)
        yield "ok", f"{copy} is verified, and will be read on first use"
    else:
        yield (
            "fault",
            "Brown is not here.",
            f"`cp-tui prepare` downloads it, or takes --corpus PATH. {_OFFLINE}",
        )


def _missing_bases(model: Model) -> list[str]:
    base = model.config.get("base")
    own = [base] if base and not model.config["fine_tuned"] and not pretrained.find_local(base) else []
    return own + [name for member in catalog.members(model) for name in _missing_bases(member)]


def _models() -> Found:
    installed = catalog.installed()
    for name in DEFAULT_MODELS:
        if name not in installed:
            yield "fault", f"{name} is missing.", f"Reinstall cp-tui, or run `cp-tui train {name}`."
    for name, model in installed.items():
        if missing := _missing_bases(model):
            state = "fault" if name in DEFAULT_MODELS else "note"
            yield (
                state,
                f"{name} needs {', '.join(missing)}.",
                f"Its first use downloads that. {_OFFLINE * (state == 'fault')}",
            )
        elif not all(reference.stored(model, TASKS[task]) for task in model.config["tasks"]):
            yield (
                "note",
                f"{name} lacks a calibration for its weights.",
                "Its first use computes one, in some minutes.",
            )
        else:
            yield "ok", f"{name}, revision {model.revision}"


def _gpu() -> Found:
    from cp_tui.predictors.devices import describe_gpu

    if gpu := describe_gpu():
        yield "ok", gpu
    elif shutil.which("nvidia-smi") and os.environ.get("CP_TUI_DEVICE") != "cpu":
        yield "note", "PyTorch cannot use this host's GPU.", "Install a CUDA build of torch that fits the driver."
    else:
        yield "ok", "none in use; models run on the CPU"


def _terminal() -> Found:
    columns, lines = shutil.get_terminal_size()
    kind = os.environ.get("TERM", "dumb")
    if not sys.stdin.isatty():
        yield "note", "This is not a terminal.", "`annotate` needs one; over SSH use ssh -t."
    elif kind == "dumb":
        yield "fault", "TERM is dumb or unset.", "Set TERM=xterm-256color."
    elif columns < 80 or lines < 24:
        yield "note", f"The terminal is {columns}x{lines}.", "Enlarge it to 80x24."
    else:
        yield "ok", f"{kind}, {columns}x{lines}, {'UTF-8' if unicode_terminal() else 'ASCII'}"


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.path.isdir(folder))  # noqa: PTH112


def _filesystem(study: Path) -> Found:
    folder = _nearest_folder(study)
    kind, free = filesystems.filesystem_type(folder), shutil.disk_usage(folder).free
    if free < _LOW_SPACE:
        yield (
            "fault",
            f"Only {free // 2**20} MB are free in {folder}.",
            "Free some space, or saves and backups will fail.",
        )
    if filesystems.is_networked(folder):
        detail = f"{folder} is on {kind}, so the study uses a slower journal that relies on the server's locks."
        yield "note", detail, "A local disk is safer: `cp-tui share` moves it to one."
    else:
        yield "ok", f"{kind}, local, {free / 2**30:.1f} GB free"


def _permissions(study: Path) -> Found:
    if not os.access(_nearest_folder(paths.home()), os.W_OK):
        yield "fault", f"You may not write to {paths.home()}.", "Set CP_TUI_HOME to a folder of your own."
    share = "The lab lead runs `sudo cp-tui share --group GROUP`, and adds you to that group."
    files = [Path(f"{study}{suffix}") for suffix in ("", "-wal", "-shm")]
    if closed := [
        path for path in (_nearest_folder(study), *files) if os.path.lexists(path) and not os.access(path, os.W_OK)
    ]:
        yield "fault", f"You may not write to {closed[0]}.", share
    elif not study.exists():
        yield "ok", "a new study will be private to you"
    elif (mode := study.stat().st_mode) & stat.S_IWOTH:
        yield "fault", "Anyone on this host can change the study.", f"chmod o-rw {study}"
    elif mode & stat.S_IWGRP and not study.parent.stat().st_mode & stat.S_ISGID:
        yield "fault", "One annotator's side files would lock out the others.", share
    else:
        yield (
            "ok",
            f"shared with the group {study.group()}" if mode & stat.S_IWGRP else "only its owner can change the study",
        )


def _study(path: Path, expected: bool) -> Found:
    if not expected and not path.exists():
        yield "ok", "none yet; `cp-tui annotate` prepares one"
        return
    from cp_tui.analysis.lineup import missing_weights, weights_of

    version = verify(path, thorough=True)
    with Study.open(path) as study:
        if study.db.execute("PRAGMA foreign_key_check").fetchone():
            yield (
                "fault",
                f"Rows of {path} refer to rows that are gone.",
                "`cp-tui restore` brings back a backup.",
            )
        else:
            yield "ok", f"{path} is sound, in format {version}"
        for task in items.tasks(study):
            for model in predictions.current_models(study, task):
                if not weights_of(model):
                    yield "note", *str(missing_weights(model)).split(". ", 1)
    if made := backups.listed(path):
        yield "ok", f"the last backup is {(time.time() - made[-1].stat().st_mtime) / 3600:.1f} hours old"
    else:
        yield "note", "There is no backup yet.", "Annotating makes them; so does `cp-tui backup`."
