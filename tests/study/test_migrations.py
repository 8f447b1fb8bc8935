"""The format can grow: old studies and exports come along, whatever happens meanwhile."""

import gzip
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from cp_tui import CpTuiError, read_judgments
from cp_tui.exports import reading_exports
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage import backups, file, migrations
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support import accounts, tickets, treebank
from tests.support.driving import Driven
from tests.support.simulated import judge

FORMATS = Path(__file__).parent.parent / "data" / "formats"
EVERY_FORMAT = range(1, migrations.current_format() + 1)


@pytest.fixture
def old(write):
    """Unpacks the study, or the export, of a format."""
    return lambda name="1.db": write(f"old-{name}", gzip.decompress((FORMATS / f"{name}.gz").read_bytes()))


@pytest.fixture
def next_format(monkeypatch, write):
    """Adds a migration after today's."""
    today = migrations.scripts()

    def add(script):
        monkeypatch.setattr(migrations, "scripts", lambda: [*today, write("9999_next.sql", script)])

    return add


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()


@pytest.mark.parametrize("number", EVERY_FORMAT)
def test_a_study_of_every_format_opens_whole(cli, old, number):
    path = old(f"{number}.db")
    assert query(path, "PRAGMA user_version") == [(number,)]
    merged = path.with_name("merged.db")
    cli("import", old(f"{number}.jsonl"), "--study", merged)
    assert read_judgments(path, history=True) == read_judgments(merged, history=True)
    assert len(read_judgments(path, history=True)) == 30
    status = cli.json("status", "--study", path)
    assert (status["items"], status["judgments"]) == (24, 27)
    listed = cli.json("calibrations", "--study", path)["calibrations"]
    assert [row["target"] for row in listed] == ["original", "acceptable"]
    assert cli.json("recalibrate", "--study", path, "--confidence", 70)["version"] == 3
    with Study.open(path) as study:
        (saved,) = judge(study, "new", 1)
    assert set(saved.shown["sets"]) == {"bilstm", "bert"}


@pytest.mark.parametrize("kind", ["db", "jsonl"])
def test_a_corpus_that_was_half_labelled_in_format_3_can_be_finished(cli, old, write, home, kind):
    cli("restore" if kind == "db" else "import", old(f"3-corpus.{kind}"), "--study", study := home.with_name("s.db"))
    before = cli.json("status", "--study", study)["labelling"]
    assert (before["units"], before["stage"], before["judged"]) == (400, "sampling", 95)
    cli("simulate", write("known.conllu", treebank.text(40)), "--study", study)
    assert cli.json("status", "--study", study)["labelling"]["certificate"]["most_wrong"] == 40


@pytest.mark.parametrize("kind", ["db", "jsonl"])
def test_whole_texts_of_format_4_are_all_there_and_their_table_can_be_finished(cli, old, write, home, kind):
    cli("restore" if kind == "db" else "import", old(f"4-texts.{kind}"), "--study", study := home.with_name("s.db"))
    parts = [row["options"] or row["text_pair"] for row in read_judgments(study)]
    assert len(parts) == 23 and parts[0] == ["It boiled.", "He won."] and set(parts[1:3]) == {"snow", "salt"}
    cli("simulate", write("known.csv", tickets.table(tickets.rows())), "--study", study)
    assert cli.json("status", "--study", study)["labelling"]["certificate"]["most_wrong"] == 12


def test_an_upgrade_keeps_every_index_and_trigger_and_follows_a_backup(old):
    path = old()
    helpers = "SELECT name, sql FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql NOT NULL ORDER BY name"
    before, content = query(path, helpers), dump(path)
    with Study.open(path) as study:
        assert study.value("PRAGMA foreign_keys") == 1
    after = dict(query(path, helpers))
    assert {name for name, sql in before if after[name] != sql} == {"judging_finishes_an_item"}  # It skips reviews.
    (backup,) = backups.listed(path, "before-upgrade")
    assert dump(backup) == content


def test_a_new_role_target_mode_or_source_needs_no_new_format(old):
    with Study.open(old()) as study, study.writing():
        study.db.execute("UPDATE items SET role = 'check'")
        study.db.execute("UPDATE calibrations SET target = 'another', source = 'elsewhere'")
        row = dict(study.db.execute("SELECT * FROM judgments").fetchone())
        assert study.insert("judgments", [row | {"uid": "new", "mode": "cloze"}]) == 1


