"""An answer in the making."""

import time
from dataclasses import dataclass, field
from fractions import Fraction

from cp_tui.study.rounds.arms import ArmHelp
from cp_tui.study.rounds.cards import Card
from cp_tui.study.rounds.judgments import BLIND, CLOZE, TRIAL, Judgment, Shown


@dataclass
class Draft:
    card: Card
    mode: str
    ticked: set[str] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)
    unaided: list[str] = field(default_factory=list)
    earlier: Judgment | None = None
    help: ArmHelp | None = None  # in a trial
    saw_rows: bool = False  # of a cloze item, in another mode
    helpers: set[str] = field(default_factory=set)  # "sets" and "attention", once used
    seconds_before: float = 0.0  # on screen, before it was last put aside
    shown_at: float | None = field(default_factory=lambda: time.monotonic())

    @property
    def seconds(self) -> float:
        return self.seconds_before + (0 if self.shown_at is None else time.monotonic() - self.shown_at)

    def stop_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, None

    def start_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, time.monotonic()

    @property
    def is_typed_only(self) -> bool:
        """One typed answer saves it."""
        return self.mode in (CLOZE, TRIAL)

    @property
    def typed_answer(self) -> list[str]:
        """Where that is all of it."""
        return self.typed if self.mode == TRIAL or self.saw_rows else self.unaided

    @property
    def awaiting_blind_answer(self) -> bool:
        return self.mode == BLIND and not self.unaided

    @property
    def shows_rows(self) -> bool:
        return not self.is_typed_only and not self.awaiting_blind_answer

    @property
    def shows_models(self) -> bool:
        return not self.card.hidden and self.shows_rows

    @property
    def reveals(self) -> bool:
        return self.card.round.reveals and self.mode not in (BLIND, CLOZE)

    @property
    def has_answer(self) -> bool:
        return bool(self.ticked or self.typed or self.unaided)

    @property
    def changed(self) -> bool:
        """Whether it differs from the earlier answer that it began as."""
        earlier = self.earlier
        if not earlier:
            return True
        return (self.ticked, self.typed, self.unaided) != (set(earlier.ticked), earlier.typed, list(earlier.unaided))

    def judgment(self, annotator: str, outcome: str, level: Fraction) -> Judgment:
        rows = self.card.item.candidates if self.shows_rows else []
        ticked = [row for row in rows if row in self.ticked] if outcome == "answered" else []
        typed = self.typed if outcome in ("answered", "none") else []
        judged = rows[: rows.index(ticked[0])] if self.mode == "first" and ticked else rows
        if outcome in ("skipped", "flagged"):
            judged = []
        shown = self.card.shown(level) if rows else Shown(rows=[], marks_visible=False)
        if self.help:
            shown["arm"], shown["rows"] = self.help
        if self.saw_rows:
            shown["saw_rows"] = True
        shown["viewed_sets"] = "sets" in self.helpers
        shown["viewed_attention"] = "attention" in self.helpers
        return Judgment(
            item=self.card.item.uid,
            annotator=annotator,
            mode=self.mode,
            outcome=outcome,
            ticked=ticked,
            rejected=[row for row in judged if row not in (*ticked, *typed, *self.unaided)],
            typed=list(typed),
            unaided={
                label: 1 / len(self.unaided) for label in self.unaided if self.mode != CLOZE or outcome == "answered"
            },
            shown=shown,
            seconds=round(self.seconds, 3),
        )
