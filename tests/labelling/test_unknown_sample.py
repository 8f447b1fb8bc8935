"""No model has seen the sample that tests it, and no backup gives a luckier one."""

import hashlib
import shutil

import pytest

from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.treebank import sit, true_tag, work

REAL_GENERATOR = corpus.new_random_value


def freeze_of(path):
    with Study.open(path) as study:
        return LabellingState(study).freeze


def first_draws(path, count=40):
    """The rule that the manual gives to a referee, on all of the rows."""
    freeze = freeze_of(path)
    units = freeze.suggestions.units
    stream = hashlib.shake_256(freeze.seed.encode()).digest(8 * len(units))
    in_order = sorted(units, key=lambda unit: stream[8 * unit : 8 * unit + 8])
    in_pool = [unit for unit in in_order if unit in units[: freeze.pool]]
    assert set(in_pool[: len(freeze.sample)]) == freeze.sampled_units
    return set(in_order[:count])


@pytest.mark.parametrize("seed", [[], ["--seed", 3]])
def test_a_second_study_of_a_file_does_not_redraw_the_sample_that_its_model_learned(cli, table, tmp_path, seed):
    old, new = tmp_path / "old.db", tmp_path / "new.db"
    cli("simulate", file := table(*seed, "--no-tune", "--study", old), "--study", old)
    cli("label", file, "--models", old, "--error", "8%", "--no-tune", *seed, "--study", new)
    cli("simulate", file, "--study", new)
    assert len(first_draws(old) & first_draws(new)) < 15  # Chance gives 4 or 5 of the 40.


def test_by_default_the_system_draws_it_and_only_its_own_seed_is_printed(cli, label, status, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "new_random_value", REAL_GENERATOR)
    seeds = set()
    for path in (tmp_path / "one.db", tmp_path / "other.db"):
        file = label("--error", "10%", "--study", path, sentences=60)
        with Study.open(path) as study:
            work(sit(study, "ada"), until="sampling")
            hidden = {corpus.require(study).random_value, study.settings.secret}
        seeds.add(seed := freeze_of(path).seed)
        assert seed not in str(status("--study", path))
        cli("simulate", file, "--study", path)
        printed = str(status("--study", path)) + cli("configure", "--study", path).output
        assert f"{seed}, was drawn at random" in printed
        assert len(hidden) == 2 and not any(value in printed for value in hidden)
    assert len(seeds) == 2


def test_a_chosen_seed_repeats_a_study_and_is_named(cli, label, status, tmp_path):
    for name, seed in (("one", 1), ("same", 1), ("other", 2)):
        study = ("--study", tmp_path / name)
        cli("simulate", label("--error", "10%", "--seed", seed, *study, sentences=60), *study)
    assert first_draws(tmp_path / "one") == first_draws(tmp_path / "same") != first_draws(tmp_path / "other")
    assert "follows from --seed 2" in status(*study)["certificate"]["text"]


def test_a_copy_from_before_the_freeze_draws_the_same_sample(cli, label, home, tmp_path):
    file = label("--error", "10%", sentences=60)
    cli("backup", copy := tmp_path / "copy.db")
    for path in (copy, home / "study.db"):
        cli("simulate", file, "--study", path)
    assert freeze_of(copy).sampled_units == freeze_of(home / "study.db").sampled_units


@pytest.fixture
def finish(home):
    def answer_all(until="finished", path=home / "study.db", **how):
        with Study.open(path) as study:
            return work(sit(study, "ada"), until, **how)

    return answer_all


@pytest.mark.parametrize("fate", ["replaced", "deleted", "restored elsewhere"])
def test_a_restore_still_counts_the_later_attempt(cli, label, finish, status, home, tmp_path, fate):
    file, path = label("--error", "10%", sentences=100), home / "study.db"
    finish()
    cli("label", file, "--again")
    (first,) = backups.listed(path)
    finish()
    assert status()["certificate"]["confidence"] == 0.9
    if fate == "deleted":
        cli("backup")
        path.unlink()
    study = ("--study", tmp_path / "new.db" if fate == "restored elsewhere" else path)
    for _ in range(2):
        said = cli("restore", first, *study).stderr
        found = status(*study)["certificate"]
        assert (found["confidence"], found["attempts"], "confidence is 90%" in " ".join(said.split())) == (0.9, 2, True)
        assert "only attempt" not in found["text"]


def test_a_backup_from_before_the_freeze_goes_on_with_that_freeze(cli, label, finish, status, home, tmp_path):
    label("--error", "10%", sentences=100)
    finish(most=20)
    cli("backup", early := tmp_path / "early.db")
    finish("sampling")
    finish("checking", answer=lambda draft: "X" if draft.unit % 3 == 0 else true_tag(draft))
    with Study.open(home / "study.db") as study:
        before = LabellingState(study)
    cli("restore", early)
    assert freeze_of(home / "study.db") == before.freeze
    finish()
    found = status()["certificate"]
    assert (found["confidence"], found["after_cut"]) == (0.95, before.freeze.pool - before.standing.cut)
    assert found["after_cut"] > 0 and "not moved later" in found["text"]


def test_a_sample_for_another_bound_counts_and_is_not_drawn_again(cli, label, finish, status, home, tmp_path):
    file = label("--error", "8%", sentences=100)
    cli("backup", early := tmp_path / "early.db")
    cli("label", file, "--error", "10%")
    finish()
    seen = freeze_of(home / "study.db").seed
    cli("restore", early)
    finish()
    assert (status()["error"], status()["certificate"]["confidence"]) == (0.08, 0.9)
    assert freeze_of(home / "study.db").seed != seen


@pytest.mark.parametrize(
    ("attempts", "then", "confidence"),
    [(1, "people", 0.95), (1, "simulate", 0.95), (2, "people", 0.95), (2, "simulate", 0.9)],
)
def test_a_simulation_that_was_undone_counts_only_against_another(
    cli, label, finish, status, tmp_path, attempts, then, confidence
):
    file = label("--error", "10%", sentences=100)
    cli("backup", early := tmp_path / "early.db")
    cli("simulate", file)
    if attempts == 2:
        cli("label", file, "--again")
        cli("simulate", file)
    cli("restore", early)
    assert status()["stage"] == "learning"
    finish() if then == "people" else cli("simulate", file)
    assert status()["certificate"]["confidence"] == confidence


def test_another_study_that_once_had_the_name_is_no_attempt(cli, label, finish, status, home, tmp_path):
    label("--error", "10%", sentences=100)
    finish()
    label("--error", "10%", "--study", other := tmp_path / "other.db", sentences=100)
    finish(path=other)
    cli("restore", shutil.copy(other, tmp_path / "copy.db"))
    assert status()["certificate"]["attempts"] == 1
