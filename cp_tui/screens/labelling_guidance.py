"""What the labelling page explains: the job, each stage, and the labels."""

from cp_tui.screens.guidance import Help, Introduction, guidelines_of
from cp_tui.screens.keys import Key, help_text
from cp_tui.screens.page import Page
from cp_tui.study.labelling.prospect import Prospect
from cp_tui.study.labelling.sitting import LabellingSitting
from cp_tui.study.labelling.verdicts import CHECKING, FINISHED, LEARNING, SAMPLING
from cp_tui.text.display import duration

_JOB = """\
# What to judge
One word of the sentence is marked. Press the digit of the {noun} that fits it as this sentence uses it. That saves \
at once, and u goes back. If no row fits, press t and type its name or a word of its description. Go by your own \
reading, since the first row is often wrong here."""
_STAGES = {
    LEARNING: "Learning. You see the words that the model doubts most, and it adapts to your answers.",
    SAMPLING: "Sampling. You see random words, which measure how often the model is still wrong. Most are easy. "
    "The rows are in a fixed order with no probabilities, so the first is no longer the likeliest. "
    "A skip counts as an error.",
    CHECKING: "Checking. You see the last doubtful words, with the likeliest row first. "
    "Each skip adds one word to the bound on errors.",
}


def introduction(sitting: LabellingSitting, stage: str) -> Page:
    job = _JOB.format(noun=sitting.task.labels.noun)
    now = "" if stage == FINISHED else f"\n\n# The stage now\n{_STAGES[stage]}"
    return Introduction(job + now, sitting.settings)


def new_stage(sitting: LabellingSitting, ahead: Prospect) -> Page:
    """It also stops keys that were typed ahead, since the rows are about to mean something else."""
    left = f"In all, {ahead.words} words are left: about {duration(ahead.minutes)} for one person."
    page = Introduction(f"{_STAGES[ahead.stage]}\n\n{left}", sitting.settings)
    page.title = "A new stage"
    return page


def help_page(sitting: LabellingSitting, keys: list[Key]) -> Page:
    labels = sitting.task.labels
    parts = [
        *guidelines_of(sitting.settings),
        f"# Keys\n{help_text(keys)}",
        _JOB.format(noun=labels.noun),
        "\n".join([f"# The {labels.noun}s", *(f"{name:<6} {labels.explain(name)}" for name in labels.names)]),
        "\n".join(["# The stages", *_STAGES.values()]),
    ]
    return Help("\n\n".join(parts))
