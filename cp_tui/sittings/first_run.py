"""A newcomer's first round: a few items now, and the rest while they judge.

Other processes prepare them, since the screen's own must stay free of torch.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cp_tui.annotation.modes import Mode
from cp_tui.notices import say
from cp_tui.sittings import helpers
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

_FIRST_ITEMS = 4  # Each adds a fifth of a second to the wait, and more follow once the models have loaded again.
_NICENESS = 10


@dataclass(frozen=True)
class FirstRun:
    """The first items of a task, which the default study still lacks, and how they will be shown."""

    path: Path
    task: Task
    corpus: str | None  # a copy of Brown
    mode: Mode
    shows_models: bool

    @property
    def arguments(self) -> list[str]:
        """Those of the command that prepares the items."""
        corpus = ["--corpus", self.corpus] if self.corpus else []
        return [*_preparing(self.path, self.task), "--first", str(_FIRST_ITEMS), *corpus]


def _preparing(path: Path, task: Task) -> list[str]:
    return ["prepare", "--study", str(path), "--task", task.name]


@contextmanager
def preparing_the_rest(study: Study, task: Task) -> Iterator[None]:
    """Prepare the rest while the block runs. If that is cut short, the next sitting carries on."""
    if not study.settings.to_come.get(task.name):
        yield
        return
    command, quiet = helpers.command(*_preparing(study.path, task), "--rest"), subprocess.DEVNULL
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
