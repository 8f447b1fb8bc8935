"""Preparing, recalibrating and reporting, on real Brown sentences with real models."""

import csv
import math
import re
from collections import Counter

import numpy as np
import pytest

from cp_tui import read_judgments
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.study.rounds import calibrations, items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import TASKS, WORD
from tests.support.simulated import judge


def accept_the_top_two(draft, _):
    draft.ticked = set(draft.card.item.candidates[:2])


def test_a_prepared_study_is_balanced_and_either_model_leads(brown_study):
    with Study.open(brown_study) as study:
        found = items.of_task(study, WORD)
    assert Counter(item.role for item in found) == {"calibration": 40, "test": 40}
    assert all(len(set(item.candidates)) == 10 for item in found)
    assert {item.suppliers[0] for item in found} == {"bilstm", "bert"}


def test_one_task_does_not_give_away_anothers_answers(cli, brown_study):
    cli("prepare", "--task", "pos-visible", "--items", 20, "--models", "bilstm")
    with Study.open(brown_study) as study:
        hidden = {item.query.rewritten([item.original]).lower() for item in items.of_task(study, WORD)}
        assert hidden.isdisjoint(item.query.text.lower() for item in items.of_task(study, TASKS["pos-visible"]))


def test_thresholds_and_sizes_are_exact_beyond_the_stored_labels(cli, brown_study):
    with Study.open(brown_study) as study:
        judge(study, "ada", 80, mode="blind", answer=lambda draft, _: setattr(draft, "unaided", ["umbrella"]))
        found = items.of_task(study, WORD)
    after = cli.json("recalibrate", "--target", "annotator", "--confidence", 80)["rows"][0]["after"]
    full = [
        blank
        for (blank,) in distributions(in_context(Catalog("cpu").find("bilstm")), WORD, [item.query for item in found])
    ]
    by_role = {
        role: [b for b, item in zip(full, found, strict=True) if item.role == role] for role in ("calibration", "test")
    }
    threshold = sorted(blank.score("umbrella") for blank in by_role["calibration"])[math.ceil(41 * 0.8) - 1]
    assert after["threshold"] == pytest.approx(threshold, abs=1e-4)
    assert after["mean_size"] == pytest.approx(np.mean([blank.size(threshold) for blank in by_role["test"]]), abs=0.5)
    assert after["mean_size"] > 500
    assert after["coverage"] == np.mean([blank.score("umbrella") <= threshold for blank in by_role["test"]])


def test_recalibrating_shrinks_the_sets_on_screen_and_can_be_undone(cli, brown_study):
    def sizes_on_screen():
        with Study.open(brown_study) as study:
            sitting = RoundSitting(study, WORD, "ada")
            columns = sitting.next().card.columns
            sitting.close()
        return np.array([column.size(WORD.confidence) for column in columns])

    assert "needs 9 calibration items from one source, and the study has 0" in cli.refuses("recalibrate")
    with Study.open(brown_study) as study:
        judge(study, "ada", 60, answer=accept_the_top_two)
    before = sizes_on_screen()
    assert cli.json("recalibrate", "--dry-run")["version"] is None
    printed = " ".join(cli("recalibrate").stdout.split())
    assert all(
        part in printed for part in ("before", "after", "Provisional", "unless they rejected it", "calibration 2")
    )
    assert (sizes_on_screen() < before).all()
    assert [row["active"] for row in cli.json("calibrations", "--use", 1)["calibrations"]] == [True, False]
    assert (sizes_on_screen() == before).all()


def test_a_frozen_round_keeps_its_calibration_and_practice_counts_for_nothing(cli, models, home):
    cli("prepare", "--items", 30, "--models", "bilstm", "--freeze", "--practice", 3, "--overlap", 3, "--shared", 5)
    with Study.open(home / "study.db") as study:
        first = calibrations.active_uid(study, WORD)
        judge(study, "ada", 100)
        cli("recalibrate")
        later = judge(study, "bo", 100)
    assert len(later) == 3 + 5
    assert {judgment.shown["calibration"] for judgment in later} == {first}
    status = cli.json("status")
    assert (status["items"], status["judgments"], status["tasks"][0]["agreement"]["items"]) == (30, 35, 5)
    assert status["tasks"][0]["rounds"] == [
        {"round": 1, "items": 30, "finished": 25, "frozen_to": 1, "mode": "mark", "hide_models": False, "locked": False}
        | {"models": ["bilstm"], "calibration": 1}
    ]
    assert "may be rushing" in cli("status").stdout
    assert len(read_judgments(home / "study.db")) == 35


@pytest.mark.parametrize("task", ["pos", "pos-visible", "span"])
def test_the_other_tasks_go_round_the_loop(cli, models, home, task):
    cli("prepare", "--task", task, "--items", 30)
    with Study.open(home / "study.db") as study:
        judge(study, "ada", 30, TASKS[task], accept_the_top_two)
    assert not cli.json("recalibrate", "--confidence", 80)["provisional"]
    rows = cli.json("compare-models", "--confidence", 80, "--target", "acceptable")["rows"]
    assert [(row["task"], row["n"]) for row in rows] == [(task, 15)] * 2
    # A best answer that is no word is no row, so nobody accepts or rejects it.
    for row in rows:
        assert row["accuracy"] == pytest.approx(row["accuracy_bounds"]["judged"])
        assert row["accuracy"] > 0.9 and row["median_size"] < 20


