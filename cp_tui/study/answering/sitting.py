"""One person's time at the screen. Rounds, labellings and reviews differ only in what they ask about next."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.study.answering.drafts import Draft
from cp_tui.study.answering.unsaved import Keeper
from cp_tui.study.people import names
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

D = TypeVar("D", bound=Draft)


class Sitting(ABC, Generic[D]):
    judged = 0  # how many units this person has answered, in all their sittings
    keeper: Keeper

    def __init__(self, study: Study, task: Task, annotator: str) -> None:
        self.study, self.task, self.settings = study, task, study.settings
        self.annotator = names.admitted(study, annotator)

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
