"""The recorded releases, and how today's results are compared with theirs."""

import csv
import gzip
import json
from pathlib import Path

import pytest

from tests.compatibility import corrections, surface

# Sentences for people may be reworded, and the study's path differs on each run.
ONLY_THE_TYPE = {"notes", "reason", "study"}


def differences(old, new, where="", typed_only=False):
    """Where `new` fails a program that read `old`. It may have more fields."""
    if isinstance(old, float) and isinstance(new, float):
        return [] if typed_only or new == pytest.approx(old, rel=2e-3, abs=1e-4) else [f"{where}: {old} became {new}"]
    if type(old) is not type(new):
        return [f"{where}: {old!r} became {new!r}"]
    if isinstance(old, dict):
        return [
            found
            for name, value in old.items()
            for found in differences(value, new.get(name, KeyError), f"{where}.{name}", name in ONLY_THE_TYPE)
        ]
    if typed_only:
        return []
    if isinstance(old, list) and len(old) == len(new):
        return [
            found for number, value in enumerate(old) for found in differences(value, new[number], f"{where}[{number}]")
        ]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


class Release:
    def __init__(self, folder):
        self.folder, self.name = folder, folder.name
        self.recorded = json.loads(gzip.decompress((folder / "surface.json.gz").read_bytes()))

    def differences(self, old, new):
        pair = corrections.applied(old, new) if self.name == "0.1.0" else (old, new)
        return differences(*corrections.of_both_releases(*pair))

    def unpack(self, name, folder):
        return surface.unpack(self.folder, name, folder)

    def bring_back(self, cli, way, study, export, folder):
        """One of its studies as today's: "opened" where it lies, "imported" from its export, or "restored"."""
        if way == "opened":
            return self.unpack(f"{study}.db", folder)
        command, name = ("import", f"{export}.jsonl") if way == "imported" else ("restore", f"{study}.db")
        (folder / "old").mkdir()
        cli(command, self.unpack(name, folder / "old"), "--study", path := folder / f"{study}.db")
        return path

    def assert_same_exports(self, cli, study, export, folder):
        old = {suffix: self.unpack(f"{export}.{suffix}", folder) for suffix in ("jsonl", "csv")}
        new = {suffix: folder / f"again.{suffix}" for suffix in old}
        for file in new.values():
            cli("export", file, "--study", study)
        assert not differences(_exported(old["jsonl"]), _exported(new["jsonl"]))
        then, now = (list(csv.reader(files["csv"].open(encoding="utf-8-sig"))) for files in (old, new))
        assert [row[: len(then[0])] for row in now] == then
        assert "Added 0 items and 0 judgments" in cli("import", old["jsonl"], "--study", study).stdout


def _exported(file):
    header, *rows, _ = map(json.loads, file.read_text().splitlines())
    return {"settings": header["settings"], "rows": rows}


RELEASES = {each.name: Release(each) for each in sorted((Path(__file__).parent.parent / "data" / "releases").iterdir())}
WAYS = ["opened", "imported", "restored"]
