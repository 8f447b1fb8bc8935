"""What a round tells its annotators."""

from typing import NamedTuple

from cp_tui.annotation.modes import Mode
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.tasks import Task
from cp_tui.tasks.whole_texts import WholeText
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


class _Items(NamedTuple):
    """What the instructions depend on in an item."""

    has_options: bool
    has_a_passage: bool
    asks_a_word: bool


def about_keys(draft: ItemDraft) -> str:
    return f"{_ABOUT_KEYS} {_ABOUT_ATTENTION}" if draft.query.asked else _ABOUT_KEYS


def in_full(task: Task, draft: ItemDraft) -> str:
    query = draft.query
    items = _Items(has_options=bool(query.options), has_a_passage=bool(query.context), asks_a_word=bool(query.asked))
    return _in_full(task, draft.mode, draft.card.round.shows_models, items)


def before_any_item(task: Task, mode: Mode, shows_models: bool) -> str:
    """What `in_full` will say of the task's usual item."""
    items = _Items(
        has_options="option1" in task.scope.fields,
        has_a_passage=task.takes_context,
        asks_a_word=not isinstance(task.scope, WholeText),
    )
    return _in_full(task, mode, shows_models, items)


def _in_full(task: Task, mode: Mode, shows_models: bool, items: _Items) -> str:
    labels = task.labels
    naming = "its number" if items.has_options else "its name or a word of its description"
    how = _MODES[mode].format(
        noun=labels.noun,
        naming=naming,
        typing=f"find any {labels.noun} by typing" if labels.closed else "type your own",
        nature=f"Give the {labels.noun} by {naming}. " if labels.closed else "There is no wrong answer. ",
    )
    around = [passage.ABOUT] if items.has_a_passage else []
    if not mode.lists_candidates:
        asked = "Each item asks about a blank, or a marked word." if items.asks_a_word else task.question
        return "\n\n".join([f"# What to do\n{asked}\n{how}", *around])
    parts = [f"# What to judge\n{task.instructions}", " ".join([how, *around])]
    return "\n\n".join([*parts, _SETS] if shows_models else parts)
