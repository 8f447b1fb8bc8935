"""CoNLL-U, kept as whole lines, so that what is written back differs only in the tags."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cp_tui import limits
from cp_tui.errors import CpTuiError
from cp_tui.text import files
from cp_tui.text.query import Query

SUFFIXES = (".conllu", ".conll")
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token, or an empty node
_GAP = " "  # A study stores this for the empty line before a file's last comments, which belong to no sentence.
_GIVER, _SIMULATED = "LabelledBy=", "LabelSimulated="


def is_conllu(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def column_named(written: str) -> str:
    """A column that can hold tags. Any other name is that of an attribute in MISC."""
    if written.upper() in ("ID", "FORM", "MISC") or not re.fullmatch(r"\w+", written):
        raise CpTuiError(f"Tags cannot go in '{written}'.", "Name a column such as XPOS, or an attribute for MISC.")
    return written.upper() if written.upper() in COLUMNS else written


@dataclass(frozen=True)
class ConlluSentence:
    lines: Sequence[str]  # with its comments, and without their endings
    first_line: int = 1

    @cached_property
    def _words(self) -> dict[int, list[str]]:
        """Each word's cells, by its place among the lines."""
        rows = ((place, line.split("\t")) for place, line in enumerate(self.lines))
        return {place: cells for place, cells in rows if cells[0].isdecimal()}

    def __len__(self) -> int:
        return len(self._words)

    def column(self, name: str) -> list[str]:
        if name not in COLUMNS:
            attributes = (dict(part.partition("=")[::2] for part in misc.split("|")) for misc in self.column("MISC"))
            return [each.get(name, "_") for each in attributes]
        number = COLUMNS.index(name)
        return [cells[number] for cells in self._words.values()]

    def labels_in(self, column: str) -> list[str]:
        """Returns each word's label, or "" for a word that has none."""
        return ["" if cell == "_" else cell for cell in self.column(column)]

    @property
    def parts(self) -> list[str]:
        return self.column("FORM")

    def line_of(self, word: int) -> int:
        return self.first_line + list(self._words)[word]

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in (*self.lines, ""))

    @property
    def written(self) -> str:
        """As it stands in a file."""
        return self.text.replace(f"\n{_GAP}\n", "\n\n")[:-1] if _GAP in self.lines else self.text

    def query(self, asked: Iterable[int] = ()) -> Query:
        """Punctuation keeps the file's spacing. Words always stand apart, so that their edges can be seen."""
        forms, joined = self.parts, ["SpaceAfter=No" in misc.split("|") for misc in self.column("MISC")]
        spaces = [
            not tight or (any(map(str.isalnum, form)) and any(map(str.isalnum, following)))
            for form, following, tight in zip(forms, forms[1:], joined, strict=False)
        ]
        return Query.from_words(forms, spaces).asking(list(asked))

    def labelled(self, column: str, labels: Iterable[tuple[str, str, bool]]) -> "ConlluSentence":
        """Returns the sentence with each word's label in `column`, and in MISC who gave it and if that was
        simulated.
        """
        lines = list(self.lines)
        for (place, cells), (label, giver, simulated) in zip(self._words.items(), labels, strict=True):
            kept = [part for part in cells[-1].split("|") if part != "_" and not part.startswith((_GIVER, _SIMULATED))]
            if column not in COLUMNS:
                kept = [*(part for part in kept if not part.startswith(f"{column}=")), f"{column}={label}"]
            if simulated:
                kept.append(f"{_SIMULATED}Yes")
            changed = [*cells[:-1], "|".join([*kept, f"{_GIVER}{giver}"])]
            if column in COLUMNS:
                changed[COLUMNS.index(column)] = label
            lines[place] = "\t".join(changed)
        return ConlluSentence(lines, self.first_line)

    @classmethod
    def of_query(cls, query: Query, name: str, first_line: int) -> "ConlluSentence":
        lines = [f"# sent_id = {name}", f"# text = {query.text}"]
        for number, (start, end) in enumerate(query.spans, start=1):
            misc = "SpaceAfter=No" if query.text[end : end + 1].strip() else "_"
            lines.append("\t".join([str(number), query.text[start:end], *"_" * 7, misc]))
        return cls(lines, first_line)


def read(path: Path) -> Iterator[ConlluSentence]:
    """Yields a file's sentences. Comments that stand apart stay with the sentence that follows them, or the last."""
    files.require_size(path, limits.CORPUS_BYTES)
    lines: list[str] = []
    first = words = characters = 0
    last: ConlluSentence | None = None
    for number, ended in enumerate(files.lines(path), start=1):
        line = ended.rstrip("\r\n \t")
        if line:
            try:
                form = _checked_form(line, words)
                words, characters = words + bool(form), characters + len(form)
                require_short(words, characters)
            except CpTuiError as error:
                raise files.fault(path, number, error) from error
            lines.append(line)
            first = number - len(lines) + 1
        elif words:
            yield from [last] if last else []
            last, lines, words, characters = ConlluSentence(lines, first), [], 0, 0
    if words:
        yield from [*([last] if last else []), ConlluSentence(lines, first)]
    elif last and all(line.startswith("#") for line in lines):
        yield ConlluSentence([*last.lines, *([_GAP, *lines] if lines else [])], last.first_line)
    elif lines:
        raise files.fault(path, first, "no word follows this. Remove it, or add its sentence.")


def require_short(words: int, characters: int) -> None:
    if words > limits.CORPUS_SENTENCE_WORDS or characters > limits.CORPUS_SENTENCE_CHARACTERS:
        raise CpTuiError(
            f"a sentence may have {limits.CORPUS_SENTENCE_WORDS:,} words and "
            f"{limits.CORPUS_SENTENCE_CHARACTERS:,} characters. Divide this one."
        )


def _checked_form(line: str, words_before: int) -> str:
    """Checks a line and returns its word, or "" if it has none."""
    if line.startswith("#"):
        return ""
    cells = line.split("\t")
    if len(cells) != len(COLUMNS):
        raise CpTuiError(f"CoNLL-U has {len(COLUMNS)} columns with tabs between them, and this has {len(cells)}.")
    empty = [name for name, cell in zip(COLUMNS, cells, strict=True) if not cell]
    if empty:
        raise CpTuiError(f"its {empty[0]} is empty. CoNLL-U writes _ for no value.")
    if _NOT_A_WORD.fullmatch(cells[0]):
        return ""
    if cells[0] != str(words_before + 1):
        hint = " An empty line must stand between sentences." if cells[0] == "1" else ""
        raise CpTuiError(f"word {words_before + 1} should come next, and this has the ID '{cells[0][:20]}'.{hint}")
    if cells[1].isspace():
        raise CpTuiError("its FORM is nothing but space.")
    return cells[1]
