"""A study that version 0.2 made from a file still takes that file, although it is read otherwise today."""

import shutil
from pathlib import Path

import pytest

from tests.compatibility.releases import RELEASES

TABLES, RELEASE = Path(__file__).parent.parent / "data" / "tables", RELEASES["0.2.0"]
LABELS = ["--labels", TABLES / "labels.txt"]
FLAGS = {
    **dict.fromkeys(("word-text-row.csv", "records-ris.txt", "leading-space.csv", "text-NaN.jsonl"), LABELS),
    "own-export-apostrophes.csv": LABELS,
    "qualtrics.csv": [*LABELS, "--columns", "text=Q1"],
    "tickets.csv": ["--labels", TABLES / "labels-colon.txt"],
    "quoted-prose.txt": ["--task", "pos-visible"],
}


@pytest.mark.parametrize("name", FLAGS)
def test_label_takes_it_again_but_not_once_it_has_changed(cli, tmp_path, name):
    flags, file = [*FLAGS[name], "--study", RELEASE.unpack(f"misread/{name}.db", tmp_path)], tmp_path / name
    assert "has this corpus already" in cli("label", shutil.copy(TABLES / name, file), *flags).stderr
    lines = (TABLES / name).read_text().splitlines(keepends=True)
    longer = lines + [line.replace("e", "o") if name != "text-NaN.jsonl" else line for line in lines[-5:]]
    for changed in (longer, [line.replace("charged", "billed").replace("aunt", "son") for line in lines]):
        file.write_text("".join(changed))
        assert "a study has one corpus" in cli.refuses("label", file, *flags)


def test_simulate_takes_it_too(cli, tmp_path):
    study = ("--study", RELEASE.unpack("misread/own-export-apostrophes.csv.db", tmp_path))
    cli("simulate", TABLES / "own-export-apostrophes.csv", *study)
    state = cli.json("status", *study)["labelling"]
    assert state["certified"] and state["judged"] == state["units"] == 10
