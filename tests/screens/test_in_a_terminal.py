"""What only the real app in a real pseudo-terminal can show."""

import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cp_tui.study.storage.file import Study
from tests.support.simulated import judge, stored
from tests.support.terminal import CP_TUI

DOWN, RIGHT, ESCAPE, PAGE_DOWN = "\x1b[B", "\x1b[C", "\x1b", "\x1b[6~"


def test_terminal_keys_reach_the_page_and_q_ends_the_app(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--annotator", "ada")
    terminal.press(f"1{DOWN}{DOWN} \r", then="Saved: word0, word1.")
    terminal.press("u", then="Sentence 1 ")
    terminal.press(f"{RIGHT}tNQ sux\x7f\r\r", then="Saved: nq su.")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
    assert [(j.annotator, j.accepted) for j in stored(path)] == [("ada", ["word0", "word1"]), ("ada", ["nq su"])]


def test_q_on_a_page_that_asks_nothing_ends_the_app_cleanly(simulated_study, screen):
    with Study.open(simulated_study(2)) as study:
        judge(study, "ada", 2)
    terminal = screen("review", "--all", introduction=False)
    terminal.wait_for("q quit")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0


def test_a_kill_resumes_at_the_same_place(simulated_study, screen):
    simulated_study()
    terminal = screen()
    terminal.press("1\r2\r", then="Sentence 3 ")
    terminal.process.send_signal(signal.SIGKILL)
    terminal.process.wait()
    assert " 3 of 30" in screen(introduction=False).press("", then="Sentence 3 ")


@pytest.mark.parametrize(("columns", "lines"), [(80, 24), (160, 50)])
def test_two_hundred_answers_typed_ahead_land_on_the_right_items(simulated_study, screen, columns, lines):
    path = simulated_study(220)
    terminal = screen(introduction=False, columns=columns, lines=lines)
    terminal.wait_for("What to judge")
    answers = "".join(f"{n % 9 + 1}\r" if n % 10 else f"town{n}\r\r" for n in range(200))
    terminal.press(f"\r{answers}ssv/x\rv?\rmodd\r\x10flag\r2\r", then=" 205 of 220")
    expected = [[f"word{n % 9}" if n % 10 else f"own{n}"] for n in range(200)]
    saved = stored(path)
    assert [judgment.accepted for judgment in saved] == [*expected, [], [], [], ["word1"]]
    assert [judgment.outcome for judgment in saved[200:203]] == ["skipped", "skipped", "flagged"]


def test_a_terminals_click_counts_only_for_an_item_that_has_been_seen(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    row = next(number for number, line in enumerate(terminal.screen.display, 1) if "word2" in line)
    click = f"\x1b[<0;12;{row}M\x1b[<0;12;{row}m"
    terminal.settle(1)
    terminal.press(f"{click}\r{click}1\r", then=" 3 of 30")
    assert [judgment.accepted for judgment in stored(path)] == [["word2"], ["word0"]]


def test_a_held_key_answers_one_item(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    for _ in range(20):
        terminal.send("n")
        time.sleep(0.02)
    terminal.wait_for("A held key counts once")
    assert len(stored(path)) == 1


def test_pasted_text_is_not_a_run_of_commands(simulated_study, screen):
    path = simulated_study()
    screen().press("\x1b[200~snqf\x1b[201~t\x1b[200~own\nword\x1b[201~\r", then="Your own: own, word")
    assert not stored(path)


def test_a_blind_answer_comes_before_any_candidate_and_survives_a_kill(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--mode", "blind")
    terminal.press(ESCAPE, then="still typing")
    terminal.press(ESCAPE, then="t type")
    terminal.press("v1a", then="t type")
    terminal.press("tGuess\r", then="Enter again")
    assert b"word0" not in terminal.output
    terminal.press("\r", then="word0")
    terminal.process.kill()
    terminal.process.wait()
    again = screen("annotate", "--mode", "blind")
    assert "Your own: guess" in again.text
    again.press("2\r", then=" 2 of 30")
    assert [(j.mode, j.unaided, j.ticked) for j in stored(path)] == [("blind", {"guess": 1.0}, ["word1"])]


def test_brackets_and_control_characters_are_shown_not_obeyed(simulated_study, screen):
    simulated_study(texts=["He said [sic] [/x] \x1b]0;title\x07 ___ there."])
    terminal = screen()
    assert "[sic] [/x] \\x1b]0;title\\x07 ______" in terminal.text
    terminal.press("tx[b]y\r\r", then="Saved: x[b]y.")
    assert b"\x1b]0;title" not in terminal.output


def test_the_closing_page_is_drawn_again_when_its_figures_arrive(simulated_study, screen):
    with Study.open(simulated_study(60)) as study:
        judge(study, "ada", 59)
    terminal = screen("annotate", "--annotator", "ada", introduction=False)
    terminal.wait_for(" 60 of 60")
    assert "BiLSTM" in terminal.press("1\r", then="What the judgments do to the sets")


def test_review_opens_in_a_terminal(cli, simulated_study, screen):
    with Study.open(simulated_study(2)) as study:
        judge(study, "ada", 2, answer=lambda draft, _: "flagged")
    terminal = screen("review", introduction=False)
    terminal.wait_for("Flagged as broken or offensive")
    terminal.press("ns", then="1 item left unsettled")
    assert cli.json("status")["tasks"][0]["to_review"] == 1


def test_sets_attention_and_own_sentences_with_real_models(brown_study, screen):
    terminal = screen()
    text = terminal.press("++v", then="first 500 of ")
    assert "98% of sets hold" in text
    last_row = re.compile(r"^│ +500 +<1% \w+", re.MULTILINE)
    assert not last_row.search(text)
    assert last_row.search(terminal.press(PAGE_DOWN * 40, then=" 500    <1% "))
    assert "   1 " not in terminal.press("/zzzzq\r", then="Filter: zzzzq")
    terminal.press("v--a", then="a hint, not an explanation")
    terminal.press("oI drank a cup of ___.\r", then="Asking the models")
    terminal.press(" More", then="___. More")
    assert "coffee" in terminal.press("", then="Blank 1")
    terminal.press(ESCAPE, then="You are still typing")
    terminal.press(ESCAPE, then=" 1 of 80")
    terminal.press("1\r", then=" 2 of 80")
    (judgment,) = stored(brown_study)
    assert judgment.shown["viewed_sets"] and judgment.shown["viewed_attention"]
    libraries = Path(f"/proc/{terminal.process.pid}/maps").read_text()
    assert not any(name in libraries for name in ("libtorch", "tokenizers", "numpy"))


def test_the_first_run_prepares_a_study_and_tags_complete(models, home, screen):
    terminal = screen("annotate", "--task", "pos-visible", introduction=False)
    terminal.wait_for("Getting ready")
    assert "What to judge" in terminal.text and not (home / "study.db").exists()
    terminal.wait_for("for your first item", timeout=300)
    assert str(home / "study.db").encode() in terminal.output
    text = terminal.press("\r", then=" 1 of 400")
    assert "99% of sets hold" in text and "»" in text
    terminal.press("tpossessive plural name", then="> NPS$")
    terminal.press("\r\r", then="Saved: NPS$.")


def test_the_rest_of_a_first_round_follows_and_a_hang_up_only_delays_it(cli, models, home, screen):
    cli("prepare", "--first", 2, "--models", "bilstm")
    terminal = screen()
    assert " 1 of 400" in terminal.text
    terminal.press("1\r2\r", then="More items are being prepared")
    terminal.hang_up()
    terminal.process.wait(timeout=60)
    assert cli.json("status")["items"] == 2
    terminal = screen(introduction=False)
    terminal.wait_for("Thank you")
    terminal.wait_for("More items are ready", timeout=300)
    terminal.send("q")
    terminal.wait_for_exit(timeout=300)
    assert [each["items"] for each in cli.json("status")["tasks"][0]["rounds"]] == [400]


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
    assert b"Not saved" not in terminal.output


def test_a_save_waits_for_a_colleagues_write(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    with Study.open(path) as colleague, colleague.writing():
        terminal.send("1\r")
        assert " 1 of 30" in terminal.settle(1)
    terminal.wait_for(" 2 of 30", timeout=10)
    assert b"Not saved" not in terminal.output
    assert [judgment.ticked for judgment in stored(path)] == [["word0"]]
