"""The tabs of someone who leads a study, and the work that goes on while they move between them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task

if TYPE_CHECKING:
    from cp_tui.tui.job import Job

ANNOTATE, REVIEW, RESULTS, PEOPLE, MODELS = "Annotate", "Review", "Results", "People", "Models"


class Errand(NamedTuple):
    """An entry of the palette that opens a tab, and may run one of its actions."""

    words: str  # The first is the name of the command that does the same.
    tab: str
    action: str = ""
    for_a_labelling: bool = True


ERRANDS = (
    Errand("Results: what the judging shows, as in compare-models", RESULTS),
    Errand("People: who is working and how fast, as in status", PEOPLE),
    Errand("Models: those that there are, and training", MODELS, for_a_labelling=False),
    Errand("Recalibrate the sets on the judgments so far", RESULTS, "recalibrate", for_a_labelling=False),
    Errand("Train a model", MODELS, for_a_labelling=False),
    Errand("Prepare another round", RESULTS, "another_round", for_a_labelling=False),
    Errand("Export the answers", RESULTS, "export"),
    Errand("Write the report, as a web page", RESULTS, "write_report"),
    Errand("Review disagreements, flags and notes", PEOPLE, "review"),
)


class Desk:
    def __init__(
        self, study: Study, task: Task, person: str, of_a_labelling: bool, home: str | None, rule: Callable[[], bool]
    ) -> None:
        """`home` names the tab of the screen on which they answer, if any. `rule` says whether they may lead now."""
        self.study, self.task, self.person, self.of_a_labelling, self.home = study, task, person, of_a_labelling, home
        self._rule = rule
        self._ruling: tuple[int, bool] | None = None  # with the study's changes at the time
        self.jobs: dict[str, Job] = {}  # the latest of each purpose, whether or not it has ended
        self.memory: dict[str, object] = {}  # by tab

    @property
    def tabs(self) -> tuple[str, ...]:
        """There are none while the rule says no. It is asked again whenever someone else has changed the study."""
        changes = self.study.changes_by_others
        if not self._ruling or self._ruling[0] != changes:
            self._ruling = (changes, self._rule())
        if not self._ruling[1]:
            return ()
        return (*([self.home] if self.home else []), RESULTS, PEOPLE, *([] if self.of_a_labelling else [MODELS]))

    @property
    def errands(self) -> list[Errand]:
        return [each for each in ERRANDS if each.tab in self.tabs and (each.for_a_labelling or not self.of_a_labelling)]

    def stop_every_job(self) -> None:
        for job in self.jobs.values():
            job.cancel()
