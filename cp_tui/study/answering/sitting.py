"""One person's time at the screen. Rounds, labellings and reviews differ only in what they ask about next."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from cp_tui.annotation.answers import Answer
from cp_tui.study.answering import in_reach, label_lists, notes
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.finding import Chances, Entry
from cp_tui.study.answering.refusals import Overtaken, Refused
from cp_tui.study.answering.unsaved import UnsavedAnswers
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.tasks.label_list import LabelList
from cp_tui.tasks.own_labels import is_own, list_of

if TYPE_CHECKING:
    from cp_tui.study.labelling.answer_kind import AnswerKind

D = TypeVar("D", bound=Draft)


class Sitting(ABC, Generic[D]):
    judged = 0  # how many units this person has answered, in all their sittings
    unsaved: UnsavedAnswers

    def __init__(self, study: Study, task: Task, annotator: str) -> None:
        self.study, self.task, self.settings = study, task, study.settings
        self.annotator = names.admitted(study, annotator)
        self._labels_told = task.labels  # as this person last heard of them
        self._unfinished: dict[str, D] = {}  # by subject, the new answers that were begun and are not on screen

    @property
    def kind(self) -> "AnswerKind | None":
        """That of a labelling's answers. A round has none."""
        return None

    def follow_the_labels(self) -> bool:
        """Take up any changes that a lead has made. Returns whether a label was added, merged or removed."""
        if not is_own(self.task) or label_lists.change_count(self.study) == len(list_of(self.task).changes):
            return False
        before, self.task = self.task.labels, label_lists.present(self.study)
        return list(self.task.labels.ids) != list(before.ids)

    def untold_changes(self) -> list[str]:
        """The changes to the labels and their keys that this person has yet to hear of, in words."""
        told, now = self._labels_told, self.task.labels
        if told is now or not isinstance(told, LabelList) or not isinstance(now, LabelList):
            return []
        self._labels_told = now
        changes = [words for _, words in now.history[len(told.history) :]]
        for label in now.ids:
            if label in told.labels and now.key_of(label) != told.key_of(label):
                key = f"the key {now.key_of(label)}" if now.key_of(label) else "no key of its own"
                changes.append(f"'{now.name_of(label)}' now has {key}")
        return changes

    def in_reach(self, draft: D, takes_letters: bool) -> dict[str, str]:
        """By key, the labels to show below a draft's candidates."""
        if not draft.mode.lists_candidates or not in_reach.has_unlisted_labels(self.task):
            return {}
        found = in_reach.with_own_keys(self.task.labels, takes_letters)
        commonest = self._commonest_for(draft)
        if commonest and commonest not in found.values():
            found[in_reach.COMMONEST_KEY] = commonest
        return found

    def _commonest_for(self, draft: D) -> str | None:
        """The label that this person has given most often, if it may be shown."""
        return None

    def put_aside(self, draft: D) -> None:
        """Keep the work on a new answer that leaves the screen unsaved, until its question is shown again."""
        if draft.earlier is None and draft.is_begun:
            self._unfinished[draft.subject] = draft

    def resume(self, draft: D) -> None:
        """Give a draft any work on its question that was put aside."""
        if draft.earlier is None and draft.subject in self._unfinished:
            draft.take_over(self._unfinished.pop(draft.subject), self.task.labels)

    def renewed(self, draft: D, back: int) -> D | None:
        """What takes a draft's place once a label has been added, merged or removed. The work on it is kept."""
        again = self._asked_again(draft, back)
        if again and again.subject == draft.subject and draft.is_begun:
            again.take_over(draft, self.task.labels)
        else:
            self.put_aside(draft)
        return again

    def _asked_again(self, draft: D, back: int) -> D | None:
        present = self.next()  # It must be held even while an earlier answer is on show, since it follows that one.
        return self.revisit(back) if back else present

    def require_present(self, answer: Answer) -> None:
        labels = label_lists.present(self.study).labels if is_own(self.task) else None
        if labels and not answer.relabelled(labels.present):
            raise Refused("That label has just been removed.", "Please choose another.")

    def why_overtaken(self, draft: D) -> str:
        """Why a question is no longer this person's to answer, as when their other screen has answered it."""
        return ""

    def count_again(self) -> None:
        """Bring `judged` up to date with the answers from this person's other screens."""

    def require_acceptable(self, draft: D, answer: Answer) -> None:
        """Call this within the transaction that saves the answer, so that no other screen can come between."""
        self.require_admitted()
        why = self.why_overtaken(draft)
        if why:
            raise Overtaken(why)
        self.require_present(answer)

    def note_on(self, draft: D) -> str:
        return notes.own(self.study, draft.subject, self.annotator)

    def leave_note(self, draft: D, text: str) -> None:
        self.require_admitted()
        notes.leave(self.study, draft.subject, self.annotator, text)

    @abstractmethod
    def entries(self) -> Sequence[Entry]:
        """What has been answered, the latest first, as far as this person may see it."""

    @abstractmethod
    def recent(self, count: int) -> list[Entry]:
        """This person's last answers, the latest first. It must be quick enough for every key."""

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
        why = self.why_stopped
        if why:
            raise Refused(why)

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
