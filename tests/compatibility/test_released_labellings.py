"""A labelling that was begun with a release opens whole, keeps its certificate, and goes on to the end."""

import shutil

import pytest

import cp_tui
from cp_tui.study.storage.file import Study
from tests.compatibility import corrections, surface
from tests.compatibility.releases import RELEASES, WAYS, differences
from tests.support import tickets, treebank

RELEASE = RELEASES["0.2.0"]
RECORDED = RELEASE.recorded["labellings"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", RECORDED)
def test_it_comes_back_whole_with_its_certificate(cli, tmp_path, name, way):
    study = RELEASE.bring_back(cli, way, name, name, tmp_path)
    assert bool(RECORDED[name]["status"]["labelling"]["certificate"]) == name.endswith("-finished")
    assert not differences(*corrections.of_a_labelling(RECORDED[name], surface.of_labelling(study)))
    RELEASE.assert_same_exports(cli, study, name, tmp_path)


@pytest.mark.parametrize("way", ["opened", "imported"])
@pytest.mark.parametrize("name", RECORDED)
def test_it_takes_its_own_file_again_and_ends_within_its_bound(cli, write, tmp_path, name, way):
    study, is_table = ("--study", RELEASE.bring_back(cli, way, name, name, tmp_path)), name.startswith("table")
    file = RELEASE.unpack("tickets.csv" if is_table else "corpus.conllu", tmp_path)
    labels = ("--labels", write("labels.txt", tickets.LABELS)) if is_table else ()
    assert "has this corpus already" in cli("label", file, *labels, *study).stderr
    cli("simulate", file, *study)

    state, out = cli.json("status", *study)["labelling"], file.with_stem("out")
    cli("export", "--labelled", out, *study)
    if is_table:
        wrong = sum(row[2] != row[3] for row in tickets.read(out)[1:])
    else:
        wrong = sum(map(str.__ne__, treebank.column(file), treebank.column(out)))
    assert wrong <= state["certificate"]["most_wrong"] == state["units"] // 10
    history = cp_tui.read_judgments(study[1], history=True)
    earlier = [row for row in history if row["annotator"] != "(simulated)"]
    assert [row["created_at"] for row in earlier] == [row["created_at"] for row in RECORDED[name]["read_judgments"]]


def test_an_answer_that_the_release_could_not_save_goes_in(cli, home, tmp_path):
    shutil.copytree(RELEASE.folder / "unsaved", home / "unsaved")
    with Study.open(path := RELEASE.unpack("table-unfinished.db", tmp_path)) as study:
        treebank.sit(study, "simulated-2")
    (saved,) = (row for row in cp_tui.read_judgments(path) if row["seconds"] == 1.25)
    assert saved["ticked"] == [dict(tickets.rows())[saved["text"]]] and not list((home / "unsaved").iterdir())
