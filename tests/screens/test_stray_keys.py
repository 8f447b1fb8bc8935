"""Noise, pastes and odd terminals store no answer that nobody gave. Each runs in a real terminal."""

import time

from cp_tui.study.storage.file import Study
from tests.support.simulated import judge, stored

ESCAPE = "\x1b"


def type_slowly(terminal, keys, gap=0.03):
    for key in keys:
        terminal.send(key)
        time.sleep(gap)


def answers(path):
    return [(judgment.outcome, judgment.accepted) for judgment in stored(path)]


def test_a_stray_escape_neither_ends_typing_nor_loses_a_tick(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    terminal.press("tco", then="Your word: co")
    terminal.press(ESCAPE, then="still typing")
    type_slowly(terminal, f"f{ESCAPE}fins\r")
    terminal.press(f"{ESCAPE}2", then="2 [x]")
    type_slowly(terminal, f"{ESCAPE}3")
    terminal.wait_for("3 [x]")
    terminal.press("\r", then="Sentence 2 ")
    assert answers(path) == [("answered", ["word1", "word2", "coffins"])]


def test_text_outside_a_field_runs_no_commands(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--mode", "first")
    for pasted in ("fins and scales\r", "12 eggs\rsun\r", "so that\r", "The sun is out.\r\rNo.\r"):
        terminal.press("?", then="Keys")
        terminal.press("\r", then="Sentence 1 ")
        terminal.press(pasted, then="looked like text")
        time.sleep(1.1)
    type_slowly(terminal, "coffins")
    time.sleep(1.1)
    assert answers(path) == []
    terminal.press("tCoat, hat.\rfins\r", then="Sentence 2 ")
    terminal.wait_for("looked like text")
    assert answers(path) == [("answered", ["coat", "hat"])]


def test_small_terminals_latin_1_and_caps_lock(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    terminal.resize(40, 10)
    terminal.wait_for("Enlarge the terminal")
    terminal.send("1\rn")
    terminal.settle()
    terminal.resize(80, 24)
    terminal.wait_for("Sentence 1 ")
    terminal.send_bytes(b"\xa3")
    terminal.wait_for("did not send it as UTF-8")
    terminal.press("N", then="Sentence 2 ")
    caps_lock, kitty_t, kitty_a = "\x1b[57358;65u", "\x1b[116;65;84u", "\x1b[97;65;65u"
    terminal.press(f"{kitty_t}{caps_lock}{kitty_a}\x1b[57441;2u\r\r", then="Sentence 3 ")
    assert answers(path) == [("none", []), ("answered", ["a"])]


def test_a_blind_answer_can_be_mended_before_the_rows_and_not_after(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--mode", "blind")
    assert "word0" not in terminal.press("Coar.\r", then="Your answer is: coar. Mend it")
    assert "word0" not in terminal.press("\x7f\x7ft, hat\r", then="Your answer is: coat, hat.")
    terminal.press("\r", then="word0")
    terminal.press("\x7f", then="Your first answer stays")
    terminal.press("\r", then="Sentence 2 ")
    assert [judgment.unaided for judgment in stored(path)] == [{"coat": 0.5, "hat": 0.5}]


def test_a_blind_answer_survives_noise_and_a_pasted_list_is_several(simulated_study, screen):
    path = simulated_study()
    terminal = screen("annotate", "--mode", "blind")
    terminal.press(ESCAPE, then="still typing")
    type_slowly(terminal, "food, na", gap=0.15)
    terminal.send_bytes(b"\xef")
    terminal.press("\r", then="as UTF-8")
    terminal.press("\x7f" * 3 + "\x1b[200~coat\nhat\n\x1b[201~\r", then="Your answer is: food, coat, hat.")
    assert answers(path) == []


def test_review_has_help(simulated_study, screen):
    with Study.open(simulated_study()) as study:
        judge(study, "ada", 1, answer=lambda *_: "flagged")
    terminal = screen("review", introduction=False)
    terminal.wait_for("? help")
    text = terminal.press("?\x1b[6~", then="What annotators were asked")
    assert "leaves it for later" in " ".join(text.replace("│", "").split())
