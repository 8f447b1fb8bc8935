"""The real app under Textual's Pilot, for tests that are written one key after another."""

import asyncio
import re
import time

from textual import events
from textual._context import visible_screen_stack

from cp_tui.tui.app import CpTuiApp
from cp_tui.tui.terminal.held_keys import QUIET_SECONDS

RUNNING = []  # The fixture `_apps_end` closes these.
_FRAMES = dict.fromkeys(map(ord, "╭╮╰╯│─▁▂▃▄▅▆▇"), " ")


class _TestApp(CpTuiApp):
    """Its clock is the test's, and what it would do in a thread it does at once."""

    def start_ticking(self):
        pass

    def set_timer(self, *_, **__):
        pass

    def in_background(self, work):
        work()

    def exit(self, *_, **__):
        pass


class Driven:
    def __init__(self, study, first, size=(80, 24)):
        self.study, self.first, self.app = study, first, _TestApp(first, study)
        self.everything_drawn = ""
        self._clock = time.monotonic() + 10**6  # ahead of any failure, so that no key counts as typed before one
        self._loop, self._jobs = asyncio.new_event_loop(), asyncio.Queue()
        self._serving = self._loop.create_task(self._serve(size))
        RUNNING.append(self)
        self._run(self._nothing)

    async def _serve(self, size):
        """Textual keeps the running app in a context variable, so one task must do all that a test asks for."""
        async with self.app.run_test(size=size) as self.pilot:
            while job := await self._jobs.get():
                work, done = job
                await work()
                await self._come_to_rest()
                done.set_result(None)

    async def _nothing(self):
        pass

    async def _come_to_rest(self):
        before = None
        while not self.app._exception:
            await self.pilot.pause(0)
            visible_screen_stack.set(self.app._background_screens)  # as in Textual's own painting
            lines = self.app.screen._compositor.render_strips()
            self.drawn = "\n".join(line.text for line in lines)
            self.everything_drawn += self.drawn
            if self.drawn == before and not self.app.screen._callbacks:
                return
            before = self.drawn

    def _run(self, work):
        done = self._loop.create_future()
        self._jobs.put_nowait((work, done))
        self._loop.run_until_complete(asyncio.wait([done, self._serving], return_when=asyncio.FIRST_COMPLETED))
        if self._serving.done():
            self._serving.result()
        if self.app._exception:
            raise self.app._exception

    def _send(self, *messages):
        async def send():
            for message in messages:
                self.app.post_message(message)

        self._run(send)

    def close(self):
        if not self._loop.is_closed():
            self.app.close_all()
            self._jobs.put_nowait(None)
            self._loop.run_until_complete(asyncio.wait([self._serving]))
            self._loop.close()

    @property
    def front(self):
        return self.app.front

    @property
    def leaving(self):
        return self.app.gate.is_leaving

    @property
    def text(self):
        """The screen without its frames."""
        return "\n".join(line.removeprefix("│ ").translate(_FRAMES).rstrip() for line in self.drawn.split("\n"))

    @property
    def words(self):
        return " ".join(self.text.split())

    def key_arrived(self, name, moment):
        event = events.Key("space" if name == " " else name, name if len(name) == 1 else None)
        event.time = moment
        self._send(event)

    def tick(self, moment):
        self._send(events.Callback(lambda: self.app.tick(moment)))

    def press(self, keys, apart=2 * QUIET_SECONDS):
        """A key's name goes in angle brackets, as in "1<enter>". Returns the screen once the keys have settled."""
        for name, character in re.findall(r"<([a-z+]+)>|(.)", keys):
            self._clock += apart
            self.key_arrived(name or character, self._clock)
        self.tick(self._clock + 2 * QUIET_SECONDS)
        return self.text

    def place_of(self, words):
        return next((line.index(words), y) for y, line in enumerate(self.drawn.split("\n")) if words in line)

    def _mouse(self, kind, words):
        x, y = self.place_of(words)
        event = kind(None, x, y, 0, 0, 1, False, False, False, x, y)
        event.time = self._clock
        return event

    def click(self, words, after=1):
        """On the first place where the screen has these words."""
        self._clock += after
        self._send(self._mouse(events.MouseDown, words), self._mouse(events.MouseUp, words))
        return self.text

    def drag(self, start, end):
        self._clock += 1
        self._send(*map(self._mouse, (events.MouseDown, events.MouseMove, events.MouseUp), (start, end, end)))
        return self.text

    def wheel_down(self, words):
        self._send(self._mouse(events.MouseScrollDown, words))
        return self.text

    def resize(self, width, height):
        self._run(lambda: self.pilot.resize_terminal(width, height))
        return self.text

    def style_at(self, words):
        found = []

        async def look():
            found.append(self.app.screen.get_style_at(*self.place_of(words)))

        self._run(look)
        return found[0]

    def picture(self):
        found = []

        async def take():
            found.append(self.app.export_screenshot(title="cp-tui"))

        self._run(take)
        return found[0]
