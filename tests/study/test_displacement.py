"""A study that is moved, deleted, replaced or copied while it is open."""

from pathlib import Path

import pytest

from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.simulated import stored
from tests.support.sittings import annotating, elsewhere


@pytest.mark.parametrize("settled", [True, False])
@pytest.mark.parametrize("mishap", ["moved", "deleted", "replaced"])
def test_a_study_that_leaves_its_place_takes_no_more_saves_and_loses_none(
    cli, simulated_study, tmp_path, mishap, settled
):
    path, other = simulated_study(), tmp_path / "other.db"
    cli("backup", other)
    with Study.open(path) as study:
        app = annotating(study)
        if not settled:
            study.settle = lambda: None
        app.press("1<enter>" * 5)
        {"moved": lambda: path.replace(other), "deleted": path.unlink, "replaced": lambda: other.replace(path)}[
            mishap
        ]()
        text = " ".join(app.press("2<enter>").split())
        assert "Not saved" in text and mishap in text and "Saved" not in text
    kept = other if mishap == "moved" else backups.listed(path, "rescued")[0]
    assert len(stored(kept)) == 5
    with Study.open(kept) as study:
        annotating(study)
    # The sixth answer goes in at the next sitting, and not into a copy while its own study's name is in use.
    assert len(stored(kept)) == (5 if mishap == "replaced" else 6)
    if mishap == "replaced":
        with Study.open(path) as study:
            annotating(study)
        assert [judgment.ticked for judgment in stored(path)] == [["word1"]]


def test_a_study_that_is_copied_over_takes_no_more_saves(cli, simulated_study, tmp_path):
    path = simulated_study()
    cli("backup", tmp_path / "old.db")
    with Study.open(path) as study:
        app = annotating(study)
        app.press("1<enter>" * 3)
        elsewhere("cp", tmp_path / "old.db", path)
        assert "overwritten" in app.press("1<enter>")


def test_answers_that_a_copy_wiped_out_go_in_again(cli, simulated_study, screen, tmp_path):
    path = simulated_study()
    cli("backup", tmp_path / "old.db")
    terminal = screen()
    terminal.press("1\r2\r3\r", then=" 4 of 30")
    while Path(f"{path}-wal").stat().st_mtime_ns > path.stat().st_mtime_ns:
        terminal.read(0.05)
    terminal.settle(0.3)
    elsewhere("cp", tmp_path / "old.db", path)
    terminal.send("q")
    terminal.wait_for_exit()
    assert "overwritten" in terminal.text and "saved in" not in terminal.text
    screen(introduction=False).wait_for(" 4 of 30")


def test_a_copy_made_between_keys_holds_every_save(simulated_study, tmp_path):
    with Study.open(simulated_study()) as study:
        annotating(study).press("1<enter>" * 3)
        elsewhere("cp", study.path, tmp_path / "copy.db")
    assert len(stored(tmp_path / "copy.db")) == 3
