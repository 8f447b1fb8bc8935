"""Plain text, which is divided into sentences and words, and comes back as CoNLL-U."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.formats.conllu_file import Conllu
from cp_tui.notices import say
from cp_tui.tables.understanding import ReadOptions
from cp_tui.text import files
from cp_tui.text.conllu import COLUMNS, ConlluSentence
from cp_tui.text.language_identification import other_languages

_LINES_EXAMINED = 200


class PlainText(Conllu):
    title, suffixes = "plain text", (".txt", ".text", "")

    def sentences(self, path: Path, how: ReadOptions) -> Iterator[ConlluSentence]:
        from cp_tui.tables import line_layouts
        from cp_tui.text import prose

        files.require_size(path, limits.PROSE_BYTES)
        line_layouts.require_prose(path, "To label each of them as a whole, add --labels FILE.")
        _refuse_columns(path)
        if how.language == "en" and not how.as_brown_does:
            found = other_languages(list(files.lines(path)))
            if found.are_common:
                say(f"{found} English rules will divide them into sentences and words, unless you give --language.")
        wrapped = how.wrapped
        if wrapped is None and (wrapped := prose.is_wrapped(path)):
            say("The lines look wrapped, so a sentence may run over several. --no-wrapped ends one with each line.")
        return prose.read(path, how.language, bool(wrapped), how.as_brown_does)


def _refuse_columns(path: Path) -> None:
    """Words with their tags, or texts with their labels, would all be tagged as words."""
    lines = [line.strip() for line in islice(files.lines(path), _LINES_EXAMINED) if line.strip()]
    tabs = [line.count("\t") for line in lines if "\t" in line]
    is_conllu = len(COLUMNS) - 1 in tabs  # The reader of prose has better advice for that.
    if len(tabs) > 1 and 2 * len(tabs) > len(lines) and not is_conllu:
        raise CpTuiError(
            f"Most lines of {path} have tabs, so they may be columns, and not plain text.",
            "Give only the text, or CoNLL-U. For a table add --labels FILE, and for entities also --task entities.",
        )


FORMAT = PlainText()
