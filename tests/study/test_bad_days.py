"""A study that is moved, locked, read-only, on a full disk, or stamped by a wrong clock."""

import json
import os
import pwd
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from cp_tui import read_judgments
from cp_tui.screens.annotating import AnnotatePage
from cp_tui.screens.reviewing import ReviewPage
from cp_tui.study import backups, file, reviews
from cp_tui.study.file import Study
from cp_tui.study.sitting import Sitting
from cp_tui.tasks import WORD
from tests.support.accounts import OBEYING_MODES, needs_root, run
from tests.support.pages import Pages
from tests.support.simulated import judge, stored
from tests.support.terminal import CP_TUI

FUTURE = "2099-01-01T00:00:00.000000+00:00"


def annotating(study, name="ada"):
    pages = Pages(study, AnnotatePage(Sitting(study, WORD, name)))
    if "What to judge" in pages.text:
        pages.press("<enter>")
    return pages


def elsewhere(*command):
    """In another process, since closing the file in this one would drop SQLite's locks."""
    subprocess.run(command, check=True)


@pytest.mark.parametrize("settled", [True, False])
@pytest.mark.parametrize("mishap", ["moved", "deleted", "replaced"])
def test_a_study_that_leaves_its_place_takes_no_more_saves_and_loses_none(
    cli, simulated_study, tmp_path, mishap, settled
):
    path, other = simulated_study(), tmp_path / "other.db"
    cli("backup", other)
    with Study.open(path) as study:
        pages = annotating(study)
        if not settled:
            study.settle = lambda: None
        pages.press("1<enter>" * 5)
        {"moved": lambda: path.replace(other), "deleted": path.unlink, "replaced": lambda: other.replace(path)}[
            mishap
        ]()
        text = " ".join(pages.press("2<enter>").split())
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
        pages = annotating(study)
        pages.press("1<enter>" * 3)
        elsewhere("cp", tmp_path / "old.db", path)
        assert "overwritten" in pages.press("1<enter>")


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


def test_keys_typed_behind_a_blocked_save_never_answer_the_next_item(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path)) as other:
        pages = annotating(study)
        other.execute("BEGIN IMMEDIATE")
        typed_at = time.monotonic()
        for key in ("3", "enter", "4", "enter", "n"):
            pages.key_arrived(key, typed_at)
        other.rollback()
        pages.tick(typed_at)
        pages.key_arrived("s", typed_at)
    assert [judgment.ticked for judgment in stored(study.path)] == [["word2"]]


def test_a_copy_made_between_keys_holds_every_save(simulated_study, tmp_path):
    with Study.open(simulated_study()) as study:
        annotating(study).press("1<enter>" * 3)
        elsewhere("cp", study.path, tmp_path / "copy.db")
    assert len(stored(tmp_path / "copy.db")) == 3


def test_a_locked_study_keeps_the_answer_until_it_is_free(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path)) as other:
        pages = annotating(study)
        other.execute("BEGIN IMMEDIATE")
        text = pages.press("3<enter>")
        assert "Waiting for another program" in text and "3 [x]" in text
        assert "3 [x]" in pages.press("3n<enter>s"), "keys pressed at a waiting screen do nothing"
        other.rollback()
        assert "Saved: word2" in pages.press("")
    assert [judgment.ticked for judgment in stored(study.path)] == [["word2"]]


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_people_can_leave_a_locked_study_and_lose_nothing(simulated_study, screen, key):
    path, terminal = simulated_study(), screen()
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        terminal.press("3\r", then="Waiting for another program")
        terminal.send(key)
        assert terminal.wait_for_exit() == 0 and "could not be saved" in terminal.text
    screen(introduction=False).wait_for(" 2 of 30")
    assert [judgment.ticked for judgment in stored(path)] == [["word2"]]


@pytest.mark.slow
def test_a_waiting_command_says_so_and_hears_ctrl_c(simulated_study):
    with closing(sqlite3.connect(simulated_study())) as other:
        other.execute("BEGIN IMMEDIATE")
        command = subprocess.Popen([*CP_TUI, "configure", "--hide-models"], stderr=subprocess.PIPE, text=True)
        assert "Waiting for another program" in command.stderr.readline()
        command.send_signal(signal.SIGINT)
        assert "Aborted" in command.communicate(timeout=60)[1]


WRITES_IN_TURN = """
import sys
from pathlib import Path
from cp_tui.study import presence
from cp_tui.study.file import Study
presence._TURN_LASTS = 10**9
with Study.open(Path(sys.argv[1])) as study:
    wait = study.db.wait()
    def pause(*seconds, told=[], sleep=wait.pause):
        told or told.append(print(flush=True))
        sleep(*seconds)
    wait.pause, study.db.wait = pause, lambda: wait
    with study.writing():
        study.configure({"guidelines": study.settings.guidelines + sys.argv[2]})
"""


