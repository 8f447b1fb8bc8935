"""The annotation screen, in a real pseudo-terminal."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from cp_tui import read_judgments
from cp_tui.study import disputes, judgments
from cp_tui.study.file import Study
from cp_tui.tasks import WORD
from tests.support.simulated import judge
from tests.support.terminal import CP_TUI

DOWN, RIGHT, ESCAPE, PAGE_DOWN = "\x1b[B", "\x1b[C", "\x1b", "\x1b[6~"


def stored(path):
    with Study.open(path) as study:
        return list(judgments.history(study, WORD))


def test_every_way_of_answering_is_stored_with_what_was_shown(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--annotator", "ada")
    assert "[x]" not in terminal.text
    terminal.press("\r", then="Nothing is ticked")
    terminal.press(f"1300{DOWN}{DOWN} +\r", then="Saved: word0, word1, word2.")
    terminal.press("n", then="Saved: none fits")
    terminal.press("s", then="Skipped")
    terminal.press("f", then="Flagged")
    terminal.press("tNQ su\r", then="Your own: nq su")
    terminal.press("\r", then=" 6 of 30")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
    saved = stored(path)
    assert [(j.outcome, j.ticked, j.typed, len(j.rejected)) for j in saved] == [
        ("answered", ["word0", "word1", "word2"], [], 7),
        ("none", [], [], 10),
        ("skipped", [], [], 0),
        ("flagged", [], [], 0),
        ("answered", [], ["nq su"], 10),
    ]
    first = saved[0]
    assert (first.annotator, first.shown["confidence"], len(first.shown["rows"])) == ("ada", 0.95, 10)
    assert first.seconds > 0
    assert set(first.shown["sets"]) == {"bilstm", "bert"}


def test_a_kill_resumes_at_the_same_place(simulated_study, screen):
    simulated_study()
    terminal = screen()
    terminal.press("1\r2\r", then="Sentence 3 ")
    terminal.process.send_signal(signal.SIGKILL)
    terminal.process.wait()
    assert " 3 of 30" in screen(introduction=False).press("", then="Sentence 3 ")


def test_going_back_and_revealing(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    terminal.press("r", then="no saved item")
    terminal.press("1\r2\r5", then="Sentence 3 ")
    assert "1 [x] word0" in terminal.press("uu", then="Sentence 1 ")
    terminal.press(f"{RIGHT}", then="Sentence 2 ")
    assert "5 [x] word4" in terminal.press("3\r", then="Sentence 3 ")
    terminal.press("r", then="for your last item: word7")
    terminal.press("u4\r", then="kept but not counted")
    assert [j["ticked"] for j in read_judgments(path)] == [["word0"], ["word1", "word2"]]


def test_typing_ahead_lands_on_the_right_items(simulated_study, screen):
    path = simulated_study(60)
    terminal = screen(introduction=False)
    terminal.wait_for("What to judge")
    terminal.press("\r" + "".join(f"{n % 9 + 1}\r" for n in range(40)) + "ssv/x\rv?\rtown\r\r", then=" 44 of 60")
    expected = [[f"word{n % 9}"] for n in range(40)] + [[], [], ["own"]]
    assert [judgment.accepted for judgment in stored(path)] == expected


@pytest.mark.parametrize(("mode", "key"), [("mark", "n"), ("mark", "s"), ("mark", "f"), ("first", "1")])
def test_a_held_key_answers_one_item(simulated_study, screen, mode, key):
    path = simulated_study()
    terminal = screen("annotate", "--mode", mode)
    for _ in range(20):
        terminal.send(key)
        time.sleep(0.02)
    terminal.wait_for("A held key counts once")
    assert len(stored(path)) == 1


def test_pasted_text_is_not_a_run_of_commands(simulated_study, screen):
    path = simulated_study()
    screen().press("\x1b[200~snqf\x1b[201~t\x1b[200~own\nword\x1b[201~\r", then="Your own: own word")
    assert not stored(path)


def test_first_mode_leaves_later_rows_unjudged(simulated_study, screen):
    path = simulated_study()
    screen("annotate", "--mode", "first").press("3", then=" 2 of 30")
    assert [(j.ticked, j.rejected) for j in stored(path)] == [(["word2"], ["word0", "word1"])]


def test_a_blind_answer_comes_before_any_candidate_and_survives_a_kill(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--mode", "blind")
    terminal.send(ESCAPE)
    terminal.press("", then="t type")
    terminal.press("v1atGuess", then="Guess")
    assert b"word0" not in terminal.output
    terminal.press("\r", then="word0")
    terminal.process.kill()
    terminal.process.wait()
    again = screen("annotate", "--mode", "blind")
    assert "Your own: guess" in again.text
    again.press("2\r", then=" 2 of 30")
    assert [(j.mode, j.unaided, j.ticked) for j in stored(path)] == [("blind", {"guess": 1.0}, ["word1"])]


def test_a_study_can_hide_the_models_and_show_its_guidelines(cli, simulated_study, screen, write):
    path = simulated_study()
    cli("configure", "--hide-models", "--guidelines", write("rules.txt", "\ufeffNames [b]never[/x] fit.\r\n"))
    terminal = screen()
    terminal.press("?", then="Names [b]never[/x] fit.")
    terminal.press("\rv", then="out of sight")
    terminal.press("1\r", then=" 2 of 30")
    assert not any(sign in terminal.output for sign in (b"BERT", b"90%", "█".encode()))
    assert stored(path)[0].shown["marks_visible"] is False


def test_brackets_and_control_characters_are_shown_not_obeyed(simulated_study, screen):
    simulated_study(texts=["He said [sic] [/x] \x1b]0;title\x07 ___ there."])
    terminal = screen()
    assert "[sic] [/x] \\x1b]0;title\\x07 ______" in terminal.text
    terminal.press("t[/b]\r\r", then="Saved: [/b].")
    assert b"\x1b]0;title" not in terminal.output


def test_the_end_of_the_queue_shows_the_effect_and_what_to_do(simulated_study, screen):
    path = simulated_study(60)
    with Study.open(path) as study:
        judge(study, "ada", 59)
    terminal = screen("annotate", "--annotator", "ada", introduction=False)
    terminal.wait_for(" 60 of 60")
    text = terminal.press("1\r", then="What the judgments do to the 90% sets")
    assert all(part in text for part in ("Before", "BiLSTM", "% right", "cp-tui recalibrate"))
    terminal.press("u", then="Your earlier answer")
    terminal.press("2\r", then="The queue is finished")
    assert stored(path)[-1].ticked == ["word0", "word1"]


def test_review_settles_without_touching_the_judgments(cli, simulated_study, screen):
    path = simulated_study(2, overlap=2)
    with Study.open(path) as study:
        for name, row in (("ada", "word1"), ("bo", "word2")):
            judge(study, name, 2, answer=lambda draft, _, row=row: draft.ticked.add(row))
    before = stored(path)
    terminal = screen("review", "--annotator", "ada", introduction=False)
    assert "yes: ada   no: bo" in terminal.press("", then="Which answers stand?")
    terminal.press("2\rs", then="1 item left unsettled")
    assert stored(path) == before
    with Study.open(path) as study:
        assert list(disputes.settlements(study).values()) == [["word2"]]
        assert study.value("SELECT count(*) FROM exposures WHERE annotator = 'ada'") == 2
    assert cli.json("status")["tasks"][0]["to_review"] == 1


def test_sets_attention_and_own_sentences_with_real_models(brown_study, screen):
    terminal = screen()
    text = terminal.press("++v", then="first 500 of ")
    assert "98% sets" in text
    assert " 500 " in terminal.press(PAGE_DOWN * 40, then=" 500 ")
    assert "   1 " not in terminal.press("/zzzzq\r", then="Filter: zzzzq")
    terminal.press("v--a", then="a hint, not an explanation")
    terminal.press("oI drank a cup of ___.\r", then="Asking the models")
    terminal.press(" More", then="___. More")
    assert "coffee" in terminal.press("", then="Blank 1")
    terminal.press(ESCAPE, then=" 1 of 80")
    terminal.press("1\r", then=" 2 of 80")
    (judgment,) = stored(brown_study)
    assert judgment.shown["viewed_sets"] and judgment.shown["viewed_attention"]
    libraries = Path(f"/proc/{terminal.process.pid}/maps").read_text()
    assert not any(name in libraries for name in ("libtorch", "tokenizers", "numpy"))


def test_the_first_run_prepares_a_study_and_tags_complete(models, home, screen):
    terminal = screen("annotate", "--task", "pos-visible", introduction=False)
    terminal.wait_for("What to judge", timeout=300)
    assert str(home / "study.db").encode() in terminal.output
    text = terminal.press("\r", then=" 1 of 400")
    assert "99% sets" in text and "»" in text
    terminal.press("tpossessive plural name", then="> NPS$")
    terminal.press("\r\r", then="Saved: NPS$.")


def test_the_lead_works_while_someone_annotates(cli, brown_study, screen, tmp_path):
    terminal = screen()
    chores = [["prepare", "--items", "6", "--models", "bilstm"], ["recalibrate", "--target", "original"], ["backup"]]
    saved = 0
    for chore in [*chores, ["export", str(tmp_path / "all.jsonl")]]:
        with subprocess.Popen([*CP_TUI, *chore], stdout=subprocess.DEVNULL) as lead:
            while lead.poll() is None:
                terminal.press(f"u{2 + saved % 8}\r" if saved else "10\r", then=" 2 of 80")
                saved += 1
        assert lead.returncode == 0
    terminal.press("1\r", then=" 3 of 80")
    assert len(stored(brown_study)) == saved + 1
    assert b"locked" not in terminal.output
