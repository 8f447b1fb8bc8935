"""One person's time at the screen. Rounds, labellings and reviews differ only in what they ask about next."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering import label_lists, notes
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Chances, Entry
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.tasks.own_labels import is_own, list_of

D = TypeVar("D", bound=Draft)


class Sitting(ABC, Generic[D]):
    judged = 0  # how many units this person has answered, in all their sittings
    keeper: Keeper

    def __init__(self, study: Study, task: Task, annotator: str) -> None:
        self.study, self.task, self.settings = study, task, study.settings
        self.annotator = names.admitted(study, annotator)
        self._changes_told = len(list_of(task).history) if is_own(task) else 0

    def follow_the_labels(self) -> bool:
        """Take up any changes that a lead has made to them. Returns whether there were some."""
        if not is_own(self.task) or label_lists.change_count(self.study) == len(list_of(self.task).changes):
            return False
        self.task = label_lists.present(self.study)
        return True

    def untold_changes(self) -> list[str]:
        """The changes to the labels that this person has yet to hear of, in words."""
        history = list_of(self.task).history if is_own(self.task) else []
        untold, self._changes_told = history[self._changes_told :], len(history)
        return [words for _, words in untold]

    def require_present(self, answer: Answer) -> None:
        labels = label_lists.present(self.study).labels if is_own(self.task) else None
        if labels and not answer.relabelled(labels.present):
            raise CpTuiError("That label has just been removed.", "Please choose another.")

    def note_on(self, draft: D) -> str:
        return notes.own(self.study, draft.subject, self.annotator)

    def leave_note(self, draft: D, text: str) -> None:
        self.require_admitted()
        notes.leave(self.study, draft.subject, self.annotator, text)

    @abstractmethod
    def entries(self) -> Sequence[Entry]:
        """What has been answered, the latest first, as far as this person may see it."""

    def seeing(self, entries: Sequence[Entry]) -> None:
        """Record that these are on screen, if that matters."""

    def reopen(self, entry: Entry) -> D | None:
        return self.revisit(entry.back)

    @property
    def why_no_doubts(self) -> str:
        """Why this person may not see which answers the model doubts, or "" if they may."""
        return ""

    def stored_chances(self) -> Chances | None:
        """The model's probabilities for the answers, or None if the learner must work them out."""
        return None

    @property
    def why_stopped(self) -> str:
        return names.why_stopped(self.study, self.annotator)

    def require_admitted(self) -> None:
        if why := self.why_stopped:
            raise CpTuiError(why)

    @abstractmethod
    def next(self) -> D | None:
        """What to answer now, which stays the same until it is answered. None if there is nothing at present."""

    @abstractmethod
    def revisit(self, back: int) -> D | None:
        """The answer that was given `back` units ago, counting from 1, ready to be changed."""

    @abstractmethod
    def save(self, draft: D, answer: Answer) -> D | None:
        """Commit an answer, and in the same transaction find what to answer next."""

    def close(self) -> None:
        """Give up whatever is held for this person."""
