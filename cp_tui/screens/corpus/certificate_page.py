"""The end of a labelling: the certificate, and how to get the corpus out."""

from rich.text import Text

from cp_tui import paths
from cp_tui.evaluation.labelling_status import labelling_status
from cp_tui.screens.answering.answer_page import AnswerPage
from cp_tui.screens.answering.last_page import LastPage
from cp_tui.screens.parts.drawing import paragraphs
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.text.display import counted


class CertificatePage(LastPage):
    title = "The corpus is labelled"

    def __init__(self, page: AnswerPage, sitting: CorpusSitting) -> None:
        found, self._sitting = labelling_status(sitting.study).certificate, sitting
        super().__init__(page, f"reopen the {found.skipped:,} skipped" if found and found.skipped else "look for more")
        done = counted(sitting.judged, sitting.labelling.noun)
        command = paths.command_on(sitting.study.path, "export", "--labelled", sitting.labelling.format.output)
        self._parts = [
            f"Thank you. You have answered for {done}, and every answer is saved.",
            f"# The certificate\n{found.text if found else 'An answer has just changed.'}",
            *([f"# To get the corpus\n{command}"] if sitting.study.is_own else []),
        ]

    def look_for_more(self, name: str) -> None:
        self._sitting.ask_the_skipped_again()
        super().look_for_more(name)

    def body(self, width: int) -> list[Text]:
        return paragraphs("\n\n".join(self._parts), width)
