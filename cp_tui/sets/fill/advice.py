"""The commands that calibrate sets on a user's own text."""

import shlex
from collections.abc import Sequence

from cp_tui.guarantees import Guarantee
from cp_tui.tasks import WORD, Task

_STUDY = "--study mine.db"
_ITEMS = 2_000  # Half of them calibrate, which gives even the rarest place some dozens.


def how_to_calibrate(task: Task, guarantee: Guarantee, models: Sequence[str] | None) -> str:
    """Hidden words are their own answers. Any other answer must come with the file, or from people."""
    chosen = "" if task is WORD else f" --task {task.name}"
    if models:
        chosen += f" --models {shlex.quote(','.join(models))}"
    recalibrate = f"cp-tui recalibrate --target {guarantee.name}"
    if guarantee.from_judgments:
        reading = "" if task.labels.closed or not task.scope.hidden else " --wrapped"
        return (
            f"To size them on your text, run `cp-tui prepare --from FILE{reading}{chosen} {_STUDY}`, judge its "
            f"items, and run `{recalibrate} {_STUDY}`. Then fill with {_STUDY}."
        )
    if task.labels.closed or not task.scope.hidden:
        return (
            f"To size them on a FILE of yours that has the right answers, run "
            f"`cp-tui prepare --from FILE{chosen} {_STUDY} && {recalibrate} {_STUDY}`. Then fill with {_STUDY}."
        )
    # Without context the sets are guaranteed for a lone sentence too.
    reading = "--wrapped --no-context" if task.takes_context else "--wrapped"
    return (
        f"To size them on your text with no judging, put it in FILE without blanks, and run "
        f"`cp-tui prepare --from FILE {reading} --items {_ITEMS}{chosen} {_STUDY} && "
        f"{recalibrate} {_STUDY}`. Then fill with {_STUDY}."
    )
