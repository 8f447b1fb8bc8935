"""The end of a labelling: the certificate as it stands now, and how to get the corpus out."""

from rich.text import Text

from cp_tui import paths
from cp_tui.labelling.certificate.certificate import certificate
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.text.display import counted
from cp_tui.tui.answering.answer_page import AnswerPage
from cp_tui.tui.answering.last_page import LastPage
from cp_tui.tui.parts.drawing import paragraphs

_WITHDRAWN = """# There is no certificate now
Since this page opened, an answer or the study's terms have changed, and there is more work. Press enter to go on."""


class CertificatePage(LastPage):
    def __init__(self, page: AnswerPage, sitting: CorpusSitting) -> None:
        super().__init__(page, "look for more")
        self._sitting = sitting
        self._read()

    def _read(self) -> None:
        sitting, labelling = self._sitting, self._sitting.labelling
        self._changes_seen = sitting.study.changes_by_others
        self._found = found = certificate(LabellingState(sitting.study))
        self._parts = [f"Thank you. You have answered for {counted(sitting.judged, labelling.noun)}, and all is saved."]
        if not found:
            self.title, self.more = "The corpus needs more answers", "go on"
            self._parts.append(_WITHDRAWN)
            return
        self.title = "The corpus is labelled" if found.goal_met else "The goal was missed"
        reopens = found.skipped and labelling.overlap == 1
        self.more = f"reopen the {found.skipped:,} skipped" if reopens else "look for more"
        if found.skipped and not reopens:
            self._parts.append(f"`cp-tui review` can give the skipped {labelling.noun}s their labels.")
        if sitting.study.is_own:
            command = paths.command_on(sitting.study.path, "export", "--labelled", labelling.format.output)
            self._parts.append(f"# To get the corpus\n{command}")
        self._parts.append(f"# {'The certificate' if found.goal_met else 'Not certified'}\n{found.text}")

    def between_keys(self) -> bool:
        if changed := self._sitting.study.changes_by_others != self._changes_seen:
            self._read()
        return changed

    def look_for_more(self, name: str) -> None:
        self._sitting.queue.offer_the_skipped()
        if self._found:
            super().look_for_more(name)
        else:
            self._page.go_to(0)
            self.close(name)

    def body(self, width: int) -> list[Text]:
        return paragraphs("\n\n".join(self._parts), width)
