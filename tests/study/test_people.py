"""Mending mistakes about people and items."""

import pytest

from cp_tui import CpTuiError, read_judgments
from cp_tui.study.rounds import reviews
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.review import ReviewScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge, stored


def work(path, **counts):
    with Study.open(path) as study:
        return {name: [each.item for each in judge(study, name, count)] for name, count in counts.items()}


def people(cli):
    return {row["name"]: row["judgments"] for row in cli.json("annotators")["annotators"]}


def test_excluded_work_leaves_the_figures_and_returns_to_the_queue(cli, simulated_study):
    done = work(path := simulated_study(60), ada=40, bob=20)
    before = cli.json("compare-models", "--target", "acceptable")["rows"]
    cli("annotators", "--exclude", "BOB")
    assert len(backups.listed(path, "before-change")) == 1
    report = cli.json("compare-models", "--target", "acceptable")
    assert report["conditions"]["judgments"] == cli.json("status")["judgments"] == len(read_judgments(path)) == 40
    assert "Excluded from every figure: 1 annotator, with 20 judgments." in report["notes"]
    with pytest.raises(CpTuiError, match="has ended"):
        work(path, bob=1)
    cli("annotators", "--include", "bob")
    assert cli.json("compare-models", "--target", "acceptable")["rows"] == before
    cli("annotators", "--exclude", "bob")
    assert sorted(work(path, ada=99)["ada"]) == sorted(done["bob"])


def test_names_match_whatever_their_case_and_the_screen_says_who(cli, simulated_study):
    work(path := simulated_study(overlap=2), Ada=3, ADA=2)
    assert people(cli) == {"Ada": 5}
    with Study.open(path) as study:
        heading = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada"))).text.splitlines()[0]
    assert "· Ada · word" in heading and heading.endswith(" 6 of 30")


def test_two_names_become_one_person_and_stay_so(cli, simulated_study, tmp_path):
    work(path := simulated_study(overlap=2), ada=5, aad=3)
    cli("export", old := tmp_path / "old.jsonl")
    first = {row["item"]: row["ticked"] for row in read_judgments(path) if row["annotator"] == "ada"}
    assert "3 items under both names" in cli("annotators", "--rename", "aad", "ADA").stdout
    assert {row["item"]: row["ticked"] for row in read_judgments(path)} == first and len(stored(path)) == 8
    assert "0 judgments" in cli("import", old).stdout
    assert work(path, bob=5)["bob"] == list(first)
    work(path, aad=1)
    cli("annotators", "--rename", "ada", "Ada L")
    work(path, aad=1)
    assert people(cli) == {"Ada L": 7, "bob": 5}
    with Study.open(path) as study, pytest.raises(CpTuiError, match="never changed"), study.writing():
        study.db.execute("UPDATE judgments SET annotator = 'x'")


def test_retired_items_leave_the_queue_and_reports_count_them(cli, simulated_study):
    with Study.open(path := simulated_study(40, overlap=2)) as study:
        (flagged,) = judge(study, "ada", 1, answer=lambda *_: "flagged")
        judge(study, "ada", 30)
    assert "Retired 1 item." in cli("retire", "--flagged").stdout
    assert "Retired 9 items." in cli("retire", "--round", 1, "--unjudged").stdout
    assert len(seen := work(path, bob=99)["bob"]) == 30 and flagged.item not in seen
    report = cli.json("compare-models", "--target", "acceptable")
    assert (report["conditions"]["retired"], report["conditions"]["retired_after_judging"]) == (10, 1)
    assert not report["provisional"] and any("can bias coverage" in note for note in report["notes"])
    cli("retire", "--item", flagged.item[:8], "--undo")
    assert work(path, bob=99)["bob"] == [flagged.item]
    assert "not the id of an item" in cli.refuses("retire", "--item", "%%%%")


def test_review_retires_a_flagged_item(simulated_study):
    with Study.open(simulated_study(2, overlap=2)) as study:
        judge(study, "ada", 2, answer=lambda *_: "flagged")
        app = Driven(study, ReviewScreen(reviews.RoundReview(study, WORD, "lead")))
        assert "Brought back" in app.press("xxux")
        assert len(reviews.RoundReview(study, WORD, "lead").disputes) == len(judge(study, "bob", 9)) == 1


def test_decisions_travel_with_an_export_and_pseudonyms_hide_old_names(cli, simulated_study, tmp_path):
    done = work(simulated_study(), adelaide=4, bartholomew=4)
    cli("annotators", "--exclude", "bartholomew")
    cli("annotators", "--rename", "adelaide", "addie")
    cli("retire", "--item", done["adelaide"][0])
    cli("export", copy := tmp_path / "copy.jsonl", "--pseudonymise")
    assert not any(name in copy.read_text() for name in ("adelaide", "addie", "bartholomew"))
    cli("import", copy, "--study", other := tmp_path / "other.db")
    assert len(read_judgments(other)) == 3


@pytest.mark.parametrize(
    ("change", "said"), [(["--rename", "jonh", "John"], "now John"), (["--exclude", "jonh"], "has ended")]
)
def test_an_open_screen_takes_no_more_under_a_name_that_has_changed(cli, simulated_study, change, said):
    with Study.open(path := simulated_study(1, overlap=3)) as study:
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "jonh")))
        assert "cp-tui recalibrate" not in app.press("<enter>1<enter>")
        cli("annotators", *change)
        assert said in app.press("<enter>")
        app.press("u2<enter>")
    assert len(stored(path)) == len(people(cli)) == 1
