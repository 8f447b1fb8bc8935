"""What keeps a certificate honest: a cut that never moves later, a tested learner, and every attempt on record."""

import pytest

from cp_tui.study.labelling.progress import LabellingState
from tests.support import treebank
from tests.support.treebank import Guesser, save, sit, true_tag, work


def careless(draft):
    return "SYM" if true_tag(draft) == "X" else "X"


@pytest.fixture
def cut_early(label, opened):
    """A study whose sample the careless `bo` answered, so that much is left to check."""
    label("--error", "10%", sentences=60)
    work(sitting := sit(study := opened(), "ada"), until="sampling")
    sitting.close()
    sampled = work(sitting := sit(study, "bo"), until="checking", answer=careless)
    sitting.close()
    assert sitting.progress.asked > 200
    return study, sitting, sampled


def mend(sitting, sampled):
    for back in range(1, len(sampled) + 1):
        save(sitting, draft := sitting.revisit(back), true_tag(draft))


def test_changed_answers_do_not_move_the_cut_later(cut_early, status):
    study, sitting, sampled = cut_early
    left = status()["remaining"]
    mend(sitting, sampled)
    assert status()["remaining"] == left
    work(sitting)
    assert "it was not moved later" in status()["certificate"]["text"]


@pytest.mark.parametrize("way", [["--exclude", "bo"], ["--erase", "bo", "--yes"]])
def test_nor_does_being_rid_of_the_annotator_until_a_new_attempt(cli, cut_early, opened, status, tmp_path, way):
    study, _, _ = cut_early
    left, first = status()["remaining"], LabellingState(study).freeze
    study.close()
    cli("annotators", *way)
    work(sitting := sit(study := opened(), "ada"), until="checking")
    assert status()["remaining"] == left

    assert "confidence is 90%" in cli("label", tmp_path / "corpus.conllu", "--again").stderr
    assert "no new one is needed" in cli("label", tmp_path / "corpus.conllu", "--again").stderr
    assert len(work(sitting)) < left / 2 and LabellingState(study).freeze.sampled_units != first.sampled_units
    done = status()["certificate"]
    assert (done["confidence"], done["attempts"]) == (0.9, 2) and done["text"].startswith("With probability 90%")
    assert f"a sample of {len(first.sample)} for 10% with one opinion (not used)" in done["text"]


def test_what_the_model_learned_from_an_excluded_person_is_not_exported(cli, cut_early, tmp_path):
    study, _, _ = cut_early
    theirs = [unit for unit, each in LabellingState(study).settled.items() if each.by.annotator == "ada"]
    cli("annotators", "--exclude", "ada")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    tags = treebank.column(out)
    assert {tags[unit] for unit in theirs} == {"_"} and tags.count("_") < len(tags) / 2


def test_a_copy_with_a_looser_bound_changes_nothing_and_counts_as_an_attempt(cli, label, opened, status, tmp_path):
    file = label("--error", "5%", sentences=100)
    cli("backup", copy := tmp_path / "copy.db")
    cli("label", file, "--error", "10%", "--study", copy)
    work(sit(opened(copy), "bo"))
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    assert "This study keeps a bound of 5%" in " ".join(cli("import", export).stderr.split())
    assert (status()["error"], status()["certified"]) == (0.05, False)
    work(sit(opened(), "ada"))
    assert [status()["certificate"][name] for name in ("most_wrong", "confidence")] == [50, 0.9]


def test_a_model_that_is_sure_and_wrong_is_not_frozen_untested(label, opened, status, monkeypatch):
    real = Guesser._row
    monkeypatch.setattr(Guesser, "_row", lambda *given: 2 * real(*given)[[*range(1, 17), 0]])
    label("--error", "10%", content=treebank.text(200).replace("aa", "ab"))
    work(sit(study := opened(), "ada"))
    assert LabellingState(study).batches[0].kind == "random" and status()["judged"] < 1_000
    assert status()["certificate"]["sampled_errors"] < status()["certificate"]["sample"] / 4


def test_two_names_of_one_person_keep_the_earlier_answer(cli, label, opened, tmp_path):
    label("--pilot", 2, "--overlap", 2)
    for name, tag in (("aad", "X"), ("ada", "SYM")):
        work(sitting := sit(opened(), name), answer=lambda _, tag=tag: tag, most=2)
        sitting.close()
    cli("annotators", "--rename", "aad", "ada")
    settled = LabellingState(study := opened()).settled.values()
    assert [(each.answer.text(), each.needs) for each in settled] == [("X", 1)] * 2
    assert sit(study, "ada").revisit(1).earlier.text() == "X"


def test_skipping_everything_certifies_nothing(cli, label, opened, status):
    label("--error", "10%", sentences=20)
    work(sit(opened(), "ada"), answer=lambda _: None)
    printed = " ".join(cli("status").stdout.split())
    assert not status()["certified"] and "Certified" not in printed and "at most" not in printed
    assert (
        f"missed through {status()['certificate']['skipped']} skips" in printed and "No bound can be given" in printed
    )


def test_one_opinion_is_said_to_be_unchecked_and_suggestions_are_counted(label, opened, status):
    label("--error", "10%", "--suggest", sentences=60)
    sighted = sum(draft.stage != "sampling" for draft in work(sit(opened(), "ada")))
    text = status()["certificate"]["text"]
    assert "Those tags were not checked" in text and f"for {sighted} words (none of them in the sample)" in text


def test_where_there_is_no_study_the_advice_covers_a_killed_label(cli):
    assert "If `cp-tui label`" in cli.refuses("status")
