"""A study that version 0.2 made from a file can be finished, although that file is read otherwise today."""

import pytest

from cp_tui.study.storage.file import Study
from tests.compatibility.releases import RELEASES
from tests.support.treebank import sit, work

RELEASE = RELEASES["0.2.0"]


@pytest.mark.parametrize("name", sorted(file.stem for file in (RELEASE.folder / "misread").iterdir()))
def test_it_keeps_its_own_texts_and_labels_to_the_end(cli, tmp_path, name):
    with Study.open(path := RELEASE.unpack(f"misread/{name}", tmp_path)) as study:
        work(sit(study, "ada"), answer=lambda draft: draft.candidates[0])
    state = cli.json("status", "--study", path)["labelling"]
    assert state["certified"] and state["judged"] >= state["units"] - state["certificate"]["most_wrong"]
    cli("export", "--labelled", out := tmp_path / state["output"], "--study", path)
    assert out.read_text().count("person") == state["judged"]
