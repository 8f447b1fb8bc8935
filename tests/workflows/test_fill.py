import json
import math
import subprocess
import sys

import numpy as np
import pytest

import cp_tui
from cp_tui.conformal.groups import Grouping
from cp_tui.corpora.drawing import Drawing
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.base import Distribution, OutputLabels
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.recurrent.bilstm import BiLstmPredictor
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.storage.file import Study
from cp_tui.tasks import SPAN, WORD
from cp_tui.tasks.scopes import WINDOW
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.terminal import CP_TUI

EXAMPLE = (
    "Today, I went to the [BLANK] and bought some eggs and milk. "
    "It was raining, but I forgot my [BLANK] at home and got wet."
)


def sets(text, **options):
    return [blank["sets"]["bilstm"] for blank in cp_tui.fill(text, models=["bilstm"], **options)[0]["blanks"]]


@pytest.mark.slow
def test_the_shipped_bert_fills_the_readmes_example(cli):
    result = cli("fill", EXAMPLE, "--json")
    first, second = (
        [m["label"] for m in blank["sets"]["bert"]["labels"]] for blank in json.loads(result.stdout)["blanks"]
    )
    assert "store" in first and "umbrella" in second
    assert "sized on Brown" in result.stderr


def test_a_set_is_whole_best_first_and_agrees_with_its_p_values():
    (found,) = sets("I drank a cup of ___.", confidence="80%")
    probabilities = [member["probability"] for member in found["labels"]]
    assert found["size"] == len(probabilities) > 5
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.2 < found["labels"][-1]["p_value"] < 0.21


def test_everything_has_no_size_and_says_why():
    (found,) = sets("I drank a cup of ___.", confidence=0.999)
    assert found["size"] is None and "within reach" in found["reason"]


@pytest.mark.parametrize("text", ["The ___ ate the ___.", "The ___ ate. It was ___."])
def test_joint_sets_are_larger(text):
    alone, joint = (sets(text, confidence=0.7, joint=joint) for joint in (False, True))
    assert all(second["size"] > first["size"] for first, second in zip(alone, joint, strict=True))
    assert all(member["p_value"] > 0.3 for found in joint for member in found["labels"])


def test_two_blanks_use_their_own_calibration_and_four_have_none():
    calibration = corpus_scores.obtain(
        in_context(Catalog("cpu").find("bilstm")), WORD, 2, drawing=Drawing("sentence")
    ).within(Grouping("place"), "after an article or possessive")
    members = sets("The ___ ate the ___.", confidence=0.6)[0]["labels"]
    expected = calibration.p_values([-math.log(member["probability"]) for member in members])
    assert [member["p_value"] for member in members] == pytest.approx(expected.tolist())
    results = cp_tui.fill(["A ___ in ___ of ___.", "A ___ in ___ of ___ to ___."], models=["bilstm"], confidence=0.5)
    reasons = [{blank["reason"] for blank in result["blanks"]} for result in results]
    assert reasons == [{"not calibrated on your text"}, {"not calibrated for this many blanks in a sentence"}]


def test_long_text_is_windowed_around_each_blank():
    asked = WORD.scope.questions("word " * 5_000 + "___ " + "word " * 5_000 + "___. Mr. Lee ___ here. No blank.")
    assert [len(question.query.tokens) for question in asked] == [2 * WINDOW, WINDOW + 2, 5]
    assert [question.hidden for question in SPAN.scope.questions("He ___ ___ the ___ now.")] == [2, 2]


@pytest.mark.slow
def test_files_and_standard_input_give_a_line_each(cli, write):
    lines = "A cup of ___.\r\nNo blank here.\n\nThe ___ ran.\n"
    options = ["--json", "--models", "bilstm", "--confidence", 50]
    piped = cli("fill", "--from", write("in.txt", "\ufeff" + lines), *options).stdout.splitlines()
    assert [len(json.loads(line)["blanks"]) for line in piped] == [1, 0, 1]
    command = [*CP_TUI, "fill", *map(str, options)]
    assert subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout.splitlines() == piped


def test_each_blank_is_shown_among_its_words_with_what_was_assumed(cli, write):
    file = write(
        "a.txt", "No blank here.\nIt was raining hard, but I forgot my ___ at home. Then we all had some ___\n"
    )
    result = cli("fill", "--from", file, "--models", "bilstm", "--top", 1)
    assert "Blank 1, read with its passage: ..., but I forgot my ___ at home." in result.stdout
    assert (
        "Blank 2, read with its passage: Then we all had some ___.\n  Assumed that the sentence ends" in result.stdout
    )
    assert "Texts with no blank: 1 of 2, the first on line 1" in result.stderr
    last = cli.json("fill", "Then we all had some ___", "--models", "bilstm", "--no-final-stop")["blanks"][-1]
    assert "breaks off at a blank" in last["reason"] and "assumed" not in last


