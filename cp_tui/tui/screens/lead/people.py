"""The People tab: who is working now, how fast, how far they agree, and when the work will end."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from cp_tui.progress.results import AnnotatorStatus, Status, TaskStatus
from cp_tui.render import formatting
from cp_tui.render.report import Section, Table
from cp_tui.sittings import reviewing
from cp_tui.text.display import counted, dotted, duration
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import PEOPLE, Desk
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.tab import LAST_KEYS, TabScreen, progress_line
from cp_tui.tui.screens.review import ReviewScreen
from cp_tui.tui.text import plain
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel
from cp_tui.tui.widgets.report import prose, section_lines, spaced, table_lines

_LOOKING = "looking"
_LEAST_SECONDS = 3
_QUIET_SECONDS = 60  # Without any change it still looks this often, since someone may have walked away.
_AT_WORK = "●"


class _View(NamedTuple):
    people: Table
    working: int
    state: str
    done: float
    remarks: list[str]
    more: list[Section]


def _name(name: str, is_working: bool) -> str:
    return f"{_AT_WORK if is_working else ' '} {name}"


def _share_left(person: AnnotatorStatus) -> float:
    return person.left / max(1, person.left + person.answered + person.skipped + person.flagged)


def _of_a_round(task: TaskStatus) -> _View:
    people = task.annotators
    columns = {
        "  Name": [_name(each.name, each.working_now) for each in people],
        "Answered": [f"{each.answered:,}" for each in people],
        "Skipped": [f"{each.skipped:,}" for each in people],
        "Flagged": [f"{each.flagged:,}" for each in people],
        "Seconds each": [formatting.seconds(each.median_seconds) for each in people],
        "Left": [f"{each.left:,}" for each in people],
        "Share left": [f"{_share_left(each):.0%}" for each in people],
    }
    if not any(each.flagged for each in people):
        del columns["Flagged"]
    if any(each.checks for each in people):
        columns["Checks failed"] = [f"{each.checks_failed} of {each.checks}" for each in people]
    remarks = [f"{each.name} may be rushing: {sign}." for each in people for sign in each.rushing]
    remarks += [formatting.agreement(task.agreement), *task.notes]
    if task.to_review:
        remarks.append(f"Review has {counted(task.to_review, 'item')} to settle. Press v.")
    ends = task.minutes_left and f"ends in about {duration(task.minutes_left)}"
    state = dotted(f"{task.answers_left:,} left", ends) if task.answers_left else "finished"
    done = task.judgments / max(1, task.judgments + task.answers_left)
    return _View(Table.of_columns("", columns), sum(each.working_now for each in people), state, done, remarks, [])


def _of_a_labelling(status: Status) -> _View:
    from cp_tui.labelling.status import report

    found = status.labelling
    assert found
    people = found.annotators
    columns = {
        "  Name": [_name(each.name, each.working_now) for each in people],
        "Answered": [f"{each.labelled:,}" for each in people],
        "Skipped": [f"{each.skipped:,}" for each in people],
        "Seconds each": [formatting.seconds(each.median_seconds) for each in people],
    }
    working = sum(each.working_now for each in people)
    ends = working and f"ends in about {duration(max(1, round(found.minutes / working)))}"
    state = dotted(f"about {found.remaining:,} left", ends) if found.remaining else "finished"
    more = report.agreement_sections(found.agreement, found.unit) if found.agreement else []
    done = found.opinions / max(1, found.opinions + found.remaining)
    return _View(Table.of_columns("", columns), working, state, done, report.what_is_awaited(found), more)


class PeopleScreen(TabScreen):
    BINDINGS = [key("v", "review", "review", "review disagreements, flags and notes"), *LAST_KEYS]
    tab = PEOPLE
    about = """\
# What you see
A dot marks someone who has an item on screen now. Their pace is the median time of their answers. The end is \
estimated from the paces of those who are working. All of this keeps itself up to date."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._last: Job | None = None
        self._view: _View | None = None
        self._changes_seen = -1

    def compose_body(self) -> ComposeResult:
        self._remarks = Panel(self._draw_the_remarks, has_scroll_keys=True)
        self._people = Panel(self._draw_the_people, "verdict", has_scroll_keys=True)
        yield Vertical(self._people, self._remarks, id="body")

    def catch_up(self) -> None:
        job = self.ended(_LOOKING)
        if job:
            self._last = job
            self.tell(job.error, failed=True)
        if job and job.has_succeeded:
            self._view = self._view_of(job.result(Status))
        changes = self.desk.study.changes_by_others
        rest = _QUIET_SECONDS if changes == self._changes_seen else _LEAST_SECONDS
        if not self.is_at_work(_LOOKING) and (not self._last or self.has_rested_after(self._last, rest)):
            self._changes_seen = changes
            self.start(_LOOKING, "Looking", "status", "--study", str(self.desk.study.path))

    def _view_of(self, status: Status) -> _View | None:
        if self.desk.of_a_labelling:
            return _of_a_labelling(status)
        return next((_of_a_round(each) for each in status.tasks if each.task == self.desk.task.name), None)

    def action_scroll(self, key: str) -> None:
        self._people.scroll_by_key(key)
        self._remarks.scroll_by_key(key)

    async def action_review(self) -> None:
        desk = self.desk
        await self.host.open_screen(
            ReviewScreen(reviewing.of_one(desk.study, desk.task, desk.person, desk.of_a_labelling))
        )

    def headline(self) -> Headline:
        view, headline = self._view, super().headline()
        if not view:
            return headline
        who = "Nobody is" if not view.working else "1 person is" if view.working == 1 else f"{view.working} people are"
        return headline._replace(state=view.state, done=view.done, promise=f"{who} working now")

    def _draw_the_people(self, width: int, _height: int) -> Drawn:
        lines: list[Content] = []
        if self._view:
            lines = table_lines(self._view.people, width) or [plain("Nobody has answered yet.", "dim")]
        elif self.is_at_work(_LOOKING):
            lines = [progress_line(self.desk.jobs[_LOOKING])]
        return Drawn([line.highlight_regex(f"^{_AT_WORK}", style="$success") for line in lines], plain("People"))

    def _draw_the_remarks(self, width: int, _height: int) -> Drawn:
        view = self._view
        parts = [prose([each], width) for each in view.remarks] if view else []
        parts += [section_lines(each, width) for each in view.more] if view else []
        return Drawn(spaced(parts), plain("Agreement, and what needs you"))
