"""What stands in place of the candidates when a typed answer is all that is asked for."""

from rich.text import Text

from cp_tui.screens.parts import options
from cp_tui.screens.parts.drawing import fit, wrap
from cp_tui.screens.parts.editor import AnswerEditor, label_text
from cp_tui.study.rounds.item_drafts import ItemDraft
from cp_tui.tasks import Task
from cp_tui.text.display import printable

_SUGGESTION_LINES = 3


def draw(task: Task, draft: ItemDraft, editor: AnswerEditor, width: int) -> list[Text]:
    """A trial's arms differ in the suggestions alone: every answer takes the same keys."""
    if not draft.help:
        prompt = (
            "Your own answer comes first."
            if draft.mode.lists_candidates
            else "Type the first answer that comes to mind."
        )
        return [Text(f"   {prompt}", "bold"), *editor.completions(width)]
    suggested = draft.help.labels
    start = Text(
        f"Suggested: {printable(', '.join(map(task.labels.name_of, suggested)))}"
        if suggested
        else "No suggestions for this one.",
        "bold",
    )
    lines = wrap(start, width, indent=3)[:_SUGGESTION_LINES]
    described = [fit(Text("   ") + label_text(task, label), width - 1) for label in suggested]
    return [*lines, *(editor.completions(width) if editor.text.strip() else described)]


def draw_options(task: Task, draft: ItemDraft, editor: AnswerEditor, width: int) -> list[Text]:
    """All of an item's options are in view in every arm, since they are the question."""
    labels, suggested = task.labels.ids, draft.help.labels if draft.help else []
    heading = f"Suggested: {', '.join(suggested)}" if suggested else "No suggestions for this one."

    def start(number: int) -> Text:
        at_cursor, mark = labels[number] == editor.meant, "*" if labels[number] in suggested else " "
        return Text(f" {'>' if at_cursor else ' '} {labels[number]} {mark} ", "bold reverse" if at_cursor else "bold")

    rows = options.draw(draft.query.options, start, lambda _: Text(), width)
    return [Text(f"   {heading if draft.help else task.question}", "bold"), *rows]
