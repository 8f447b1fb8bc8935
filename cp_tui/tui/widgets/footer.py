"""The bottom of a screen: its latest message, and the keys that work now."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Footer
from textual.widgets._footer import FooterKey

from cp_tui.tui.text import with_commands_marked

# Where the footer is too narrow, these actions leave it in this order. The help has them all.
_SPARE = (
    *("all_like_it", "note", "details", "find", "flag", "move", "palette", "sets", "scroll", "back", "skip"),
    *("begin_jump", "unmark", "stretch", "start_typing", "write_report", "export", "next_tab", "next_target"),
)


class MessageLine(Widget):
    _said = ("", False)

    def update(self, message: str, failed: bool) -> None:
        if (message, failed) != self._said:
            self._said = (message, failed)
            was_on_one_line = self.size.height <= 1
            self.refresh(layout=not was_on_one_line or self.render().cell_length > self.size.width)

    def render(self) -> Content:
        message, failed = self._said
        text = with_commands_marked(" ".join(message.split("\n")), "bold $error" if failed else "")
        return text.highlight_regex(r"^(Saved|Settled):", style="bold $success")


class KeyFooter(Footer):
    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)

    def compose(self) -> ComposeResult:
        keys = [each for each in super().compose() if isinstance(each, FooterKey)]
        for spare in _SPARE:
            if sum(len(each.key_display) + len(each.description) + 3 for each in keys) > self.app.size.width + 1:
                keys = [each for each in keys if each.action.partition("(")[0] != spare]
        yield from keys
