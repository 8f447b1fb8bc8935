"""What a round tells its annotators."""

from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.tasks import Task
from cp_tui.tui.widgets import passage

_MODES = {
    Mode.MARK: "Digits tick candidates and Enter saves. Press n if none fits, or t to {typing}.",
    Mode.FIRST: "In this mode you give just one. Read from the top, and press the digit of the first one that fits. "
    "That saves at once. Press n if none fits.",
    Mode.BLIND: "First type the answer that you would give, and press Enter twice. Only then do the candidates appear: "
    "digits tick them, and Enter saves.",
    Mode.CLOZE: "Type the first answer that comes to mind, and press Enter. {nature}"
    "The up arrow goes back to mend a typo. To skip or to quit, press Escape twice, and then s or q.",
    Mode.TRIAL: "Give the one {noun} that fits best: type {naming}, "
    "and press Enter. ? lists them all. Some items come with a model's suggestions, which are usually "
    "right but not always, and you may give any {noun}. Be as quick and as accurate as you can, since an answer cannot "
    "be changed.",
}
_SETS = """\
# What a set is
Each model offers a set of answers, sized to keep the promise at the top of the screen. "in set" marks its members, \
and "chance" is the model's probability. Go by your own reading: your judgments make the sets useful."""
_ABOUT_KEYS = """\
After r, a change to that item is kept but no longer counts. The study records whether you used r, and whether the \
sets' members were in view."""
_ABOUT_ATTENTION = """\
Attention is a hint about where the model looked, not an explanation of its answer. Using a is recorded too."""
ABOUT_DETAILS = "The last column is the level where a word joins or leaves the set. d hides it."


def about_keys(draft: ItemDraft) -> str:
    return f"{_ABOUT_KEYS} {_ABOUT_ATTENTION}" if draft.query.asked else _ABOUT_KEYS


def in_full(task: Task, draft: ItemDraft) -> str:
    labels = task.labels
    naming = "its number" if draft.query.options else "its name or a word of its description"
    mode = _MODES[draft.mode].format(
        noun=labels.noun,
        naming=naming,
        typing=f"find any {labels.noun} by typing" if labels.closed else "type your own",
        nature=f"Give the {labels.noun} by {naming}. " if labels.closed else "There is no wrong answer. ",
    )
    around = [passage.ABOUT] if draft.query.context else []
    if not draft.mode.lists_candidates:
        asked = "Each item asks about a blank, or a marked word." if draft.query.asked else task.question
        return "\n\n".join([f"# What to do\n{asked}\n{mode}", *around])
    parts = [f"# What to judge\n{task.instructions}", " ".join([mode, *around])]
    return "\n\n".join([*parts, _SETS] if draft.card.round.shows_models else parts)
