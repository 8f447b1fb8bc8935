"""A terminal's bytes on their way to becoming keys, over links and settings that garble them."""

import codecs
import re

NOT_UTF8 = "\ufffd"  # what a key becomes when the terminal does not send UTF-8
BURST = "\x01"  # It starts a paste that is really several keys in one read.
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_STRAY_ESCAPE = re.compile("\x1b(?=[^\x1b\\[O])")
_WORDY = re.compile(r"(?=(?:[\W\d_]*[^\W\d_]){2})[^\x00-\x07\x0b\x0c\x0e-\x1f]*")
KEY_NAMES = {"\r": "enter", "\n": "enter", "\t": "tab", "\x7f": "backspace", "\x08": "backspace"}
_ALIASES = {"space": " ", "ctrl+j": "enter", "ctrl+h": "backspace"}
_TYPES_NOTHING = re.compile("[\ue000-\uf8ff]|ctrl\\+@|.*_(lock|shift|control|alt|super|hyper|meta)")


class Decoder:
    """This replaces Textual's decoder, which stops at a byte that is not UTF-8."""

    def __init__(self) -> None:
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._after_escape = self._in_paste = False

    def decode(self, data: bytes, final: bool = False) -> str:
        # Textual reads Escape and a key as some other key. A NUL between them keeps it from that.
        text = self._utf8.decode(data, final)
        parted, continues = self._after_escape and text[:1] not in "[O\x1b", self._after_escape or self._in_paste
        text, self._after_escape = _STRAY_ESCAPE.sub("", text), text.endswith("\x1b")
        if _PASTE_START in text or _PASTE_END in text:
            self._in_paste = text.rfind(_PASTE_START) > text.rfind(_PASTE_END)
        if not continues and _WORDY.fullmatch(text):
            return f"{_PASTE_START}{BURST}{text}{_PASTE_END}"
        return f"\0{text}" if parted else text


def name_of_key(key: str, printed: str | None) -> str | None:
    """Returns None for keys that type nothing, such as Caps Lock, which some terminals report."""
    key = key.removeprefix("alt+")
    if _TYPES_NOTHING.fullmatch(key) or _TYPES_NOTHING.fullmatch(printed or ""):
        return None
    return printed or _ALIASES.get(key, key)
