"""Starting the learner in another process whenever the queue runs low."""

import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from cp_tui.errors import CpTuiError
from cp_tui.screens.parts.page import Host
from cp_tui.study.labelling import learner_turn
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.storage.holders import is_suspended

if TYPE_CHECKING:
    from cp_tui.screens.parts.helper_process import HelperProcess


class LearnerProcess:
    def __init__(self, sitting: CorpusSitting) -> None:
        self._sitting = sitting
        self._helper: HelperProcess | None = None
        self._turn: str | None = None
        self.fault = ""  # It is not started again until this is cleared.

    def start_if_wanted(self, host: Host) -> None:
        study = self._sitting.study
        if self._turn and not self._helper:
            learner_turn.give_up(study, self._turn)
            self._turn = None
        if self._turn and is_suspended(self._turn):
            self.stop()
        if not self._helper and not self.fault and (self._sitting.progress.wants_a_step or self._sitting.is_unread):
            self._turn = learner_turn.take(study, self._start)
            if helper := self._helper:
                host.in_background(lambda: self._wait_for(helper))

    def _start(self) -> int:
        from cp_tui.screens.parts.helper_process import HelperProcess  # Its imports would slow the start.

        self._helper = HelperProcess(self._sitting.study, self._sitting.task, "learn", may_use_a_gpu=True)
        return self._helper.pid

    def _wait_for(self, helper: "HelperProcess") -> None:
        try:
            helper.answer(dict)
        except CpTuiError as error:
            self.fault = str(error)
        helper.wait()
        self._helper = None

    def try_again(self, _key: str) -> None:
        self.fault = ""

    def stop(self) -> None:
        if helper := self._helper:
            helper.stop()
        if self._turn:
            with suppress(
                CpTuiError, sqlite3.Error
            ):  # On this host, the turn of a process that has ended is free anyway.
                learner_turn.give_up(self._sitting.study, self._turn)
