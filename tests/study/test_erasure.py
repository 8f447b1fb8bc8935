"""Someone who withdraws is gone from every byte, and stays gone."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cp_tui import CpTuiError, read_judgments
from cp_tui.study.people import names
from cp_tui.study.people.roster import unguarded
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge
from tests.support.world import blanks

FORMATS = Path(__file__).parent.parent / "data" / "formats"


def holding(folder, *words):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if any(word.lower().encode() in file.read_bytes().lower() for word in words)]


def taken_away(cli, tmp_path):
    """A backup in a place that cp-tui does not know."""
    (tmp_path / "away").mkdir()
    return Path(shutil.copy(cli("backup").stdout.strip(), tmp_path / "away" / "outside.db"))


def type_a_secret(draft, _):
    draft.ticked, draft.typed = {draft.card.item.candidates[0]}, ["xylophonist"]


@pytest.fixture
def study(cli, simulated_study, tmp_path):
    with Study.open(path := simulated_study(80)) as opened:
        judge(opened, "ada", 40)
        cli("recalibrate")
        judge(opened, "Zebulon", 39, answer=type_a_secret)
        opened.insert(
            "tail_scores",
            [
                {"item": each.item, "model": "bert", "label": "xylophonist"}
                for each in judge(opened, "Zebulon", 1, answer=type_a_secret)
            ],
        )
    cli("recalibrate")
    cli("backup")
    cli("restore")
    for name, flags in (("old.jsonl", []), ("coded.jsonl", ["--pseudonymise"])):
        cli("export", tmp_path / name, *flags)
    cli("annotators", "--rename", "zebulon", "Zacchaeus")
    return path


def test_no_byte_is_left_and_nothing_comes_back(cli, study, home, tmp_path):
    others = [row for row in read_judgments(study) if row["annotator"] == "ada"]
    assert len(holding(home, "zebulon")) > 3
    outside = taken_away(cli, tmp_path)
    printed = cli("annotators", "--erase", "zacchaeus", "--yes").stdout
    assert "their answers, by number: 3." in printed and "Out of reach: exports" in printed
    for copy in ("old.jsonl", "coded.jsonl"):
        assert "Left out 40 answers" in cli("import", tmp_path / copy).stderr
    assert "Left out 40 answers" in cli("restore", outside).stderr
    assert "Added 0 items and 0 judgments" in cli("import", tmp_path / "old.jsonl").stdout
    assert holding(home, "zebulon", "zacchaeus", "xylophonist") == []
    assert read_judgments(study, history=True) == others
    assert [(row["version"], row["active"]) for row in cli.json("calibrations")["calibrations"]] == [
        (1, False),
        (2, True),
    ]
    with Study.open(study) as opened:
        assert len(judge(opened, "carol", 99)) == 40
        with pytest.raises(CpTuiError, match="was erased"):
            judge(opened, "ZEBULON", 1)


def test_it_asks_first_waits_for_everyone_and_names_what_it_could_not_clean(cli, study):
    assert cli.invoke("annotators", "--erase", "Zacchaeus", input="n\n").exit_code == 1
    assert "Nobody in the study or its backups" in cli.refuses("annotators", "--erase", "Zed", "--yes")
    with Study.open(study):
        assert "Ask everyone to quit" in cli.refuses("annotators", "--erase", "Zacchaeus", "--yes")
    assert len(read_judgments(study)) == 80
    (broken := backups.listed(study)[0]).write_bytes(b"Zebulon" * 999)
    result = cli.invoke("annotators", "--erase", "Zacchaeus", input="y\n")
    assert result.exit_code == 1 and broken.name in result.stderr and len(read_judgments(study)) == 40


def test_a_backup_of_the_first_format_is_cleaned_and_keeps_its_format(cli, home):
    home.mkdir()
    (path := home / "study.db").write_bytes(gzip.decompress((FORMATS / "1.db.gz").read_bytes()))
    name = read_judgments(path)[0]["annotator"]
    cli("annotators", "--erase", name, "--yes")
    (backup,) = backups.listed(path, "before-upgrade")
    assert backup.read_bytes()[60:64] == b"\0\0\0\1"
    left = read_judgments(shutil.copy(backup, home.parent / "copy.db"), history=True)
    assert left == read_judgments(path, history=True) and name not in {row["annotator"] for row in left}


def test_a_file_of_answers_does_not_bring_them_back(cli, world, write):
    study, (blank,) = world().prepare(blanks(1)), blanks(1)
    answers = (
        "import",
        write("a.csv", f"text,answer,annotator\n{blank.text},w1,Ann\n{blank.text},w2,ANN\n{blank.text},w3,Bo\n"),
        "--study",
        study.path,
    )
    assert "from 2 people" in cli(*answers).stderr
    cli("annotators", "--erase", "ann", "--yes", "--study", study.path)
    assert "erased from this study, and left out: 2" in cli(*answers).stderr
    assert [row["annotator"] for row in read_judgments(study.path)] == ["Bo"]


def test_a_restore_erases_them_again_under_their_pseudonym_too(cli, study, tmp_path):
    with Study.open(study) as opened:
        code = names.pseudonym(opened.settings.secret, "Zacchaeus")
    outside = taken_away(cli, tmp_path)
    with closing(sqlite3.connect(outside)) as db, db, unguarded(db):
        db.execute("DELETE FROM aliases")
        for table, column in names.columns(db):
            db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = 'Zacchaeus'", [code])
    cli("annotators", "--erase", "Zacchaeus", "--yes")
    cli("restore", outside)
    assert {row["annotator"] for row in read_judgments(study, history=True)} == {"ada"}
