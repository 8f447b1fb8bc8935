"""Running cp-tui's slow parts in another process, so that this one never loads a model."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.sittings import helpers
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

Result = TypeVar("Result")
_NICENESS = 5  # Answering comes first.


def about(study: Study, task: Task) -> list[str]:
    return ["--study", str(study.path), "--task", task.name]


class HelperProcess:
    """A command that answers in lines of JSON. Each is a result, {"notice": ...} or {"error": message}."""

    def __init__(self, *arguments: str, may_use_a_gpu: bool = False) -> None:
        command = helpers.command("--for-the-app", *arguments)
        pipe = subprocess.PIPE
        # A helper for each of a room of annotators would fill any GPU. Of a study's learners, only one runs at a time.
        environment = os.environ | ({} if may_use_a_gpu else {"CP_TUI_DEVICE": "cpu"})
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8", env=environment
        )
        self.pid = self._process.pid
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, self.pid, max(_NICENESS, os.nice(0)))

    def _replies(self) -> Iterator[dict]:
        """A line of plain text is what the command would have told its user."""
        for line in self._process.stdout or ():
            reply = json.loads(line) if line.startswith(('{"', "{}")) else _as_a_notice(line)
            if "error" in reply:
                raise CpTuiError(reply["error"])
            yield reply

    def _fault(self) -> CpTuiError:
        return CpTuiError(f"The models stopped, with status {self._process.wait()}.", "`cp-tui doctor` may show why.")

    def answer(self, shape: type[Result], request: object = None) -> Result:
        if request is not None:
            with suppress(BrokenPipeError):  # Its last line, read below, says why it has gone.
                print(json.dumps(request), file=self._process.stdin, flush=True)
        for reply in self._replies():
            if "notice" not in reply:
                return msgspec.convert(reply, shape)
        raise self._fault()

    def lines(self) -> Iterator[dict]:
        """All that it writes until it ends."""
        try:
            yield from self._replies()
        finally:
            self.wait()
        if self._process.returncode:
            raise self._fault()

    def stop(self) -> None:
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)  # A suspended process would not act on that.

    def wait(self) -> None:
        self._process.communicate()


def _as_a_notice(line: str) -> dict:
    return {"notice": {"message": line.rstrip(), "routine": False}}
