"""The screen on which people answer. Its keys mean the same in a round, a labelling and a review."""

from dataclasses import replace
from typing import TYPE_CHECKING, Generic

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.dom import DOMNode

from cp_tui.annotation.answers import FLAGGED, SKIPPED, Answer
from cp_tui.errors import CpTuiError
from cp_tui.study import leading
from cp_tui.study.answering.finding import Entry
from cp_tui.study.answering.in_reach import COMMONEST_KEY
from cp_tui.study.answering.refusals import Overtaken
from cp_tui.study.answering.sitting import D, Sitting
from cp_tui.study.storage.connection import Busy
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import ANNOTATE, Desk
from cp_tui.tui.screens import side
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.screens.readers import NOTICE_SECONDS, ChangedLabels, Help, WholePassage
from cp_tui.tui.text import BLANK_LINE, paragraphs
from cp_tui.tui.widgets.answer_view import AnswerView
from cp_tui.tui.widgets.field import Field
from cp_tui.tui.widgets.panel import Drawn, Panel

if TYPE_CHECKING:
    from cp_tui.tui.screens.finding import Search

ANSWER_KEYS = [
    key("s", "skip", "skip", "skip"),
    key("f", "flag", "flag", "skip, and flag it for review as broken or offensive"),
    key("m", "note", "note", "leave a note on it, for the review and the export"),
    key("c", "passage", "", "show all of the text around the sentence"),
    key("u", "back", "back", "go back to change an answer; right arrow goes forward"),
    key("left", "step(1)"),
    key("right", "step(-1)"),
    key("/", "find", "find", "search and filter the answers, and open one to change it"),
]
LAST_KEYS = [
    key("?", "help", "help", "show the help"),
    key("q", "leave", "quit", "quit; everything saved is safe, and you resume here"),
]


