"""No checkpoint runs while someone could commit, which in SQLite up to 3.51.2 can damage the file."""

import json
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from cp_tui import CpTuiError
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.presence import Presence
from tests.support.simulated import judge, stored
from tests.support.sittings import elsewhere


def watch_checkpoints(study, other):
    """Returns a list that says, for each checkpoint, whether `other` could have written as it began."""
    could_write = []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            try:
                other.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                could_write.append(False)
            else:
                other.rollback()
                could_write.append(True)

    study.db.set_trace_callback(try_to_write)
    return could_write


def test_nobody_can_write_during_a_screens_checkpoint(simulated_study, tmp_path):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path, timeout=0)) as other:
        could_write = watch_checkpoints(study, other)
        judge(study, "ada", 3)
        study.settle()
        study.settle()
        assert could_write == [False]
        elsewhere("cp", study.path, tmp_path / "copy.db")
    assert len(stored(tmp_path / "copy.db")) == 3


def test_a_checkpoint_gives_way_to_a_writer_and_runs_later(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path, timeout=0)) as other:
        judge(study, "ada", 3)
        statements = []
        study.db.set_trace_callback(statements.append)
        other.execute("BEGIN IMMEDIATE")
        study.settle()
        assert statements == []
        other.rollback()
        study.settle()
        assert statements == ["PRAGMA wal_checkpoint(PASSIVE)"]


def test_a_long_command_keeps_its_log_short_with_no_automatic_checkpoint(simulated_study):
    with Study.open(simulated_study()) as study, closing(sqlite3.connect(study.path, timeout=0)) as other:
        could_write = watch_checkpoints(study, other)
        for letter in "abcdefghijklmnopqrst":
            study.configure({"guidelines": letter * 2**20})
            assert Path(f"{study.path}-wal").stat().st_size < 6 * 2**20
        assert study.value("PRAGMA wal_autocheckpoint") == 0
        assert 3 <= len(could_write) <= 10 and not any(could_write)


def test_the_log_stays_short_when_others_are_always_waiting_to_write(simulated_study, monkeypatch):
    monkeypatch.setattr(Presence, "has_waiting_writers", True)
    with Study.open(simulated_study()) as study:
        for letter in "abcdefghijkl":
            study.configure({"guidelines": letter * 2**20})
            assert Path(f"{study.path}-wal").stat().st_size < 6 * 2**20


def test_a_writer_that_waited_while_the_study_was_moved_commits_nothing(simulated_study, tmp_path):
    path, moved = simulated_study(), tmp_path / "moved.db"
    with Study.open(path) as study, closing(sqlite3.connect(path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        is_waiting = threading.Event()
        study.db.set_trace_callback(lambda statement: statement == "BEGIN IMMEDIATE" and is_waiting.set())

        def move_it():
            is_waiting.wait(30)
            path.rename(moved)
            time.sleep(0.05)
            other.rollback()

        mover = threading.Thread(target=move_it)
        mover.start()
        try:
            with pytest.raises(CpTuiError, match="moved"):
                study.configure({"guidelines": "too late"})
        finally:
            mover.join()
    with Study.open(moved) as study:
        assert study.settings.guidelines == ""


def test_an_old_sqlite_is_refused_by_name_and_doctor_finds_it(cli, simulated_study, monkeypatch):
    simulated_study()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 32, 3))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.32.3")
    assert "has SQLite 3.32.3, and cp-tui needs 3.33 or newer" in cli.refuses("status")
    checks = json.loads(cli.invoke("doctor", "--json").stdout)["checks"]
    assert [check["state"] for check in checks if check["subject"] == "SQLite"] == ["fault"]
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 33, 0))
    cli("status")
