"""What programs can see of cp-tui: its commands, its JSON and its Python interface.

To record a release, put the studies that it made into a new folder, each as NAME.db.gz. Then run this file with that
release importable and CP_TUI_HOME empty:

    python tests/compatibility/surface.py tests/data/releases/VERSION
"""

import gzip
import inspect
import json
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import cp_tui
from cp_tui import paths
from cp_tui.cli import main

# Each runs on a fresh copy of one of the release's studies, with --json added. A record keeps the runs that it had.
RUNS = [
    "status",
    "annotators",
    "calibrations",
    "calibrations --use 1",
    "recalibrate --confidence 70",
    "recalibrate --target recall --confidence 60 --dry-run",
    "recalibrate --target clean --confidence 60 --dry-run",
    "compare-models --confidence 70 --html report.html",
    "compare-models --task pos",
    "compare-models --items 40 --task pos --models bilstm,solo --group place --confidence 80",
    "fill 'It was late. She drank a cup of ___.' --confidence 40 --score tea",
    "fill 'She drank a ___ of tea.' --target acceptable --confidence 20",
    "fill 'The council voted on Tuesday.' --task genre --models bilstm",
    "status --study own-labels.db",
    "recalibrate --confidence 70 --study own-labels.db",
    "fill 'It will be sunny' --confidence 70 --study own-labels.db",
]
LABELLINGS = ["table-finished", "table-unfinished", "words-finished", "words-unfinished"]


def commands():
    def describe(parameter):
        about = parameter.to_info_dict()
        return {
            "names": sorted([*about["opts"], *about["secondary_opts"]]) if about["param_type_name"] == "option" else [],
            "choices": list(about["type"].get("choices", ())),
            "default": about["default"] if isinstance(about["default"], str | int | float) else None,
            **{name: about.get(name) for name in ("required", "multiple", "is_flag", "envvar")},
        }

    def key(number, parameter):
        return parameter.opts[0] if parameter.param_type_name == "option" else f"argument {number + 1}"

    return {
        name: {key(number, parameter): describe(parameter) for number, parameter in enumerate(command.params)}
        for name, command in {"": main, **main.commands}.items()
    }


def signatures():
    methods = {
        f"CalibratedSets.{name}": getattr(cp_tui.CalibratedSets, name) for name in ("sets", "p_values", "threshold")
    }
    functions = {name: value for name in cp_tui.__all__ if inspect.isfunction(value := getattr(cp_tui, name))}
    return {
        name: [
            [parameter.name, parameter.kind.name, repr(parameter.default)]
            for parameter in inspect.signature(function).parameters.values()
        ]
        for name, function in (functions | methods).items()
    }


def unpack(release, name, folder):
    (folder / name).write_bytes(gzip.decompress((release / f"{name}.gz").read_bytes()))
    return folder / name


def install_trained_model(release):
    """Put the model that a user trained with the release where that release left it."""
    shutil.copytree(release / "solo", paths.home() / "models" / "solo", dirs_exist_ok=True)
    if (release / "revisions").exists():
        shutil.copytree(release / "revisions", paths.home() / "models" / "revisions", dirs_exist_ok=True)


def printed(release, run):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        arguments = shlex.split(run if "--study" in run else f"{run} --study study.db")
        unpack(release, arguments[-1], Path(folder))
        return json.loads(_run(*arguments, "--json"))


def _run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def of_labelling(study):
    """All that the commands give out for a study that labels a corpus."""
    suffixes = [".conllu"] if study.name.startswith("words") else [".csv", ".tsv", ".jsonl"]
    labelled = {suffix: study.with_name(f"labelled{suffix}") for suffix in suffixes}
    for file in labelled.values():
        _run("export", "--labelled", file, "--study", study)
    return {
        "status": json.loads(_run("status", "--json", "--study", study)),
        "annotators": json.loads(_run("annotators", "--json", "--study", study)),
        "read_judgments": cp_tui.read_judgments(study, history=True),
        "labelled": {suffix: file.read_bytes().decode() for suffix, file in labelled.items()},
    }


def returned(release):
    table = np.array([[0.5, 0.3, 0.2], [0.1, 0.8, 0.1], [0.25, 0.25, 0.5], [0.6, 0.4, 0.0], [0.05, 0.05, 0.9]] * 2)
    calibrated = cp_tui.calibrate(table, [0, 1, 2, 1, 2, 1, 1, 0, -1, 2])
    with tempfile.TemporaryDirectory() as folder:
        study = unpack(release, "study.db", Path(folder))
        return {
            "read_judgments": cp_tui.read_judgments(study, history=True),
            "fill": cp_tui.fill(["A cup of ___.", "None."], models=["bilstm"], confidence="30%"),
            "fill with a study": cp_tui.fill("A ___ of tea.", target="acceptable", confidence=0.2, study=study),
            "threshold": calibrated.threshold(0.7),
            "sets": calibrated.sets(table, "70%").tolist(),
            "p_values": calibrated.p_values(table).tolist(),
        }


def record(release):
    install_trained_model(release)
    with tempfile.TemporaryDirectory() as folder:
        labellings = {name: of_labelling(unpack(release, f"{name}.db", Path(folder))) for name in LABELLINGS}
    surface = {
        "exports": cp_tui.__all__,
        "commands": commands(),
        "signatures": signatures(),
        "returned": returned(release),
        "printed": {run: printed(release, run) for run in RUNS},
        "labellings": labellings,
    }
    (release / "surface.json.gz").write_bytes(gzip.compress(json.dumps(surface, indent=1).encode(), mtime=0))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
