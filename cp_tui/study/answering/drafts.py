"""An answer in the making."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from cp_tui.annotation.answers import Answer, Entities, OneLabel, SeveralLabels
from cp_tui.annotation.modes import Mode
from cp_tui.formats.base import Display
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text.query import Query


@dataclass(kw_only=True)
class Draft:
    query: Query
    mode: Mode
    candidates: list[str]
    subject: str = ""  # what its judgments and notes are stored under
    display: Display = field(default_factory=Display)
    is_second_look: bool = False  # It is asked again, since the labels have changed.
    was_doubted: bool = False  # It was opened from the list of answers that the model doubts.
    spellings: dict[str, str] = field(default_factory=dict)  # of the candidates that have capitals
    in_reach: dict[str, str] = field(default_factory=dict)  # by key, the labels that are shown below the candidates
    ticked: set[str] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)
    unaided: list[str] = field(default_factory=list)
    marked: Answer | None = None  # the answer so far, where that marks text
    earlier: Answer | None = None  # what was saved, if someone has gone back to change it
    seconds_before: float = 0.0  # on screen, before it was last put aside
    shown_at: float | None = field(default_factory=lambda: time.monotonic())

    def __post_init__(self) -> None:
        self._began_as = self._content()

    def _content(self) -> tuple[object, ...]:
        return set(self.ticked), list(self.typed), list(self.unaided), self.marked

    @property
    def seconds(self) -> float:
        return self.seconds_before + (0 if self.shown_at is None else time.monotonic() - self.shown_at)

    def stop_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, None

    def start_clock(self) -> None:
        self.seconds_before, self.shown_at = self.seconds, time.monotonic()

    @property
    def answer(self) -> Answer | None:
        """What is ticked and typed so far, if anything."""
        if self.marked:
            return self.marked
        labels = [*self.unaided, *(label for label in self.candidates if label in self.ticked), *self.typed]
        if not labels:
            return None
        return OneLabel(labels[0]) if len(labels) == 1 else SeveralLabels(labels)

    @property
    def is_begun(self) -> bool:
        """Whether the person has ticked, typed or marked anything that would be lost with it."""
        return self._content() != self._began_as

    @property
    def is_unchanged(self) -> bool:
        """Whether it still holds the labels of the earlier answer that it began as."""
        return self.earlier is not None and not self.is_begun

    @property
    def awaits_unaided_answer(self) -> bool:
        return self.mode.starts_unaided and not self.unaided

    @property
    def shows_candidates(self) -> bool:
        return self.mode.lists_candidates and not self.awaits_unaided_answer

    def give(self, labels: Sequence[str]) -> None:
        """Add labels, ticking those that are candidates. Where one is picked, they replace what was there."""
        if self.mode.picks_one:
            self.ticked, self.typed = set(), []
        self.ticked.update(label for label in labels if label in self.candidates)
        self.typed += [label for label in labels if label not in (*self.candidates, *self.typed)]

    def take_over(self, begun: Self, labels: LabelSet) -> None:
        """Go on from another draft about the same subject. Merged labels follow, and removed ones are dropped."""
        given = [*(label for label in begun.candidates if label in begun.ticked), *begun.typed]
        self.mode, self.seconds_before = begun.mode, begun.seconds
        self.ticked, self.typed = set(), []
        self.give(labels.all_present(given))
        self.marked = begun.marked
        if isinstance(begun.marked, Entities):
            kept = Entities(each for each in begun.marked.entities if labels.present(each.label))
            self.marked = kept.relabelled(labels.present)

    def reopened(self, earlier: Answer) -> Self:
        """A copy that starts from an answer which was saved."""
        if earlier.marks_text:
            return replace(self, earlier=earlier, marked=earlier, seconds_before=0)
        typed = [label for label in earlier.labels if label not in self.candidates]
        return replace(self, earlier=earlier, ticked=set(earlier.labels) - set(typed), typed=typed, seconds_before=0)