def test_slurs_stay_in_the_set_and_out_of_sight(cli):
    fill = ("fill", "He was a young ___ from the South.", "--models", "bilstm")
    (found,) = sets(fill[1])
    assert "negro" in [member["label"] for member in found["labels"]]
    hidden, shown = cli(*fill).stdout, cli(*fill, "--show-slurs").stdout
    assert "negro" not in hidden and "***" in hidden and f"{found['size']:,} words" in hidden and "negro" in shown


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["--hide-slurs", "--show-slurs"])
def test_slurs_are_no_rows_unless_the_study_says_so(cli, write, home, setting):
    file = write("a.csv", "text,answer\nWhite and ___ children go to school.,black\n")
    cli("prepare", "--from", file, "--models", "bilstm", setting)
    with Study.open(home / "study.db") as study:
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada")))
        assert len(Snapshot.take(study, WORD).items[0].candidates) == 10
        app.press("<enter>v")
    assert ("negro" in app.everything_drawn, "***" in app.text) == (
        setting == "--show-slurs",
        setting != "--show-slurs",
    )


def test_another_language_has_no_guarantee(cli):
    (blank,) = cli.json("fill", "Der Hund hat den ___ im Garten gebissen.", "--models", "bilstm")["blanks"]
    assert not blank["guaranteed"] and "does not know" in blank["reason"]


def test_text_is_printed_not_interpreted(cli):
    printed = cli("fill", "[bold]A[/x] \x1b[2J ___", "--models", "bilstm", "--top", 3).stdout
    assert "[bold]A[/x] \\x1b[2J ___" in printed and " more" in printed


def test_top_limits_the_json_to_the_best_members_and_leaves_the_size(cli):
    text = "It was a caf\u00e9 with a ___."
    whole, every, few = (cli.json("fill", text, "--models", "bilstm", *top) for top in ([], ["--top", 0], ["--top", 5]))
    assert [whole] == [every] == list(cp_tui.fill([text], models=["bilstm"]))
    found = whole["blanks"][0]["sets"]["bilstm"]
    assert len(found["labels"]) == found["size"] > 40
    assert few["blanks"][0]["sets"]["bilstm"] == found | {"labels": found["labels"][:5]}


def test_a_shorter_list_of_the_best_labels_starts_a_longer_one_even_among_ties():
    labels = OutputLabels(map(str, range(500)))
    found = Distribution(labels, np.arange(500, dtype=np.float32) % 2)
    assert all(found.best(count)[0] == [*labels[::2], *labels[1::2]][:count] for count in (0, 1, 5, 300, 500))


def test_a_study_lends_its_calibration(cli, brown_study):
    assert "cp-tui recalibrate" in cli.refuses("fill", "A ___.", "--target", "acceptable")
    with Study.open(brown_study) as study:
        judge(study, "ada", 80, answer=lambda draft, _: draft.ticked.update(draft.card.item.candidates[:3]))
    cli("recalibrate")
    assert "the study's calibration 2" in cli("fill", "A cup of ___.", "--target", "acceptable").stderr
    small, large = (
        sets("A cup of ___.", study=brown_study, target=target)[0]["size"] for target in ("acceptable", "original")
    )
    assert small < 20 < large


def test_visible_words_are_tagged():
    assert [found["labels"][0]["label"] for found in sets("They [[watch]] my [[watch]].", task="pos-visible")] == [
        "VB",
        "NN",
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["No blank."], "[BLANK]"), (["___ ___ ___ ___", "--task", "span"], "3 blanks"), (["a" * 1_000_001], "1,000,000")],
)
def test_bad_text(cli, arguments, said):
    assert said in cli.refuses("fill", *arguments)


@pytest.mark.parametrize("options", [[], ["--json"], ["--json", "--joint"]])
def test_a_long_text_is_predicted_and_printed_a_little_at_a_time(cli, monkeypatch, options):
    rows, printed_so_far = [], []

    def predict(self, head, queries, original=BiLstmPredictor.predict):
        rows.append(sum(len(query.asked) for query in queries))
        sys.stdout.flush()
        printed_so_far.append(sys.stdout.buffer.tell())
        return original(self, head, queries)

    monkeypatch.setattr(BiLstmPredictor, "predict", predict)
    cli("fill", "A ___ of ___ in ___. " * 150, "--models", "bilstm", "--confidence", 20, *options)
    assert len(rows) >= 3 and max(rows) < 160
    assert printed_so_far == sorted(set(printed_so_far))
