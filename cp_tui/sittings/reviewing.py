"""`review`: finding what there is to settle, and holding the study open meanwhile."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from cp_tui.sittings.opening import PersonRequest
from cp_tui.study.answering.reviewing import ReviewSitting
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.study.rounds import items
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task


@dataclass(frozen=True, kw_only=True)
class ReviewRequest(PersonRequest):
    settled_too: bool = False


def of_one(study: Study, task: Task, name: str, of_the_corpus: bool) -> ReviewSitting:
    return CorpusReview(study, corpus.require(study), name) if of_the_corpus else RoundReview(study, task, name, False)


@contextmanager
def review(request: ReviewRequest) -> Iterator[ReviewSitting | None]:
    """The first of the corpus and the tasks that has anything to settle, or else the first of all, to search in."""
    with request.open() as study:
        name, wanted, labelling = request.name(), request.task and request.task_in(study), corpus.find(study)
        found: list[Callable[[], ReviewSitting]] = [
            partial(RoundReview, study, task, name, request.settled_too)
            for task in items.tasks(study)
            if wanted in (None, task)
        ]
        if labelling and wanted in (None, labelling.task):
            found.insert(0, partial(CorpusReview, study, labelling, name, request.settled_too))
        begun = []
        for start in found:
            begun.append(start())
            if begun[-1].disputes:
                break
        yield begun[-1] if begun and begun[-1].disputes else next(iter(begun), None)
