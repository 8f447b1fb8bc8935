"""The studies and exports that each release wrote. They are never altered."""

import gzip
import json
import shutil
from pathlib import Path

from cp_tui import paths

WAYS = ["opened", "imported", "restored"]


class Release:
    def __init__(self, folder):
        self.folder, self.name = folder, folder.name
        # By study: what the release made of its labelling, or None for a study of rounds
        self.results = json.loads(gzip.decompress((folder / "results.json.gz").read_bytes()))

    def unpack(self, name, folder):
        file = folder / Path(name).name
        file.write_bytes(gzip.decompress((self.folder / f"{name}.gz").read_bytes()))
        return file

    def bring_back(self, cli, way, study, folder):
        """One of its studies as today's: "opened" where it lies, "imported" from its export, or "restored"."""
        if way == "opened":
            return self.unpack(f"{study}.db", folder)
        command, name = ("import", f"{study}.jsonl") if way == "imported" else ("restore", f"{study}.db")
        (old := folder / "old").mkdir(exist_ok=True)
        cli(command, self.unpack(name, old), "--study", path := folder / f"{study}.db")
        return path

    def install_trained_models(self):
        """Put the models that a user trained with the release where that release left them."""
        for name in ("solo", "revisions"):
            if (self.folder / name).exists():
                shutil.copytree(self.folder / name, paths.home() / "models" / name, dirs_exist_ok=True)


RELEASES = {each.name: Release(each) for each in sorted((Path(__file__).parent.parent / "data" / "releases").iterdir())}


def with_the_fields_of(old, new):
    """Later releases may add fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: with_the_fields_of(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(with_the_fields_of, old, new))
    return new
