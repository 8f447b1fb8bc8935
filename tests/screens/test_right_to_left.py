"""Right-to-left lines. Expected values are built from parts, because an editor would reorder them on screen."""

import pytest
from bidi import get_display
from hypothesis import given
from hypothesis import strategies as st
from rich.segment import Segment
from rich.style import Style

from cp_tui.errors import CpTuiError
from cp_tui.tui.terminal.right_to_left import RightToLeft

HELLO, WORLD = "שלום", "עולם"
OLLEH, DLROW = HELLO[::-1], WORLD[::-1]
POINTED = "\u05d1\u05b8"


def for_display(line):
    return "".join(segment.text for segment in RightToLeft().apply([Segment(line)], None))


@pytest.fixture
def reorder(monkeypatch):
    monkeypatch.setenv("CP_TUI_RTL", "reorder")


def test_a_terminal_that_reorders_leaves_the_columns_of_a_candidate_in_place(monkeypatch):
    monkeypatch.delenv("CP_TUI_RTL", raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    sent = for_display(f" 1 {HELLO}  {WORLD}     <.01")
    assert get_display(sent, base_dir="L").replace("\u2800", " ") == f" 1 {OLLEH}  {DLROW}     <.01"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (f">1 {HELLO}  {WORLD}     <.01", f">1 {OLLEH}  {DLROW}     <.01"),
        (f" 2 [x] {HELLO}   .25", f" 2 [x] {OLLEH}   .25"),
        (f"   {HELLO}.  {WORLD} (14)!", f"   !(14) {DLROW}  .{OLLEH}"),
        (f"   PayPal {HELLO} {WORLD}", f"   {DLROW} {OLLEH} PayPal"),
        (f"   {HELLO} iPhone (15) {WORLD}", f"   {DLROW} iPhone (15) {OLLEH}"),
        (f"   {HELLO} is a greeting.", f"   {OLLEH} is a greeting."),
        (f" Saved: {HELLO} {WORLD}", f" Saved: {DLROW} {OLLEH}"),
        (f" > {HELLO}: {WORLD}", f" > {DLROW} :{OLLEH}"),
        (f"{POINTED}{HELLO}", f"{OLLEH}{POINTED}"),
        ("\u0628\u064e\u0644\u0627", "\ufe8e\ufee0\ufe91\u064e"),
        (f"│ {HELLO} {WORLD}! ││ {WORLD} │", f"│ !{DLROW} {OLLEH} ││ {DLROW} │"),
    ],
    ids=[
        "columns",
        "box",
        "prose",
        "Latin",
        "brackets",
        "English",
        "caption",
        "cursor",
        "vowel",
        "Arabic",
        "frames",
    ],
)
def test_each_column_is_put_into_visual_order(reorder, line, shown):
    assert for_display(line) == shown


def test_a_style_moves_with_its_word(reorder):
    line = RightToLeft().apply([Segment(HELLO, Style(bold=True)), Segment(f" {WORLD}")], None)
    assert line == [Segment(f"{DLROW} "), Segment(OLLEH, Style(bold=True))]


def test_no_character_is_lost(reorder):
    @given(st.text(st.sampled_from("a1 (.\u05d0\u05b8\u0644\u0600\u05ff\u200c\u200d\u200f\u2067\ufeff😀")))
    def check(text):
        assert len(for_display(HELLO + text)) == len(HELLO + text)

    check()


def test_an_unknown_setting_is_refused(monkeypatch):
    monkeypatch.setenv("CP_TUI_RTL", "yes")
    with pytest.raises(CpTuiError, match="terminal or reorder"):
        for_display(HELLO)


def test_the_app_reorders_and_hands_reordering_back_to_the_terminal(simulated_study, screen):
    simulated_study()
    terminal = screen(env={"CP_TUI_RTL": "reorder"})
    terminal.press(f"t{HELLO}", then=OLLEH)
    terminal.press("\r\r", then="Saved: ")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
    assert terminal.output.index(b"\x1b[8l") < terminal.output.index(b"Saved") < terminal.output.index(b"\x1b[8h")
