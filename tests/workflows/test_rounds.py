"""Each round keeps its own mode and marks, and its checks stay outside the figures."""

from cp_tui import read_judgments
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.world import blanks


def ways(study):
    return [(each["mode"], each["hide_models"]) for each in study.json("status")["tasks"][0]["rounds"]]


def test_a_new_round_changes_no_earlier_one_and_a_lock_holds(cli, world):
    study = world().prepare(blanks(2))
    study.prepare(blanks(2, first=2), "--mode", "blind", "--hide-models", "--lock")
    assert ways(study) == [("mark", False), ("blind", True)]
    configure = ("configure", "--study", study.path, "--mode", "first")
    assert "Round 2 is locked" in cli(*configure).stderr
    assert "Add --unlock" in cli.refuses(*configure, "--round", 2)
    with Study.open(study.path) as opened:
        saved = judge(opened, "ada", 4, mode="mark")
    assert [(each.mode, each.shown["marks_visible"]) for each in saved] == [("mark", True)] * 2 + [("blind", False)] * 2
    cli(*configure, "--round", 2, "--unlock")
    assert ways(study) == [("first", False), ("first", True)]


def test_participants_get_no_answers_and_no_commands(world):
    study = world().prepare(blanks(1)).prepare(blanks(2, first=1), "--hide-models", "--mode", "first")
    with Study.open(study.path) as opened:
        app = Driven(opened, RoundScreen(RoundSitting(opened, WORD, "ada")))
        assert "Read from the top" in app.press("<enter>1<enter>")
        app.everything_drawn = ""
        assert "show the known answer" not in app.press("<enter>?<pagedown>")
        assert "Thank you" in app.press("<enter>1r") + app.press("<pagedown>1r")
        assert not any(
            words in app.everything_drawn for words in ("known word for", "cp-tui recalibrate", "show the known")
        )
        assert not opened.value("SELECT count(*) FROM exposures")


def test_checks_find_the_careless_and_count_for_nothing(cli, corpus, home):
    cli("prepare", "--items", 24, "--checks", 4, "--models", "bilstm")
    with Study.open(home / "study.db") as study:
        queue = items.of_task(study, WORD)
        places = [place for place, item in enumerate(queue) if item.role == "check"]
        assert len(places) == 4 and 0 < places[0] < 8 and 19 < places[-1] < 27
        assert all(
            {item.original, item.wrong} < set(item.candidates) and len(item.candidates) == 10
            for item in queue
            if item.wrong
        )
        judge(study, "careful", 14, answer=lambda draft, _: draft.ticked.add(draft.card.item.original))
        judge(study, "careless", 99, answer=lambda draft, _: draft.ticked.update(draft.card.item.candidates))
    (status,) = cli.json("status")["tasks"]
    careful, careless = status["annotators"]
    assert (careful["checks"], careful["checks_failed"]) == (2, 0) and careless["checks"] == careless[
        "checks_failed"
    ] == 2
    assert status["items"] == status["judgments"] == len(read_judgments(home / "study.db")) == 24


def test_typing_different_answers_is_not_the_same_keys(cli, simulated_study):
    with Study.open(simulated_study(20, overlap=2)) as study:
        judge(study, "varied", 20, answer=lambda draft, generator: draft.typed.append(str(generator.random())))
        judge(study, "stuck", 20, answer=lambda draft, _: draft.typed.append("same"))
    signs = {row["name"]: " ".join(row["rushing"]) for row in cli.json("status")["tasks"][0]["annotators"]}
    assert "same keys" in signs["stuck"] and "same keys" not in signs["varied"]
