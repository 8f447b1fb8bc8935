"""Records a release: its studies, their exports, and each labelling's certificate and labels.

Make the studies with that release, and run this in their folder with the same release importable:

    python record.py tests/data/releases/VERSION
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner

from cp_tui.cli import main

_FIGURES = ("most_wrong", "confidence", "pool", "sample", "sampled_errors", "allowed_errors", "after_cut", "skipped")


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def figures_of(labelling):
    certificate = labelling["certificate"]
    counts = {name: labelling[name] for name in ("units", "judged", "stage", "certified")}
    return counts | {"certificate": certificate and {name: certificate[name] for name in _FIGURES}}


def lines_of(name, content):
    return [json.loads(line) if name.endswith(".jsonl") else line for line in content.splitlines()]


def results_of(study):
    """A certified labelling's labels are fixed for good, so they are recorded too."""
    if not (labelling := json.loads(run("status", "--json", "--study", study))["labelling"]):
        return None
    if not labelling["certified"]:
        return figures_of(labelling)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / ("labelled.jsonl" if labelling["unit"] == "row" else labelling["output"])
        run("export", "--labelled", file, "--study", study)
        return figures_of(labelling) | {"labels": lines_of(file.name, file.read_text())}


def record(release):
    def keep(name, content):
        (release / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))

    release.mkdir(exist_ok=True)
    results = {}
    for study in sorted(Path().glob("*.db")):
        results[study.stem] = results_of(study)
        for export in (study.with_suffix(".jsonl"), study.with_suffix(".csv")):
            run("export", export, "--study", study)
            keep(export.name, export.read_bytes())
        keep(study.name, study.read_bytes())
    keep("results.json", json.dumps(results).encode())


if __name__ == "__main__":
    record(Path(sys.argv[1]))
