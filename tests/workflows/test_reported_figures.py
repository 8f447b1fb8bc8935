"""Intervals, bounds, groups and lists in reports say what they seem to."""

import json

import numpy as np
import pytest

import cp_tui
from cp_tui.study.storage.file import Study
from tests.support import world as made_up
from tests.support.claims import FAILS, ITEMS, WASTES, row_of, table, tick_all_that_suit
from tests.support.simulated import judge
from tests.support.world import blank_in, blanks, tick_what_fits


def test_a_top_k_list_is_calibrated_and_both_are_measured_on_easy_and_hard_items(world):
    study = world().prepare(blanks(ITEMS)).judge()
    row = row_of(study.json("compare-models", "--confidence", 90), "original")
    roles = {judgment["text"]: judgment["role"] for judgment in cp_tui.read_judgments(study.path)}
    calibrating, tested = ([b for b in blanks(ITEMS) if roles[b.text] == role] for role in ("calibration", "test"))
    ranks = sorted(blank.ranking.index(blank.original) + 1 for blank in calibrating)
    k = ranks[-(-(len(ranks) + 1) * 9 // 10) - 1]
    hardest = sorted(tested, key=lambda blank: min(blank.scores.values()))[-(len(tested) // 5) :]
    assert row["top_k"]["k"] == k
    assert row["top_k"]["coverage"] == pytest.approx(np.mean([b.original in b.ranking[:k] for b in tested]))
    assert row["top_k"]["hard_coverage"] == pytest.approx(np.mean([b.original in b.ranking[:k] for b in hardest]))
    assert row["hard_coverage"] == pytest.approx(np.mean([b.scores[b.original] <= row["threshold"] for b in hardest]))
    assert row["top_k"]["hard_coverage"] < FAILS < 0.9 < row["top_k"]["easy_coverage"]


def test_equal_models_are_seldom_called_different(cli, world):
    made_up.install_model("left", blur=1)
    made_up.install_model("right", blur=2)
    called_different = 0
    for run in range(40):
        study = world().prepare(blanks(200, first=1_000 * run), models="left,right")
        result = study.json("compare-models", "--confidence", 80, "--target", "original")
        low, high = result["differences"][0]["mean_size"]["interval"]
        called_different += not low <= 0 <= high
    assert called_different <= 5
    study = world().prepare(blanks(ITEMS), models="left,oracle")
    assert "oracle is the better model" in cli("compare-models", "--study", study.path).stdout


@pytest.mark.parametrize("answers", [True, False])
def test_blanks_of_one_sentence_are_resampled_together(cli, corpus, tmp_path, answers):
    def width(study, texts):
        rows = [(text.format("___"), word if answers else "") for text, word in texts]
        cli("prepare", "--from", table(tmp_path / "s.csv", ["text", "answer"], rows), "--models", "bilstm", *study)
        with Study.open(study[1]) as opened:
            judge(opened, "ada", len(rows), answer=tick_by_sentence)
        low, high = cli.json("recalibrate", "--target", "recall", "--confidence", 20, *study)["rows"][0]["after"][
            "coverage_interval"
        ]
        return high - low

    def tick_by_sentence(draft, _):
        if int(draft.card.item.query.tokens[1]) % 2:
            return "none"
        draft.typed.append("zzzz")
        return "answered"

    words = ["the", "old", "man", "saw", "a", "dog", "near", "his", "house", "today"]

    def sentence(number, blank):
        return f"Room {number} {' '.join([*words[:blank], '{}', *words[blank + 1 :]])}.", words[blank]

    together = [sentence(number, blank) for number in range(24) for blank in range(10)]
    apart = [sentence(number, 0) for number in range(240)]
    assert width(["--study", tmp_path / "a.db"], together) > 1.7 * width(["--study", tmp_path / "b.db"], apart)


@pytest.mark.parametrize("mode", ["mark", "first"])
def test_bounds_hold_the_truth_whoever_supplied_the_rows(world, mode):
    def answer(draft, blank):
        tick_all_that_suit(draft, blank)
        if mode == "first":
            draft.ticked = set([row for row in draft.card.item.candidates if row in draft.ticked][:1])
        return "answered" if draft.ticked else "none"

    made_up.install_model("stranger", blur=1, amount=30)
    study = world().prepare(blanks(400), originals=False, models="stranger").judge(answer, mode=mode)
    result = study.json("compare-models", "--models", "stranger,oracle", "--target", "acceptable", "--confidence", 50)
    row = row_of(result, "acceptable")
    tested = [blank_in(each["text"]) for each in cp_tui.read_judgments(study.path) if each["role"] == "test"]
    members = [word in b.suits for b in tested for word in b.ranking if b.scores[word] <= row["threshold"]]
    truths = {
        "accuracy_bounds": np.mean([b.ranking[0] in b.suits for b in tested]),
        "accepted_bounds": np.mean(members),
    }
    for name, truth in truths.items():
        assert row[name]["low"] < truth < row[name]["high"] and row[name]["judged"] < 0.5
    assert row["accuracy"] < truths["accuracy_bounds"] - 0.3
    assert row_of(result, "acceptable", "stranger")["accuracy_bounds"]["judged"] == 1


def test_coverage_is_reported_for_each_annotator(cli, world):
    study = world().prepare(blanks(600), "--overlap", 2).judge(name="strict")
    study.judge(lambda draft, blank: draft.ticked.update(blank.rows[:1]), name="lenient")
    for result in (study.recalibrate(), study.json("compare-models", "--target", "acceptable")):
        found = {row["group"]: row["coverage"] for row in result["groups"] if row["by"] == "annotator"}
        assert found["strict"] < FAILS and found["lenient"] > WASTES
    for command in ("recalibrate", "compare-models"):
        assert "\nstrict " in cli(command, "--details", "--study", study.path).stdout


def test_small_groups_are_merged_and_the_report_opens_with_its_answer(cli, world, tmp_path):
    genres = ["big", "large", *(f"tiny{number}" for number in range(40))]
    rows = [(b.text, b.original, genres[n % 2 if n < 200 else 2 + n % 40]) for n, b in enumerate(blanks(300))]
    study, page = world(), tmp_path / "report.html"
    file = table(tmp_path / "own.csv", ["text", "answer", "genre"], rows)
    cli("prepare", "--from", file, "--models", "oracle", "--study", study.path)
    study.judge(tick_what_fits)
    brief = cli("compare-models", "--study", study.path, "--html", page).stdout
    assert "oracle's typical set has" in brief.splitlines()[1] and len(brief.splitlines()) < 24
    for text in (cli("compare-models", "--study", study.path, "--details").stdout, page.read_text()):
        assert "small groups" in text and "large" in text and "tiny" not in text and "first test items" in text
    example = json.loads(cli("compare-models", "--study", study.path, "--json").stdout)["examples"][0]
    found = example["sets"]["oracle"]
    assert found["labels"] == blank_in(example["text"]).ranking[: min(8, found["size"])]
