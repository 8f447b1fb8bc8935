"""Results for each label: their intervals hold, and `compare-models` gives them in every form."""

import csv
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.formats.conllu_file import FORMAT
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.planning import freezing
from cp_tui.labelling.scores import label_estimates
from cp_tui.labelling.scores.label_estimates import Estimator
from cp_tui.labelling.scores.unit_kinds import Judged, kinds
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from cp_tui.tasks import UPOS
from tests.support import tickets
from tests.support.certifying import said_that
from tests.support.treebank import sit, work

LABELS, UNITS = ["common", "other", "rare"], 600


def estimated(given, truth, risk, seed, skipped=()):
    """The estimator at the end of a labelling, and the labels that it would export."""
    predictions = LabelPredictions(given[:, None].astype(np.uint16), np.zeros((UNITS, 1), dtype=np.uint8), risk, risk)
    labelling = Labelling("uid", UPOS, FORMAT, "made up", UNITS, False, Fraction(1, 10), {}, LABELS)
    freeze = freezing.freeze(
        labelling, lambda units: predictions.suggestions(units, LABELS), risk, np.arange(UNITS), seed
    )
    answers = [said_that(SKIPPED if unit in skipped else OneLabel(LABELS[it])) for unit, it in enumerate(truth)]
    now = standing(freeze, dict(enumerate(answers)))
    judged = {unit: answers[unit] for unit in (*freeze.sample, *range(now.cut, UNITS))}
    exported = np.array([truth[it] if it in judged and it not in skipped else given[it] for it in range(UNITS)])
    return Estimator(
        kinds(freeze, now.cut, Judged(judged, {}, ()), freeze.suggestions.answer), corrected=True
    ), exported


@pytest.mark.parametrize("skipping", [False, True])
def test_intervals_hold_for_a_rare_label_that_the_model_mostly_misses(monkeypatch, skipping):
    monkeypatch.setattr(label_estimates, "_DRAWS", 400)
    generator, risk = np.random.default_rng(0), np.linspace(0, 0.4, UNITS)
    truth = generator.choice(3, UNITS, p=[0.6, 0.36, 0.04])
    given = np.where((generator.random(UNITS) < risk) | ((truth == 2) & (generator.random(UNITS) < 0.7)), 0, truth)
    skipped = set(np.flatnonzero(given != truth)[::3].tolist()) if skipping else ()
    held, shares, counts = [], [], []
    for seed in range(100):
        estimator, exported = estimated(given, truth, risk, seed, skipped)
        real = [
            (np.mean(truth == k), np.mean(truth[exported == k] == k), np.mean(exported[truth == k] == k))
            for k in range(3)
        ]
        found = [*(it for label in LABELS for it in estimator.of_label(label)), estimator.accuracy()]
        true = [*np.ravel(real), np.mean(exported == truth)]
        held.append([low <= value <= high for (_, (low, high)), value in zip(found, true, strict=True)])
        shares.append(found[0])
        counts.append(np.mean(exported == 0))
    assert np.mean(held, axis=0).min() >= 0.93
    if not skipping:
        assert (
            abs(np.mean([it[0] for it in shares]) - np.mean(truth == 0)) < 0.006 < np.mean(counts) - np.mean(truth == 0)
        )
        assert np.mean([high - low for _, (low, high) in shares]) < 0.13


