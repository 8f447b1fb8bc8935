"""A corpus to be labelled, on its way in from a file and out again."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from cp_tui import limits, outputs
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.text import conllu, files
from cp_tui.text.conllu import ConlluSentence

_BLOCK_WORDS = 4_000
_PROSE_SUFFIXES = (".txt", ".text", "")
_LABELLED_START = re.compile(rb"(?s).*[\t|]LabelledBy=")


def _sentences(path: Path, language: str, wrapped: bool | None) -> Iterator[ConlluSentence]:
    if conllu.is_conllu(path):
        return conllu.read(path)
    if path.suffix.lower() not in _PROSE_SUFFIXES:
        raise CpTuiError(
            f"Cannot label {path}.",
            "Give CoNLL-U as .conllu, or plain text as .txt. For the rows of a table, add --labels FILE.",
        )
    from cp_tui.text import prose

    files.require_size(path, limits.PROSE_BYTES)
    if wrapped is None and (wrapped := prose.is_wrapped(path)):
        say("The lines look wrapped, so a sentence may run over several. --no-wrapped ends one with each line.")
    return prose.read(path, language, bool(wrapped))


def read_blocks(path: Path, language: str, wrapped: bool | None, audited: LabelSet | None) -> tuple[list[Block], str]:
    """All of a file, checked, and a digest of its content. Labels that are to be audited must be of that set."""
    blocks, content = [], hashlib.sha256()
    gathered: list[ConlluSentence] = []
    first = words = labelled = 0
    for sentence in _sentences(path, language, wrapped):
        gathered.append(sentence)
        content.update(sentence.text.encode())
        words += len(sentence)
        labelled += sum(map(bool, audited.in_conllu(sentence, path))) if audited else 0
        if words > limits.CORPUS_WORDS:
            problem = f"a corpus may have {limits.CORPUS_WORDS:,} words. Divide the file before this sentence."
            raise files.fault(path, sentence.first_line, problem)
        if words - first >= _BLOCK_WORDS:
            blocks.append(Block.of(first, gathered))
            first, gathered = words, []
    if not words:
        raise CpTuiError(f"{path} has no words.")
    if audited and not labelled:
        raise CpTuiError(f"{path} has no {audited.noun}s in {audited.column} to check.", "Leave out --check.")
    return [*blocks, Block.of(first, gathered)] if gathered else blocks, content.hexdigest()


def known_labels(path: Path, study: Study, labelling: Labelling) -> list[str]:
    """Each unit's label in another file, or "". Its sentences may be more, and in any order."""
    labels = labelling.task.labels
    if not conllu.is_conllu(path):
        raise CpTuiError(f"The known {labels.noun}s of words must be in CoNLL-U.", "Give a .conllu file.")
    by_words: dict[str, list[list[str]]] = {}
    for sentence in conllu.read(path):
        by_words.setdefault("\t".join(sentence.forms), []).append(labels.in_conllu(sentence, path))
    known: list[str] = []
    for number, sentence in enumerate(corpus.sentences(study), start=1):
        if not (uses := by_words.get("\t".join(sentence.forms))):
            start = " ".join(sentence.forms)[:60]
            raise CpTuiError(
                f"{path} lacks sentence {number:,} of {labelling.file}, which starts: {start}",
                "\nIt must hold every sentence, divided into the same words.",
            )
        known += uses.pop(0) if len(uses) > 1 else uses[0]
    if not any(known):
        raise CpTuiError(f"{path} has no {labels.noun}s in {labels.column}.")
    return known


def write_labelled(study: Study, column: str, labels: Iterable[Sequence[str]], destination: Path) -> Path | None:
    """`labels` has each unit's label and who gave it. Returns where a file of that name is kept, if it was not ours."""
    remaining = iter(labels)
    with outputs.replacing(destination) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for sentence in corpus.sentences(study):
            file.write(sentence.labelled(column, islice(remaining, len(sentence))).text)
        return outputs.keep_if_foreign(destination, _LABELLED_START)
