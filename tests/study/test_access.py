"""A study that is read-only, on a full or a network disk, or in root's hands."""

import json
import os
import pwd
import subprocess
import sys

import pytest

from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.accounts import OBEYING_MODES, needs_root, run
from tests.support.simulated import judge, stored
from tests.support.sittings import elsewhere
from tests.support.terminal import CP_TUI


def side_files(path):
    return sorted(side.name for side in path.parent.glob(f"{path.name}-*"))


@pytest.mark.slow
@pytest.mark.parametrize("closed", ["file", "folder"])
@pytest.mark.parametrize("log", ["none", "live", "copied"])
def test_reading_without_write_access_works_and_leaves_nothing(simulated_study, tmp_path, closed, log):
    path = simulated_study()
    with Study.open(path) as study:
        judge(study, "ada", 4)
        if log == "none":
            study.close()
        elif log == "copied":
            (tmp_path / "copy").mkdir()
            elsewhere("cp", path, f"{path}-wal", tmp_path / "copy")
            path = tmp_path / "copy" / path.name
        before, target = side_files(path), path if closed == "file" else path.parent
        target.chmod(0o400 if closed == "file" else 0o500)
        assert json.loads(run(OBEYING_MODES, "status", "--json", "--study", path).stdout)["judgments"] == 4
        for command in (["export", tmp_path / "out.csv"], ["backup", tmp_path / "out.db"]):
            assert run(OBEYING_MODES, *command, "--study", path).returncode == 0
        assert side_files(path) == before and len(stored(tmp_path / "out.db")) == 4
        target.chmod(0o700)
        assert run(OBEYING_MODES, "configure", "--hide-models", "--study", path).returncode == 0


@pytest.mark.slow
def test_side_files_that_another_program_left_read_only_are_mended(simulated_study):
    path = simulated_study()
    path.chmod(0o444)
    program = f"import sqlite3; sqlite3.connect('{path}').execute('SELECT * FROM items')"
    subprocess.run([*OBEYING_MODES, sys.executable, "-c", program], check=True)
    path.chmod(0o644)
    assert side_files(path)
    assert run(OBEYING_MODES, "configure", "--hide-models").returncode == 0


@needs_root
@pytest.mark.slow
def test_a_study_on_a_full_disk_can_be_read_exported_and_backed_up(simulated_study, tmp_path):
    path, disk = simulated_study(), tmp_path / "disk"
    with Study.open(path) as study:
        judge(study, "ada", 4)
    disk.mkdir()
    tool = f"{' '.join(CP_TUI)} --study {disk}/study.db"
    script = f"""mount -t tmpfs -o size=1m none {disk} && cp {path} {disk} || exit 77
        cat /dev/zero > {disk}/filler
        {tool} status && {tool} export {tmp_path}/out.csv && {tool} backup {tmp_path}/out.db
        {tool} configure --mode first"""
    result = subprocess.run(["unshare", "--mount", "sh", "-c", script], capture_output=True, text=True, check=False)
    if result.returncode == 77 or "unshare:" in result.stderr:
        pytest.skip("a small disk cannot be mounted here")
    assert "4 judgments" in " ".join(result.stdout.split()) and "disk failed or is full" in result.stderr
    assert len(stored(tmp_path / "out.db")) == 4


@needs_root
def test_backup_and_restore_under_sudo_leave_the_owner_their_files(cli, simulated_study):
    path, owner = simulated_study(), pwd.getpwnam("daemon")
    os.chown(path, owner.pw_uid, owner.pw_gid)
    cli("backup")
    backups.back_up_if_due(path)
    cli("restore")
    files = [path, backups.folder(path), *backups.folder(path).iterdir()]
    assert {(each.stat().st_uid, each.stat().st_gid) for each in files} == {(owner.pw_uid, owner.pw_gid)}


@pytest.mark.slow
def test_an_open_study_is_noticed_on_a_network_filesystem(cli, simulated_study):
    path = simulated_study()
    cli("backup")
    program = f"""from pathlib import Path; from cp_tui.study.storage import file
file.is_networked = lambda _: True
study = file.Study.open(Path("{path}")); print(flush=True); input()"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        assert not side_files(path)
        for command in (["restore"], ["share", "--group", "users" if os.geteuid() == 0 else path.group()]):
            assert "Ask everyone to quit" in cli.refuses(*command)
        other.communicate(b"\n")