def test_an_audit_reports_the_files_labels_beside_the_exports(cli, table, write, tmp_path):
    rows, names = tickets.rows(), {"code_7": "=<b>pets"}
    rows = [(text, names.get(label, label)) for text, label in rows]
    told = [
        (text, "weather" if number % 4 == 0 else label, f"{60 + 30 * bool(number % 4)}%")
        for number, (text, label) in enumerate(rows)
    ]
    flags = ("--check", "--columns", "confidence=sure", "--pilot", 20)
    table(*flags, rows=told, header=("text", "label", "sure"), labels=tickets.LABELS.replace("code_7", "=<b>pets"))
    assert "sample is not complete" in cli.refuses("compare-models")
    cli("simulate", write("truth.csv", tickets.table(rows)))
    found, right = (
        cli.json("compare-models"),
        np.mean([one[1] == other[1] for one, other in zip(rows, told, strict=True)]),
    )
    assert found["file"]["accuracy_interval"][0] <= right <= found["file"]["accuracy_interval"][1] < 0.9
    assert all(it["share_interval"][0] <= 0.25 <= it["share_interval"][1] for it in found["labels"])
    assert sum(it["share"] for it in found["labels"]) == pytest.approx(1) and found["labels"][1]["precision"] > 0.9
    low, high = found["file"]["labels"][1]["precision_interval"]
    assert (
        low
        <= np.mean([one[1] == "weather" for one, other in zip(rows, told, strict=True) if other[1] == "weather"])
        <= high
        < 0.8
    )
    assert sum(it["units"] for it in found["confusion"]) == 360
    files = {kind: tmp_path / f"report.{kind}" for kind in ("html", "csv", "latex")}
    brief = cli("compare-models", *(it for kind, file in files.items() for it in (f"--{kind}", file))).stdout
    assert "the labels that the file came with" in brief and max(map(len, brief.splitlines())) <= 80
    printed = cli("compare-models", "--details").stdout
    assert "The labels that the file came with" in printed and max(map(len, printed.splitlines())) <= 80
    page = files["html"].read_text()
    assert "&lt;b&gt;pets" in page and "<b>" not in page and page.count("<img") == 3
    assert "Krippendorff" in page and "With probability 95%" in page
    assert [it["label"] for it in csv.DictReader(files["csv"].open())][3:5] == ["'=<b>pets", ""]
    assert "kept" not in cli("compare-models", "--html", files["html"], "--csv", files["csv"]).stderr


def test_confidences_save_work_or_cost_it_but_the_bound_holds(cli, table, write, status, tmp_path):
    """Nothing in a text tells its label or whether the file has it wrong, so only a confidence can."""
    generator, texts, judged = np.random.default_rng(0), [text for text, _ in tickets.rows()], {}
    truth, wrong = generator.choice(["a", "b"], 360), generator.random(360) < 0.15
    kinds = {
        "telling": 99 - 9 * wrong,
        "backwards": 0.9 + wrong / 10,
        "constant": np.ones(360),
        "random": generator.random(360),
    }
    for kind, sure in kinds.items():
        rows, study = (
            list(zip(texts, np.where((truth == "a") != wrong, "a", "b"), sure, strict=True)),
            ("--study", tmp_path / kind),
        )
        table(
            "--check",
            "--columns",
            "confidence=p",
            "--error",
            "5%",
            *study,
            rows=rows,
            header=("text", "label", "p"),
            labels="a\nb",
        )
        cli("simulate", write("truth.csv", tickets.table(zip(texts, truth, strict=True))), *study)
        cli("export", "--labelled", out := tmp_path / "out.csv", *study)
        assert sum(row[3] != label for row, label in zip(tickets.read(out)[1:], truth, strict=True)) <= 18
        judged[kind] = status(*study)["judged"]
    assert max(judged["telling"], judged["backwards"]) < 0.75 * min(judged["constant"], judged["random"])


def test_a_bad_confidence_is_refused(cli, write):
    flags = (
        "label",
        write("a.csv", "text,label,p\nhi,a,high\nho,b,-1.5\nha,b,1/2\n"),
        "--labels",
        write("l.txt", "a\nb"),
    )
    assert "It needs --check" in cli.refuses(*flags, "--columns", "confidence=p")
    said = cli.refuses(*flags, "--columns", "confidence=p", "--check")
    assert "line 2: the confidence 'high'" in said and "line 3" not in said and "line 4: the confidence '1/2'" in said


def test_what_the_file_lacks_and_a_small_sample_are_told(cli, table, write):
    rows = tickets.rows()[::3]
    told = [(text, label * (number > 9), "0.9" * (number > 14)) for number, (text, label) in enumerate(rows)]
    file = write("told.csv", tickets.table([*told, told[-1]], ("text", "label", "p")))
    flags = ("--labels", write("labels.txt", tickets.LABELS), "--check", "--columns", "confidence=p", "--error", "30%")
    said = " ".join(cli("label", file, *flags).stderr.split())
    assert "no label in the file: 10." in said and "middling confidence: 5." in said
    truth = write("truth.csv", tickets.table([*rows, (rows[-1][0], rows[0][1])]))
    assert "identical earlier row: 1." in " ".join(cli("simulate", truth).stderr.split())
    small, lacking = cli.json("compare-models")["cautions"]
    assert "Go by the intervals" in small and "no label to 10 rows" in lacking


