"""Starting another round: its task, its size, and which words it hides."""

from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from cp_tui import paths
from cp_tui.study.rounds import items
from cp_tui.study.storage.file import Study
from cp_tui.tasks import TASKS, Task
from cp_tui.tui.bindings import key
from cp_tui.tui.helper_process import HelperProcess
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.tab import progress_line
from cp_tui.tui.screens.readers import Reader
from cp_tui.tui.text import BLANK_LINE, hanging, paragraphs, plain
from cp_tui.tui.widgets.panel import clickable

_TASKS = {
    "word": "Which words fit a blank?",
    "span": "Which phrases fit a longer blank?",
    "pos-visible": "Which part of speech is a marked word?",
    "pos": "Which part of speech fits a blank?",
    "genre": "Which genre is a passage?",
    "next-sentence": "Which sentence comes next?",
}
_SIZES = ("50", "100", "200", "400", "800")
_WORDS = {"all": "Any word may be hidden.", "content": "Only nouns, verbs, adjectives and adverbs are hidden."}
_NAME_COLUMN = 9


class _Question(NamedTuple):
    name: str
    choices: dict[str, str]  # each with what it means


_QUESTIONS = (_Question("Task", _TASKS), _Question("Items", dict.fromkeys(_SIZES, "")), _Question("Words", _WORDS))


class NewRound(Reader):
    BINDINGS = [
        key("up", "step(-1)", "choose", shown_as="arrows"),
        key("down", "step(1)"),
        key("left", "change(-1)"),
        key("right", "change(1)"),
        key("enter", "prepare", "prepare it", "prepare the round", "enter"),
        key("escape,q", "give_up", "cancel", shown_as="esc"),
    ]
    caption = "Another round, from the Brown corpus"

    def __init__(self, study: Study, task: Task) -> None:
        super().__init__()
        self._study = study
        self._chosen = [task.name if task.name in _TASKS else "word", "100", study.settings.words]
        self._row = self._news_seen = 0
        self._job: Job | None = None

    @property
    def _wanted(self) -> Task:
        return TASKS[self._chosen[0]]

    @property
    def _questions(self) -> tuple[_Question, ...]:
        return _QUESTIONS if self._wanted.takes_context else _QUESTIONS[:2]

    @property
    def _destination(self) -> Path:
        """One calibration cannot serve blanks of two kinds, so the other kind gets a study of its own."""
        path, words = self._study.path, self._chosen[2]
        is_fixed = self._wanted.takes_context and items.drawing_is_fixed(self._study)
        if not is_fixed or words == self._study.settings.words:
            return path
        return path.with_stem(f"{path.stem}-{words}")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "give_up" or not self._job

    def action_step(self, rows: int) -> None:
        self._row = (self._row + rows) % len(self._questions)

    def action_change(self, step: int) -> None:
        choices = list(_QUESTIONS[self._row].choices)
        self._chosen[self._row] = choices[(choices.index(self._chosen[self._row]) + step) % len(choices)]

    def action_pick(self, row: int, choice: str) -> None:
        self._row, self._chosen[row] = row, choice

    def action_prepare(self) -> None:
        task, size, words = self._chosen
        command = ["prepare", "--study", str(self._destination), "--task", task, "--items", size]
        if self._wanted.takes_context:
            command += ["--words", words]
        self._job = Job("Preparing the items", HelperProcess(*command, may_use_a_gpu=True))
        self.host.in_background(self._job.follow)
        self.tell("")

    async def action_give_up(self) -> None:
        await self.action_close()

    def closed(self) -> None:
        if self._job:
            self._job.cancel()

    async def between_keys(self) -> bool:
        job = self._job
        if not job or job.news == self._news_seen:
            return False
        self._news_seen = job.news
        if job.error:
            self._job, self._news_seen = None, 0
            self.tell(job.error, failed=True)
        elif job.has_succeeded:
            self.host.leave_for(self._destination, self._wanted)
        return True

    def body(self, width: int) -> list[Content]:
        lines = []
        for row, question in enumerate(self._questions):
            name = plain(f"{'>' if row == self._row else ' '} {question.name}".ljust(_NAME_COLUMN), "bold $accent")
            choices = Content(" ").join(self._choice(row, choice) for choice in question.choices)
            meaning = question.choices[self._chosen[row]]
            lines += hanging(name, choices, width)
            lines += [plain(meaning, "dim").pad_left(_NAME_COLUMN + 1)] if meaning else []
            lines.append(BLANK_LINE)
        if self._destination != self._study.path:
            command = paths.command_on(self._destination, "annotate")
            advice = f"One calibration cannot serve both kinds of blank, so these go in another study: `{command}`."
            lines += [*paragraphs(advice, width), BLANK_LINE]
        return [*lines, progress_line(self._job)] if self._job else lines

    def _choice(self, row: int, choice: str) -> Content:
        is_chosen = choice == self._chosen[row]
        text = plain(f"[{choice}]", "bold $success") if is_chosen else plain(f" {choice} ")
        return clickable(text, f"pick({row}, '{choice}')")
