"""What a merge of two names or two copies shows about answers that looked independent."""

import shutil

import pytest

from cp_tui import read_judgments
from cp_tui.annotation.answers import SeveralLabels
from cp_tui.study.judgments import exposures, work
from cp_tui.study.judgments.record import item_of
from cp_tui.study.labelling import corpus, opinions
from cp_tui.study.rounds import reviews
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support import treebank
from tests.support.simulated import judge


def take_in(cli, copy, tmp_path):
    cli("export", tmp_path / "copy.jsonl", "--study", copy)
    return cli("import", tmp_path / "copy.jsonl")


def bring_together(cli, how, copy, tmp_path):
    if how == "import":
        take_in(cli, copy, tmp_path)
    else:
        cli("annotators", "--rename", "erin2", "erin")


def answered(path):
    with Study.open(path) as study:
        return {person.name: person.judgments for person in work.everyone(study)}


@pytest.mark.parametrize("how", ["import", "rename"])
@pytest.mark.parametrize(("saw_first", "counted"), [(True, 0), (False, 3)])
def test_a_rounds_answer_counts_only_if_it_came_before_the_sight(
    cli, simulated_study, tmp_path, how, saw_first, counted
):
    path = simulated_study(3, overlap=2)
    with Study.open(path) as study:
        judge(study, "zoe", 3)
        items = study.column("SELECT uid FROM items")
    copy = shutil.copy(path, tmp_path / "copy.db")

    def see():
        with Study.open(path) as study:
            exposures.record(study, "erin", items, exposures.COLLEAGUES)

    def answer():
        with Study.open(copy if how == "import" else path) as study:
            judge(study, "erin" if how == "import" else "erin2", 3)

    for step in (see, answer) if saw_first else (answer, see):
        step()
    bring_together(cli, how, copy, tmp_path)
    assert answered(path) == {"erin": counted, "zoe": 3}
    assert len(read_judgments(path)) == 3 + counted
    with Study.open(path) as study:
        assert study.value("SELECT count(*) FROM judgments") == 6


@pytest.mark.parametrize("how", ["import", "rename"])
def test_an_opinion_given_after_a_review_elsewhere_is_no_second_opinion(cli, label, home, tmp_path, how):
    label("--overlap", "2")
    path = home / "study.db"

    def answer(file, name):
        with Study.open(file) as study:
            sitting = treebank.sit(study, name)
            asked = treebank.work(sitting, most=10)
            sitting.close()
        return [draft.unit for draft in asked]

    answer(path, "zoe")
    copy = shutil.copy(path, tmp_path / "copy.db")
    with Study.open(path) as study:
        even_units = range(0, corpus.require(study).units, 2)
        exposures.record(study, "erin", map(item_of, even_units), exposures.COLLEAGUES)
    units = answer(copy, "erin") if how == "import" else answer(path, "erin2")
    bring_together(cli, how, copy, tmp_path)
    with Study.open(path) as study:
        given = opinions.by_unit(study)
    counted = {unit for unit, history in given.items() for each in history if each.annotator == "erin"}
    assert counted == {unit for unit in units if unit % 2} and 0 < len(counted) < len(units)


def test_names_that_only_a_copy_has_merged_are_pointed_out(cli, simulated_study, tmp_path):
    path = simulated_study(3, overlap=2)
    with Study.open(path) as study:
        judge(study, "alice", 2)
        judge(study, "alicetwo", 3)
    copy = shutil.copy(path, tmp_path / "copy.db")
    cli("annotators", "--rename", "alicetwo", "alice", "--study", copy)
    assert "annotators --rename alicetwo alice" in take_in(cli, copy, tmp_path).output
    assert answered(path) == {"alice": 2, "alicetwo": 3}
    cli("annotators", "--rename", "alicetwo", "alice")
    assert answered(path) == answered(copy) == {"alice": 3}


def test_a_review_that_chose_only_an_erased_persons_word_is_reopened(cli, simulated_study):
    def typing(word):
        def answer(draft, _):
            draft.ticked, draft.typed = {"word1"}, [word]

        return answer

    path = simulated_study(1, overlap=2)
    with Study.open(path) as study:
        judge(study, "zoe", 1, answer=typing("wombat"))
        judge(study, "erin", 1, answer=typing("numbat"))
        review = reviews.RoundReview(study, WORD, "carol")
        review.save(review.reopen(review.entries()[0]), SeveralLabels(["wombat"]))
    cli("annotators", "--erase", "zoe", "--yes")
    with Study.open(path) as study:
        assert study.column("SELECT annotator FROM judgments") == ["erin"]
