"""Starting the learner in another process whenever the queue runs low."""

from typing import TYPE_CHECKING

from cp_tui.errors import CpTuiError
from cp_tui.screens.parts.page import Host
from cp_tui.study.labelling.sitting import CorpusSitting

if TYPE_CHECKING:
    from cp_tui.screens.parts.helper_process import HelperProcess


class LearnerProcess:
    def __init__(self, sitting: CorpusSitting) -> None:
        self._sitting = sitting
        self._helper: HelperProcess | None = None
        self.fault = ""  # It is not started again until this is cleared.

    def start_if_wanted(self, host: Host) -> None:
        sitting = self._sitting
        if self._helper or self.fault or not sitting.progress.wants_a_step or not sitting.queue.may_start_a_learner():
            return
        from cp_tui.screens.parts.helper_process import HelperProcess  # Its imports would slow the start.

        self._helper = helper = HelperProcess(sitting.study, sitting.task, "learn")
        host.in_background(lambda: self._wait_for(helper))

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
