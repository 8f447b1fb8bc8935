"""The answer page of a review, which shows who said what."""

from rich.text import Text

from cp_tui import limits
from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering import label_lists
from cp_tui.study.answering.reviewing import Dispute, ReviewSitting
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import EXAMPLE, Change
from cp_tui.tasks.own_labels import is_own
from cp_tui.text.display import counted, dotted, printable, shortened
from cp_tui.tui.answering.answer_page import AnswerPage
from cp_tui.tui.answering.answer_view import AnswerView
from cp_tui.tui.parts.drawing import fit, paragraphs, spread
from cp_tui.tui.parts.keys import Key
from cp_tui.tui.parts.sentence import SentenceView

_ABOUT = """\
# What a review is
You see where people differ, or what someone flagged, with who gave each answer. What you settle is recorded beside \
their answers, and changes none of them. A skip leaves it for later."""


class _ReviewView(AnswerView[Dispute]):
    earlier_is = "It stands as"

    def __init__(self, task: Task, draft: Dispute, takes_letters: bool) -> None:
        self.takes_letters = takes_letters
        beside = [*draft.display.beside, *((f"{note.annotator} noted", note.text) for note in draft.notes)]
        super().__init__(task, draft)
        self.sentence = SentenceView(draft.query, draft.display._replace(beside=beside))

    @property
    def question(self) -> Text:
        return Text("Which answer stands?" if self.draft.mode.picks_one else "Which answers stand?")

    def columns(self, room: int) -> tuple[int, list[Text]]:
        labels = room // 2 if self.task.labels.closed else 21
        self._room_for_names = room - 1 if self.draft.query.options else room - labels
        return max(labels, 21), [Text()]

    def beside(self, label: str) -> Text:
        given = self.draft.settled.opinions
        yes = [each.annotator for each in given if label in each.answer.labels]
        no = [] if self.draft.mode.picks_one else [each.annotator for each in given if each.rejects(label)]
        sides = {"yes": [*yes, "the known answer"] if label == self.draft.known else yes, "no": no}
        names = Text(printable("   ".join(f"{side}: {', '.join(who)}" for side, who in sides.items() if who)))
        return fit(names, min(names.cell_len + 1, self._room_for_names)) if names else names

    def remark(self) -> str:
        silent = (each for each in self.draft.settled.opinions if not each.answer.labels)
        return printable("; ".join(f"{each.annotator}: {each.answer.text()}" for each in silent))


class ReviewPage(AnswerPage[Dispute]):
    sitting: ReviewSitting
    while_waiting = "Only q works meanwhile."
    can_flag = False
    shows_everyone = True

    def view_of(self, draft: Dispute) -> _ReviewView:
        return _ReviewView(self.task, draft, takes_letters=not self._of_items)

    def explanations(self) -> list[str]:
        return [_ABOUT, *([f"# What annotators were asked\n{self.task.instructions}"] if self._of_items else [])]

    @property
    def _of_items(self) -> bool:
        return isinstance(self.sitting, RoundReview)

    def own_keys(self) -> list[Key]:
        about = ("x", "take the item out of the queue and the figures, or bring it back")
        example = ("+", "make this text an example of its settled label, for the help")
        return [
            Key(["x"], self._retire, "x retire", about, works=self.is_asking and self._of_items, advances=True),
            Key(["+"], self._make_an_example, "", example, works=self.is_asking and is_own(self.task)),
        ]

    def _make_an_example(self, _name: str) -> None:
        dispute = self.view.draft
        if (
            dispute.settled.answer.marks_text
            or len((answer := dispute.earlier or dispute.settled.answer).labels) != 1
            or (not dispute.earlier and dispute.settled.disputed)
        ):
            raise CpTuiError("An example needs one settled label.", "Settle this first, and come back with u.")
        text = shortened(dispute.query.marked_text, limits.DESCRIPTION_CHARACTERS)
        with self.sitting.study.writing():
            label_lists.append(self.sitting.study, [Change(EXAMPLE, answer.labels[0], text)])
        self.follow_the_labels()
        self.tell(f"The help now shows it as an example of {answer.text(self.task.labels.name_of)}.")

    def _retire(self, _name: str) -> None:
        assert isinstance(self.sitting, RoundReview)
        dispute = self.view.draft
        following = self.sitting.toggle_retired(dispute)
        if dispute.key in self.sitting.retired:
            self.show(following)
        self.tell("Brought back." if following is dispute else "Retired. To undo that, press u and then x.")

    def receipt(self, draft: Dispute, answer: Answer) -> str:
        return "Left for later." if answer.is_skip else f"Settled: {answer.text(self.task.labels.name_of)}."

    def heading(self, width: int) -> list[Text]:
        sitting, total = self.sitting, len(self.sitting.disputes)
        from_the_list = self.is_asking and self.view.draft.earlier and not self.back
        place = total and not from_the_list and f"{min(sitting.judged + 1 - self.back, total):,} of {total:,}"
        title = dotted("cp-tui review", self.task.name, place)
        lines = [spread(title, sitting.annotator, width, "bold reverse")]
        if self.is_asking:
            dispute = self.view.draft
            name = f"id {dispute.key[:8]}" if self._of_items else dispute.key
            lines.append(spread("Retired." if dispute.key in sitting.retired else dispute.reason, name, width, "dim"))
        return lines

    def interlude(self, width: int) -> list[Text]:
        left = counted(self.sitting.unsettled, self.sitting.noun)
        done = f"That was the last. {left} left unsettled." if self.sitting.disputes else "There is nothing to review."
        return paragraphs(f"\n{done} Press / to search everyone's answers.", width)
