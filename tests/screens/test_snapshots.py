"""Whole screens, cell by cell. After a deliberate change, run these with UPDATE_SNAPSHOTS=1 and read the diff."""

import os
from pathlib import Path

import pytest

from cp_tui.study.storage.file import Study
from tests.support.sittings import annotating

FOLDER = Path(__file__).with_name("snapshots")


def check(name, app):
    file = FOLDER / f"{name}.txt"
    drawn = "".join(f"{line.rstrip()}\n" for line in app.drawn.split("\n"))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(drawn)
    assert drawn == file.read_text()


@pytest.fixture(autouse=True)
def _unicode_terminal(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("round", (80, 24), "13"),
        ("round-smallest", (60, 20), "13"),
        ("round-large", (160, 50), "2<enter>13"),
        ("sets", (80, 24), "v"),
        ("palette", (80, 24), "<ctrl+p>the"),
    ],
)
def test_a_round(simulated_study, name, size, keys):
    with Study.open(simulated_study()) as study:
        app = annotating(study, size=size)
        app.press(keys)
        check(name, app)


def test_entities(label, write, open_app):
    types = write("types.txt", "PER\ta person\nLOC\ta place\n")
    label("--task", "entities", "--labels", types, content="Ada Brook left the Leeds office", name="in.txt")
    app = open_app()
    app.press(">1tlee<enter>2")
    check("entities", app)
