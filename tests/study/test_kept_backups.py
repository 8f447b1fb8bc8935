"""Thinning out the backups, and writing one, destroy nothing that is not the study's own."""

import os
import shutil
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge
from tests.support.sittings import elsewhere


def automatic(path):
    made = backups.back_up_if_due(path)
    os.utime(made, (0, 0))
    return made


@pytest.mark.parametrize("back_up", [automatic, backups.back_up_before_change])
def test_an_earlier_studys_backup_and_one_that_was_worked_in_stay(simulated_study, back_up):
    of_the_earlier_study = back_up(path := simulated_study())
    path.unlink()
    worked_in = back_up(simulated_study())
    with Study.open(worked_in) as study:
        judge(study, "ada", 3)
    os.utime(worked_in, (0, 0))
    later = [back_up(path) for _ in range(8)]
    assert backups.listed(path) == [of_the_earlier_study, worked_in, *later[-5:]]


def test_a_named_backup_is_not_mixed_with_an_old_log_of_its_name(cli, simulated_study, tmp_path):
    other = shutil.copy(simulated_study(), tmp_path / "other.db")
    with Study.open(other) as study:
        judge(study, "stranger", 3)
        elsewhere("cp", f"{other}-wal", tmp_path / "copy.db-wal")
    log = Path(tmp_path / "copy.db-wal").read_bytes()
    cli("backup", tmp_path / "copy.db")
    assert read_judgments(tmp_path / "copy.db") == []
    assert [kept.read_bytes() for kept in tmp_path.glob("copy.db-wal.orphaned*")] == [log]
