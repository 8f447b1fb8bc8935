import os
import shutil
import sqlite3
import stat
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from benchmarks import durability
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge


def damage(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 16_384] = b"\xff" * 16_384
    path.write_bytes(content)


def truncate(path):
    path.write_bytes(path.read_bytes()[:40_000])


def make_newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")


def make_foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize("command", ["status", "annotate", "prepare", "recalibrate", "backup"])
@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (damage, "cp-tui restore"),
        (truncate, "cp-tui restore"),
        (make_newer, "newer cp-tui"),
        (make_foreign, "not a cp-tui study"),
        (lambda path: path.write_text("my notes"), "not a cp-tui study"),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(cli, simulated_study, spoil, said, command):
    path = simulated_study(100)
    spoil(path)
    before = path.read_bytes()
    assert said in cli.refuses(command)
    assert path.read_bytes() == before


def test_annotate_never_creates_a_named_study(cli, tmp_path):
    assert "no study at" in cli.refuses("annotate", "--study", tmp_path / "typo.db")
    assert not list(tmp_path.glob("*.db"))


def test_a_new_study_and_its_side_files_are_private(cli, simulated_study):
    path = simulated_study()
    cli("backup")
    with Study.open(path) as study:
        judge(study, "a", 1)
        files = [*path.parent.glob("study.db*"), *backups.listed(path)]
        assert len(files) == 5
        assert not any(file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for file in files)


@pytest.mark.parametrize(("kind", "journal"), [("nfs4", "delete"), ("fuse.sshfs", "delete"), ("ext4", "wal")])
def test_a_network_filesystem_gets_no_write_ahead_log(simulated_study, monkeypatch, kind, journal):
    path = simulated_study()
    mounts = [SimpleNamespace(mountpoint="/", fstype="xfs"), SimpleNamespace(mountpoint=str(path.parent), fstype=kind)]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with Study.open(path) as study:
        assert len(judge(study, "a", 2)) == 2
        assert study.value("PRAGMA journal_mode") == journal


def test_restore_brings_back_the_newest_sound_backup_and_keeps_the_damaged_file(cli, simulated_study):
    path = simulated_study(100)
    for _ in range(3):
        with Study.open(path) as study:
            judge(study, "a", 5)
            cli("backup")
    damage(backups.listed(path)[-1])
    damage(path)
    damaged = path.read_bytes()
    cli("restore")
    assert cli.json("status")["judgments"] == 10
    assert backups.listed(path, "replaced")[0].read_bytes() == damaged


def test_restore_waits_until_nobody_has_the_study_open(cli, simulated_study, screen):
    simulated_study()
    cli("backup")
    screen()
    assert "Ask everyone to quit" in cli.refuses("restore")


def test_automatic_backups_rotate_and_spare_manual_ones(cli, simulated_study):
    path = simulated_study()
    manual = cli("backup").stdout.strip()
    for day in range(10, 22):
        for hour in (1, 2):
            old = shutil.copy(manual, backups.folder(path) / f"200001{day}T0{hour}0000.000000Z-auto.db")
            os.utime(old, (0, 0))
    assert backups.back_up_if_due(path)
    assert backups.back_up_if_due(path) is None
    kept = [backup.name[6:11] for backup in backups.listed(path, "auto")[:-1]]
    assert kept == ["16T02", "17T02", "18T02", "19T02", "20T01", "20T02", "21T01", "21T02"]
    assert len(backups.listed(path, "manual")) == 1


@pytest.mark.slow
def test_a_crowd_of_processes_loses_and_doubles_nothing(tmp_path):
    result = durability.crowd(tmp_path, processes=8, judgments=1_200)
    faults = {name: result[name] for name in ("lost", "doubled", "items_off_their_overlap", "errors")}
    assert (result["stored"], set(faults.values())) == (1_200, {0}), faults


@pytest.mark.slow
def test_kills_lose_nothing_that_the_screen_acknowledged(tmp_path):
    result = durability.kills(tmp_path, 6)
    assert result["lost"] == 0
    assert result["stored"] > 1
