"""A stored threshold rests on every judged item that it may, and no figure tests one on its own items."""

from fractions import Fraction

import pytest

import cp_tui
from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds import calibrations, items, models, training_items
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import TASKS, WORD
from cp_tui.text.query import Query
from tests.support import true_coverage
from tests.support.claims import HOLDS, ITEMS, WASTES
from tests.support.world import blank_in, blanks, fresh_blanks, install_model, say_then_tick

LEVEL = Fraction(9, 10)


def stored_items(path):
    with Study.open(path) as study:
        return items.of_task(study, WORD)


def behind_the_latest(path):
    """The uids of the items behind each model's threshold."""
    with Study.open(path) as study:
        version = calibrations.versions(study)[-1]
        listed = calibrations.items_used(study, version)
        return {
            name: {listed[number] for number in calibrations.stored_scores(study, version, model.uid).per_score["item"]}
            for name, model in models.current(study, WORD).items()
        }


def learned_from(path):
    with Study.open(path) as study:
        return set(models.current(study, WORD)["adapter"].learned_from)


def train(study):
    return study.cli("train", "adapter", "--study", study.path)


def test_the_threshold_rests_on_both_halves_and_the_figures_on_the_split(world):
    study = world().prepare(blanks(59)).judge()
    result = study.recalibrate("original")
    scores = {"calibration": [], "test": []}
    for item in stored_items(study.path):
        scores[item.role].append(blank_in(item.query.text).scores[item.original])
    with Study.open(study.path) as opened:
        (stored,) = calibrations.active(opened, WORD).models.values()
    assert stored.by_level[LEVEL] == sorted(scores["calibration"] + scores["test"])[53]
    assert result["calibration_items"] == stored.items == 59 == result["split_calibration_items"] + result["test_items"]
    of_the_split = sorted(scores["calibration"])[-(-(len(scores["calibration"]) + 1) * 9 // 10) - 1]
    after = result["rows"][0]["after"]
    assert after["threshold"] == of_the_split != stored.by_level[LEVEL]
    assert after["coverage"] == pytest.approx(sum(s <= of_the_split for s in scores["test"]) / result["test_items"])


def test_before_is_the_earlier_calibration_without_its_held_out_items(world):
    study = world().prepare(blanks(200)).judge(count=59)
    first = study.recalibrate("original")["rows"][0]["after"]
    assert study.recalibrate("acceptable")["rows"][0]["before"]["threshold"] == first["threshold"]
    second = study.recalibrate("acceptable")["rows"][0]["after"]
    row = study.judge().recalibrate("acceptable")["rows"][0]
    assert row["before"]["threshold"] == second["threshold"] != row["after"]["threshold"]


def test_items_that_set_the_grades_stay_out_of_the_threshold(world):
    study = world().prepare(blanks(120)).judge()
    result = study.json("recalibrate", "--group", "difficulty")
    calibrating = {item.uid for item in stored_items(study.path) if item.role == "calibration"}
    assert behind_the_latest(study.path) == {"oracle": calibrating} and result["calibration_items"] == len(calibrating)


@pytest.mark.parametrize("role", ["calibration", "test"])
def test_nine_items_of_either_role_make_a_calibration(cli, world, role):
    every = world().prepare(blanks(40))
    chosen = [blank_in(item.query.text) for item in stored_items(every.path) if item.role == role][:9]
    study = world().prepare(chosen).judge(count=8)
    assert "30 are enough" in cli.refuses("recalibrate", "--study", study.path)
    assert study.judge().recalibrate()["calibration_items"] == 9
    cli("recalibrate", "--study", study.path)
    assert all(0 < len(found) < 40 for found in study.sets(fresh_blanks(count=3), "acceptable"))


@pytest.mark.parametrize("mending", ["--exclude", "--erase"])
def test_someone_who_judged_only_held_out_items_takes_the_calibration_with_them(cli, world, mending):
    chosen = [blank_in(item.query.text) for item in stored_items(world().prepare(blanks(20, 500)).path)]
    roles = [item.role for item in stored_items(world().prepare(chosen).path)]
    study = world().prepare(blanks(30)).judge(name="ada").prepare([chosen[roles.index("test")]]).judge(name="cy")
    assert study.recalibrate()["version"] == 2
    cli("annotators", mending, "cy", "--study", study.path, *(["--yes"] if mending == "--erase" else []))
    assert [row["version"] for row in study.json("calibrations")["calibrations"] if row["active"]] == [1]


def test_an_adapter_is_never_calibrated_or_tested_on_what_it_learned(cli, world, tmp_path):
    study = world().prepare(blanks(150)).judge(count=100)
    judged = {judgment["item"] for judgment in cp_tui.read_judgments(study.path)}
    train(study)
    learned, every = learned_from(study.path), stored_items(study.path)
    assert learned < judged and 20 < len(learned) < 45
    result = study.judge().recalibrate()
    uids = {item.uid for item in every}
    assert behind_the_latest(study.path) == {"oracle": uids, "adapter": uids - learned}
    tested = sum(item.role == "test" and item.uid not in learned for item in every)
    compared = study.json("compare-models", "--target", "acceptable", "--confidence", 90)["rows"]
    assert result["test_items"] == tested and result["calibration_items"] == 150
    assert {(row["n"], row["calibration_items"]) for row in compared} == {(tested, 150 - len(learned) - tested)}
    cli("export", tmp_path / "copy.jsonl", "--study", study.path)
    cli("import", tmp_path / "copy.jsonl", "--study", tmp_path / "copy.db")
    assert learned_from(tmp_path / "copy.db") == learned


def test_recalibrating_again_beside_an_adapter_reports_no_change(world):
    study = world().prepare(blanks(150)).judge()
    study.recalibrate()
    train(study)
    row = next(each for each in study.recalibrate()["rows"] if each["model"] == "oracle")
    assert row["before"]["threshold"] == row["after"]["threshold"]


def test_no_answer_has_a_say_in_the_training_items(world):
    def skip_the_hard(draft, blank):
        return "skipped" if blank.best_fit > 2 else say_then_tick(draft, blank)

    one, other = world().prepare(blanks(60)).judge(), world().prepare(blanks(60)).judge(skip_the_hard, mode="blind")
    train(one), train(other)
    assert learned_from(one.path) == learned_from(other.path)


def test_a_sentence_or_a_document_stays_whole():
    def item(task, text, original, document=None):
        return items.Item(text, task.name, "test", "own", None, original, Query.from_text(text), document=document)

    pairs = [(item(WORD, f"A ___ ran {n}.", "dog"), item(WORD, f"A dog ___ {n}.", "ran")) for n in range(30)]
    genre = TASKS["genre"]
    documents = [[item(genre, f"Text {n} of {d}.", "news", f"d{d}") for n in range(2)] for d in range(30)]
    for task, groups in ((WORD, pairs), (genre, documents)):
        assert {len(training_items.eligible(task, group, Settings(), 0.33)) for group in groups} == {0, 2}
        every = [each for group in groups for each in group]
        assert training_items.seen_in_training(task, every, [every[0].uid]) == {each.uid for each in groups[0]}


def test_retirements_count_against_the_threshold_with_the_fewest_items(cli, world):
    study = world().prepare(blanks(100)).judge()
    train(study)
    study.recalibrate()
    retired = sorted(behind_the_latest(study.path)["adapter"])[:5]
    cli("retire", *(part for uid in retired for part in ("--item", uid)), "--study", study.path)
    assert study.json("calibrations")["calibrations"][-1]["withdrawn"]


def test_the_verdict_on_an_adapter(cli, world):
    def say_the_likeliest(draft, blank):
        draft.unaided = blank.ranking[:1]

    for blur, name in enumerate("abc", start=1):
        install_model(name, blur=blur)
    study = world().prepare(blanks(250), models="a,b,c").judge(say_the_likeliest, count=12, mode="blind")
    assert "judged items are enough" in cli.refuses("train", "adapter", "--study", study.path)
    assert "Too few items remain" in train(study.judge(say_the_likeliest, count=35, mode="blind")).stdout
    said = " ".join(train(study.judge(say_the_likeliest, mode="blind")).stdout.split())
    assert "The adapter helped" in said and "unaided" in said and "provisional" not in said
    said = " ".join(train(world().prepare(blanks(100)).judge()).stdout.split())
    assert "did not clearly help" in said and "works against the adapter" in said


def test_every_target_keeps_its_promise_for_parents_and_adapter(world):
    install_model("blurred", blur=1)
    study = world().prepare(blanks(ITEMS), models="oracle,blurred")
    train(study.judge(true_coverage.say_then_tick_all_that_suit, mode="blind"))
    for target in GUARANTEES:
        study.recalibrate(target)
    fresh = true_coverage.fresh_items(world().prepare(fresh_blanks(), models="oracle,blurred").path)
    found = true_coverage.of_each_model(study.path, fresh)
    assert len(found) == 15 and all(HOLDS < share < WASTES for share in found.values()), found
