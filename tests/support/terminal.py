"""A program in a real pseudo-terminal, with its screen read by a terminal emulator."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pyte

CP_TUI = [sys.executable, "-m", "cp_tui"]


class Terminal:
    def __init__(self, command, columns=80, lines=24, env=None, controlling=True):
        """Without `controlling`, closing the terminal sends the program no SIGHUP."""
        self.master, slave = os.openpty()
        self.screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.arrived_at = 0.0
        self._set_size(columns, lines)
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "LC_ALL", "NO_COLOR", "TMUX")}
        self.started_at = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", *["--ctty"] * controlling, *map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
        )
        os.close(slave)

    def _set_size(self, columns, lines):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self._set_size(columns, lines)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self, seconds):
        """Take what has arrived, waiting up to `seconds` for it. False if nothing came."""
        if not select.select([self.master], [], [], seconds)[0]:
            return False
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:
            return False
        self.arrived_at = time.perf_counter()
        self.output += data
        self._stream.feed(data)
        return bool(data)

    def time_a_key(self, key, quiet=0.05):
        """Seconds until the last byte of the answer, and how many there were. The emulator gets them afterwards."""
        pressed = last = time.perf_counter()
        self.send(key)
        data = b""
        while select.select([self.master], [], [], quiet if data else 10)[0]:
            data += os.read(self.master, 1 << 16)
            last = time.perf_counter()
        self.output += data
        self._stream.feed(data)
        return last - pressed, len(data)

    def time_until(self, wanted, quiet=0.5):
        """Seconds from the start until the screen showed `wanted`. The emulator gets the bytes afterwards."""
        arrivals = []
        while select.select([self.master], [], [], quiet if arrivals else 60)[0]:
            arrivals.append((os.read(self.master, 1 << 16), time.perf_counter()))
        shown_at = []
        for data, moment in arrivals:
            self.output += data
            self._stream.feed(data)
            if wanted in self.text:
                shown_at.append(moment)
        return (shown_at[0] if shown_at else self.wait_for(wanted)) - self.started_at

    def settle(self, seconds=0.15):
        while self.read(seconds):
            pass
        return self.text

    def send(self, keys):
        self.send_bytes(keys.encode())

    def send_bytes(self, data):
        os.write(self.master, data)

    def wait_for(self, wanted, timeout=60):
        """Read until the screen shows `wanted`, and return the time at which its bytes arrived."""
        deadline = time.monotonic() + timeout
        while wanted not in self.text:
            ended = self.process.poll() is not None
            if (not self.read(0.2) and ended) or time.monotonic() > deadline:
                raise AssertionError(f"{wanted!r} never appeared on:\n{self.text}")
        return self.arrived_at

    def press(self, keys, then):
        self.send(keys)
        self.wait_for(then)
        return self.settle(0.05)

    def wait_for_exit(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.05)
        self.settle(0.01)
        return self.process.wait(1)

    def hang_up(self):
        os.close(self.master)
        self.master = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        if self.master is not None:
            self.hang_up()
