"""The lead's tabs: who has them, and that each does what its command does."""

import csv
from contextlib import ExitStack
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study.rounds import calibrations, enough, reviews
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.lead.results import ResultsScreen
from cp_tui.tui.screens.review import ReviewScreen
from tests.support import treebank
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.sittings import annotating

NEEDED = enough.items_for_a_first_calibration(WORD.confidence)


@pytest.fixture
def judged(simulated_study):
    """Opens a study of 80 items, of which ada has judged some."""
    with ExitStack() as stack:

        def start(count=60, **options):
            study = stack.enter_context(Study.open(simulated_study(80, **options)))
            judge(study, "ada", count)
            return study

        yield start


def settled(app, keys):
    """A job's result is taken at the tick after it ends, and may start another."""
    app.press(keys)
    app.press("")
    return app.press("")


def target_in_use(study):
    return calibrations.active(study, WORD).target


@pytest.mark.parametrize("options", [{"overlap": 2}, {"mode": "blind"}, {"mode": "cloze"}, {"hide_models": True}])
def test_an_annotator_of_a_shared_or_blind_round_has_no_way_to_the_results(judged, options):
    study = judged(0, **options)
    app = annotating(study, size=(160, 50))
    app.press("<escape><escape><tab><ctrl+t><ctrl+p>recalibrate<enter>")
    assert "No command has those words" in app.text
    assert "Results" not in app.everything_drawn and not app.app.desk.jobs


def test_the_tabs_close_when_the_study_stops_being_ones_own(cli, judged):
    app = annotating(judged(1))
    assert "Nobody has" not in settled(app, "<ctrl+p>people<enter>") and app.front.tab == "People"
    cli("configure", "--hide-models")
    assert " 2 of 80" in app.press("") and "Results" not in app.text


def test_a_reviewer_has_the_tabs_only_while_owing_no_answers(judged):
    study = judged(3, overlap=2)
    judge(study, "bo", 80)

    def has_tabs(name):
        return "Results" in Driven(study, ReviewScreen(reviews.RoundReview(study, WORD, name))).text

    assert [has_tabs(name) for name in ("ada", "bo", "lead")] == [False, True, True]


def test_the_screen_says_when_there_is_enough_and_the_palette_recalibrates_until_it_is_undone(judged, monkeypatch):
    study = judged(NEEDED - 1)
    app = annotating(study)
    assert "Enough" not in app.text and "Enough to recalibrate" in app.press("1<enter>2")
    assert "What the judging bought" in settled(app, "<ctrl+p>recalibrate<enter>")
    assert target_in_use(study) == "acceptable"
    text = app.press("<shift+tab>")
    assert "Enough" not in text and "2 [x] word1" in text
    assert "another good word" in app.press("<enter>").splitlines()[1]
    monkeypatch.setattr(ResultsScreen, "_update_if_due", lambda _: None)  # New figures would take seconds.
    app.press("<tab>r")
    for version in (2, 1):
        assert f"Calibration {version} is in use" in app.press("u")
        assert calibrations.active(study, WORD).version == version
    assert "nothing from this sitting to undo" in app.press("u")


def test_a_key_that_must_wait_for_a_job_says_so(judged):
    app = annotating(judged(0))
    app.app.in_background = lambda work: None  # So no job ever ends.
    app.press("<ctrl+p>write the report<enter><enter>")
    assert "Writing the report is still under way" in app.press("e")
    app.app.desk.stop_every_job()


def test_people_counts_skips_and_flags_apart_and_neither_sets_the_pace(judged):
    app = annotating(judged(0))
    assert " left" not in app.press("sfsf").splitlines()[0]
    assert " left" in app.press("1<enter>2<enter>3<enter>").splitlines()[0]
    settled(app, "<ctrl+p>people<enter>")
    assert "Answered Skipped Flagged" in app.words and "ada 3 2 2" in app.words


def test_results_has_the_commands_figures_at_each_level(cli, judged):
    app = annotating(judged())
    settled(app, "<tab>")
    curves = [each for each in cli.json("compare-models")["curves"] if each["target"] == "original"]
    for keys, level in (("", 0.9), ("--", 0.8)):
        table = app.press(keys).partition(f"{level:.0%} sets, on")[2]
        for curve in curves:
            (point,) = (each for each in curve["points"] if each["confidence"] == level)
            low, high = (100 * each for each in point["coverage_interval"])
            assert f"{100 * point['coverage']:.1f} ({low:.1f}-{high:.1f})" in table


def test_results_has_the_commands_verdict_for_each_target(cli, judged):
    app = annotating(judged())
    settled(app, "<tab>")
    app.press("t")
    assert "acceptable" in app.text.splitlines()[0]
    printed = " ".join(cli("compare-models", "--target", "acceptable").stdout.split())
    assert printed.partition("• ")[2].partition("(p ")[0] in app.words


