"""A newcomer's first round: a few items now, and the rest while they judge.

Other processes prepare them, since the screen's own must stay free of torch.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.sittings import helpers
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_FIRST_ITEMS = 16
_NICENESS = 10


def _command(path: Path, task: Task, *more: str) -> list[str]:
    return helpers.command("prepare", "--study", str(path), "--task", task.name, *more)


def prepare_the_first(path: Path, task: Task, corpus: str | None) -> None:
    say(f"Preparing {task.name} items in {path}. This happens once.")
    command = _command(path, task, "--first", str(_FIRST_ITEMS), *(["--corpus", corpus] if corpus else []))
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
        raise CpTuiError("The first items could not be prepared, for the reason above.")


@contextmanager
def preparing_the_rest(study: Study, task: Task) -> Iterator[None]:
    """Prepare the rest while the block runs. If that is cut short, the next sitting carries on."""
    if not study.settings.to_come.get(task.name):
        yield
        return
    command, quiet = _command(study.path, task, "--rest"), subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE, text=True) as process:
        os.setpriority(os.PRIO_PROCESS, process.pid, max(_NICENESS, os.nice(0)))
        try:
            yield
            if process.poll() is None:
                say("Preparing the rest of the items. Ctrl-C leaves that for next time.")
            complaint = process.communicate()[1]
            if process.returncode and study.settings.to_come.get(task.name):
                say(f"The rest of the items are not ready, and will be tried again next time. {complaint.strip()}")
        finally:
            process.terminate()
