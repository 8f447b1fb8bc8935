"""The work to expect under each bound, in `label`, `status` and the screen."""

from fractions import Fraction

import pytest

from cp_tui.labelling import starting
from cp_tui.labelling.terms import Terms
from cp_tui.study.labelling.progress import LabellingState
from tests.support import tickets


def by_bound(status):
    return {each["error"]: each for each in status()["work_ahead"]["prices"]}


def test_each_price_is_the_work_that_is_shown_once_that_bound_is_chosen(cli, label, status, tmp_path):
    label()
    label("--error", "7%")  # From here on, every estimate is made with the first batch already asked for.
    quoted = by_bound(status)
    assert list(quoted) == [0.02, 0.05, 0.07, 0.1] and quoted[0.07]["remaining"] == status()["remaining"]
    assert quoted[0.02]["remaining"] > quoted[0.1]["remaining"]
    for error in (0.02, 0.05, 0.1):
        label("--error", error)
        now = status()
        assert [now[it] for it in ("remaining", "remaining_range", "minutes")] == [
            quoted[error][it] for it in ("remaining", "remaining_range", "minutes")
        ]
    assert list(by_bound(status)) == [0.02, 0.05, 0.1]
    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, "--study", tmp_path / "copy.db")
    assert status("--study", tmp_path / "copy.db")["work_ahead"] == status()["work_ahead"]


@pytest.mark.slow
def test_a_tight_bound_on_a_small_file_is_said_to_save_little(cli, table, status):
    file = table("--error", "1%")
    ahead, said = status()["work_ahead"], " ".join(cli("label", file).stdout.split())
    assert ahead["saves_little"] and ahead["share_saved"] == round(1 - status()["remaining"] / 360, 2)
    assert all(it in said for it in ("save little", "1% (yours)", "estimates", "another --error"))
    assert "save little" not in cli("label", file, "--error", "30%").stdout
    assert not status()["work_ahead"]["saves_little"]


@pytest.mark.slow
def test_once_the_sample_is_drawn_only_the_cost_of_a_change_is_shown(cli, table, status, opened):
    file = table()
    while not LabellingState(opened()).freeze:
        cli("simulate", file, "--stop-after", 12)
    ahead, said = status()["work_ahead"], " ".join(cli("status").stdout.split())
    assert ahead["prices"] == [] and ahead["confidence_if_changed"] == 0.9
    assert "--again" in said and "confidence of 90%" in said and "rerun" not in said
    cli("simulate", file)
    assert status()["work_ahead"] is None
    assert "Its confidence is 90%" in cli("label", file, "--again").stderr
    assert list(by_bound(status)) == [0.02, 0.05, 0.1]


@pytest.mark.slow
def test_a_search_has_no_bounds_to_price(cli, table, status):
    said = cli("label", table(), "--find", "weather", "--recall", "99.9%").stdout
    ahead = status()["work_ahead"]
    assert ahead["prices"] == [] and ahead["saves_little"] and "--recall" in said and "--error" not in said


@pytest.mark.slow
def test_before_the_reading_the_welcome_page_has_a_rule_of_thumb(cli, write, status, open_app):
    file, labels = write("tickets.csv", tickets.table(tickets.rows())), write("labels.txt", tickets.LABELS)
    terms = Terms(error=Fraction(1, 50))
    starting.label(starting.LabelRequest(file=file, labels_file=labels, at_once=True, terms=terms))
    assert status()["work_ahead"]["rule_of_thumb"] and "rule of thumb" in cli("status").stdout
    welcome = " ".join(open_app().everything_drawn.replace("│", " ").split())
    assert f"{by_bound(status)[0.1]['remaining']} at 10%" in welcome and "save little" in welcome
    cli("label", file)
    assert not status()["work_ahead"]["rule_of_thumb"]
