"""The review page: settling disagreements. The original judgments stay as they are."""

from collections.abc import Callable

from rich.text import Text

from cp_tui.screens.answering.guidance import Help, guidelines_of, passage_keys
from cp_tui.screens.parts import options
from cp_tui.screens.parts.drawing import dotted, fit, paragraphs, row_start, spread
from cp_tui.screens.parts.editor import AnswerEditor, label_text
from cp_tui.screens.parts.keys import ARROWS, DIGITS, PAGES, Key, help_text
from cp_tui.screens.parts.page import Page
from cp_tui.screens.parts.sentence import SentenceView
from cp_tui.study.rounds import judgments, retirements, reviews
from cp_tui.study.rounds.reviews import Review
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted, printable

_ROWS = 10
_ABOUT = """\
# What a review is
You see items on which people differ, or that someone flagged, with who said yes and no to each answer. What you \
settle is recorded beside their judgments, and changes none of them."""


class ReviewPage(Page):
    records = True

    def __init__(self, study: Study, task: Task, reviewer: str, waiting: list[Review]) -> None:
        self._study = study
        self._task = task
        self._reviewer = reviewer
        self._reviews = waiting
        self._settled = reviews.settled(study)
        self._retired: set[str] = set()
        self._open(0)

    def _open(self, number: int, after: Callable[[], object] | None = None) -> None:
        """Nothing changes on screen until all is written, so a key can be tried again."""
        number = max(0, min(number, len(self._reviews)))
        review = self._reviews[number] if number < len(self._reviews) else None
        with self._study.writing():
            if after:
                after()
            if review:
                judgments.expose(self._study, review.item.uid, self._reviewer, "colleagues")
        self._number = number
        self._editor: AnswerEditor | None = None
        self._cursor = 0
        if review:
            self._ticked = set(self._settled.get(review.item.uid, ()))
            self._labels = list(dict.fromkeys([*review.labels, *sorted(self._ticked)]))
            self._sentence, self._window = SentenceView(review.item.query), options.Window()
            if review.item.query.options:
                self._labels = list(self._task.labels.of_item(review.item.query).ids)

    @property
    def typing(self) -> bool:
        return self._editor is not None

    def keys(self) -> list[Key]:
        if self._editor:
            return [
                Key(["enter"], self._add_typed, "enter add"),
                Key(["escape"], self._stop_typing, "esc esc other keys"),
            ]
        deciding = self._number < len(self._reviews)
        # fmt: off
        return [
            Key(DIGITS, lambda digit: self._tick(DIGITS.index(digit)), "1-0 mark",
                ("1-9, 0", "tick an answer that stands (so do the arrows with space)"), works=deciding),
            Key([" "], lambda _: self._tick(self._cursor), works=deciding),
            Key(ARROWS, self._move_cursor, works=deciding),
            Key(PAGES, self._scroll, "", ("pgup, pgdn", "scroll a long sentence"),
                works=deciding),
            *(passage_keys(self, self._sentence) if deciding else ()),
            Key(["enter"], self._settle_on_ticked, "enter save", ("enter", "settle on those ticked"), works=deciding),
            Key(["n"], lambda _: self._settle([]), "n none", ("n", "settle that none stands"), works=deciding,
                advances=True),
            Key(["t"], self._start_typing, "t type", ("t", "type another answer"), works=deciding),
            Key(["s"], lambda _: self._open(self._number + 1), "s later", ("s", "leave this item for later"),
                works=deciding, advances=True),
            Key(["x"], self._retire, "x retire",
                ("x", "take it out of the queue and the figures, or bring it back"), works=deciding, advances=True),
            Key(["u"], lambda _: self._open(self._number - 1), "u back", ("u", "go back an item")),
            Key(["?"], self._help, "? help"),
            Key(["q"], self.quit, "q quit", ("q", "quit; what you have settled is saved")),
        ]
        # fmt: on

    def _help(self, _name: str) -> None:
        parts = [*guidelines_of(self._study.settings), _ABOUT, f"# Keys\n{help_text(self.keys())}"]
        self.host.open_page(Help("\n\n".join([*parts, f"# What annotators were asked\n{self._task.instructions}"])))

    def press(self, name: str) -> None:
        self.tell("")
        super().press(name)

    def _scroll(self, name: str) -> None:
        (self._window if self._reviews[self._number].item.query.options else self._sentence).scroll(name)

    def _move_cursor(self, name: str) -> None:
        self._cursor = (self._cursor + (1 if name == "down" else -1)) % max(1, len(self._labels))

    def _tick(self, row: int) -> None:
        if row < len(self._labels):
            self._ticked ^= {self._labels[row]}

    def _settle_on_ticked(self, _name: str) -> None:
        if self._ticked:
            self._settle([label for label in self._labels if label in self._ticked])
        else:
            self.tell("Tick the answers that stand, or press n if none does.")

    def _settle(self, accepted: list[str]) -> None:
        item = self._reviews[self._number].item
        self._open(self._number + 1, after=lambda: reviews.settle(self._study, item, self._reviewer, accepted))
        self._settled[item.uid] = accepted
        self.tell(f"Settled: {', '.join(accepted) or 'none stands'}.")

    def _retire(self, _name: str) -> None:
        uid = self._reviews[self._number].item.uid
        holds = uid not in self._retired
        self._open(self._number + holds, after=lambda: retirements.set_retired(self._study, [uid], holds))
        self._retired ^= {uid}
        self.tell("Retired. To undo that, press u and then x." if holds else "Brought back.")

    def _start_typing(self, _name: str) -> None:
        self._editor = AnswerEditor(self._task.of_item(self._reviews[self._number].item.query))

    def _stop_typing(self, _name: str) -> None:
        if self._editor and self._editor.lets_go(self.tell):
            self._editor = None

    def edit(self, name: str) -> None:
        assert self._editor
        self._editor.press(name)

    def _add_typed(self, _name: str) -> None:
        assert self._editor
        for label in self._editor.answers():
            if label not in self._labels:
                self._labels.append(label)
            self._ticked.add(label)
        self._editor = None

    def draw(self, width: int, height: int) -> list[Text]:
        total = len(self._reviews)
        title = dotted("cp-tui review", self._task.name, f"{min(self._number + 1, total):,} of {total:,}")
        lines = [spread(title, self._reviewer, width, "bold reverse")]
        footer = self.footer(width)
        if self._number == total:
            left = sum(review.item.uid not in {*self._settled, *self._retired} for review in self._reviews)
            lines += paragraphs(f"\nThat was the last. {counted(left, 'item')} left unsettled.", width)
        else:
            review = self._reviews[self._number]
            lines += [
                spread(
                    "Retired." if review.item.uid in self._retired else review.reason,
                    dotted(self._task.genre_on_screen(review.item.genre), f"id {review.item.uid[:8]}"),
                    width,
                    "dim",
                )
            ]
            question = Text("   Which answers stand?", "bold")
            if review.item.query.options:
                body = [*self._sentence.whole(width), question, *self._options(review, width)]
                lines += self._window.draw(body, height - len(lines) - len(footer) - bool(self._editor))
            else:
                lines += [*self._sentence.draw(width, max(1, height - _ROWS - 5 - len(footer))), question]
                lines += (self._editor and self._editor.completions(width)) or self._rows(review, width)
            lines += [self._editor.draw("Your answer:", width)] if self._editor else []
        return lines + [Text()] * (height - len(lines) - len(footer)) + footer

    def _start(self, number: int) -> Text:
        return row_start(number, self._labels[number] in self._ticked, number == self._cursor)

    def _options(self, review: Review, width: int) -> list[Text]:
        def votes(number: int) -> Text:
            found = _votes(review, self._labels[number])
            return fit(found, min(found.cell_len + 1, width - 8)) if found else found

        return options.draw(review.item.query.options, self._start, votes, width)

    def _rows(self, review: Review, width: int) -> list[Text]:
        rows = []
        for number, label in enumerate(self._labels):
            room = width * 2 // 5 if self._task.labels.closed else 20
            name = fit(label_text(self._task, review.item.spelled(label), room - 2), room)
            rows.append(fit(Text.assemble(self._start(number), name, " ", _votes(review, label)), width))
        top = max(0, self._cursor - _ROWS + 1)
        more = [Text(f"   and {len(rows) - _ROWS} more; the arrows reach them", "dim")] if len(rows) > _ROWS else []
        return rows[top : top + _ROWS] + ([] if self._editor else more)


def _votes(review: Review, label: str) -> Text:
    yes = [judgment.annotator for judgment in review.judgments if label in judgment.accepted]
    no = [judgment.annotator for judgment in review.judgments if label in judgment.rejected]
    sides = {"yes": [*yes, "the corpus"] if label == review.item.original else yes, "no": no}
    return Text(printable("   ".join(f"{side}: {', '.join(who)}" for side, who in sides.items() if who)))
