"""The screen of a review, which shows who said what."""

from textual.content import Content

from cp_tui import limits
from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.study import leading
from cp_tui.study.answering import label_lists
from cp_tui.study.answering.reviewing import Dispute, ReviewSitting
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import EXAMPLE, Change
from cp_tui.tasks.own_labels import is_own
from cp_tui.text.display import counted, dotted, shortened
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import REVIEW
from cp_tui.tui.screens.answering import ANSWER_KEYS, LAST_KEYS, AnswerScreen
from cp_tui.tui.text import BLANK_LINE, plain
from cp_tui.tui.widgets.choice_view import ChoiceView
from cp_tui.tui.widgets.heading import Headline

_ABOUT = """\
You see where people differ, or what someone flagged, with who gave each answer. What you settle is recorded beside \
their answers, and changes none of them. A skip leaves it for later."""
_HEADING = "who said so"
_FOR_A_WORD, _FOR_A_DESCRIPTION = 21, 70


class _ReviewView(ChoiceView[Dispute]):
    earlier_is = "It stands as"

    def ask(self, task: Task, draft: Dispute, keep_place: bool = False) -> None:
        notes = [(f"{note.annotator} noted", note.text) for note in draft.notes]
        draft.display = draft.display._replace(beside=list(dict.fromkeys([*draft.display.beside, *notes])))
        super().ask(task, draft, keep_place)

    def advances(self, action: str) -> bool:
        return action == "enter" or super().advances(action)  # What everyone agreed on is ticked already.

    @property
    def question(self) -> Content:
        return plain("Which answer stands?" if self.draft.mode.picks_one else "Which answers stand?")

    @property
    def usual_rows(self) -> int:
        return 0

    def columns(self, room: int) -> tuple[int, list[Content]]:
        self._room_for_names = room
        longest = max((self.beside(label).cell_length for label in self.draft.candidates), default=0)
        spare = min(room - max(longest, len(_HEADING)), _FOR_A_DESCRIPTION)
        for_labels = max(room // 2, spare) if self.asked.labels.closed else _FOR_A_WORD
        self._room_for_names = room - 1 if self.draft.query.options else room - for_labels
        return for_labels, [] if self.draft.query.options else [plain(_HEADING, "dim")]

    def beside(self, label: str) -> Content:
        given = self.draft.settled.opinions
        yes = [each.annotator for each in given if label in each.answer.labels]
        no = [] if self.draft.mode.picks_one else [each.annotator for each in given if each.rejects(label)]
        sides = [("yes: ", "$success", yes), ("no: ", "$error", no)]
        parts = [plain(side, style) + plain(", ".join(who)) for side, style, who in sides if who]
        if label == self.draft.known:
            parts.insert(0, plain("the known answer", "bold"))
        return Content("   ").join(parts).truncate(self._room_for_names, ellipsis=True) if parts else BLANK_LINE

    def remark(self) -> str:
        silent = (each for each in self.draft.settled.opinions if not each.answer.labels)
        return "; ".join(f"{each.annotator}: {each.answer.text()}" for each in silent)


class ReviewScreen(AnswerScreen[Dispute]):
    BINDINGS = [
        *ANSWER_KEYS,
        key("x", "retire", "retire", "take the item out of the queue and the figures, or bring it back"),
        key("+", "make_an_example", "", "make this text an example of its settled label, for the help"),
        *LAST_KEYS,
    ]
    ADVANCING = ("skip", "retire")
    tab = REVIEW
    sitting: ReviewSitting
    while_waiting = "Only q works meanwhile."
    shows_everyone = True

    @property
    def _of_items(self) -> bool:
        return isinstance(self.sitting, RoundReview)

    def may_lead(self) -> bool:
        return leading.owes_no_answers(self.sitting.study, self.sitting.annotator)

    def list_view(self) -> _ReviewView:
        view = _ReviewView(self.sitting.task)
        view.takes_letters = not self._of_items
        return view

    def explanations(self) -> list[str]:
        asked = [f"# What annotators were asked\n{self.sitting.task.instructions}"] if self._of_items else []
        return [f"# What a review is\n{_ABOUT}", *asked]

    def job_in_brief(self) -> str:
        return "\n\n".join([_ABOUT, *self.explanations()[1:]])

    def title_of_the_text(self) -> str:
        dispute = self.view.draft
        return f"id {dispute.key[:8]}" if self._of_items else dispute.key

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        works = {"flag": False, "retire": self._of_items, "make_an_example": is_own(self.sitting.task)}
        if action in works:
            return works[action] and self.is_asking and not self.typing
        return super().check_action(action, parameters)

    def action_make_an_example(self) -> None:
        dispute = self.view.draft
        answer = dispute.earlier or dispute.settled.answer
        if answer.marks_text or len(answer.labels) != 1 or (not dispute.earlier and dispute.settled.disputed):
            raise CpTuiError("An example needs one settled label.", "Settle this first, and come back with u.")
        text = shortened(dispute.query.marked_text, limits.DESCRIPTION_CHARACTERS)
        with self.sitting.study.writing():
            label_lists.append(self.sitting.study, [Change(EXAMPLE, answer.labels[0], text)])
        self.follow_the_labels()
        self.tell(f"The help now shows it as an example of {answer.text(self.sitting.task.labels.name_of)}.")

    def action_retire(self) -> None:
        assert isinstance(self.sitting, RoundReview)
        dispute = self.view.draft
        following = self.sitting.toggle_retired(dispute)
        if dispute.subject in self.sitting.retired:
            self.show(following)
        self.tell("Brought back." if following is dispute else "Retired. To undo that, press u and then x.")

    def receipt(self, draft: Dispute, answer: Answer) -> str:
        return "Left for later." if answer.is_skip else f"Settled: {answer.text(self.sitting.task.labels.name_of)}."

    def headline(self) -> Headline:
        sitting, total = self.sitting, len(self.sitting.disputes)
        headline = Headline(dotted("review", sitting.study.path.name, sitting.annotator, sitting.task.name))
        is_from_the_list = self.is_asking and self.view.draft.earlier and not self.back
        if total and not is_from_the_list:
            place = min(sitting.judged + 1 - self.back, total)
            headline = headline._replace(state=f"{place:,} of {total:,}", done=sitting.judged / total)
        if not self.is_asking:
            return headline
        dispute = self.view.draft
        return headline._replace(promise="Retired." if dispute.subject in sitting.retired else dispute.reason)

    def interlude(self) -> str:
        left = counted(self.sitting.unsettled, self.sitting.noun)
        done = f"That was the last. {left} left unsettled." if self.sitting.disputes else "There is nothing to review."
        if self.sitting.held_back:
            held_back = counted(self.sitting.held_back, self.sitting.noun)
            done += f" That leaves out {held_back} that you may yet be asked about."
        return f"{done} Press / to search everyone's answers."