class AnswerScreen(BaseScreen, Generic[D]):
    """A subclass has its own bindings between ANSWER_KEYS and LAST_KEYS, which is their order in the footer."""

    ADVANCING = ("skip", "flag")
    tab = ANNOTATE
    records = True
    while_waiting = "Only q works meanwhile, and a finished answer is kept if you leave."
    shows_everyone = False

    def __init__(self, sitting: Sitting[D]) -> None:
        super().__init__()
        self.sitting = sitting
        self.back = 0  # how many answers ago the unit on show was answered
        self.is_asking = False
        self._first_draft = sitting.next()
        self._search: Search | None = None
        self._returns_to_the_list = False
        self._changes_seen = sitting.study.changes_by_others
        self._labels_on_show = sitting.task.labels  # The sitting may have newer ones.
        self._has_kept_work = False  # through the last change of the labels
        self._has_long_texts = False
        self._commonest: str | None = None  # the label that its key last stood for, or "" for none

    # What a round, a labelling and a review each supply

    def list_view(self) -> AnswerView[D]:
        """The view for answers that are chosen from a list."""
        raise NotImplementedError

    def explanations(self) -> list[str]:
        """The sections that the help has besides the guidelines, the keys and the labels."""
        raise NotImplementedError

    def job_in_brief(self) -> str:
        """For the panel that a large terminal shows beside the unit."""
        raise NotImplementedError

    def title_of_the_text(self) -> str:
        raise NotImplementedError

    def side_panels(self) -> list[Panel]:
        return []

    def screen_before(self) -> BaseScreen | None:
        """Any screen that must be read before answering goes on."""
        return None

    def interlude(self) -> str:
        """What the screen says while there is nothing to answer."""
        return ""

    @property
    def about_the_help(self) -> str:
        guidelines = " It also shows your lab's guidelines." if self.sitting.settings.guidelines else ""
        tabs = " Ctrl+T leads to your results." if self.host.tabs_of(self) else ""
        return f"Press ? at any time for help.{guidelines}{tabs}"

    def receipt(self, draft: D, answer: Answer) -> str:
        words = answer.text(lambda label: draft.spellings.get(label) or self.sitting.task.labels.name_of(label))
        return words.capitalize() if answer.is_skip else f"Saved: {words}"

    def may_lead(self) -> bool:
        return leading.annotates_alone(self.sitting.study)

    def make_a_desk(self) -> Desk:
        sitting = self.sitting
        return Desk(sitting.study, sitting.task, sitting.annotator, bool(sitting.kind), self.tab, self.may_lead)

    # Widgets

    def compose_body(self) -> ComposeResult:
        own_view = self.sitting.kind.view() if self.sitting.kind else None
        self.view: AnswerView[D] = own_view(self.sitting.task) if own_view else self.list_view()
        self._interlude = Panel(lambda width, _: Drawn([BLANK_LINE, *paragraphs(self.interlude(), width)]))
        self._below = side.guide(self, "guide-below")
        self._beside = [*self.side_panels(), side.last_answers(self), side.guide(self, "guide-beside")]
        self._main, self._side = Vertical(self.view, id="main"), Vertical(id="side")
        yield Horizontal(self._main, self._side, id="body")

    async def add_the_rest(self) -> None:
        """Only panels that this terminal has room for are ever made."""
        if self.is_tall and not self._below.is_attached:
            await self._main.mount(self._below)
        if self.has_class("-wide") and not self._side.children:
            await self._side.mount_all(self._beside)

    def opened(self) -> None:
        self.show(self._first_draft)

    @property
    def is_tall(self) -> bool:
        """Where texts are long, they get the rows that the guide would have had."""
        return super().is_tall and not self._has_long_texts

    def redraw(self) -> None:
        super().redraw()
        self.view.display, self._interlude.display = self.is_asking, not self.is_asking
        if not self.is_asking and not self._interlude.is_attached:
            self._main.mount(self._interlude, before=self.view)
        elif not self.is_asking:
            self._interlude.redraw()
        else:
            self.view.redraw()
            self._make_room_for_the_text()
        if self.has_class("-wide"):
            for panel in self._beside:
                panel.redraw()
        if self.is_tall:
            self._below.redraw()

    def _make_room_for_the_text(self) -> None:
        """The text's panel only ever grows, so that the candidates below it seldom move."""
        view = self.view
        if not self.is_tall or not view.needs_more_room or view.passage.outer_size.height != view.height_for_text:
            return
        if view.has_class("-long"):
            self._has_long_texts = True
            self.fit_the_terminal()
        else:
            view.add_class("-long")
        self.call_after_refresh(self.redraw)

    # Keys

    @property
    def field(self) -> Field | None:
        return self.view.field if self.is_asking and self.view.typing else None

    @property
    def subject_on_show(self) -> str | None:
        return self.view.draft.subject if self.is_asking else None

    def keyed_nodes(self) -> list[DOMNode]:
        return [self.view, *super().keyed_nodes()] if self.is_asking else super().keyed_nodes()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.typing:
            return False
        match action:
            case "skip" | "flag" | "note":
                return self.is_asking
            case "passage":
                return self.is_asking and bool(self.view.draft.query.context)
            case "back" | "step" | "find" | "reopen":
                return not self.is_asking or not self.view.draft.mode.is_experiment
        return True

    def reworded(self, binding: Binding) -> Binding:
        if binding.action == "back" and self.view.uses_the_arrows:
            return replace(binding, tooltip="go back to change an answer; enter returns")
        return binding

    async def type_key(self, key: str) -> None:
        await self.view.type_key(key)

    async def perform(self, action: str) -> None:
        if self.failed:
            self.tell("")
        await super().perform(action)
        await self.open_any_screen_before()

    def action_skip(self) -> None:
        self.save(SKIPPED)

    def action_flag(self) -> None:
        self.save(FLAGGED)

    async def action_note(self) -> None:
        from cp_tui.tui.screens.note import NoteScreen

        draft = self.view.draft

        def save(text: str) -> None:
            self.sitting.leave_note(draft, text)
            self.tell("Your note is saved." if text else "It has no note from you.")

        draft.stop_clock()
        await self.host.open_screen(NoteScreen(self.sitting.note_on(draft), save))

    async def action_passage(self) -> None:
        await self.host.open_screen(WholePassage(self.view.draft))

    async def action_help(self) -> None:
        labels = self.view.asked.labels if self.is_asking else self.sitting.task.labels
        labels_first = self.is_asking and not self.view.draft.mode.lists_candidates
        guidelines, text = self.sitting.study.settings.guidelines, "\n\n".join(self.explanations())
        await self.host.open_screen(Help(self, guidelines, text, labels, self.view.takes_letters, labels_first))

    def action_back(self) -> None:
        self.action_step(1)

    def action_step(self, further: int) -> None:
        if self.back + further >= 0:
            self.action_reopen(self.back + further)

    def action_reopen(self, back: int) -> None:
        left = self.view.draft if self.is_asking and self.back else None
        self.go_to(back)
        if left and not left.is_unchanged and not (self.is_asking and self.view.draft is left):
            self.tell("Your change to that answer was not saved. Only Enter saves one.")

    async def action_find(self) -> None:
        self.follow_the_labels()  # The list may have answers with a label that is new.
        self._stop_the_clock()
        await self.host.open_screen(self._list_of_answers())

    def _list_of_answers(self) -> BaseScreen:
        from cp_tui.tui.screens.finding import FindScreen, Search  # Its imports would slow the start.

        self._search = self._search or Search()
        return FindScreen(self.sitting, self._search, self._open_entry, self.shows_everyone)

    async def _open_entry(self, entry: Entry, was_doubted: bool, comes_back: bool) -> None:
        draft = self.sitting.reopen(entry)
        if draft:
            draft.was_doubted = was_doubted
            self._turn_to(draft, entry.back)
            self.tell("Change it, or press enter to return.")
            self._returns_to_the_list = comes_back
            await self.host.close_screen()

    # Moving between units

    def save(self, answer: Answer) -> None:
        draft = self.view.draft
        try:
            following = self.sitting.save(draft, answer)
        except Busy:
            draft.stop_clock()  # The wait is no part of the answer's time.
            raise
        except Overtaken as error:
            self._move_on(f"Not saved. {error}")
            return
        except CpTuiError as error:
            raise CpTuiError(f"Not saved. {error.cause}", error.remedy) from error
        commonest = self._commonest
        self.show(following)
        receipt = self.receipt(draft, answer)
        if commonest and self._commonest and self._commonest != commonest:
            receipt = f"The key {COMMONEST_KEY} has a new label. {receipt}"
        self.tell(receipt)
        if following and following.mode.is_experiment:  # Its time is measured, and it cannot be changed.
            self.host.gate.interrupt(pause=0)

    def go_to(self, back: int) -> bool:
        """Show the unit that was answered so many ago, or with 0 the present one. False if there is none."""
        draft = self.sitting.revisit(back) if back else self.sitting.next()
        if back and not draft:
            self.tell("There is no earlier answer.")
            return False
        if draft and draft.earlier:
            was = "" if draft.earlier.labels or draft.earlier.marks_text else f" ({draft.earlier.text()})"
            self.tell(f"Your earlier answer{was}. Change it, or press enter to return.")
        elif self.back:
            self.tell("")
        self._turn_to(draft, back)
        return self.is_asking

    def _turn_to(self, draft: D | None, back: int) -> None:
        """Leave what is on screen unsaved."""
        if self.is_asking:
            self.sitting.put_aside(self.view.draft)
        self.show(draft, back)

    def show(self, draft: D | None, back: int = 0, keep_place: bool = False) -> None:
        self._stop_the_clock()
        self._labels_on_show, self._has_kept_work = self.sitting.task.labels, False
        self.is_asking, self.back = draft is not None, back
        if draft:
            self.sitting.resume(draft)
            self._put_labels_in_reach(draft)
            self.view.ask(self.sitting.task, draft, keep_place)
            draft.start_clock()

    def _put_labels_in_reach(self, draft: D) -> None:
        draft.in_reach = self.sitting.in_reach(draft, self.view.takes_letters)
        commonest = draft.in_reach.get(COMMONEST_KEY, "")
        if self._commonest not in (None, commonest):
            self.host.gate.key_changed(COMMONEST_KEY)
        self._commonest = commonest

    def _stop_the_clock(self) -> None:
        if self.is_asking:
            self.view.draft.stop_clock()

    def put_aside(self) -> None:
        self._stop_the_clock()

    def stop_keys_typed_ahead(self, why: str) -> None:
        self.tell(why, failed=True)
        self.host.gate.interrupt(NOTICE_SECONDS)

    # Changes that were made elsewhere

    async def shown(self) -> None:
        if self.is_asking:
            self.view.draft.start_clock()
        await self.open_any_screen_before()

    async def between_keys(self) -> bool:
        """Take up what has changed elsewhere. That waits while a field is open, so that no typing is cut short."""
        changes = self.sitting.study.changes_by_others
        if changes == self._changes_seen or self.typing:
            return False
        changed = self.follow_the_labels() | self._leave_if_overtaken()
        self._changes_seen = changes
        if changed:
            await self.open_any_screen_before()
        return changed

    def follow_the_labels(self) -> bool:
        """Show the same work under the labels as they now are. Returns whether they had changed."""
        self.sitting.follow_the_labels()
        labels = self.sitting.task.labels
        if self._labels_on_show is labels:
            return False
        if not self.is_asking:
            self.go_to(0)
            return True
        earlier = self.view.draft
        draft: D | None = earlier
        if list(self._labels_on_show.ids) != list(labels.ids):
            draft = self.sitting.renewed(earlier, self.back)
        back = min(self.back, self.sitting.judged)  # A review counts from the start again.
        self.show(draft, back, keep_place=bool(draft and draft.subject == earlier.subject))
        self._has_kept_work = earlier.is_begun
        return True

    def _leave_if_overtaken(self) -> bool:
        """An answer that someone has begun stays on screen, and they are told when they try to save it."""
        if not self.is_asking or self.view.draft.is_begun:
            return False
        why = self.sitting.why_overtaken(self.view.draft)
        if why:
            self._move_on(why)
        return bool(why)

    def _move_on(self, why: str) -> None:
        self.sitting.count_again()
        self.show(self.sitting.next())
        self.stop_keys_typed_ahead(why)

    def _screen_first(self) -> BaseScreen | None:
        """A screen about new labels also stops the keys that were typed ahead for the old ones."""
        labels = self.sitting.task.labels
        changes = self.sitting.untold_changes() if self._labels_on_show is labels else []
        if changes:
            return ChangedLabels(changes, labels, self.view.takes_letters, self._has_kept_work)
        if self._returns_to_the_list and not (self.is_asking and self.view.draft.earlier):
            self._returns_to_the_list = False
            listing = self._list_of_answers()
            listing.tell(self.message)
            return listing
        return self.screen_before()

    async def open_any_screen_before(self) -> None:
        screen = self._screen_first() if self.host.front is self else None
        if screen:
            self._stop_the_clock()
            await self.host.open_screen(screen)
