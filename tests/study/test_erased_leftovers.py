"""After `--erase`, every file around the study is clean, or is named."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.study.test_erasure import holding
from tests.support.simulated import judge, make_study
from tests.support.sittings import elsewhere

ERASE = ("annotators", "--erase", "Zebulon", "--yes")
KILLED_BEFORE_THE_RENAME = """
import os, signal
from cp_tui.__main__ import run
from cp_tui.study.storage import backups
verify = backups.verify
backups.verify = lambda file, **how: os.kill(os.getpid(), signal.SIGKILL) if file.suffix == ".part" else verify(file)
run()
"""


def with_zebulon(path):
    with Study.open(path) as study:
        judge(study, "ada", 5)
        judge(study, "Zebulon", 5)
    return path


@pytest.fixture
def study(cli, simulated_study):
    path = with_zebulon(simulated_study())
    cli("backup")
    return path


@pytest.mark.parametrize("command", [["backup"], ["backup", "home/copy.db"], ["backup", "far/copy.db"], ["restore"]])
def test_a_killed_command_leaves_nothing_of_them(cli, study, tmp_path, command):
    (tmp_path / "far").mkdir()
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_RENAME, *command], cwd=tmp_path, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert any(name.endswith(".part") for name in holding(tmp_path, "zebulon"))
    cli(*ERASE)
    assert holding(tmp_path, "zebulon") == []


@pytest.mark.parametrize("place", [".", "study.db.backups"])
def test_parts_from_another_host_go_with_their_logs(cli, study, home, place):
    part = shutil.copy(study, home / place / ".copy.db.0123abcd-1-0123abcd.part")
    Path(f"{part}-wal").write_bytes(b"a note by Zebulon")
    cli(*ERASE)
    assert holding(home, "zebulon") == []


def test_copies_under_any_name_are_cleaned_and_other_studies_are_not(cli, study, home, tmp_path):
    (tmp_path / "far").mkdir()
    copies = [home / "safe.db", tmp_path / "far" / "friday.sqlite"]
    for copy in copies:
        cli("backup", copy)
    copies += [shutil.copy(copies[0], home / "unrecorded"), shutil.copy(study, backups.folder(study) / "keep.bak")]
    others = [with_zebulon(make_study(home / name, 30)) for name in ("b.db", "study-20240101T000000Z-rescued.db")]
    before = [other.read_bytes() for other in others]
    assert "Backups cleaned: 5 of 5." in cli(*ERASE).stdout
    assert sorted(holding(tmp_path, "zebulon")) == sorted(other.name for other in others)
    assert [other.read_bytes() for other in others] == before
    assert [len(read_judgments(copy)) for copy in copies] == [5] * 4


def test_copies_left_behind_by_share_are_cleaned(cli, tmp_path):
    study = with_zebulon(make_study(tmp_path / "lab" / "pilot.db", 30))
    cli("backup", tmp_path / "first.db", "--study", study)
    (tmp_path / "first.db").rename(study.with_name("before-sharing.db"))
    cli("share", "--group", study.group(), "--study", study)
    cli(*ERASE)
    assert holding(tmp_path, "zebulon") == []


def test_a_copy_that_became_a_study_is_named_and_left_alone(cli, study, home):
    cli("backup", own := home / "own.db")
    cli("backup", "--study", own)
    result = cli.invoke(*ERASE)
    assert result.exit_code == 1 and f"--erase Zebulon --study {own}" in result.stderr
    assert "1 of 1.\nOther copies that were not cleaned: 1." in result.stdout and len(read_judgments(own)) == 10
    cli(*ERASE, "--study", own)
    cli(*ERASE)
    assert holding(home, "zebulon") == []


def test_erasing_from_a_copy_changes_neither_the_original_nor_its_backups(cli, simulated_study, home):
    original = with_zebulon(simulated_study())
    for name in ("trial.db", "safe.db"):
        cli("backup", home / name)
    result = cli.invoke(*ERASE, "--study", home / "trial.db")
    assert result.exit_code == 1 and str(original) in result.stderr
    assert sorted(holding(home, "zebulon")) == ["safe.db", "study.db"]


def test_a_damaged_copy_is_named_and_its_log_does_not_outlast_it(cli, study, home):
    (damaged := home / "cut.db").write_bytes(study.read_bytes()[:-700])
    (replaced := backups.folder(study) / "20240101T000000Z-replaced.db").write_bytes(b"damaged")
    Path(f"{replaced}-wal").write_bytes(b"Zebulon")
    result = cli.invoke(*ERASE)
    assert result.exit_code == 1 and damaged.name in result.stderr and replaced.name in result.stderr
    damaged.unlink()
    replaced.unlink()
    Path(f"{replaced}-wal").write_bytes(b"Zebulon")
    cli(*ERASE)
    assert holding(home, "zebulon") == []


def test_the_log_of_a_deleted_copy_is_named(cli, study, home):
    with Study.open(study) as opened:
        judge(opened, "Zebulon", 1)
        elsewhere("cp", f"{study}-wal", log := home / "deleted.db-wal")
    result = cli.invoke(*ERASE)
    assert result.exit_code == 1 and str(log) in result.stderr and log.exists()


def test_a_copy_that_someone_has_open_is_not_called_clean(cli, study, home):
    cli("backup", copy := home / "copy.db")
    with Study.open(copy):
        result = cli.invoke(*ERASE)
    assert result.exit_code == 1 and f"{copy} open" in result.stderr


def test_exports_and_backups_that_have_gone_are_named(cli, study, home, tmp_path):
    cli("export", far := tmp_path / "far.csv")
    beside = shutil.copy(far, home / "beside.csv")
    cli("backup", gone := tmp_path / "on-a-stick.db")
    gone.unlink()
    printed = cli(*ERASE).stdout
    assert all(str(file) in printed for file in (far, beside, gone))
    cli("export", far)
    assert holding(tmp_path, "zebulon") == ["beside.csv"]


def test_each_orphaned_log_is_kept_until_someone_in_it_is_erased(cli, study, home):
    for content in (b"first, by Zebulon", b"second"):
        study.unlink()
        Path(f"{study}-wal").write_bytes(content)
        cli("restore")
    assert {log.read_bytes() for log in home.glob("study.db-wal.orphaned*")} == {b"first, by Zebulon", b"second"}
    cli(*ERASE)
    assert [log.read_bytes() for log in home.glob("study.db-wal.orphaned*")] == [b"second"]
