"""An answer to a round's item in the making, and the judgment that it becomes."""

from dataclasses import dataclass, field
from fractions import Fraction

from cp_tui.annotation.answers import Answer
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.judgments.record import Judgment, Shown
from cp_tui.study.rounds.arms import ArmHelp
from cp_tui.study.rounds.cards import Card


@dataclass(kw_only=True)
class ItemDraft(Draft):
    card: Card
    level: Fraction  # The sets on screen have this confidence.
    help: ArmHelp | None = None  # Only a trial gives help.
    saw_candidates: bool = False  # They saw this cloze item's candidates in another mode.
    helpers: set[str] = field(default_factory=set)  # It gains "sets" or "attention" when one is viewed.
    saved: Judgment | None = None

    @property
    def only_answer(self) -> list[str]:
        """In a mode with no candidates, the list that holds what was typed."""
        return self.unaided if self.mode.starts_unaided and not self.saw_candidates else self.typed

    @property
    def shows_models(self) -> bool:
        return self.card.shows_models and self.shows_candidates

    @property
    def reveals(self) -> bool:
        return self.card.round.reveals and not self.mode.starts_unaided

    def judgment(self, annotator: str, answer: Answer) -> Judgment:
        listed, answered = self.candidates if self.shows_candidates else [], answer.outcome == "answered"
        ticked = [label for label in listed if label in self.ticked] if answered else []
        typed = [] if answer.is_skip else list(self.typed)
        read = listed[: listed.index(ticked[0])] if self.mode.reads_from_the_top and ticked else listed
        unaided = self.unaided if answered or self.mode.lists_candidates else []

        shown = self.card.shown(self.level) if listed else Shown(rows=[], marks_visible=False)
        if self.help:
            shown["arm"], shown["rows"] = self.help
        if self.saw_candidates:
            shown["saw_rows"] = True
        shown["viewed_sets"] = "sets" in self.helpers
        shown["viewed_attention"] = "attention" in self.helpers
        return Judgment(
            item=self.card.item.uid,
            annotator=annotator,
            mode=self.mode,
            outcome=answer.outcome,
            ticked=ticked,
            rejected=[] if answer.is_skip else [label for label in read if label not in (*ticked, *typed, *unaided)],
            typed=typed,
            unaided={label: 1 / len(unaided) for label in unaided},
            shown=shown,
            seconds=round(self.seconds, 3),
        )
