"""Running cp-tui's slow parts in another process, so that this one never loads a model."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from cp_tui.errors import CpTuiError
from cp_tui.study.sitting import Sitting


class HelperProcess:
    """A command that answers in lines of JSON."""

    def __init__(self, sitting: Sitting, *arguments: str) -> None:
        self._log = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        study = ["--study", str(sitting.study.path), "--task", sitting.task.name]
        command = [sys.executable, "-P", "-m", "cp_tui", *arguments, *study]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log, encoding="utf-8")

    def answer(self, request: Any = None) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        if request is not None:
            with suppress(BrokenPipeError):  # Its last message, read below, says why it has gone.
                print(json.dumps(request), file=process.stdin, flush=True)
        if line := process.stdout.readline():
            return json.loads(line)
        process.wait()
        self._log.seek(0)
        raise CpTuiError(self._log.read().rpartition("Error: ")[2].strip()[-400:] or "The models stopped.")

    def stop(self) -> None:
        self._process.terminate()
