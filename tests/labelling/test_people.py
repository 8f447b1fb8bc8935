"""Several people in one labelling: review, and excluding, renaming and erasing a labeller."""

import pytest

from cp_tui import CpTuiError, read_judgments
from cp_tui.annotation.answers import FLAGGED
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.review import ReviewScreen
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.treebank import column, givers, save, sit, true_tag, work


def state(cli):
    return cli.json("status")["labelling"]


def worked(home, name, **how):
    with Study.open(home / "study.db") as study:
        asked = work(sitting := sit(study, name), **how)
        sitting.close()
    return {draft.unit for draft in asked}


def test_an_excluded_labellers_words_are_asked_of_a_colleague(cli, label, home):
    label()
    careless = worked(home, "ada", most=10, answer=lambda _: "X")
    cli("annotators", "--exclude", "ada")
    with Study.open(home / "study.db") as study:
        assert waiting.progress(study).asked == 50
    assert worked(home, "bo", most=60) >= careless
    with pytest.raises(CpTuiError, match="has ended"):
        worked(home, "ada", most=1)
    assert [each["name"] for each in state(cli)["annotators"]] == ["bo"]


def test_an_erased_labeller_leaves_no_byte_and_their_words_are_asked_again(cli, label, home):
    label("--error", "10%")
    theirs = worked(home, "zebulon", most=10)
    worked(home, "bo")
    cli("backup")
    assert state(cli)["certified"]
    cli("annotators", "--erase", "zebulon", "--yes")
    assert not [file for file in home.rglob("*") if file.is_file() and b"zebulon" in file.read_bytes()]
    assert (state(cli)["certified"], state(cli)["remaining"]) == (False, 10)
    assert worked(home, "bo") == theirs and state(cli)["certified"]


def test_a_renamed_labeller_keeps_their_answers_and_can_change_them(cli, label, home):
    label()
    first = worked(home, "aad", most=3)
    worked(home, "ada", most=2)
    cli("annotators", "--rename", "aad", "ada")
    assert [(each["name"], each["labelled"]) for each in state(cli)["annotators"]] == [("ada", 5)]
    with Study.open(home / "study.db") as study:
        sitting = sit(study, "aad")
        assert {sitting.revisit(back).unit for back in (3, 4, 5)} == first and sitting.next().unit not in first


@pytest.fixture
def disputed(cli, label, home, tmp_path):
    """A study in which two people differ on two words, and one of them has flagged a third."""
    label()
    cli("backup", copy := tmp_path / "copy.db")
    with Study.open(home / "study.db") as study:
        sitting = sit(study, "ada")
        units = [draft.unit for draft in work(sitting, most=2, answer=lambda _: "X")]
        sitting.save(flagged := sitting.next(), FLAGGED)
    with Study.open(copy) as study:
        work(sit(study, "bo"), most=2, answer=lambda _: "SYM")
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    cli("import", export)
    return [*units, flagged.unit]


def test_review_settles_conflicts_and_flags_and_keeps_every_opinion(cli, disputed, home, tmp_path):
    assert (state(cli)["conflicts"], state(cli)["to_review"]) == (2, 3)
    with Study.open(home / "study.db") as study:
        app = Driven(study, ReviewScreen(CorpusReview(study, corpus.require(study), "lead")))
        digit = next(line[1] for line in app.text.splitlines() if "yes: ada" in line)
        assert "Annotators disagree" in app.text and "yes: bo" in app.text
        assert "Settled: X" in app.press(digit) and "Flagged" in app.press("s")
        assert "1 word left unsettled" in app.press("tnoun<enter>")
    assert [state(cli)[name] for name in ("conflicts", "to_review", "reviewed")] == [1, 1, 2]
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert [(column(out)[unit], givers(out)[unit]) for unit in disputed] == [
        (tag, "person") for tag in ("X", "SYM", "NOUN")
    ]
    assert len(read_judgments(home / "study.db", history=True)) == 5 + 2


def test_an_answer_that_contradicts_a_review_reopens_it_and_does_not_replace_it(cli, disputed, home):
    with Study.open(home / "study.db") as study:
        review = CorpusReview(study, corpus.require(study), "lead")
        save(review, review.next(), "NOUN")
        sitting = sit(study, "bo")
        save(sitting, sitting.revisit(2), "VERB")
        settled = LabellingState(study).settled[disputed[0]]
    assert (settled.answer.text(), settled.disputed, state(cli)["conflicts"]) == ("NOUN", True, 2)


def test_the_stored_queue_always_agrees_with_the_steps_and_opinions(cli, label, home):
    label("--error", "5%", sentences=40)
    with Study.open(home / "study.db") as study:
        sitting, stages = sit(study, "ada"), set()
        for turn in range(1_000):
            work(sitting, most=1, answer=lambda draft, turn=turn: true_tag(draft) if turn % 7 else None)
            if turn % 5 == 4:
                save(sitting, sitting.revisit(1 + turn % 4), [None, "X", "NOUN"][turn % 3])
            assert waiting.progress(study) == (derived := LabellingState(study).progress)
            if stages.add(derived.stage) or derived.stage == "finished":
                break
    assert stages == {"learning", "sampling", "checking", "finished"}


def test_changing_sampled_answers_puts_the_new_work_in_the_queue(label, home):
    label("--error", "10%")
    with Study.open(home / "study.db") as study:
        asked = work(sitting := sit(study, "ada"))
        for draft in [sitting.revisit(back) for back in range(1, len(asked))]:
            if draft.stage == "sampling":
                save(sitting, draft, "SYM" if true_tag(draft) == "X" else "X")
        assert waiting.progress(study) == LabellingState(study).progress and sitting.next().stage == "checking"


def test_label_backs_up_a_study_that_has_answers(cli, label, simulated_study, home):
    with Study.open(path := simulated_study()) as study:
        judge(study, "ada", 3)
    file = label()
    assert len(backups.listed(path, "before-change")) == 1
    cli("label", file, "--error", "5%")
    assert len(backups.listed(path, "before-change")) == 2
