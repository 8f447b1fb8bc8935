"""Running cp-tui's slow parts in another process, so that this one never loads a model."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from typing import TypeVar

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.sittings import helpers
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

Result = TypeVar("Result")


class HelperProcess:
    """A command that answers in lines of JSON, each a result or {"error": message}."""

    def __init__(self, study: Study, task: Task, *arguments: str, may_use_a_gpu: bool = False) -> None:
        flags = ["--study", str(study.path), "--task", task.name]
        command = helpers.command("--for-the-app", *arguments, *flags)
        pipe = subprocess.PIPE
        # A helper for each of a room of annotators would fill any GPU. Of a study's learners, only one runs at a time.
        environment = os.environ | ({} if may_use_a_gpu else {"CP_TUI_DEVICE": "cpu"})
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8", env=environment
        )
        self.pid = self._process.pid

    def answer(self, shape: type[Result], request: object = None) -> Result:
        process = self._process
        assert process.stdin and process.stdout
        if request is not None:
            with suppress(BrokenPipeError):  # Its last line, read below, says why it has gone.
                print(json.dumps(request), file=process.stdin, flush=True)
        line = next((each for each in process.stdout if not each.startswith('{"notice"')), "")
        if not line:
            raise CpTuiError(f"The models stopped, with status {process.wait()}.", "`cp-tui doctor` may show why.")
        reply = json.loads(line)
        if "error" in reply:
            raise CpTuiError(reply["error"])
        return msgspec.convert(reply, shape)

    def stop(self) -> None:
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)  # A suspended process would not act on that.

    def wait(self) -> None:
        self._process.communicate()
