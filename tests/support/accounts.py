"""Running cp-tui as other accounts, and without root's rights."""

import os
import pwd
import shutil
import subprocess

import pytest

from tests.support.terminal import CP_TUI

needs_root = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("setpriv"), reason="changing accounts needs root and setpriv"
)
# Without this capability root, too, must obey a file's mode.
OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def as_account(name, groups):
    """Run as a real account. It may read anything, since Python may live in root's home, but write only by right."""
    account = pwd.getpwnam(name)
    identity = [f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}", f"--groups={groups}"]
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return ["setpriv", *identity, *reading, "env", "-u", "LOGNAME", "-u", "USER", "-u", "LNAME", "-u", "USERNAME"]


def run(through, *arguments):
    result = subprocess.run([*through, *CP_TUI, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert "Traceback" not in result.stderr
    return result
