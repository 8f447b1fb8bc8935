"""`recalibrate` and `compare-models` lead with an answer that is true, and that fits one screen."""

import math
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from scipy.special import log_softmax

from cp_tui.conformal.calibration import Calibration
from cp_tui.render.files import as_html
from cp_tui.render.report import Report, Section, Table
from cp_tui.sets.comparing.ranking import Ranks, tally
from cp_tui.sets.comparing.verdict import SIGNIFICANCE
from tests.support import world as made_up

REPEATS = 1_000
AT_MOST = SIGNIFICANCE + 0.01  # So many repeats measure a rate only to about a point.


def ranks(values, sentences=None):
    return Ranks(list(values), [1.0] * len(values), list(sentences or range(len(values))), len(values))


def simulated_scores(generator, items, blurs):
    """The true words, and each model's scores, which are the truth with noise."""
    logits = generator.normal(size=(items, 40)) * generator.uniform(0.3, 3.5, size=(items, 1))
    answers = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    return answers, [-log_softmax(logits + blur * generator.normal(size=logits.shape), axis=1) for blur in blurs]


def simulated_comparison(generator, items, blurs, copies=1):
    """Whether the sign test finds a difference: on ranks by sentence, on ranks by item, and on the sets' sizes."""
    answers, models = simulated_scores(generator, items, blurs)
    found, sizes = [], []
    for scores in models:
        of_answers = scores[np.arange(items), answers]
        found.append((scores <= of_answers[:, None]).sum(axis=1).repeat(copies))
        threshold = Calibration(of_answers[: items // 2]).threshold(Fraction(9, 10))
        sizes.append((scores[items // 2 :] <= threshold).sum(axis=1))
    sentences = np.arange(items).repeat(copies).tolist()
    tests = [ranks(each, sentences) for each in found], map(ranks, found), map(ranks, sizes)
    return [tally(*pair).p_value <= SIGNIFICANCE for pair in tests]


def rates(items, blurs, copies=1):
    generator = np.random.default_rng(0)
    return np.mean([simulated_comparison(generator, items, blurs, copies) for _ in range(REPEATS)], axis=0)


@pytest.mark.parametrize("items", [50, 200])
def test_equal_models_are_seldom_told_apart_by_ranks_and_often_by_sizes(items):
    by_ranks, _, by_sizes = rates(items, (1.5, 1.5))
    assert by_ranks <= AT_MOST and by_sizes > 0.3


def test_a_sentence_that_gives_several_items_votes_once():
    by_sentence, by_item, _ = rates(50, (1.5, 1.5), copies=3)
    assert by_sentence <= AT_MOST < by_item / 3


def test_a_much_better_model_is_found_with_fifty_items():
    assert rates(50, (0.5, 3))[0] > 0.8


def test_the_p_value_is_the_exact_sign_tests_without_ties():
    found = tally(ranks([1] * 9 + [5] * 2 + [3, math.inf]), ranks([2] * 11 + [3, math.inf]), pairs=3)
    assert (found.higher, found.lower, found.tied) == (9, 2, 2)
    assert found.p_value == pytest.approx(stats.binomtest(9, 11).pvalue)
    assert found.adjusted_p_value == pytest.approx(3 * found.p_value)
    assert tally(ranks([1, 1]), ranks([1, 1])).p_value == 1


def test_an_unknown_rank_loses_to_a_stored_one_and_ties_with_any_later_one():
    found = tally(ranks([math.nan, math.nan]), ranks([7, 2_000]))
    assert (found.higher, found.lower, found.tied) == (0, 1, 1)


def printed(study, *arguments):
    return study.cli(*arguments, "--study", study.path).stdout


def in_words(study, *arguments):
    return " ".join(printed(study, *arguments).split())


@pytest.fixture
def study(world):
    made_up.install_model("blurred", blur=1, amount=4)
    return world().prepare(made_up.blanks(120), models="blurred,oracle").judge(count=60)


def test_the_verdict_names_the_better_model_on_an_unbiased_target_or_states_the_bias(study):
    result = study.json("compare-models")
    contest = next(each for each in result["head_to_head"] if each["target"] == "original")
    assert contest["models"] == ["oracle", "blurred"] and contest["items"] == 120
    verdict = in_words(study, "compare-models")
    assert "oracle is the better model" in verdict and f"{contest['higher']} of 120 items" in verdict
    assert "Unjudged" not in verdict
    assert "Unjudged" in in_words(study, "compare-models", "--target", "acceptable")


def test_a_model_is_not_called_best_until_it_has_beaten_every_other(study):
    made_up.install_model("twin")
    verdict = in_words(study, "compare-models", "--models", "blurred,oracle,twin")
    assert "no clear winner: oracle ranks the original word higher than twin does on 0 of" in verdict
    assert "It clearly beats blurred." in verdict


def test_recalibrate_says_what_the_judging_bought_and_whether_the_promise_changed(study):
    result = study.json("recalibrate", "--dry-run")
    was, now = next(
        (row["before"]["median_size"], row["after"]["median_size"])
        for row in result["rows"]
        if (row["model"], row["confidence"]) == ("oracle", 0.9)
    )
    first, second = in_words(study, "recalibrate"), in_words(study, "recalibrate")
    assert re.search(rf"from {was:g}( words)? to {now:g} for oracle", first)
    assert "promise changed" in first and "promise is the same" in second


@pytest.mark.parametrize("command", [["recalibrate"], ["compare-models"], ["compare-models", "--target", "acceptable"]])
def test_the_brief_form_fits_one_screen_with_all_that_must_not_be_missed(study, command, monkeypatch):
    study.judge(name="careless", count=20).recalibrate()
    study.judge(name="third", count=10)
    printed(study, "annotators", "--exclude", "careless")
    monkeypatch.setenv("COLUMNS", "76")
    lines = printed(study, *command).splitlines()
    assert len(lines) <= 23 and max(map(len, lines)) <= 76, "\n".join(lines)
    said = " ".join(" ".join(lines).split())
    assert all(words in said for words in ("Provisional", "Calibration 2 is withdrawn", "Excluded"))
    assert len(printed(study, *command, "--details").splitlines()) > 24


@pytest.mark.parametrize("command", ["recalibrate", "compare-models"])
def test_the_brief_form_warns_of_sets_that_are_everything(world, command):
    study = world().prepare(made_up.blanks(120), originals=False).judge()
    assert 'Sets are "everything" for oracle at 95%' in in_words(study, command, "--confidence", 95)


def test_the_page_opens_with_its_verdict_and_plot_and_its_contents_lead_to_its_sections(study, tmp_path):
    printed(study, "compare-models", "--html", file := tmp_path / "report.html")
    page = file.read_text()
    order = [page.index(part) for part in ("is the better model", "<img", "<table", "<nav", "Where a set missed")]
    assert order == sorted(order)
    assert re.findall(r'<a href="#(.*?)">(.*?)</a>', page) == re.findall(r'<h2 id="(.*?)">(.*?)</h2>', page)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_no_table_scrolls_sideways_at_1200_pixels(study, tmp_path):
    printed(study, "compare-models", "--html", file := tmp_path / "report.html")
    wide = Table("Wide", ["Label", *["A model's name"] * 12], [["Long_label" * 20, *["99.87 (99.82-99.91)"] * 12]])
    probe = """<script>document.title = [...document.querySelectorAll(".scroll")]
        .filter(each => each.scrollWidth > each.clientWidth).length + " scroll"</script>"""
    file.write_text(file.read_text() + as_html(Report(sections=[Section(tables=[wide])])) + probe)
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1200,800"]
    command = [*browser, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", file.as_uri()]
    assert "<title>0 scroll</title>" in subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
