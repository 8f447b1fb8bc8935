"""The last steps over every line that is drawn, for terminals that lack Unicode or mishandle right-to-left text."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from cp_tui.text.display import unicode_terminal
from cp_tui.tui.terminal.right_to_left import RightToLeft

_STAND_INS = {"╭╮╰╯": "+", "─╸╺": "-", "━": "=", "│": "|", "…": "~", "●": "*", "·": ".", "▁▂▃▄▅▆▇█▉▊▋▌▍▎▏": "#"}
_IN_ASCII = {ord(character): plain for characters, plain in _STAND_INS.items() for character in characters}


class AsciiOnly(LineFilter):
    """It replaces what frames, bars and scrollbars are drawn with."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(_IN_ASCII), style, control) for text, style, control in segments]


def for_this_terminal() -> list[LineFilter]:
    return [RightToLeft()] if unicode_terminal() else [RightToLeft(), AsciiOnly()]
