"""Starting the learner in another process whenever the queue runs low, and the fine-tuning when that is due."""

import sqlite3
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from cp_tui.errors import CpTuiError
from cp_tui.study.labelling.learner_turn import TO_LEARN, TO_TUNE, Turn
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.storage.holders import is_suspended

if TYPE_CHECKING:
    from cp_tui.tui.app import CpTuiApp
    from cp_tui.tui.helper_process import HelperProcess

_SECONDS_BEFORE_TUNING_AGAIN = 300  # By then a GPU that others had filled may be free.


class _Worker:
    """A command that only one of a study's screens runs at a time."""

    def __init__(self, sitting: CorpusSitting, turn: Turn, *command: str) -> None:
        self._sitting, self._turn, self._command = sitting, turn, command
        self._helper: HelperProcess | None = None
        self._holder: str | None = None
        self.fault = ""  # It is not started again until this is cleared.
        self.failed_at = 0.0
        self.reply: dict[str, object] = {}

    def is_free(self) -> bool:
        if self._holder and not self._helper:
            self._turn.give_up(self._sitting.study, self._holder)
            self._holder = None
        if self._holder and is_suspended(self._holder):
            self.stop()
        return not self._helper and not self.fault

    def start(self, host: "CpTuiApp") -> None:
        self._holder = self._turn.take(self._sitting.study, self._spawn)
        helper = self._helper
        if helper:
            host.in_background(lambda: self._wait_for(helper))

    def _spawn(self) -> int:
        from cp_tui.tui.helper_process import HelperProcess, about  # Its imports would slow the start.

        self._helper = HelperProcess(
            *self._command, *about(self._sitting.study, self._sitting.task), may_use_a_gpu=True
        )
        return self._helper.pid

    def _wait_for(self, helper: "HelperProcess") -> None:
        try:
            self.reply = helper.answer(dict)
        except CpTuiError as error:
            self.failed_at = time.monotonic()
            self.fault = str(error)
        helper.wait()
        self._helper = None

    def stop(self) -> None:
        helper = self._helper  # Its thread may clear this at any moment.
        if helper:
            helper.stop()
        if self._holder:
            # On this host, the turn of a process that has ended is free anyway.
            with suppress(CpTuiError, sqlite3.Error):
                self._turn.give_up(self._sitting.study, self._holder)


class LearnerProcess:
    """If the fine-tuning fails, the quick head carries on alone until it has been tried again."""

    def __init__(self, sitting: CorpusSitting) -> None:
        self._sitting = sitting
        self._learner, self._tuner = _Worker(sitting, TO_LEARN, "learn"), _Worker(sitting, TO_TUNE, "learn", "--tune")

    @property
    def fault(self) -> str:
        return self._learner.fault

    @property
    def tuning_fault(self) -> str:
        return self._tuner.fault

    def start_if_wanted(self, host: "CpTuiApp") -> None:
        if self._tuner.fault and time.monotonic() > self._tuner.failed_at + _SECONDS_BEFORE_TUNING_AGAIN:
            self._tuner.fault = ""
        if self._learner.is_free() and (self._sitting.progress.wants_a_step or self._sitting.is_unread):
            self._learner.start(host)
        if self._tuner.is_free() and self._learner.reply.pop("tune", False):
            self._tuner.start(host)

    def try_again(self) -> None:
        self._learner.fault = ""

    def stop(self) -> None:
        self._learner.stop()
        self._tuner.stop()
