"""The end of a labelling: the certificate, and how to get the corpus out."""

import shlex
from collections.abc import Callable

from rich.text import Text

from cp_tui import paths
from cp_tui.evaluation.labelling_status import labelling_status
from cp_tui.screens.parts.drawing import paragraphs
from cp_tui.screens.parts.keys import Key
from cp_tui.screens.parts.page import Reader
from cp_tui.study.labelling.sitting import LabellingSitting
from cp_tui.text.display import counted


class Finished(Reader):
    title = "The corpus is labelled"

    def __init__(self, sitting: LabellingSitting, receipt: str, resume: Callable[[int], bool]) -> None:
        self._sitting, self._resume = sitting, resume
        status, path = labelling_status(sitting.study), sitting.study.path
        certificate = status.certificate.text if status and status.certificate else "An answer has just changed."
        self._skipped = status.certificate.skipped if status and status.certificate else 0
        study = [] if path == paths.default_study().resolve() else ["--study", str(path)]
        command = shlex.join(["cp-tui", "export", "--labelled", sitting.labelling.output, *study])
        done = counted(sitting.judged, sitting.labelling.noun)
        self._text = "\n\n".join(
            [
                f"Thank you. You have answered for {done}, and every answer is saved.",
                f"# The certificate\n{certificate}",
                f"# To get the corpus\n{command}",
            ][: None if sitting.study.is_own else -1]
        )
        self.tell(receipt)

    def keys(self) -> list[Key]:
        return [
            Key(["u"], self._back, "u back"),
            Key(["r"], self._reopen, f"r reopen the {self._skipped:,} skipped", works=bool(self._skipped)),
            Key(["q"], self.quit, "q quit"),
            self.scroll_keys(),
        ]

    def _back(self, _name: str) -> None:
        if self._resume(1):
            self.host.close_page()
        else:
            self.tell("There is no earlier answer.")

    def _reopen(self, _name: str) -> None:
        if self._sitting.ask_the_skipped_again() and self._resume(0):
            self.host.close_page()
        else:
            self.tell("A colleague has just labelled them.")

    def body(self, width: int) -> list[Text]:
        return paragraphs(self._text, width)
