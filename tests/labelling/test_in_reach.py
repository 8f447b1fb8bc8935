"""Labels with their own keys, and a person's commonest answer, stay on screen below a short list."""

import time

import pytest

from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.study.answering.in_reach import Commonest
from cp_tui.study.judgments import stored
from cp_tui.study.labelling import opinions
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.tasks.label_list import Label, LabelList
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.treebank import sit

OTHERS = "".join(f"matter_{number}\n" for number in range(30))
LABELS = f"{tickets.LABELS}{OTHERS}zebra\nyak\nout_of_scope\t\to\nunclear\t\t0\n"
ROWS = tickets.rows()[:60]
KEYED = {"o": "out_of_scope", "0": "unclear"}


def screen_of(study, name="ada"):
    app = Driven(study, CorpusScreen(sit(study, name)))
    if "What to judge" in app.text:
        app.press("<enter>")
    return app


def test_the_commonest_keeps_its_place_in_a_tie_and_follows_changed_answers():
    commonest, ahead = Commonest(LabelList([Label(name, name) for name in "ab"])), []
    for item, label in ["1a", "2b", "3b", "4a", "3a", "1-", "3-", "4-", "2-"]:
        commonest.count(item, SKIPPED if label == "-" else OneLabel(label))
        ahead.append(commonest.label)
    assert ahead == ["a", "a", "b", "b", "a", "a", "a", "b", None]


@pytest.mark.slow
def test_they_are_on_screen_and_stored_and_the_digits_stay(table, opened):
    table(labels=LABELS, rows=ROWS)
    app = screen_of(study := opened())
    assert "o out_of_scope" in app.text and "0 unclear" in app.text and "commonest" not in app.text
    assert ". zebra (your commonest)" in app.press("tzebra<enter>")
    view = app.front.view
    listed = [label for label in view.draft.candidates if label not in KEYED.values()]
    assert [view.keys[str(number)] for number in range(1, len(listed) + 1)] == listed
    app.press(".o")
    app.click("0 unclear")
    given = list(opinions.history(study))
    assert [each.answer.text() for each in given] == ["zebra", "zebra", "out_of_scope", "unclear"]
    assert [each.shown["in_reach"] for each in given] == [KEYED, *[{**KEYED, ".": "zebra"}] * 3]
    assert all(len(each.rows) == 9 and not each.suggested for each in given)
    app.close()
    assert ". zebra" in screen_of(opened()).text


@pytest.mark.slow
def test_a_key_that_was_typed_ahead_for_the_former_commonest_saves_nothing(table, opened):
    table(labels=LABELS, rows=ROWS)
    app = screen_of(study := opened())
    app.press("tzebra<enter>tyak<enter>")
    typed_at = time.monotonic()
    assert ". yak" in app.press("tyak<enter>")
    app.key_arrived(".", typed_at)
    app.key_arrived("o", typed_at)
    assert "changed its meaning" in app.text and len(list(opinions.history(study))) == 3
    app.press(".")
    assert [each.answer.text() for each in opinions.history(study)] == ["zebra", "yak", "yak", "yak"]


@pytest.mark.slow
def test_a_colleagues_answers_never_show_and_the_certificate_tells_of_the_line(cli, table, opened, status):
    file = table("--overlap", 2, "--pilot", 5, "--no-tune", "--error", "30%", labels=LABELS, rows=ROWS[:20])
    ada = screen_of(opened())
    ada.press("tzebra<enter>.")
    ada.close()
    bo = screen_of(study := opened(), "bo")
    assert bo.front.view.draft.in_reach == KEYED and "commonest" not in bo.text
    bo.close()
    study.close()
    ada.study.close()
    cli("simulate", file)
    assert "the one that the person had given most often" in status()["certificate"]["text"]


@pytest.mark.slow
def test_every_key_fits_a_small_terminal_beside_the_list_and_the_text(table, opened):
    keys = "abcdeghijklnoprvwxyz"
    table(labels=tickets.LABELS + "".join(f"{key * 2}_a_label_with_a_long_name\t\t{key}\n" for key in keys), rows=ROWS)
    app = screen_of(opened())
    app.press("tweather<enter>")
    assert all(f" {key} {key * 2}" in app.drawn for key in keys) and ". weather" in app.text
    assert not app.front.view.choices.overflows and app.front.view.draft.query.text in app.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "in_reach"),
    [((), {"0": "unclear", ".": "zebra"}), (("--lock",), {"0": "unclear"})],
    ids=["open", "locked"],
)
def test_in_a_round_they_are_shortcuts_for_typing(cli, write, opened, flags, in_reach):
    texts = write("in.csv", tickets.table([row[:1] for row in ROWS[:20]], ["text"]))
    cli("prepare", "--from", texts, "--labels", write("labels.txt", LABELS), *flags)
    study = opened()
    app = Driven(study, RoundScreen(RoundSitting(study, items.first_task(study), "ada")))
    assert "0 unclear" in app.press("<enter>tzebra<enter><enter>") and not app.front.view.choices.overflows
    app.press("0.<enter>")
    *_, last = stored.read(study, "ORDER BY rowid")
    assert last.shown["in_reach"] == in_reach and set(last.accepted) == set(in_reach.values())
    assert set(last.rejected) == set(last.rows) - set(last.accepted)


@pytest.mark.slow
def test_a_blind_answer_comes_before_they_are_shown(cli, write, opened):
    texts = write("in.csv", tickets.table([row[:1] for row in ROWS[:20]], ["text"]))
    cli("prepare", "--from", texts, "--labels", write("labels.txt", LABELS), "--mode", "blind")
    study = opened()
    app = Driven(study, RoundScreen(RoundSitting(study, items.first_task(study), "ada")))
    assert "0 unclear" not in app.press("<enter>")
    assert ". zebra" not in app.press("zebra<enter><enter><enter>")
    assert ". zebra" in app.press("yak<enter><enter>")
