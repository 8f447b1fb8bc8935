"""No process that a screen starts outlives it."""

import signal
import time

import psutil
import pytest

from cp_tui.study.storage import presence
from tests.support import tickets


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def read_until(terminal, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, terminal.text
        terminal.read(0)
        time.sleep(0.02)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP])
def test_the_reader_ends_with_its_screen_and_frees_the_study(cli, screen, write, home, how):
    file, labels = write("tickets.csv", tickets.table(tickets.rows())), write("labels.txt", tickets.LABELS)
    terminal = screen("label", file, "--labels", labels, "--annotate", introduction=False, controlling=False)
    terminal.wait_for("What to judge")
    terminal.press("\r", then="model has read 0%")
    process = psutil.Process(terminal.process.pid)
    read_until(terminal, process.children)
    (reader,) = process.children()
    read_until(terminal, lambda: any(each.path.endswith("study.db") for each in reader.open_files()))
    process.send_signal(how)
    read_until(terminal, lambda: has_ended(reader) and has_ended(process))
    assert not presence.is_open(home / "study.db")
    assert cli.json("status")["labelling"]["unread"], "It stopped, and did not read on to the end."


def test_the_rest_of_a_first_round_is_not_prepared_for_a_killed_screen(cli, models, screen):
    cli("prepare", "--first", 2, "--models", "bilstm")
    terminal = screen(controlling=False)
    process = psutil.Process(terminal.process.pid)
    (preparer,) = process.children()
    process.kill()
    read_until(terminal, lambda: has_ended(preparer))
    assert "More items are being prepared" in screen().press("1\r2\r", then="being prepared")
