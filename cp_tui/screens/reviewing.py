"""The review page: settling disagreements. The original judgments stay as they are."""

from rich.text import Text

from cp_tui.screens.annotating import DIGITS
from cp_tui.screens.drawing import dotted, fit, paragraphs, row_start, spread
from cp_tui.screens.editor import AnswerEditor, label_text
from cp_tui.screens.page import Page
from cp_tui.screens.sentence import SentenceView
from cp_tui.study import disputes, judgments
from cp_tui.study.disputes import Dispute
from cp_tui.study.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted, printable

_ROWS = 10


class ReviewPage(Page):
    def __init__(self, study: Study, task: Task, reviewer: str, waiting: list[Dispute]) -> None:
        self._study, self._task, self._reviewer, self._disputes = study, task, reviewer, waiting
        self._settled = disputes.settlements(study)
        self._open(0)

    def _open(self, number: int) -> None:
        self._number = max(0, min(number, len(self._disputes)))
        self._editor: AnswerEditor | None = None
        self._cursor = 0
        if self._number < len(self._disputes):
            dispute = self._disputes[self._number]
            judgments.expose(self._study, dispute.item.uid, self._reviewer, "colleagues")
            self._ticked = set(self._settled.get(dispute.item.uid, ()))
            self._labels = list(dict.fromkeys([*dispute.labels, *sorted(self._ticked)]))
            self._sentence = SentenceView(dispute.item.query)

    @property
    def typing(self) -> bool:
        return self._editor is not None

    def advances(self, key: str) -> bool:
        return not self.typing and key in ("n", "s")

    def press(self, key: str) -> None:
        self.tell("")
        if self._editor:
            self._type(self._editor, key)
        elif key == "q":
            self.host.leave()
        elif key in ("u", "s"):
            self._open(self._number + (1 if key == "s" else -1))
        elif self._number < len(self._disputes):
            self._decide(key)

    def _decide(self, key: str) -> None:
        if key in ("up", "down"):
            self._cursor = (self._cursor + (1 if key == "down" else -1)) % max(1, len(self._labels))
        elif key in list(DIGITS[: len(self._labels)]) or (key == " " and self._labels):
            self._ticked ^= {self._labels[self._cursor if key == " " else DIGITS.index(key)]}
        elif key in ("pageup", "pagedown"):
            self._sentence.scroll(key)
        elif key == "t":
            self._editor = AnswerEditor(self._task)
        elif key == "enter" and not self._ticked:
            self.tell("Tick the answers that stand, or press n if none does.")
        elif key in ("enter", "n"):
            item = self._disputes[self._number].item
            accepted = [label for label in self._labels if label in self._ticked and key == "enter"]
            disputes.settle(self._study, item, self._reviewer, accepted)
            self._settled[item.uid] = accepted
            self._open(self._number + 1)
            self.tell(f"Settled: {', '.join(accepted) or 'none stands'}.")

    def _type(self, editor: AnswerEditor, key: str) -> None:
        if key == "enter" and (label := editor.answer()):
            self._labels += [] if label in self._labels else [label]
            self._ticked.add(label)
        if key in ("enter", "escape"):
            self._editor = None
        else:
            editor.press(key)

    def draw(self, width: int, height: int) -> list[Text]:
        total = len(self._disputes)
        title = dotted("cp-tui review", self._task.name, f"{min(self._number + 1, total):,} of {total:,}")
        lines = [spread(title, self._reviewer, width, "bold reverse")]
        if self._number == total:
            left = sum(dispute.item.uid not in self._settled for dispute in self._disputes)
            lines += paragraphs(f"\nThat was the last. {counted(left, 'item')} left unsettled.", width)
            footer = self.footer("u back  q quit", width)
        else:
            dispute = self._disputes[self._number]
            footer = self.footer("1-0 mark  enter settle  n none stands  t type  s later  u back  q quit", width)
            lines += [spread(dispute.reason, dispute.item.genre or "", width, "dim")]
            lines += self._sentence.draw(width, max(1, height - _ROWS - 5 - len(footer)))
            lines += [Text("   Which answers stand?", "bold")]
            lines += (self._editor and self._editor.completions(width)) or self._rows(dispute, width)
            lines += [self._editor.draw("Your answer:", width)] if self._editor else []
        return lines + [Text()] * (height - len(lines) - len(footer)) + footer

    def _rows(self, dispute: Dispute, width: int) -> list[Text]:
        rows = []
        for number, label in enumerate(self._labels):
            yes = [judgment.annotator for judgment in dispute.judgments if label in judgment.accepted]
            no = [judgment.annotator for judgment in dispute.judgments if label in judgment.rejected]
            sides = {"yes": yes + ["the corpus"] * (label == dispute.item.original), "no": no}
            votes = Text(printable("   ".join(f"{side}: {', '.join(who)}" for side, who in sides.items() if who)))
            name = fit(label_text(self._task, label), width * 2 // 5 if self._task.tagged else 20)
            start = row_start(number, label in self._ticked, number == self._cursor)
            rows.append(fit(Text.assemble(start, name, " ", votes), width))
        top = max(0, self._cursor - _ROWS + 1)
        more = [Text(f"   and {len(rows) - _ROWS} more; the arrows reach them", "dim")] if len(rows) > _ROWS else []
        return rows[top : top + _ROWS] + ([] if self._editor else more)
