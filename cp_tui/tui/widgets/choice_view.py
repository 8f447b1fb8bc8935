"""Answering from a list of candidates, or by typing. A subclass says what stands beside each candidate."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content

from cp_tui.annotation.answers import NONE_FITS
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.in_reach import COMMONEST_KEY, with_own_keys
from cp_tui.study.answering.sitting import D
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import COMMAND_KEYS
from cp_tui.tui.bindings import DIGITS, in_brief, key
from cp_tui.tui.terminal.keyboard import NOT_UTF8
from cp_tui.tui.text import BLANK_LINE, WIDEST, fit, hanging, plain
from cp_tui.tui.widgets import in_reach, passage
from cp_tui.tui.widgets import labels as label_text
from cp_tui.tui.widgets.answer_view import LOOK_AGAIN, AnswerView
from cp_tui.tui.widgets.panel import Drawn, clickable

_ALIGNED_NAME = 28
_ROWS_FOR_ALL_ELSE = 12  # of the screen: its heading and footer, the frames, and three lines of text
_MOST_LINES, _MOST_LINES_IN_REACH = 14, 4  # of the list, on a screen of 24 rows
_TICKED = "bold $success"
_IT_STAYS = "Your first answer stays, since it counts as given before you saw the list. t adds another."


class ChoiceView(AnswerView[D]):
    BINDINGS = [
        key("1", "choose('1')", "mark", "tick a candidate (so does a click, or the arrows with space)", "digits"),
        *(key(each, f"choose('{each}')") for each in DIGITS[1:]),
        key("up", "complete(-1)", "choose", shown_as="up down"),
        key("down,tab", "complete(1)"),
        key("up", "move_cursor(-1)"),
        key("down", "move_cursor(1)"),
        key("space", "choose_at_cursor"),
        key("enter", "take_typed", "add", shown_as="enter"),
        key("enter", "enter", "save", "save and move on", "enter"),
        *(key(letter, f"choose('{letter}')") for letter in ascii_lowercase if letter not in COMMAND_KEYS),
        key("full_stop", f"choose_in_reach('{COMMONEST_KEY}')", "", "give your commonest answer so far", COMMONEST_KEY),
        key("n", "none_fits", "none", "none of them fits"),
        key("t", "start_typing", "type", "type an answer that is not listed"),
        key("enter", "start_typing_too"),
        key("escape", "stop_typing", "other keys", shown_as="esc esc"),
        key("backspace", "remove_typed", "", "remove what you typed", "backspace"),
        key("pageup", "scroll('pageup')", "", "scroll a long text", "pgup pgdn"),
        key("pagedown", "scroll('pagedown')"),
    ]
    most_listed = 10
    earlier_is = "You said"
    shading: Sequence[float] | None = None  # a weight for each token
    cursor: int | None = None

    def __init__(self, task: Task) -> None:
        super().__init__(task.labels.prompt)
        self._completion = 0
        self._extra_lines = 0  # that the labels in reach add to the list

    def ask(self, task: Task, draft: D, keep_place: bool = False) -> None:
        keeps_the_cursor = keep_place and self.draft.candidates == draft.candidates
        super().ask(task, draft, keep_place)
        self.typing, self.keys, self._completion = not draft.shows_candidates, self._keys(), 0
        if not keeps_the_cursor:
            picked = (number for number, label in enumerate(draft.candidates) if label in draft.ticked)
            self.cursor = next(picked, None) if draft.mode.picks_one else None

    def _keys(self) -> dict[str, str]:
        """A candidate with no key of its own takes the next digit that is free."""
        labels, listed = self.asked.labels, self.draft.candidates
        own = with_own_keys(labels, self.takes_letters)
        free = sorted((digit for digit in DIGITS if digit not in own), key=labels.former_keys.__contains__)
        return own | dict(zip(free, (label for label in listed if label not in own.values()), strict=False))

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        listed = self.draft.shows_candidates
        if action in ("complete", "take_completion"):
            return self.typing and self.asked.labels.closed
        if action in ("take_typed", "stop_typing"):
            return self.typing
        if action in ("scroll", "choose_row") or self.typing:
            return action == "scroll" or (action == "choose_row" and listed)
        match action:
            case "choose":
                return listed and (parameters[0] in DIGITS or parameters[0] in self.keys)
            case "choose_in_reach":
                return listed and parameters[0] in self.draft.in_reach
            case "move_cursor" | "choose_at_cursor":
                return listed and bool(self.draft.candidates)
            case "enter" | "none_fits":
                return listed
            case "start_typing_too":
                return not listed
            case "remove_typed":
                return listed and not self.draft.mode.picks_one
        return True

    def advances(self, action: str) -> bool:
        mode = self.draft.mode
        if action in ("choose", "choose_in_reach", "choose_at_cursor", "choose_row", "take_completion"):
            return mode.picks_one
        if action in ("enter", "start_typing_too", "take_typed"):
            return mode.starts_unaided  # Enter then has two jobs in a row, and a held one must not do both.
        return action == "none_fits"

    def reworded(self, binding: Binding) -> Binding:
        picks = self.draft.mode.picks_one
        if binding.action == "choose('1')":
            binding = replace(binding, key_display=in_brief(self.keys))
            does = "pick a candidate, which saves it (so does a click, or the arrows with space)"
            return replace(binding, description="pick", tooltip=does) if picks else binding
        if binding.action == "enter" and picks:
            return replace(binding, description="return", show=self.draft.earlier is not None, tooltip="")
        if binding.action == "take_typed" and picks:
            return replace(binding, description="save")
        if binding.action == "none_fits" and self.draft.mode.needs_a_label:
            return replace(binding, show=False, tooltip="")
        return binding

    async def action_choose(self, key: str) -> None:
        await self._choose(self.keys.get(key))

    async def action_choose_in_reach(self, key: str) -> None:
        await self._choose(self.draft.in_reach[key])

    async def action_choose_row(self, number: int) -> None:
        if self.field.value.strip():
            raise CpTuiError("You are still typing.", "Press Enter, or Escape twice, and then click.")
        self.typing = False
        await self._choose(next(iter(self.draft.candidates[number:]), None))

    def action_move_cursor(self, step: int) -> None:
        self.cursor = (min(0, step) if self.cursor is None else self.cursor + step) % len(self.draft.candidates)

    async def action_choose_at_cursor(self) -> None:
        if not self.draft.mode.picks_one:
            self.cursor = self.cursor or 0
        await self._choose(self.draft.candidates[self.cursor or 0])

    async def _choose(self, label: str | None) -> None:
        """A label's own key works even when the label is not among the candidates."""
        draft = self.draft
        if not label:
            return
        if draft.mode.picks_one:
            draft.give([label])
            self._save_what_is_given()
        elif label in draft.candidates:
            draft.ticked ^= {label}
        elif label in draft.typed:
            draft.typed.remove(label)
        else:
            draft.typed.append(label)

    def _save_what_is_given(self) -> None:
        draft = self.draft
        if draft.answer:
            self.owner.save(draft.answer)
            return
        none = "" if draft.mode.needs_a_label else " n if none fits,"
        start = "Press a digit to pick one" if draft.mode.picks_one else "Nothing is ticked. Press a digit to tick one"
        self.owner.tell(f"{start}, or{none} t to type or s to skip.")

    def action_enter(self) -> None:
        if self.draft.is_unchanged:
            self.owner.go_to(0)
        else:
            self._save_what_is_given()

    def action_none_fits(self) -> None:
        if self.draft.mode.needs_a_label:
            self.owner.tell("It needs a label. Press t to find another, or s to skip.")
        else:
            self.draft.ticked.clear()
            self.owner.save(NONE_FITS)

    def action_remove_typed(self) -> None:
        if self.draft.unaided and not self.draft.typed:
            self.owner.tell(_IT_STAYS)
        del self.draft.typed[-1:]

    # Typing

    def action_start_typing(self) -> None:
        self.typing, self._completion = True, 0

    action_start_typing_too = action_start_typing

    async def type_key(self, key: str) -> None:
        self.owner.tell("")
        self._completion = 0
        await self.field.press(key)

    def _completions(self) -> list[str]:
        return self.asked.labels.matching(self.field.value)[: self.most_listed]

    @property
    def meant(self) -> str:
        """The completion that Enter would take, if any."""
        return next(iter(self._completions()[self._completion :]), "")

    def action_complete(self, step: int) -> None:
        self.field.reset(self.field.value)
        self._completion = (self._completion + step) % max(1, len(self._completions()))

    def action_take_completion(self, number: int) -> None:
        self.field.reset(self.asked.labels.name_of(self._completions()[number]))
        self._completion = 0
        self.action_take_typed()

    def typed_labels(self) -> list[str]:
        """There are none for an empty line."""
        text = self.field.value
        if NOT_UTF8 in text:
            raise CpTuiError(f"Your terminal did not send the letter at {NOT_UTF8} as UTF-8.", "Delete it, or respell.")
        return self.asked.labels.choose(text, self._completion) if text.strip() else []

    def action_take_typed(self) -> None:
        draft, labels = self.draft, self.typed_labels()
        self.owner.tell("")
        if labels:
            draft.give(labels)
            if draft.mode.picks_one:
                self._save_what_is_given()
        if self.draft is draft:
            self.field.reset()
            self.typing = False

    # Drawing

    @property
    def question(self) -> Content:
        return plain(self.asked.question)

    def columns(self, room: int) -> tuple[int, list[Content]]:
        """How much of `room` the labels get, and the lines that head whatever stands beside them."""
        return room, []

    def beside(self, label: str) -> Content:
        return BLANK_LINE

    def title_of_the_list(self, start: int) -> Content:
        """The columns begin at `start`."""
        return self.question

    def remark(self) -> str:
        """What the list's lower edge says, when it has nothing else to show."""
        return ""

    def draw_text(self, width: int, height: int) -> Drawn:
        query = self.draft.query
        sentence = passage.text_of(query, self.draft.display, self.shading)
        above = passage.lines_above(self.draft.display, width)
        lines, self.is_cut_short = passage.in_its_passage(sentence, query.context, width, height - len(above))
        lines = [*above, *lines]
        hint = f"{'esc esc ' if self.typing else ''}c shows the rest" if self.is_cut_short else ""
        if len(lines) + 2 <= height:
            lines = [BLANK_LINE, *lines]
        in_view = passage.line_with(lines, passage.ASKED)
        return Drawn(lines, self.text_title, plain(hint, "dim") if len(lines) <= height else BLANK_LINE, in_view)

    def draw_choices(self, width: int, height: int) -> Drawn:
        draft, labels = self.draft, self.asked.labels
        is_completing = self.typing and labels.closed and self.field.value.strip()
        if draft.shows_candidates and not is_completing:
            return self._candidates(width)
        title, lines = self.in_place_of_candidates(width)
        if (labels.closed or draft.shows_candidates) and not draft.query.options:
            rows = self.usual_rows + 1 + self._extra_lines
            lines += [BLANK_LINE] * (rows - len(lines))  # The text stays put while these come and go.
        return Drawn(lines, title)

    @property
    def usual_rows(self) -> int:
        """The list has at least so many, so that the text above it stays put."""
        return min(self.most_listed, len(self.asked.labels.ids) or self.most_listed)

    def in_place_of_candidates(self, width: int) -> tuple[Content, list[Content]]:
        """A title, and the lines under it."""
        return self.question, self.completion_lines(width)

    def completion_lines(self, width: int) -> list[Content]:
        lines = []
        for number, label in enumerate(self._completions()):
            is_chosen = number == self._completion
            name = label_text.in_a_row(self.asked.labels, label, width - 2)
            line = fit(Content("> " if is_chosen else "  ") + name, width)
            lines.append(clickable(line.stylize_before("on $row") if is_chosen else line, f"take_completion({number})"))
        return lines

    @property
    def start_width(self) -> int:
        return 3 if self.draft.mode.picks_one else 7

    def _start(self, number: int) -> Content:
        """A candidate's cursor and key. It has a box only where several can be ticked."""
        label = self.draft.candidates[number]
        own_key = next((key for key, each in self.keys.items() if each == label), " ")
        start = Content.styled(f"{'>' if number == self.cursor else ' '}{own_key} ", "bold $accent")
        if self.draft.mode.picks_one:
            return start
        return start + (Content.styled("[x] ", _TICKED) if label in self.draft.ticked else Content("[ ] "))

    def _row(self, line: Content, number: int, width: int) -> Content:
        line = fit(line, width)
        return clickable(line.stylize_before("on $row") if number == self.cursor else line, f"choose_row({number})")

    def _candidates(self, width: int) -> Drawn:
        draft, start = self.draft, self.start_width
        room, headings = self.columns(width - start)
        lines = [heading.pad_left(start + room) for heading in headings]
        in_view = None
        if draft.query.options:
            for number, text in enumerate(draft.query.options):
                if number == self.cursor:
                    in_view = len(lines)
                own = option_lines(self._start(number), text, self.beside(draft.candidates[number]), width)
                lines += [self._row(line, number, width) for line in own]
        else:
            lines += self._label_rows(room, width)
            usual = max(1, len(headings)) + self.usual_rows
            below = self._lines_in_reach(width, len(headings) + self.most_listed)
            self._extra_lines = max(0, len(lines) + len(below) - usual) if below else 0
            lines += [BLANK_LINE] * (usual - len(lines) - len(below)) + below
        return Drawn(lines, self.title_of_the_list(start + room), self._lower_edge(), in_view)

    def _lines_in_reach(self, width: int, lines_above: int) -> list[Content]:
        draft = self.draft
        if not draft.in_reach:
            return []
        most = max(1, min(_MOST_LINES_IN_REACH, _MOST_LINES - lines_above))
        return in_reach.lines(self.asked.labels, draft.in_reach, {*draft.ticked, *draft.typed}, width, most)

    def _label_rows(self, room: int, width: int) -> list[Content]:
        """Examples that have no room beside their label get a row of their own, while the terminal has one to spare."""
        draft, labels, lines = self.draft, self.asked.labels, []
        aligned = min(_ALIGNED_NAME, max((cell_len(labels.name_of(each)) for each in draft.candidates), default=0))
        first = max(0, (self.cursor or 0) - self.most_listed + 1)
        spare_rows = self.app.size.height - _ROWS_FOR_ALL_ELSE - self.most_listed
        for number, label in list(enumerate(draft.candidates))[first : first + self.most_listed]:
            name = label_text.in_a_row(labels, draft.spellings.get(label, label), room - 1, aligned)
            examples = label_text.examples_left_out(labels, label, name) if spare_rows > 0 else ""
            name = fit(name.stylize(_TICKED) if label in draft.ticked else name, room - 1)
            own = [Content.assemble(self._start(number), name, " ", self.beside(label))]
            if examples:
                own.append(plain(examples).pad_left(self.start_width + aligned + 4))
                spare_rows -= 1
            lines += [self._row(line, number, width) for line in own]
        return lines

    def _lower_edge(self) -> Content:
        draft, labels = self.draft, self.asked.labels
        own = [*draft.unaided, *draft.typed]
        if draft.mode.picks_one and draft.earlier:
            return plain(f"{self.earlier_is}: {draft.earlier.text(labels.name_of)}", _TICKED)
        if own:
            return plain(f"Your own: {', '.join(map(labels.name_of, own))}", _TICKED)
        if labels.closed and self.cursor is not None and not draft.query.options:
            return label_text.in_a_row(labels, draft.candidates[self.cursor])
        if len(draft.candidates) > self.most_listed:
            return plain(f"The arrows reach {len(draft.candidates) - self.most_listed} more.", "dim")
        if draft.is_second_look:
            return plain(LOOK_AGAIN, "bold")
        return BLANK_LINE if self.choices.overflows else plain(self.remark(), "dim")


def option_lines(start: Content, text: str, end: Content, width: int) -> list[Content]:
    """One of an item's own options, in full. `end` stands at the right of its last line, or of one more."""
    width = min(width, WIDEST)
    lines = hanging(start, plain(text), width)
    if not end:
        return lines
    # Terminals differ on the width of other scripts, so nothing stands to their right.
    if lines[-1].rstrip().cell_length + end.cell_length + 2 > width or not text.isascii():
        lines.append(BLANK_LINE)
    return [*lines[:-1], fit(lines[-1].rstrip(), width - end.cell_length) + end]
