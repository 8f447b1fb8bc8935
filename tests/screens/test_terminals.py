"""Terminals and links as labs have them, and the faults that they have."""

import getpass
import os
import re
import resource
import shlex
import shutil
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from cp_tui import read_judgments
from cp_tui.corpora import BROWN
from cp_tui.text.query import Query, is_word
from tests.support.simulated import make_study
from tests.support.terminal import CP_TUI, Terminal

pytestmark = pytest.mark.slow


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def judge_three(terminal):
    terminal.wait_for("What to judge")
    terminal.press("\r", then="Sentence 1 ")
    terminal.press("1\r2\r3\r", then="Sentence 4 ")


def test_no_terminal_is_a_short_message(simulated_study):
    simulated_study()
    result = subprocess.run(
        [*CP_TUI, "annotate"], capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "ssh -t" in result.stderr


@pytest.mark.parametrize("controlling", [True, False], ids=["hang-up", "no SIGHUP"])
def test_the_process_ends_when_its_terminal_goes(simulated_study, screen, controlling):
    path = simulated_study()
    terminal = screen(controlling=controlling)
    terminal.press("1\r", then=" 2 of 30")
    terminal.hang_up()
    assert terminal.process.wait(timeout=5) != 0
    assert len(read_judgments(path)) == 1


def test_a_failed_save_keeps_the_answer_on_screen(simulated_study, screen):
    path = simulated_study()
    terminal = screen()
    _, hard = resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (1, hard))
    text = terminal.press("4\r5\r", then="Not saved")
    assert "5 [ ] word4" in text and "4 [x] word3" in text and " 1 of 30" in text
    resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
    terminal.press("\r", then=" 2 of 30")
    assert [judgment["ticked"] for judgment in read_judgments(path)] == [["word3"]]


def test_a_really_full_disk(tmp_path, screen):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], capture_output=True, check=False
    ).returncode:
        pytest.skip("mounting a small filesystem needs root")
    try:
        path = make_study(disk / "study.db", 30)
        terminal = screen("annotate", "--study", path)
        reader = sqlite3.connect(path)  # While it reads, the log must grow, and cannot start again in its old space.
        reader.executescript("BEGIN; SELECT count(*) FROM items")
        terminal.press("1\r", then=" 2 of 30")
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(2**22))
        assert "2 [x] word1" in terminal.press("2\r", then="The disk is full")
        (disk / "filler").unlink()
        reader.close()
        terminal.press("\r", then=" 3 of 30")
        assert len(read_judgments(path)) == 2
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(
    ("env", "forbidden"),
    [
        ({"LANG": "C"}, rb"[\x80-\xff]"),
        ({"LC_ALL": "C"}, rb"[\x80-\xff]"),
        ({"TERM": "xterm", "COLORTERM": ""}, rb"[\[;][34]8;[25];"),
        ({"NO_COLOR": "1"}, rb"\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])(;\d+)*m"),
    ],
)
def test_plain_terminals(simulated_study, screen, env, forbidden):
    simulated_study()
    terminal = screen(env=env)
    text = terminal.press("1", then="1 [x] word0")
    assert all(part in text for part in ("______", "in set", "q quit"))
    terminal.press("v", then="v close")
    assert not re.search(forbidden, terminal.output)


def test_without_colour_text_has_the_terminals_own(simulated_study, screen):
    simulated_study()
    terminal = screen(env={"NO_COLOR": "1"})
    cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}


def test_resizing(simulated_study, screen):
    simulated_study()
    terminal = screen()
    terminal.press("2", then="2 [x]")
    terminal.resize(30, 8)
    terminal.wait_for("Enlarge")
    for columns, lines in ((140, 50), (80, 24)):
        terminal.resize(columns, lines)
        terminal.settle(1)
        assert "q quit" in terminal.screen.display[-1] and "2 [x]" in terminal.text


def test_browns_longest_sentence_keeps_its_blank_in_view(models, simulated_study, screen):
    tokens = max((sentence.tokens for sentence in BROWN.sentences()), key=len)
    words = [number for number, token in enumerate(tokens) if is_word(token)]
    simulated_study(texts=[Query.from_tokens(tokens, [words[n]], hide=True).text for n in (0, 80, -1)])
    terminal = screen()
    for number in (2, 3, 4):
        assert "______" in terminal.text and "0 [ ] word9" in terminal.text
        assert "pgup and pgdn show the rest" in terminal.text
        terminal.press("\x1b[5~" * 9, then=" ".join(tokens[3:6]))
        terminal.press("1\r", then=f" {number} of 30")


def test_moving_on_sends_little(brown_study, screen):
    terminal = screen()
    for number in range(2, 8):
        terminal.press("1", then="[x]")
        before = len(terminal.output)
        terminal.press("\r", then=f" {number} of 80")
        assert len(terminal.output) - before < 8_000


@needs("tmux")
def test_inside_tmux(simulated_study, tmp_path_factory):
    path = simulated_study()
    tmux = ["tmux", "-f", "/dev/null", "-S", tmp_path_factory.mktemp("t") / "s"]
    try:
        with Terminal([*tmux, "new-session", shlex.join([*CP_TUI, "annotate"])]) as terminal:
            judge_three(terminal)
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
    assert len(read_judgments(path)) == 3


@needs("screen")
def test_inside_gnu_screen(simulated_study, tmp_path_factory):
    path = simulated_study()
    sockets = {"SCREENDIR": str(tmp_path_factory.mktemp("s"))}
    try:
        with Terminal(["screen", "-c", "/dev/null", "-S", "test", *CP_TUI, "annotate"], env=sockets) as terminal:
            judge_three(terminal)
    finally:
        subprocess.run(["screen", "-S", "test", "-X", "quit"], env=os.environ | sockets, check=False)
    assert len(read_judgments(path)) == 3


@pytest.fixture
def ssh(tmp_path):
    """An OpenSSH server of our own on loopback, and the client command that reaches it."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd or not shutil.which("ssh"):
        pytest.skip("OpenSSH's server and client are not both installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    for name in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": tmp_path / "host",
        "PidFile": "none",
        "StrictModes": "no",
    }
    options |= {"AuthorizedKeysFile": tmp_path / "client.pub", "PasswordAuthentication": "no", "UsePAM": "yes"}
    command = [sshd, "-D", "-e", "-f", "/dev/null", *(f"-o{name}={value}" for name, value in options.items())]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("listening" in line for line in server.stderr)
            client = ["ssh", "-tt", "-F", "/dev/null", "-p", port, "-i", tmp_path / "client", "-oIdentitiesOnly=yes"]
            yield [*client, f"-oUserKnownHostsFile={tmp_path / 'known'}", f"{getpass.getuser()}@127.0.0.1"]
        finally:
            server.terminate()


def test_a_dropped_ssh_connection_loses_nothing_and_leaves_nothing_running(simulated_study, ssh):
    path = simulated_study()
    remote = [*ssh, shlex.join([*CP_TUI, "annotate", "--study", str(path)])]
    with Terminal(remote) as terminal:
        judge_three(terminal)
        running = [p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [""])[-1] == str(path)]
        terminal.process.kill()
    assert running
    deadline = time.monotonic() + 5
    while any(map(is_alive, running)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(is_alive, running))
    with Terminal(remote) as terminal:
        terminal.wait_for("Sentence 4 ")
    assert [judgment["annotator"] for judgment in read_judgments(path)] == [getpass.getuser()] * 3


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
