"""The screen's pages as plain objects: keys in and text out, with no terminal."""

import re
import time

from cp_tui.tui.terminal.held_keys import QUIET_SECONDS
from cp_tui.tui.terminal.stack import PageStack


class Pages(PageStack):
    def __init__(self, study, first):
        super().__init__(study)
        self.size = (80, 24)
        self.everything_drawn = ""
        self._clock = time.monotonic() + 10**6  # ahead of any failure, so that no key counts as typed before one
        self.open_page(first)

    def in_background(self, work):
        work()

    @property
    def text(self):
        drawn = "\n".join(line.plain for line in self.draw(*self.size))
        self.everything_drawn += drawn
        return drawn

    def press(self, keys, apart=2 * QUIET_SECONDS):
        """A key's name goes in angle brackets, as in "1<enter>". Returns the screen once the keys have settled."""
        for name, character in re.findall(r"<([a-z+]+)>|(.)", keys):
            self._clock += apart
            self.key_arrived(name or character, self._clock)
            assert self.text
        self.tick(self._clock + 2 * QUIET_SECONDS)
        return self.text