def test_browsing_lists_finished_items_and_a_later_change_to_one_that_was_seen_does_not_count(judged):
    study = judged(20)
    app = annotating(study)
    settled(app, "<tab>")
    app.press("-------b")
    assert not study.value("SELECT count(*) FROM exposures") and "word" not in app.text.partition("The item")[2]
    app.press("<down>")
    (seen,) = study.column("SELECT position FROM exposures JOIN items ON uid = item WHERE annotator = 'ada'")
    assert f"Sentence {seen} has" in app.text.partition("Item ")[2]
    app.press("<down>" * 25)
    assert max(study.column("SELECT position FROM exposures JOIN items ON uid = item")) <= 20
    before = read_judgments(study.path)
    app.press(f"<escape><shift+tab>/Sentence {seen} has<enter>n")
    assert "kept but not counted" in app.words
    assert read_judgments(study.path) == before


def test_an_export_and_a_report_are_written_from_results(judged, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = annotating(judged(5))
    assert "Wrote" in settled(app, "<ctrl+p>export<enter><ctrl+u>-odd name.csv<enter>")
    assert len(list(csv.DictReader(Path("-odd name.csv").read_text().splitlines()))) == 5
    settled(app, "w<enter>")
    assert "<html" in Path("study-report.html").read_text()
    settled(app, "e<ctrl+u>no/such/folder.csv<enter>")
    assert "no/such/folder.csv" in "".join(app.text.split()) and app.front.failed  # A long path may wrap anywhere.


def test_a_labellings_results_count_peoples_answers_and_price_the_bounds(cli, label, open_app):
    label()
    app = open_app()
    for tag in ("NOUN", "VERB", "NOUN"):
        app.press(f"t{tag}<enter>")
    words = " ".join(settled(app, "<ctrl+t>").split())
    assert "Not certified yet" in words and "NOUN 2 67%" in words and "VERB 1 33%" in words and "Models" not in words
    for price in cli.json("status")["labelling"]["work_ahead"]["prices"]:
        least, most = price["remaining_range"]
        assert f"{price['remaining']:,} {least:,} to {most:,}" in words
    assert "2% (yours)" in words and "another --error" in words


def test_a_labelling_with_two_opinions_has_no_tabs(label, open_app):
    label("--overlap", 2)
    app = open_app()
    assert "Results" not in app.press("<ctrl+t>") and treebank.word_on(app.text)


def test_a_lead_watches_two_annotators_of_a_blind_round_who_see_none_of_it(simulated_study, screen):
    simulated_study(overlap=2, mode="blind")
    lead = screen("status", "--watch", "--annotator", "lead", introduction=False)
    lead.wait_for("Nobody is working now")
    for name in ("ada", "bo"):
        own = screen("annotate", "--annotator", name)
        own.press("guess\r", then="Enter again")
        own.press("\r", then="word0")
        own.press(f"{len(name)}\r\x14", then=" 2 of 30")
        assert b"Results" not in own.output
    lead.wait_for("2 people are working now")
    lead.wait_for("1 item to settle")
    assert "● ada" in lead.text and "● bo" in lead.text
    assert "yes: ada" in lead.press("v", then="Which answers stand?")
    assert not any(name in Path(f"/proc/{lead.process.pid}/maps").read_text() for name in ("libtorch", "numpy"))


def test_a_flag_that_the_app_would_ignore_is_refused(cli, simulated_study):
    simulated_study()
    assert "does not take --target" in cli.refuses("compare-models", "--browse", "--target", "recall")


def test_the_last_page_starts_another_round(cli, models, home, screen):
    cli("prepare", "--items", 1, "--models", "bilstm")
    terminal = screen()
    terminal.press("1\r", then="n another round")
    terminal.press("n\x1b[B\x1b[D", then="[50]")
    terminal.press("\r", then=" 2 of 51")
    terminal.press("1\r", then=" 3 of 51")
    assert [each["items"] for each in cli.json("status")["tasks"][0]["rounds"]] == [1, 50]


def test_a_run_is_started_stopped_and_resumed_from_models(simulated_study, corpus, home, screen):
    simulated_study()
    terminal = screen()
    terminal.press("\x1b[Z", then="Recipes to train")
    terminal.wait_for("Models run on the")
    terminal.press("t", then="x stop")
    terminal.wait_for("o word ", timeout=300)
    terminal.press("\t1\r", then=" 2 of 30")
    terminal.press("\x1b[Zx", then="Press r to resume")
    assert not (home / "models" / "bilstm-quick").exists()
    terminal.press("r", then="x stop")
    terminal.wait_for("o word ")
    assert "Loss, by step" in terminal.text
