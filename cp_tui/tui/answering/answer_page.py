"""The keys with which people answer. Each means the same in a round, a labelling and a review."""

from abc import abstractmethod
from typing import Generic

from rich.text import Text

from cp_tui.annotation.answers import FLAGGED, NONE_FITS, SKIPPED, Answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.finding import Entry
from cp_tui.study.answering.refusals import Overtaken
from cp_tui.study.answering.sitting import D, Sitting
from cp_tui.study.storage.connection import Busy
from cp_tui.tasks import Task
from cp_tui.text.display import printable
from cp_tui.tui.answering import guidance
from cp_tui.tui.answering.answer_view import AnswerView
from cp_tui.tui.answering.find_page import FindPage
from cp_tui.tui.answering.marking_view import MarkingView
from cp_tui.tui.answering.note_page import NotePage
from cp_tui.tui.parts.keys import ARROWS, DIGITS, PAGES, Key, in_brief
from cp_tui.tui.parts.page import Page


class AnswerPage(Page, Generic[D]):
    records = True
    while_waiting = "Only q works meanwhile, and a finished answer is kept if you leave."
    can_flag = True
    shows_everyone = False

    def __init__(self, sitting: Sitting[D]) -> None:
        self.sitting = sitting
        self._list = FindPage(sitting, self._open_entry, self.shows_everyone)
        self._returns_to_the_list = False
        self._changes_seen = sitting.study.changes_by_others
        self.back = 0  # how many answers ago the unit on show was answered
        self._view: AnswerView[D] | None = None
        self._labels_on_show = sitting.task.labels  # The sitting may have newer ones.
        self._has_kept_work = False  # through the last change of the labels
        self.show(sitting.next())

    @abstractmethod
    def view_of(self, draft: D) -> AnswerView[D]: ...

    @abstractmethod
    def heading(self, width: int) -> list[Text]: ...

    @abstractmethod
    def explanations(self) -> list[str]:
        """The sections that the help has besides the guidelines, the keys and the labels."""

    def own_keys(self) -> list[Key]:
        return []

    def page_before(self) -> Page | None:
        """Any page that must be read before answering goes on."""
        return None

    def interlude(self, width: int) -> list[Text]:
        """What stands on the page while there is nothing to answer."""
        return []

    def receipt(self, draft: D, answer: Answer) -> str:
        words = answer.text(lambda label: draft.spellings.get(label) or self.task.labels.name_of(label))
        return words.capitalize() if answer.is_skip else f"Saved: {words}"

    @property
    def task(self) -> Task:
        return self.sitting.task

    @property
    def is_asking(self) -> bool:
        return self._view is not None

    @property
    def view(self) -> AnswerView[D]:
        assert self._view
        return self._view

    @property
    def _takes_letters(self) -> bool:
        return self.is_asking and self.view.takes_letters

    @property
    def typing(self) -> bool:
        return self.is_asking and self.view.typing

    def typing_keys(self) -> list[Key]:
        if isinstance(self.view, MarkingView):
            return [
                Key(["enter"], self._end_the_jump, "enter stop here  tab next match", advances=True),
                Key(["escape"], self.stop_typing),
            ]
        return [
            Key(ARROWS, self.edit, "up down choose", works=self.task.labels.closed),
            Key(["enter"], self.take_typed, "enter save" if self.view.draft.mode.picks_one else "enter add"),
            Key(["escape"], self.stop_typing, "esc esc other keys"),
        ]

    def keys(self) -> list[Key]:
        if self.typing:
            return self.typing_keys()
        own, is_marking = self.own_keys(), isinstance(self._view, MarkingView)
        going_back = (
            "u",
            f"go back to change an answer; {'enter returns' if is_marking else 'right arrow goes forward'}",
        )
        finding = ("/", "search and filter the answers, and open one to change it")
        may_go_back = not self.is_asking or not self.view.draft.mode.is_experiment
        return [
            *(self._answering_keys() if self.is_asking else ()),
            Key(["u", "left", "right"], self.step, "u back", going_back, may_go_back, spare=is_marking),
            Key(["/"], self.find, "/ find", finding, works=may_go_back, spare=True),
            *own,
            Key(["?"], self.help, "? help"),
            Key(["q"], self.quit, "q quit", ("q", "quit; everything saved is safe, and you resume here")),
        ]

    def _answering_keys(self) -> list[Key]:
        view, mode = self.view, self.view.draft.mode
        if isinstance(view, MarkingView):
            return [*view.marking_keys(self.save, self.enter), *self._leaving_keys()]
        listed, picks, twice = view.draft.shows_candidates, mode.picks_one, mode.starts_unaided
        digits = f"{in_brief(view.keys)} {'pick' if picks else 'mark'}"
        on_digit = "pick a candidate, which saves it and moves on" if picks else "tick a candidate"
        on_enter = "enter return" if picks and self.back else "" if picks else "enter save"
        # fmt: off
        return [
            Key([*DIGITS, *view.keys], lambda key: self._choose(view.keys.get(key)), digits,
                ("digits", f"{on_digit} (so do the arrows with space)"), works=listed, advances=picks),
            Key(ARROWS, self._move_cursor, works=listed and bool(view.draft.candidates)),
            Key([" "], self._choose_at_cursor, works=listed, advances=picks),
            # Where an answer is typed first, Enter has two jobs in a row, and a held one must not do both.
            Key(["enter"], self.enter, on_enter, None if picks else ("enter", "save and move on"), listed, twice),
            Key(["n"], self._none_fits, "n none", ("n", "none of them fits"), listed and not mode.needs_a_label, True),
            Key(["n"], lambda _: self.tell("It needs a label. Press t to find another, or s to skip."), works=listed),
            Key(["t"], self._start_typing, "t type", ("t", "type an answer that is not listed")),
            Key(["enter"], self._start_typing, works=not listed, advances=twice),
            Key(["backspace"], self._remove_typed, "", ("backspace", "remove what you typed"), listed and not picks),
            *self._leaving_keys(),
            Key(PAGES, view.sentence.window.scroll, "", ("pgup, pgdn", "scroll a long text")),
            *guidance.passage_keys(self, view.sentence),
        ]
        # fmt: on

    def _leaving_keys(self) -> list[Key]:
        # fmt: off
        return [
            Key(["s"], lambda _: self.save(SKIPPED), "s skip", ("s", "skip"), advances=True,
                spare=isinstance(self.view, MarkingView)),
            Key(["f"], lambda _: self.save(FLAGGED), "f flag",
                ("f", "skip, and flag it for review as broken or offensive"), self.can_flag, True, spare=True),
            Key(["m"], self._write_note, "m note",
                ("m", "leave a note on it, for the review and the export"), spare=True),
        ]
        # fmt: on

    def press(self, name: str) -> None:
        if self.failed:
            self.tell("")
        super().press(name)
        self.open_any_page_before()

    def shown(self) -> None:
        if self._view:
            self._view.draft.start_clock()
        self.open_any_page_before()

    def between_keys(self) -> bool:
        """Take up what has changed elsewhere. That waits while a field is open, so that no typing is cut short."""
        changes = self.sitting.study.changes_by_others
        if changes == self._changes_seen or self.typing:
            return False
        changed = self.follow_the_labels() | self._leave_if_overtaken()
        self._changes_seen = changes
        if changed:
            self.open_any_page_before()
        return changed

    def follow_the_labels(self) -> bool:
        """Show the same work under the labels as they now are. Returns whether they had changed."""
        self.sitting.follow_the_labels()
        if self._labels_on_show is self.task.labels:
            return False
        if not self._view:
            self.go_to(0)
            return True
        earlier = self._view
        draft: D | None = earlier.draft
        if list(self._labels_on_show.ids) != list(self.task.labels.ids):
            draft = self.sitting.renewed(earlier.draft, self.back)
        self.show(draft, min(self.back, self.sitting.judged))  # A review counts from the start again.
        self._has_kept_work = earlier.draft.is_begun
        if self._view and self._view.draft.subject == earlier.draft.subject:
            self._view.keep_place(earlier)
        return True

    def _leave_if_overtaken(self) -> bool:
        """An answer that someone has begun stays on screen, and they are told when they try to save it."""
        if not self._view or self._view.draft.is_begun:
            return False
        why = self.sitting.why_overtaken(self._view.draft)
        if why:
            self._move_on(why)
        return bool(why)

    def _move_on(self, why: str) -> None:
        self.sitting.count_again()
        self.show(self.sitting.next())
        self.tell(why, failed=True)
        self.host.interrupt(guidance.NOTICE_SECONDS)

    def find(self, _name: str) -> None:
        self.follow_the_labels()  # The list may have answers with a label that is new.
        if self._view:
            self._view.draft.stop_clock()
        self.host.open_page(self._list)

    def _open_entry(self, entry: Entry, was_doubted: bool, comes_back: bool) -> None:
        if draft := self.sitting.reopen(entry):
            draft.was_doubted = was_doubted
            self._turn_to(draft, entry.back)
            self.tell("Change it, or press enter to return.")
            self._returns_to_the_list = comes_back
            self.host.close_page()

    def _write_note(self, _name: str) -> None:
        draft = self.view.draft

        def save(text: str) -> None:
            self.sitting.leave_note(draft, text)
            self.tell("Your note is saved." if text else "It has no note from you.")

        draft.stop_clock()
        self.host.open_page(NotePage(self, self.sitting.note_on(draft), save))

    def _page_first(self) -> Page | None:
        """A page about new labels also stops the keys that were typed ahead for the old ones."""
        changes = self.sitting.untold_changes() if self._labels_on_show is self.task.labels else []
        if changes:
            return guidance.changed_labels(changes, self.task.labels, self._takes_letters, self._has_kept_work)
        if self._returns_to_the_list and not (self._view and self._view.draft.earlier):
            self._returns_to_the_list = False
            self._list.tell(self.message)
            return self._list
        return self.page_before()

    def open_any_page_before(self) -> None:
        if self.host.front is self and (page := self._page_first()):
            if self._view:
                self._view.draft.stop_clock()
            self.host.open_page(page)

    def _turn_to(self, draft: D | None, back: int) -> None:
        """Leave what is on screen unsaved."""
        if self._view:
            self.sitting.put_aside(self._view.draft)
        self.show(draft, back)

    def show(self, draft: D | None, back: int = 0) -> None:
        if self._view:
            self._view.draft.stop_clock()
        if draft:
            self.sitting.resume(draft)
        self._labels_on_show, self._has_kept_work = self.task.labels, False
        self._view = self._new_view(draft) if draft else None
        self.back = back
        if draft:
            draft.start_clock()

    def _new_view(self, draft: D) -> AnswerView[D]:
        own_view = self.sitting.kind.view() if self.sitting.kind else None
        return own_view(self.task, draft) if own_view else self.view_of(draft)

    def help(self, _name: str) -> None:
        task = self.view.task if self.is_asking else self.task
        labels_first = self.is_asking and not self.view.draft.mode.lists_candidates
        self.host.open_page(
            guidance.help_page(
                self.sitting.study.settings, self.keys(), self.explanations(), task, labels_first, self._takes_letters
            )
        )

    def _move_cursor(self, name: str) -> None:
        view, step = self.view, 1 if name == "down" else -1
        view.cursor = (min(0, step) if view.cursor is None else view.cursor + step) % len(view.draft.candidates)

    def _choose_at_cursor(self, _name: str) -> None:
        cursor = self.view.cursor or 0
        self._choose(next(iter(self.view.draft.candidates[cursor:]), None))
        if self.is_asking and not self.view.draft.mode.picks_one and self.view.draft.candidates:
            self.view.cursor = cursor

    def _choose(self, label: str | None) -> None:
        """A label's own key works even when the label is not among the candidates."""
        draft = self.view.draft
        if label and draft.mode.picks_one:
            draft.give([label])
            self._save_what_is_given()
        elif label in draft.candidates:
            draft.ticked ^= {label}
        elif label:
            draft.typed = (
                [each for each in draft.typed if each != label] if label in draft.typed else [*draft.typed, label]
            )

    def _save_what_is_given(self) -> None:
        draft = self.view.draft
        if draft.answer:
            self.save(draft.answer)
        else:
            none = "" if draft.mode.needs_a_label else " n if none fits,"
            start = (
                "Press a digit to pick one" if draft.mode.picks_one else "Nothing is ticked. Press a digit to tick one"
            )
            self.tell(f"{start}, or{none} t to type or s to skip.")

    def enter(self, _name: str) -> None:
        if self.view.draft.is_unchanged:
            self.go_to(0)
        else:
            self._save_what_is_given()

    def _none_fits(self, _name: str) -> None:
        self.view.draft.ticked.clear()
        self.save(NONE_FITS)

    def edit(self, name: str) -> None:
        self.tell("")
        if not isinstance(view := self.view, MarkingView):
            view.editor.press(name)
        elif view.ends_a_jump(name):
            view.has_missed = False  # They move the selection themselves.
            self._end_the_jump(name)
            self.press(name)
        elif not view.jump(name):
            self.tell(f"No word goes on with '{printable(name)}'. Press enter to end the jump and use the other keys.")

    def _end_the_jump(self, _name: str) -> None:
        self.tell("")
        self.view.typing = False
        if isinstance(self.view, MarkingView) and self.view.has_missed:  # Keys typed ahead would mark other words.
            self.tell("No word fits all that you typed. Check the selection, and then go on.", failed=True)
            self.host.interrupt(guidance.NOTICE_SECONDS)

    def _start_typing(self, _name: str) -> None:
        self.view.typing = True

    def stop_typing(self, _name: str) -> None:
        self.view.typing = not self.view.editor.lets_go(self.tell)

    def take_typed(self, _name: str) -> None:
        view, labels = self.view, self.view.editor.answers()
        self.tell("")
        if labels:
            view.draft.give(labels)
            if view.draft.mode.picks_one:
                self._save_what_is_given()
        view.editor.clear()
        view.typing = False

    def _remove_typed(self, _name: str) -> None:
        draft = self.view.draft
        if draft.unaided and not draft.typed:
            self.tell("Your first answer stays, since it counts as given before you saw the list. t adds another.")
        del draft.typed[-1:]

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
        self.show(following)
        self.tell(self.receipt(draft, answer))

    def step(self, name: str) -> None:
        if name == "right" and not self.back:
            return
        left = self.view.draft if self.is_asking and self.back else None
        self.go_to(self.back + (-1 if name == "right" else 1))
        if left and not left.is_unchanged and not (self.is_asking and self.view.draft is left):
            self.tell("Your change to that answer was not saved. Only Enter saves one.")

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

    def draw(self, width: int, height: int) -> list[Text]:
        top, footer = self.heading(width), self.footer(width)
        body = self.view.draw(width, height - len(top), len(footer)) if self.is_asking else self.interlude(width)
        return [*top, *body, *[Text()] * height][: height - len(footer)] + footer
