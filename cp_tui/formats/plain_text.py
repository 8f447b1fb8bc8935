"""Plain text, which is divided into sentences and words, and comes back as CoNLL-U."""

from collections.abc import Iterator
from pathlib import Path

from cp_tui import limits
from cp_tui.formats.conllu_file import Conllu
from cp_tui.notices import say
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text import files
from cp_tui.text.conllu import ConlluSentence
from cp_tui.text.language_identification import other_languages


class PlainText(Conllu):
    title, suffixes = "plain text", (".txt", ".text", "")

    def sentences(self, path: Path, how: ReadOptions) -> Iterator[ConlluSentence]:
        from cp_tui.text import prose

        files.require_size(path, limits.PROSE_BYTES)
        if how.language == "en" and not how.as_brown_does:
            found = other_languages(list(files.lines(path)))
            if found.are_common:
                say(f"{found} English rules will divide them into sentences and words, unless you give --language.")
        wrapped = how.wrapped
        if wrapped is None and (wrapped := prose.is_wrapped(path)):
            say("The lines look wrapped, so a sentence may run over several. --no-wrapped ends one with each line.")
        return prose.read(path, how.language, bool(wrapped), how.as_brown_does)


FORMAT = PlainText()
