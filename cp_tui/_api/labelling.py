"""The public functions for labelling a corpus. Each runs the use case of the command that it stands for."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cp_tui import levels
from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.notices import listening
from cp_tui.render.stderr import StandardError

StudyName = str | os.PathLike[str] | None


@contextmanager
def _as_a_command() -> Iterator[None]:
    try:
        with listening(StandardError()), gpu_faults_explained():
            yield
    except OSError as error:
        raise CpTuiError(f"Cannot use {error.filename}: {error.strerror}." if error.filename else error) from error


def _path(study: StudyName) -> Path | None:
    name = study or os.environ.get("CP_TUI_STUDY")
    return Path(name).expanduser() if name else None


def _names(given: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None) -> list[str] | None:
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return None if given is None else [str(it) for it in ([given] if isinstance(given, os.PathLike) else given)]


@_as_a_command()
def label(
    table: Any,
    labels: Any = None,
    *,
    study: StudyName = None,
    error: str | float | None = None,
    find: str | None = None,
    recall: str | float | None = None,
    several: bool = False,
    overlap: int | None = None,
    pilot: int = 0,
    suggest: bool | None = None,
    tune: bool | None = None,
    again: bool = False,
    show: str | Sequence[str] | None = None,
    check: bool = False,
    keep_labels: bool = False,
    annotator: str | None = None,
    task: str | None = None,
    models: Any = None,
    columns: str | Mapping[str, str] | None = None,
    sheet: str | None = None,
    language: str = "en",
    wrapped: bool | None = None,
    seed: int | None = None,
    annotate: bool = False,
) -> dict[str, Any]:
    """Start a labelling, carry on or add new rows, as `cp-tui label` does. Returns what `status` then would.

    `table` is a path, a list of texts or of dictionaries, or a data frame. `labels` is a list of names, a dictionary
    of names and descriptions, or a path. The other keywords are the command's flags.
    """
    from cp_tui._api import frames
    from cp_tui.labelling import starting
    from cp_tui.labelling.terms import Terms
    from cp_tui.tables.understanding import ReadOptions, parse_columns, parse_language, plain_name
    from cp_tui.tasks import task_named

    if overlap not in (None, 1, 2) or pilot < 0:
        raise CpTuiError("overlap is 1 or 2, and pilot is a number of rows.")
    if annotate and not sys.stdin.isatty():
        raise CpTuiError("annotate=True needs a terminal.", "Leave it out, and run `cp-tui annotate` in one.")
    written = columns if isinstance(columns, str) else ",".join(f"{own}={it}" for own, it in (columns or {}).items())
    shown = None if show is None else tuple(map(plain_name, _names(show) or ()))
    bound = None if error is None else levels.parse_error(str(error))
    terms = Terms(error=bound, overlap=overlap, suggest=suggest, show=shown, pilot=pilot, again=again)
    terms = replace(terms, tune=tune, find=find, recall=None if recall is None else levels.parse(recall))
    named = parse_columns(written) if written else {}
    how = ReadOptions(named, wrapped, language=parse_language(language), shown=shown or (), sheet=sheet)
    with frames.as_files(table, labels) as (file, labels_file):
        request = starting.LabelRequest(
            study=_path(study),
            task=task_named(task) if task else None,
            file=file,
            name="" if isinstance(table, str | os.PathLike) else "the table",
            labels_file=labels_file,
            models=_names(models),
            how=how,
            seed=seed,
            terms=terms,
            audit=check,
            keep_labels=keep_labels,
            annotator=annotator,
            several=several,
            at_once=annotate,
        )
        starting.label(request)
    if annotate:
        as_whom = [f"--annotator={annotator}"] if annotator else []
        command = [sys.executable, "-P", "-m", "cp_tui", "annotate", *as_whom, "--study", str(request.path)]
        subprocess.run(command, check=False)
    return status(request.path)


@_as_a_command()
def status(study: StudyName = None) -> dict[str, Any]:
    """How a study is getting on, as `cp-tui status --json` prints it."""
    import msgspec

    from cp_tui.progress import commands
    from cp_tui.requests import StudyRequest

    return json.loads(msgspec.json.encode(commands.status(StudyRequest(study=_path(study)), levels.USUAL_MARGIN)))


@_as_a_command()
def labelled(study: StudyName = None) -> list[dict[str, Any]]:
    """Every row with its label as it stands, as the lines of `cp-tui export --labelled OUT.jsonl`."""
    from cp_tui.exports import command as exports
    from cp_tui.notices import say

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "labelled.jsonl"
        request = exports.ExportRequest(study=_path(study), file=file, labelled=True, temporary=True)
        state = exports.export(request).status
        if state and not state.certified:
            say("These labels are not certified yet.")
        with request.file.open(encoding="utf-8", newline="\n") as lines:
            return list(map(json.loads, lines))


@_as_a_command()
def predict(texts: Any, study: StudyName = None) -> list[dict[str, Any]]:
    """The `label` and `confidence` of each text, from what a study has learned. No certificate covers them."""
    from cp_tui._api import frames
    from cp_tui.kinds.rows import predicting
    from cp_tui.requests import StudyRequest
    from cp_tui.tasks import OWN_LABELS

    given = frames.texts_in(frames.rows_of([texts] if isinstance(texts, str) else texts), OWN_LABELS.scope.fields)
    return [each._asdict() for each in predicting.predict(StudyRequest(study=_path(study)), list(given))]
