"""The end of a labelling: the certificate as it stands now, and how to get the corpus out."""

from collections.abc import Sequence

from textual.content import Content

from cp_tui import paths
from cp_tui.labelling.certificate.certificate import certificate
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.text.display import counted
from cp_tui.tui.screens.answering import AnswerScreen
from cp_tui.tui.screens.last import LastScreen
from cp_tui.tui.text import paragraphs

_WITHDRAWN = """# There is no certificate now
Since this page opened, the corpus, an answer or the study's terms have changed, and there is more work. Press enter \
to go on."""


class CertificateScreen(LastScreen):
    def __init__(self, beneath: AnswerScreen, sitting: CorpusSitting) -> None:
        super().__init__(beneath, "look for more")
        self._sitting = sitting
        self._read()

    def _read(self) -> None:
        sitting, labelling = self._sitting, self._sitting.labelling
        self._changes_seen = sitting.study.changes_by_others
        self._found = found = certificate(LabellingState(sitting.study))
        self._parts = [f"Thank you. You have answered for {counted(sitting.judged, labelling.noun)}, and all is saved."]
        if not found:
            self.caption, self.more = "The corpus needs more answers", "go on"
            self._parts.append(_WITHDRAWN)
            return
        self.caption = "The corpus is labelled" if found.goal_met else "The goal was missed"
        reopens = found.skipped and labelling.overlap == 1
        self.more = f"reopen the {found.skipped:,} skipped" if reopens else "look for more"
        if found.skipped and not reopens:
            self._parts.append(f"`cp-tui review` can give the skipped {labelling.noun}s their labels.")
        if sitting.study.is_own:
            command = paths.command_on(sitting.study.path, "export", "--labelled", labelling.format.output)
            self._parts.append(f"# To get the corpus\n`{command}`")
        claim, stop, method = found.text.partition(". ")
        heading = "The certificate" if found.goal_met else "Not certified"
        self._parts.insert(1, f"# {heading}\n{claim}{stop.strip()}")
        self._parts.append(f"# How it was reached\n{method}")

    async def between_keys(self) -> bool:
        changed = self._sitting.study.changes_by_others != self._changes_seen
        if changed:
            self._read()
        return changed

    async def action_look_for_more(self) -> None:
        self._sitting.queue.offer_the_skipped()
        if self._found:
            await super().action_look_for_more()
        else:
            self.beneath.go_to(0)
            await self.action_close()

    def body(self, width: int) -> Sequence[Content]:
        return paragraphs("\n\n".join(self._parts), width)
