"""Corpora: sentences with known labels. A new one is a file with a Corpus, listed here."""

from cp_tui.corpora.absent import ABSENT
from cp_tui.corpora.brown import BROWN
from cp_tui.corpora.corpus import Corpus
from cp_tui.corpora.treebank import TREEBANK
from cp_tui.errors import CpTuiError
from cp_tui.tasks import Task

CORPORA: dict[str, Corpus] = {corpus.name: corpus for corpus in (BROWN, TREEBANK, ABSENT)}


def corpus_named(name: str) -> Corpus:
    if name not in CORPORA:
        choices = ", ".join(each for each in CORPORA if each != ABSENT.name)
        raise CpTuiError(f"There is no corpus '{name}'.", f"Choose one of: {choices}.")
    return CORPORA[name]


def corpus_for(task: Task) -> Corpus:
    """The corpus that supplies a task's items and first calibration: the first that knows its labels."""
    for corpus in CORPORA.values():
        if corpus.knows(task.labels):
            return corpus
    raise CpTuiError(f"No corpus has the {task.labels.noun}s that {task.name} asks for.")
