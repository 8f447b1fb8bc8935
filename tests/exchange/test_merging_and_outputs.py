import os
import shutil
import threading
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.rounds import models
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support import world as made_up
from tests.support.simulated import judge
from tests.support.world import blanks


def test_a_merge_changes_nothing_on_screen_and_says_what_differs(cli, world, tmp_path):
    made_up.install_model("other", blur=1)
    here, there = world().prepare(blanks(80)), world()
    shutil.copy(here.path, there.path)
    there.prepare(blanks(2, first=99), "--hide-models", models="other").judge(count=60).recalibrate()
    cli("export", tmp_path / "there.jsonl", "--study", there.path)
    said = cli("import", tmp_path / "there.jsonl", "--study", here.path).stderr
    assert all(part in said for part in ("hide models", "2 calibrations", "1 model"))
    assert [row["version"] for row in here.json("calibrations")["calibrations"] if row["active"]] == [1]
    with Study.open(here.path) as study:
        assert [name for name, model in models.current(study, WORD).items() if model.on_screen] == ["oracle"]
        assert [column.name for column in RoundSitting(study, WORD, "ada").next().card.columns] == ["oracle"]


@pytest.mark.parametrize("stranger", [False, True])
def test_a_pseudonymised_copy_never_makes_two_people_of_one(cli, simulated_study, tmp_path, stranger):
    here = simulated_study(20, overlap=2)
    there = shutil.copy(here, tmp_path / "there.db")
    for path, name in ((here, "ada"), (there, "bo" if stranger else "ada")):
        with Study.open(path) as study:
            judge(study, name, 8)
    cli("export", tmp_path / "there.jsonl", "--pseudonymise", "--study", there)
    if stranger:
        assert "counted as two" in cli.refuses("import", tmp_path / "there.jsonl")
    else:
        cli("import", tmp_path / "there.jsonl")
        cli("import", tmp_path / "there.jsonl", "--study", tmp_path / "coded.db")
        cli("export", tmp_path / "here.jsonl")
        cli("import", tmp_path / "here.jsonl", "--study", tmp_path / "coded.db")
        assert len({judgment["annotator"] for judgment in read_judgments(tmp_path / "coded.db")}) == 1
    assert {judgment["annotator"] for judgment in read_judgments(here)} == {"ada"}
    assert cli.json("status")["tasks"][0]["agreement"] is None


def test_someone_who_came_under_a_pseudonym_is_recognised(cli, simulated_study, tmp_path):
    here = simulated_study(5, overlap=2)
    with Study.open(Path(shutil.copy(here, tmp_path / "there.db"))) as study:
        judge(study, "ada", 3)
    cli("export", tmp_path / "there.jsonl", "--pseudonymise", "--study", tmp_path / "there.db")
    assert "under pseudonyms" in cli("import", tmp_path / "there.jsonl").stderr
    with Study.open(here) as study:
        assert len(judge(study, "ada", 5)) == 2


def test_no_output_replaces_a_studys_log(cli, simulated_study, tmp_path):
    (tmp_path / "link.csv").symlink_to(f"{simulated_study()}-wal")
    assert "belongs to the database" in cli.refuses("export", tmp_path / "link.csv")


def test_the_last_file_imported_is_the_one_that_counts(cli, world, write):
    study, text = world(), blanks(1)[0].text
    for word, added in (("w1", 1), ("w2", 1), ("w1", 1), ("w1", 0), ("w2", 1), ("w1", 1)):
        file = write("a.csv", f"text,answer,annotator\n{text},{word},ada\n")
        assert f" {added} judgment" in cli("import", file, "--models", "oracle", "--study", study.path).stdout
        assert [judgment["unaided"] for judgment in read_judgments(study.path)] == [{word: 1}]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["export"], "a.csv"),
        (["export"], "a.jsonl"),
        *((["compare-models", f"--{k}"], "a.x") for k in ("csv", "html", "latex")),
    ],
)
def test_a_labs_own_file_is_kept_and_an_earlier_output_is_not(cli, simulated_study, write, tmp_path, command, name):
    simulated_study()
    file = write(name, "text,answer\nMy only copy ___.,here\n")
    assert "is kept as" in cli(*command, file).stderr
    assert "is kept as" not in cli(*command, file).stderr
    (kept,) = tmp_path.glob("a.kept-*")
    assert "My only copy" in kept.read_text() and "My only copy" not in file.read_text()
    assert "is kept as" not in cli(*command, write(name, "")).stderr


def test_outputs_go_through_links_and_pipes(cli, simulated_study, tmp_path):
    simulated_study()
    (tmp_path / "link.csv").symlink_to(tmp_path / "real.csv")
    cli("export", tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    cli("export", pipe)
    reader.join(30)
    assert pipe.is_fifo() and received == [(tmp_path / "real.csv").read_bytes()]
