"""What a copy says of people and items never harms the study in silence."""

import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge


@pytest.fixture
def study(simulated_study):
    with Study.open(path := simulated_study(40)) as opened:
        for name, count in (("ada", 5), ("ben", 6), ("cy", 7)):
            judge(opened, name, count)
    return path


def answers(path):
    return Counter(row["annotator"] for row in read_judgments(path))


def judge_as(path, name, count=1):
    with Study.open(path) as opened:
        judge(opened, name, count)


@pytest.mark.parametrize(("erased", "spared"), [("ben", {"cy": 7}), ("cy", {"ben": 6})])
def test_erasing_spares_someone_with_whom_a_merge_was_undone(cli, study, erased, spared):
    cli("annotators", "--rename", "cy", "ben")
    cli("restore")
    result = cli.invoke("annotators", "--erase", erased, "--yes")
    assert answers(study) == {"ada": 5, **spared}
    assert result.exit_code == 1 and "-replaced.db: it has them merged with" in result.stderr
    judge_as(study, *spared)


def test_an_erasure_from_a_copy_does_not_come_back_with_a_restore(cli, study, tmp_path):
    cli("backup")
    cli("backup", public := tmp_path / "public.db")
    cli.invoke("annotators", "--erase", "cy", "--yes", "--study", public)
    cli("restore")
    assert "cy" not in answers(public) and answers(study)["cy"] == 7


def test_erasing_reaches_the_backups_from_before_the_study_was_renamed(cli, study):
    backup = Path(cli("backup").stdout.strip())
    cli("annotators", "--erase", "cy", "--yes", "--study", study.rename(study.with_name("final.db")))
    assert answers(backup) == {"ada": 5, "ben": 6}


def test_erasing_again_reaches_a_copy_that_knows_only_a_former_name(cli, study, tmp_path):
    (away := tmp_path / "away").mkdir()
    early = Path(shutil.copy(cli("backup").stdout.strip(), away / "early.db"))
    cli("annotators", "--rename", "cy", "cyril")
    cli("annotators", "--erase", "cyril", "--yes")
    early = early.rename(study.with_name("early.db"))
    cli("annotators", "--erase", "cyril", "--yes")
    assert answers(early) == {"ada": 5, "ben": 6}


def test_two_reports_never_share_a_file(cli, study, tmp_path):
    assert "same file" in cli.refuses("compare-models", "--html", tmp_path / "out", "--csv", tmp_path / "out")


def test_someone_who_was_renamed_in_a_copy_goes_on_under_either_name(cli, study, tmp_path):
    cli("backup", copy := tmp_path / "copy.db")
    cli("annotators", "--rename", "ben", "benjamin", "--study", copy)
    judge_as(copy, "benjamin", 2)
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    cli("import", export)
    for name in ("ben", "benjamin"):
        judge_as(study, name)
    assert answers(study) == {"ada": 5, "ben": 10, "cy": 7}


def test_a_restore_counts_the_later_answers_and_its_commands_take_them_in(cli, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("annotators", "--rename", "cy", "ben")
    judge_as(study, "ada", 3)
    said = cli("restore").stderr
    assert "only that file has: 3." in said
    for command in said.split("`")[1::2]:
        cli(*shlex.split(command)[1:])
    judge_as(study, "cy")
    assert answers(study) == {"ada": 8, "ben": 6, "cy": 8}


def test_a_merge_says_what_no_longer_counts(cli, study, tmp_path):
    cli("backup", copy := tmp_path / "copy.db")
    cli("annotators", "--exclude", "ben", "--study", copy)
    cli("retire", "--round", 1, "--unjudged", "--study", copy)
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    said = cli("import", export).stderr
    assert "Excluded, as in the copy: ben." in said and "Items retired, as in the copy: " in said