def test_the_report_in_every_form(cli, models, home, write, tmp_path):
    lines = "".join(f"I saw {n} <script>$x_& ___ there.,men,{'<script>' if n % 9 else 'b'}\n" for n in range(70))
    cli("prepare", "--from", write("own.csv", "text,answer,genre\n" + lines), "--overlap", 2)
    with Study.open(home / "study.db") as study:
        for name in ("ada", "bo"):
            judge(study, name, 70)
    files = {kind: tmp_path / f"report.{kind}" for kind in ("html", "csv", "latex")}
    printed = cli(
        "compare-models", "--details", *(part for kind, file in files.items() for part in (f"--{kind}", file))
    ).stdout
    assert all(part in printed for part in ("BERT - BiLSTM", "Mean set size", "Krippendorff", "on own"))
    assert max(map(len, printed.splitlines())) <= 80
    result, page = cli.json("compare-models"), files["html"].read_text()
    assert {row["calibrated_on"] for row in result["rows"]} == {"study"}
    assert page.count("<img") == 4 * 3 + 3 and "<script" not in page and not re.search('(src|href)="(?!data:|#)', page)
    assert all(part in page for part in ("Methods", "seed 0", "Krippendorff", *result["models"].values()))
    assert r"\textless{}script\textgreater{}\$x\_\&" in files["latex"].read_text().replace(r"\allowbreak{}", "")
    rows = list(csv.DictReader(files["csv"].read_text().splitlines()))
    assert [float(row["coverage"]) for row in rows] == [row["coverage"] for row in result["rows"]]
    assert "is a database" in cli.refuses("compare-models", "--html", home / "study.db")


def test_an_adapter_learns_from_training_items_only(cli, models, home):
    cli("prepare", "--task", "pos", "--items", 120, "--training-share", 0.5)
    assert "has 0 for pos" in cli.refuses("train", "adapter")

    def follow_bert(draft, _):
        draft.ticked = {draft.card.columns[1].prediction.labels[0]}

    with Study.open(home / "study.db") as study:
        judge(study, "ada", 120, TASKS["pos"], follow_bert)
    assert "Fitted on 60 training items" in cli("train", "adapter").stderr
    result = cli.json("compare-models", "--target", "acceptable", "--confidence", 90)
    assert {(row["n"], row["calibration_items"]) for row in result["rows"]} == {(30, 30)}
    assert any("Beside bilstm, the adapter helped" in note for note in result["notes"])
    assert any("adapter supplied none" in note for note in result["notes"])


def test_an_adapter_refits_the_word_head_to_the_words_that_people_use(cli, models, home, write):
    animals = ["cat", "dog", "horse", "goat", "mouse", "rabbit"]
    frames = [
        f"{who} {did} {n} times near the ___." for who in ("He", "She") for did in ("sat", "ran") for n in range(75)
    ]
    rows = (f"{text},{animals[(number + shift) % 6]}\n" for number, text in enumerate(frames) for shift in (0, 2))
    cli("import", write("crowd.csv", "text,answer\n" + "".join(rows)))
    trained = cli("train", "adapter")
    assert "refitted-bert" in trained.stderr and "The adapter helped" in trained.stdout
    result = cli.json("compare-models", "--target", "annotator", "--confidence", 80)
    sizes = {row["model"]: row["mean_size"] for row in result["rows"]}
    assert sizes["adapter"] < 30 and sizes["bert"] > 300
    assert any("Beside bert, the adapter helped" in note for note in result["notes"])
    assert all(row["top_k"]["k"] > 500 for row in result["rows"] if row["model"] == "bilstm"), "ranks in the tail"
    cli("recalibrate", "--target", "annotator")
    filled = cli.json("fill", frames[0], "--models", "adapter", "--target", "annotator")["blanks"][0]["sets"]["adapter"]
    assert filled["labels"][0]["label"] in animals


def test_a_bilstm_alone_learns_the_words_that_people_use(cli, corpus, write):
    rows = (f"He sat {number} times near the ___.,{('goat', 'rabbit')[number % 2]}\n" for number in range(220))
    cli("import", write("crowd.csv", "text,answer\n" + "".join(rows)), "--models", "bilstm")
    assert "The adapter helped" in cli("train", "adapter").stdout
    result = cli.json("compare-models", "--target", "annotator", "--confidence", 80)
    sizes = {row["model"]: row["mean_size"] for row in result["rows"]}
    assert sizes["adapter"] < 5 and sizes["bilstm"] > 300


@pytest.mark.parametrize("options", [[], ["--score", "aps"], ["--group", "genre"], ["--group", "class"]])
def test_coverage_on_the_test_split(cli, models, options):
    result = cli.json("compare-models", "--items", 1_500, "--models", "bilstm", "--confidence", 90, *options)
    (row,) = result["rows"]
    assert (row["n"], row["coverage"], row["op"]) == (
        1_500,
        pytest.approx(0.9, abs=0.025),
        pytest.approx(0.5, abs=0.03),
    )
    (nouns,) = (group["coverage"] for group in result["groups"] if group["group"] == "noun")
    assert (nouns > 0.86) == ("class" in options)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["prepare", "--task", "poem"], "pos-visible"),
        (["prepare", "--models", "bret"], "no model 'bret'"),
        (["prepare", "--items", 99_999], "sentences left"),
        (["prepare", "--seed", 5], "seed is 0"),
        (["prepare", "--task", "pos", "--models", "gpt2"], "does not answer pos"),
        (["compare-models", "--confidence", 150], "between 0 and 100%"),
        (["compare-models", "--task", "pos"], "prepare --task pos"),
        (["compare-models", "--target", "acceptable"], "annotate or import"),
        (["compare-models", "--score", "aps"], "--items"),
        (["export", "out.xlsx"], ".jsonl or .csv"),
        (["export", "/nowhere/out.csv"], "/nowhere/out.csv"),
        (["calibrations", "--use", 9], "no calibration 9"),
        (["annotate", "--annotator", "\x1b[2J"], "printable"),
    ],
)
def test_bad_input_gets_its_remedy(cli, brown_study, arguments, said):
    assert said in cli.refuses(*arguments)
