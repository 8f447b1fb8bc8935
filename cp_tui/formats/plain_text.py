"""Plain text, which is divided into sentences and words, and comes back as CoNLL-U."""

from collections.abc import Iterator
from pathlib import Path

from cp_tui import limits
from cp_tui.formats.conllu_file import Conllu
from cp_tui.notices import say
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text import files
from cp_tui.text.conllu import ConlluSentence


class PlainText(Conllu):
    title, suffixes = "plain text", (".txt", ".text", "")

    def sentences(self, path: Path, how: ReadOptions) -> Iterator[ConlluSentence]:
        from cp_tui.text import prose

        files.require_size(path, limits.PROSE_BYTES)
        wrapped = how.wrapped
        if wrapped is None and (wrapped := prose.is_wrapped(path)):
            say("The lines look wrapped, so a sentence may run over several. --no-wrapped ends one with each line.")
        return prose.read(path, how.language, bool(wrapped), how.as_brown_does)


FORMAT = PlainText()