@pytest.mark.slow
def test_writers_go_in_the_order_that_they_came(simulated_study):
    path, writers = simulated_study(), []
    with Study.open(path) as study:
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            for letter in "abcdef":
                writers.append(subprocess.Popen([sys.executable, "-c", WRITES_IN_TURN, path, letter], stdout=-1))
                writers[-1].stdout.readline()
        assert [writer.wait() for writer in writers] == [0] * 6
        assert study.settings.guidelines == "abcdef"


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
    assert "4 judgments" in result.stdout and "disk failed or is full" in result.stderr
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
    program = f"""from pathlib import Path; from cp_tui.study import file
file.is_networked = lambda _: True
study = file.Study.open(Path("{path}")); print(flush=True); input()"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        assert not side_files(path)
        for command in (["restore"], ["share", "--group", "users" if os.geteuid() == 0 else path.group()]):
            assert "Ask everyone to quit" in cli.refuses(*command)
        other.communicate(b"\n")


def test_a_large_study_is_checked_for_damage_after_the_screen_has_opened(simulated_study, screen):
    path = simulated_study()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE ballast (x); INSERT INTO ballast VALUES (zeroblob(25000000))")
    with path.open("r+b") as content:
        content.seek(10_000_384 // 4_096 * 4_096)
        content.write(b"\xff" * 4_096)
    terminal = screen(introduction=False)
    terminal.wait_for("untouched")
    terminal.press("\r1\r", then="Not saved")


def test_a_clock_that_once_ran_fast_defeats_nothing(cli, simulated_study, monkeypatch):
    path = simulated_study(100)
    with monkeypatch.context() as patch, Study.open(path) as study:
        patch.setattr(file, "now", lambda: FUTURE)
        patch.setattr(backups, "_now", lambda: "20990101T000000.000000Z")
        patch.setattr("cp_tui.study.queue.time", SimpleNamespace(time=lambda: time.time() + 10**9))
        judge(study, "ada", 50)
        cli("recalibrate")
        Sitting(study, WORD, "gone").next()
        os.utime(backups.back_up_if_due(path), (4 * 10**9, 4 * 10**9))
        study.db.execute("UPDATE claims SET holder = 'another-host 1 x'")

    def active():
        return [row["version"] for row in cli.json("calibrations")["calibrations"] if row["active"]]

    assert (cli.json("recalibrate")["version"], active()) == (3, [3])
    cli("calibrations", "--use", 1)
    assert active() == [1]
    with Study.open(path) as study:
        assert len(judge(study, "bo", 100)) == 50
    assert backups.back_up_if_due(path)
    cli("restore")
    assert len(read_judgments(path)) == 100


def test_a_reviewer_is_not_served_the_item_and_takes_no_place_on_it(simulated_study):
    with Study.open(simulated_study(2, overlap=2)) as study:
        judge(study, "ada", 1, answer=lambda *_: "flagged")
        lead = Sitting(study, WORD, "lead")
        already_open = lead.next()
        Pages(study, ReviewPage(study, WORD, "lead", reviews.waiting(study, WORD)))
        assert Sitting(study, WORD, "lead").next().card.item.uid != already_open.card.item.uid
        lead.save(already_open, "none", WORD.confidence)
        assert already_open.card.item.uid in [judgment.item for judgment in judge(study, "bo", 2)]


def test_going_back_keeps_the_time_spent_on_the_current_item(simulated_study, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("cp_tui.study.sitting.time", SimpleNamespace(monotonic=lambda: clock.now))
    with Study.open(simulated_study()) as study:
        pages = annotating(study)
        for keys, seconds in (("1<enter>", 20), ("u", 100), ("<enter>", 3), ("1<enter>", 0)):
            pages.press(keys)
            clock.now += seconds
    assert stored(study.path)[1].seconds == 23


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_no_scratch_file_for_long(cli, home, tmp_path, how):
    os.mkfifo(tmp_path / "slow.txt")
    command = subprocess.Popen([*CP_TUI, "prepare", "--from", tmp_path / "slow.txt"])
    with (tmp_path / "slow.txt").open("w"):
        assert list(home.glob(".*.part"))
        command.send_signal(how)
        command.wait()
    assert bool(list(home.glob(".*.part*"))) == (how == signal.SIGKILL)
    assert not psutil.pid_exists(command.pid)
    cli.refuses("prepare", "--from", shutil.copy(os.devnull, tmp_path / "empty.txt"))
    assert not list(home.glob(".*"))
