"""The labelling page, as a plain object and in a real terminal."""

import re
import sqlite3
import time
from contextlib import closing

import pytest
from wcwidth import wcwidth

from cp_tui.study.labelling import opinions, queue
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from tests.support import treebank
from tests.support.treebank import answer_truly, row, save, shows_chances, sit, word_on, work


def test_one_key_a_word_with_typing_skipping_and_undo(label, open_app):
    label()
    app = open_app()
    first, second_row = word_on(app.text), row(app.text, 2)
    assert re.search(r"learning · [\d,]+ to [\d,]+ left · about \d+ min", app.text) and f"»{first}«" in app.text
    assert f"Saved: {second_row} for {first}" in app.press("2")
    assert "No tag matches" in app.press("tzzz<enter>")
    app.press("<ctrl+u>proper<enter>s")
    current = word_on(app.text)
    assert f"You said: {second_row}" in app.press("uuu") and "no earlier answer" in app.press("u")
    first_row = row(app.text, 1)
    assert word_on(app.press("1")) == current
    saved = [(opinion.answer.text(), opinion.edit) for opinion in opinions.history(app.study)]
    assert saved == [(second_row, False), ("PROPN", False), ("skipped", False), (first_row, True)]
    settled = [each.answer.text() for _, each in sorted(LabellingState(app.study).settled.items())]
    assert settled == [first_row, "PROPN", "skipped"]


def test_three_presses_a_second_all_count_at_once_and_a_held_key_once(label, open_app):
    label()
    app = open_app()
    assert "answered 12" in app.press("1" * 12, apart=1 / 3)
    assert "A held key counts once" in app.press("2") + app.press("1" * 30, apart=0.03)
    assert "answered 14" in app.text
    now = time.monotonic() + 2 * 10**6
    for moment in (now, now + 0.3):
        app.key_arrived("1", moment)
    app.tick(now + 0.45)
    assert "answered 16" in app.text, "a repeat shows before the next could come"


def test_one_person_reaches_the_certificate_without_leaving(label, open_app):
    label("--error", "10%", "--suggest", sentences=40)
    app, stages = open_app(), []
    while "The corpus is labelled" not in (screen := app.text):
        if "A new stage" in screen:
            assert app.press("111") == screen, "keys typed ahead do nothing here"
            stages.append(app.press("<enter>"))
        else:
            answer_truly(app)
    assert "sampling" in stages[0] and "fixed order" in stages[0] and not shows_chances(stages[0])
    assert "at most 40 of the 400 words" in screen and "export --labelled" in screen
    assert "You said" in app.press("u") and "The corpus is labelled" in app.press("<enter>")


def test_a_colleague_reopens_skipped_words_and_meets_the_goal(label, open_app, home):
    label("--error", "0.1%", sentences=10)
    with Study.open(home / "study.db") as study:
        work(sit(study, "a"), answer=lambda asked: treebank.true_tag(asked) if asked.unit > 1 else None)
    app = open_app("b")
    assert "The goal of 0.1% was missed through 2 skips" in " ".join(app.text.split())
    assert "skipped words · 2 to look at" in app.press("<enter><enter>")
    answer_truly(app)
    assert "at most 0 of the 100 words" in " ".join(answer_truly(app).lower().split())


def test_colleagues_share_the_queue_by_sentence_and_take_over_an_idle_one(label, home, monkeypatch):
    label("--error", "0.1%", sentences=30)
    with Study.open(home / "study.db") as study:
        work(sit(study, "a"), until="checking", answer=lambda *_: "X")
        queue.CorpusQueue(study, "a").free_the_abandoned()
        study.db.execute("UPDATE waiting SET holder = NULL")
        idle, busy, asked = sit(study, "idle"), sit(study, "busy"), []
        held = idle.next()
        while question := busy.next():
            asked.append(question.unit)
            save(busy, question, "X")
        assert asked == sorted(set(asked)) and held.unit // 10 not in {unit // 10 for unit in asked}
        monkeypatch.setattr(queue, "IDLE_SECONDS", 0)
        assert busy.next().unit == held.unit
        work(busy)
        save(idle, held, "SYM")
        assert LabellingState(study).settled[held.unit].answer.text() == "SYM" and idle.progress.stage == "finished"


def test_an_answer_that_met_a_locked_study_goes_in_at_the_next_sitting(label, open_app, home, monkeypatch):
    monkeypatch.setattr("cp_tui.tui.terminal.gate._FIRST_WAIT_SECONDS", 0.01)
    label()
    app = open_app()
    wanted = row(app.text, 3)
    with closing(sqlite3.connect(home / "study.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Waiting for another program" in app.press("3")
        app.press("q")
    assert "answered 1" in open_app().text
    assert [opinion.answer.text() for opinion in opinions.history(app.study)] == [wanted]


@pytest.mark.parametrize("word", ["अंतर्राष्ट्रीयकरणों", "中华人民共和国", "المسؤوليات", "a\x1b[2J[/b]"])
def test_any_script_keeps_the_rows_in_their_columns(label, open_app, word):
    label(
        content="".join(
            f"{n}\t{word}{'ि' * (n % 2) * (word[0] == 'अ')}\t_\t_\t_\t_\t_\t_\t_\t_\n" for n in range(1, 90)
        )
    )
    app = open_app()
    screen, lines = app.text, app.drawn.split("\n")
    unpadded = [line.rstrip(" │─╮╯▁▂▃▄▅▆▇") for line in lines]
    assert max(sum(max(wcwidth(letter), letter in "ािीो") for letter in line) for line in unpadded) <= 80
    assert word_on(screen).startswith(word[0]) and f"»{word_on(screen)}«" in screen and "\x1b" not in screen
    rows = [line for line in lines if re.match(r"│  \d [A-Z]", line)]
    assert len(rows) == 9 and {len(line) for line in rows} == {80}


def test_in_a_terminal_the_learner_runs_beside_a_fast_annotator(label, screen, cli):
    label()
    terminal = screen(introduction=False)
    terminal.wait_for("What to judge")
    terminal.press("\r", then="Which tag")
    first_batch = int(
        sqlite3.connect(cli.json("status")["study"]).execute("SELECT count(*) FROM waiting").fetchone()[0]
    )
    for count in range(1, first_batch + 3):
        terminal.wait_for("Which tag")
        terminal.press("2" if count < 6 else "12"[count % 2], then=f"answered {count} ")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0 and cli.json("status")["labelling"]["judged"] == first_batch + 2