def test_an_old_export_survives_a_new_column_and_a_new_setting(cli, old, next_format, monkeypatch, home):
    @dataclass(frozen=True)
    class MoreSettings(Settings):
        locked: bool = False

    for module in (file, reading_exports):
        monkeypatch.setattr(module, "Settings", MoreSettings)
    next_format("ALTER TABLE items ADD COLUMN length INTEGER;\nUPDATE items SET length = length(text);\n")
    assert "24 items and 31 judgments" in cli("import", old("1.jsonl")).stdout  # One of them is a review.
    assert query(home / "study.db", "SELECT count(*) FROM items WHERE length = length(text)") == [(24,)]
    assert "locked: False" in cli("configure").stdout


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("CREATE TABLE extra (x);\nINSERT INTO nowhere VALUES (1);\n", "nowhere"),
        ("DELETE FROM items;\n", "would lose rows"),
    ],
)
def test_a_faulty_migration_undoes_the_earlier_ones_too(old, next_format, script, said):
    path = old()
    before = dump(path)
    next_format(script)
    with pytest.raises(CpTuiError, match=said):
        Study.open(path)
    assert dump(path) == before


KILLED_AT_A_STATEMENT = """
import os, signal, sys
from pathlib import Path
from cp_tui.study.storage import file

def connect(path, connect=file.connect):
    db = connect(path)
    db.execute("PRAGMA cache_size = 1")  # so that the unfinished work reaches the disk
    db.set_trace_callback(lambda sql: sys.argv[2] in sql and os.kill(os.getpid(), signal.SIGKILL))
    return db

file.connect = connect
file.Study.open(Path(sys.argv[1]))
"""


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
@pytest.mark.parametrize("statement", ["ALTER TABLE new_judgments", "PRAGMA user_version =", "COMMIT"])
def test_a_killed_upgrade_leaves_the_old_format_whole(old, journal, statement):
    path = old()
    query(path, f"PRAGMA journal_mode = {journal}")
    before = dump(path)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_STATEMENT, path, statement], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert len(read_judgments(path, history=True)) == 30
    assert [dump(backup) for backup in backups.listed(path, "before-upgrade")] == [before, before]


OPENS_WHEN_TOLD = """
import sys, sqlite_utils, cp_tui.exports.exporting
print("ready", flush=True)
input()
print(len(cp_tui.read_judgments(sys.argv[1], history=True)))
"""


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_colleagues_who_open_an_old_study_together_upgrade_it_once(old, journal):
    path = old()
    query(path, f"PRAGMA journal_mode = {journal}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    colleagues = [subprocess.Popen([sys.executable, "-c", OPENS_WHEN_TOLD, path], **pipes) for _ in range(6)]
    assert all(colleague.stdout.readline() for colleague in colleagues)
    for colleague in colleagues:
        print(file=colleague.stdin, flush=True)
    assert [colleague.communicate()[0] for colleague in colleagues] == ["30\n"] * 6
    assert len(backups.listed(path, "before-upgrade")) == 1


def test_an_old_study_that_may_only_be_read_is_read_and_left_as_it_is(old):
    path = old()
    query(path, "PRAGMA journal_mode = DELETE")
    path.chmod(0o444)
    before = path.read_bytes()
    run = partial(accounts.run, accounts.OBEYING_MODES, "--study", path)
    assert json.loads(run("status", "--json").stdout)["judgments"] == 27
    assert "You may not write" in run("configure", "--hide-models").stderr
    assert path.read_bytes() == before
    assert not backups.folder(path).exists()


def test_an_upgrade_is_announced_and_doctor_makes_none(cli, old):
    path = old()
    assert "in format 1" in cli.invoke("doctor", "--study", path).stdout
    assert query(path, "PRAGMA user_version") == [(1,)]
    assert "before-upgrade.db" in cli("status", "--study", path).stderr


def test_a_closed_folder_of_backups_does_not_stop_an_upgrade(old, monkeypatch):
    path = old()
    backups.folder(path).mkdir()
    monkeypatch.setattr(os, "access", lambda place, _: place != backups.folder(path))
    Study.open(path).close()
    assert not backups.listed(path) and len(list(path.parent.glob("*before-upgrade.db"))) == 1


@pytest.mark.parametrize(
    ("change", "source"),
    [
        ("", "simulated"),
        ("UPDATE items SET source = 'own sentences' WHERE position % 2;", None),
        ("DROP TRIGGER judgments_are_never_changed; UPDATE judgments SET annotator = '(crowd)' WHERE rowid % 2;", None),
    ],
)
def test_an_old_calibration_keeps_its_claim_only_if_it_had_one_source(cli, old, change, source):
    path = old()
    with closing(sqlite3.connect(path)) as db:
        db.executescript(change)
    assert cli.json("calibrations", "--study", path)["calibrations"][1]["calibrated_on"] == source


def test_a_task_or_a_target_from_another_copy_of_cp_tui_is_named(cli, simulated_study):
    path = simulated_study()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("UPDATE calibrations SET target = 'unanimous'")
        assert "no target 'unanimous'" in cli.invoke("doctor").stdout
        with Study.open(path) as study:
            assert "this cp-tui lacks" in Driven(study, RoundScreen(RoundSitting(study, WORD, "ada"))).press("<enter>")
        db.executescript("UPDATE rounds SET task = 'size'; UPDATE items SET task = 'size'")
    for command in (["status"], ["export", path.with_suffix(".csv")]):
        assert "task 'size'" in cli.refuses(*command)
