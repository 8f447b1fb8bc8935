"""What the labelling page explains: the job, each stage, and the labels."""

from cp_tui.screens.answering.guidance import Help, Introduction, guidelines_of, label_lines
from cp_tui.screens.parts.keys import Key, help_text
from cp_tui.screens.parts.page import Page
from cp_tui.study.labelling.prospect import Prospect
from cp_tui.study.labelling.sitting import LabellingSitting
from cp_tui.study.labelling.verdicts import CHECKING, FINISHED, LEARNING, SAMPLING
from cp_tui.tasks import Task
from cp_tui.text.display import duration

_JOB = """\
# What to judge
{asking} That saves at once, and u goes back. If none of those listed fits, press t and type its name or a word of \
its description. Go by your own reading, whichever comes first."""
_A_WORD = "One word of the sentence is marked. Press the digit of the {noun} that fits it as this sentence uses it."
_A_TEXT = "Read the text, or the pair A and B, and press the digit of the {noun} that fits it best."
_STAGES = {
    LEARNING: "Learning. You see the {units} that the model doubts most, and it adapts to your answers.",
    SAMPLING: "Sampling. You see random {units}, which measure how often the model is still wrong. Most are easy. "
    "The {noun}s are in a fixed order with no probabilities, so the first is no longer the likeliest. "
    "A skip counts as an error.",
    CHECKING: "Checking. You see the last doubtful {units}, with {first} {noun} first. "
    "Each skip adds one to the bound on errors.",
}


def _job(task: Task) -> str:
    return _JOB.format(asking=(_A_TEXT if task.scope.is_whole else _A_WORD).format(noun=task.labels.noun))


def _stage(sitting: LabellingSitting, stage: str) -> str:
    task, first = sitting.task, "the file's" if sitting.labelling.audit else "the likeliest"
    return _STAGES[stage].format(first=first, units=f"{task.scope.noun}s", noun=task.labels.noun)


def introduction(sitting: LabellingSitting, stage: str) -> Page:
    now = "" if stage == FINISHED else f"\n\n# The stage now\n{_stage(sitting, stage)}"
    return Introduction(_job(sitting.task) + now, sitting.settings)


def new_stage(sitting: LabellingSitting, ahead: Prospect) -> Page:
    """It also stops keys that were typed ahead, since the rows are about to mean something else."""
    left = f"Left to judge in all: {ahead.words}, or about {duration(ahead.minutes)} for one person."
    page = Introduction(f"{_stage(sitting, ahead.stage)}\n\n{left}", sitting.settings)
    page.title = "A new stage"
    return page


def help_page(sitting: LabellingSitting, keys: list[Key]) -> Page:
    labels = sitting.task.labels
    parts = [
        *guidelines_of(sitting.settings),
        f"# Keys\n{help_text(keys)}",
        _job(sitting.task),
        "\n".join([f"# The {labels.noun}s", *label_lines(labels)]),
        "\n".join(["# The stages", *(_stage(sitting, stage) for stage in _STAGES)]),
    ]
    return Help("\n\n".join(parts))
