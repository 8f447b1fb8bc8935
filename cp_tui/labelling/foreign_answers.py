"""Refusing imported answers that a labelling's export would go on to contradict."""

from collections.abc import Sequence
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.study.labelling import corpus
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted, shortened
from cp_tui.text.query import Query


def require_other_texts(study: Study, task: Task, file: Path, asked: Sequence[Query]) -> None:
    """Imported answers join a round, and a labelling never reads those."""
    labelling = corpus.find(study)
    if not labelling or labelling.task.name != task.name:
        return
    own = {_without_spacing(each.query()) for each in corpus.documents(study, labelling)}
    shared = [query for query in asked if _without_spacing(query) in own]
    if shared:
        texts = counted(len(shared), labelling.format.document)
        raise CpTuiError(
            f"{file} has answers for {texts} of {labelling.file}, such as '{shortened(shared[0].text, 40)}'. "
            "They would join a round, so the labelling's export would ignore them. Nothing was imported.",
            "To make them the labelling's answers, give each text exactly as it is there, in a file of the same kind. "
            "To calibrate prediction sets on them, import them into another study.",
        )


def _without_spacing(query: Query) -> str:
    return "".join("".join(query.parts).split()).casefold()
