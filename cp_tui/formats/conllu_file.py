"""CoNLL-U, which comes back line for line with its tags filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from cp_tui.errors import CpTuiError
from cp_tui.formats.base import BesideALabel, DocumentFormat, LabelledCorpus
from cp_tui.notices import say
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import Task
from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.tasks.own_labels import is_own
from cp_tui.text import conllu
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.display import counted


class Conllu(DocumentFormat[ConlluSentence]):
    title = "CoNLL-U"
    suffixes: Sequence[str] = conllu.SUFFIXES
    advice = "For the rows of a table, add --labels FILE."
    unit, document, block_units = "word", "sentence", 4_000
    output = "tagged.conllu"

    def sentences(self, path: Path, how: ReadOptions) -> Iterator[ConlluSentence]:
        return conllu.read(path)

    def read(self, path: Path, task: Task, how: ReadOptions, with_labels: bool) -> Iterator[ConlluSentence]:
        if how.columns.keys() - ({"label"} if is_own(task) else set()):
            raise CpTuiError("--columns is for the rows of a table.", "Add --labels FILE.")
        sentences = words = labelled = 0
        for sentence in self.sentences(path, replace(how, as_brown_does=task.labels is BROWN_TAGS)):
            sentences, words = sentences + 1, words + len(sentence)
            labelled += with_labels and any(task.labels.in_conllu(sentence, path))
            yield sentence
        if not words:
            raise CpTuiError(f"{path} has no words.")
        if with_labels and not labelled:
            raise CpTuiError(f"{path} has no {task.labels.noun}s in {task.labels.column} to check or to simulate from.")
        say(f"Read {counted(words, 'word')} in {counted(sentences, 'sentence')}.")

    def beside_labels(self, documents: Sequence[ConlluSentence]) -> Iterator[BesideALabel]:
        for sentence in documents:
            for giver, simulated in zip(*map(sentence.labels_in, ("LabelledBy", "LabelSimulated")), strict=True):
                yield BesideALabel({"labelled_by": giver, "label_simulated": simulated})

    def from_stored(self, text: str) -> list[ConlluSentence]:
        return [ConlluSentence(part.split("\n")) for part in text.split("\n\n") if part]

    def write(self, corpus: LabelledCorpus[ConlluSentence], file: TextIO, suffix: str) -> None:
        if suffix in (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".db"):
            raise CpTuiError(f"The tagged words are written as CoNLL-U, not {suffix}.", "End the name in .conllu.")
        for sentence, labels in corpus:
            tags = ((str(each.label or "_"), each.by or "nobody", each.simulated) for each in labels)
            file.write(sentence.labelled(corpus.task.labels.column, tags).written)


FORMAT = Conllu()