def test_a_label_that_could_vanish_within_the_bound_is_named(cli, table, status):
    rows = [row for number, row in enumerate(tickets.rows()) if row[1] != "cooking" or number < 36]
    cli("simulate", table(rows=rows))
    assert status()["could_vanish"] == ["cooking"]
    assert "could have been missed: cooking (9). `cp-tui label --find`" in status()["certificate"]["text"]


def accuracy_held(wrong, repeats, early=(), unsampled=(), runs=100):
    """How often the interval for accuracy holds, and the estimate's mean error.

    `early` was settled before the freeze, and `unsampled` is judged whatever the sample.
    """
    count, answers = len(wrong), [said_that(OneLabel(LABELS[int(each)])) for each in wrong]
    risk = np.zeros(count)
    predictions = LabelPredictions(
        np.zeros((count, 1), dtype=np.uint16), np.zeros((count, 1), dtype=np.uint8), risk, risk
    )
    labelling = Labelling("uid", UPOS, FORMAT, "made up", count, False, Fraction(1, 10), {}, LABELS)
    freeze = freezing.freeze(labelling, lambda units: predictions.suggestions(units, LABELS), risk, np.arange(count), 0)
    held, errors = [], []
    for seed in range(runs):
        sample = sorted(np.random.default_rng(seed).choice(count, count // 10, replace=False).tolist())
        asked = {repeats.get(unit, unit) for unit in (*sample, *early, *unsampled)}
        judged = Judged({unit: answers[unit] for unit in asked}, repeats, set(early))
        counts = kinds(replace(freeze, sample=sample), count, judged, freeze.suggestions.answer)
        estimate, (low, high) = Estimator(counts, corrected=True).accuracy()
        true = 1 - sum(wrong[unit] for unit in range(count) if repeats.get(unit, unit) not in asked) / count
        held.append(low <= true <= high)
        errors.append(estimate - true)
    return np.mean(held), abs(np.mean(errors))


def in_groups(sizes, start):
    """Which rows repeat which, for groups of those sizes that follow `start` single rows."""
    firsts = np.repeat(start + np.cumsum([0, *sizes[:-1]]), sizes).tolist()
    return {unit: first for unit, first in enumerate(firsts, start) if unit != first}


@pytest.mark.parametrize("case", ["stock replies", "wrong groups", "groups of all sizes", "settled early", "merged"])
def test_the_interval_for_accuracy_holds_whatever_else_was_judged(monkeypatch, case):
    monkeypatch.setattr(label_estimates, "_DRAWS", 1_000)
    singles = [unit % 8 == 0 for unit in range(600)]
    sizes = [2, 3, 5, 9, 17] * 12
    by_size = [number % 3 == 0 for number, size in enumerate(sizes) for _ in range(size)]
    wrong, repeats, early, unsampled = {
        "stock replies": (singles + [False] * 900, in_groups([300] * 3, 600), (), ()),
        "wrong groups": ([False] * 600 + [True] * 200, in_groups([20] * 10, 600), (), ()),
        "groups of all sizes": (singles + by_size, in_groups(sizes, 600), (), ()),
        "settled early": (singles + [False] * 900, {}, range(600, 1_500), ()),
        "merged": (singles + [True] * 100, {}, (), range(600, 700)),
    }[case]
    held, bias = accuracy_held(wrong, repeats, early, unsampled)
    assert held >= 0.93 and bias < 0.012


def test_rows_that_an_earlier_attempt_settled_do_not_speak_for_the_open_ones(cli, table, opened):
    cli("simulate", file := table("--overlap", 2, "--no-tune"), "--slips", "5%")
    first = {unit for unit, each in LabellingState(opened()).distinct.items() if not each.needs}
    cli("label", file, "--again")
    work(sit(study := opened(), "ada"), until="sampling", answer=lambda draft: dict(tickets.rows())[draft.query.text])
    assert LabellingState(study).settled_at_the_freeze == first != set()
