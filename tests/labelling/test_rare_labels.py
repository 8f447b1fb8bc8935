"""`--find`: the likeliest rows first, and a certificate of recall."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.study.labelling.goal import goal_for
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from tests.support import tickets
from tests.support.certifying import said
from tests.support.treebank import sit

OPENINGS = ["", "Well, ", "Hello, ", "So ", "Sadly ", "Look, "]
ROWS = [row for number, row in enumerate(tickets.rows(OPENINGS)) if row[1] != "code_7" or number % 36 >= 33]
WANTED = sum(label == "code_7" for _, label in ROWS)


@pytest.fixture
def search(cli, write):
    def start(*flags):
        file = write("tickets.csv", tickets.table(ROWS))
        cli(
            "label",
            file,
            "--labels",
            write("labels.txt", tickets.LABELS),
            "--find",
            "code_7",
            "--recall",
            "90%",
            "--no-tune",
            *flags,
        )
        return file

    return start


@pytest.mark.parametrize("overlap", [1, 2])
def test_every_find_is_a_persons_and_the_recall_is_certified(cli, search, status, opened, tmp_path, overlap):
    cli("simulate", search("--overlap", overlap))
    state, freeze = status(), LabellingState(opened()).freeze
    assert state["certified"] and state["found"] == WANTED == 60 and state["judged"] < 0.7 * len(ROWS)
    assert state["certificate"]["most_wrong"] == 6 and "at least 90.9% of the rows" in state["certificate"]["text"]
    finds = [it for it in LabellingState(opened()).settled.values() if it.answer == OneLabel("code_7")]
    assert all(len(it.opinions) == overlap and it.opinions[-1].created_at <= freeze.created_at for it in finds)
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert {row[3] for row in tickets.read(out) if row[2] == "code_7"} == {"person"}
    counts = cli.json("compare-models")["prisma"]
    assert (counts["identified"], counts["included"], counts["screened"]) == (len(ROWS), 60, state["judged"])
    assert state["agreement"] is None and "kappa" not in state["certificate"]["text"]
    assert "Reports sought for retrieval" in cli("compare-models", "--csv", out).stdout
    assert [(row[:3], row[-1]) for row in tickets.read(out)][-1] == (["prisma", "included", "60"], "True")
    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, *(other := ("--study", tmp_path / "other.db")))
    assert status(*other)["certificate"] == state["certificate"]


def test_a_duplicate_is_no_new_find(cli, write, status, opened):
    file = write("twice.csv", tickets.table([*ROWS, *(row for row in ROWS if row[1] == "code_7")]))
    cli("label", file, "--labels", write("labels.txt", tickets.LABELS), "--find", "code_7", "--recall", "90%")
    cli("simulate", file)
    state = status()
    assert (state["found"], state["certificate"]["most_wrong"]) == (60, 6)
    assert sit(opened(), "ada").goal_on_screen.startswith("found 60 ")
    assert "90.9% of the distinct texts" in state["certificate"]["text"]


def test_one_miss_too_many_is_seldom_certified_and_other_labels_are_no_errors(cli, search, opened):
    cli("simulate", search())
    freeze, generator, past = LabellingState(opened()).freeze, np.random.default_rng(0), 0
    units, hidden = freeze.suggestions.units, set(range(0, 7 * 20, 20))
    for _ in range(400):
        sample = sorted(generator.choice(freeze.pool, len(freeze.sample), replace=False).tolist())
        answers = {units[at]: said("code_7" if at in hidden else "weather") for at in sample}
        past += standing(replace(freeze, sample=sample), answers).cut > max(hidden)
    assert 0 < past <= 30


def test_the_model_never_gives_the_label_and_the_screen_counts_finds(cli, table, open_app, tmp_path):
    cli("label", table(), "--labels", tmp_path / "labels.txt", "--find", "Weather")
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert "weather" not in {row[2] for row in tickets.read(out)}
    app = open_app()
    assert "Found 0" in app.text and "Found 2 · goal: 95% recall" in app.press("212")
    assert "Found 1" in app.press("u1")


def test_taking_finds_back_lowers_the_certified_recall(cli, search, status, opened):
    cli("simulate", search())
    sitting = sit(study := opened(), "ada")
    for unit in [unit for unit, it in LabellingState(study).settled.items() if it.answer == OneLabel("code_7")][:10]:
        sitting.record(sitting._draft(unit, "checking", {}), OneLabel("weather"))
    state = status()
    assert not state["certified"] and state["certificate"]["recall"] == float(Fraction(50, 56))
    assert "was missed" in state["certificate"]["text"] and "--again" in cli("status").stdout


def test_what_would_change_the_question(cli, search, status, tmp_path):
    cli("simulate", file := search())
    flags = ("label", file, "--labels", tmp_path / "labels.txt")
    assert "Leave out --error" in cli.refuses(*flags, "--find", "code_7", "--error", "5%")
    assert "is fixed" in cli.refuses(*flags, "--recall", "80%")
    assert "cannot be removed or merged away" in cli.refuses("labels", "--merge", "code_7", "weather")
    cli("labels", "--merge", "lost_card", "weather", "--rename", "code_7", "pets")
    assert status()["certified"] and status()["find"] == "pets"
    cli("labels", "--merge", "cooking", "pets")
    assert (status()["certified"], status()["attempt"]) == (False, 2)


def test_a_title_and_an_abstract_are_one_text(cli, write, open_app, tmp_path):
    file = write("a.csv", "title,abstract\nRain,It poured.\nSnow,\n,\n")
    flags = ("label", file, "--labels", write("l.txt", "a\nb"), "--find", "a")
    assert "no column 'abstrct'" in cli.refuses(*flags, "--columns", "text=title+abstrct")
    assert "Read 2 rows" in (said := cli(*flags, "--columns", "text=title+abstract").stderr) and "not used" not in said
    assert [line.strip() for line in open_app().text.splitlines() if "Rain" in line or "poured" in line] == [
        "Rain",
        "It poured.",
    ]


@pytest.mark.parametrize(
    ("answer", "is_a_miss"), [(OneLabel("weather"), True), (SKIPPED, True), (OneLabel("cooking"), False)]
)
def test_a_sampled_row_is_a_miss_if_it_has_the_sought_label_or_was_skipped(answer, is_a_miss):
    goal = goal_for(Fraction(1, 50), "weather", Fraction(95, 100))
    assert goal.is_an_error(answer, lambda: OneLabel("lost_card")) == is_a_miss
