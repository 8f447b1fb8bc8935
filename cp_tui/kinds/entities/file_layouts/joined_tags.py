"""Words that are joined to their tags: spaCy's word|tag and word|POS|tag, and Stanford's word/tag."""

from collections.abc import Sequence

from cp_tui.kinds.entities.file_layouts import tagging


def joining_mark(lines: Sequence[str], among: str = "|/") -> str | None:
    """The mark that joins most of these lines' words to a tag, if one does."""
    words = [word for line in lines if not _is_comment(line) for word in line.split()]
    for mark in among:
        tags = [word.rpartition(mark)[2] for word in words if mark in word[1:]]
        if 2 * len(tags) > len(words) and tagging.are_tags(tags):
            return mark
    return None


def _is_comment(line: str) -> bool:
    return line.startswith(("# ", "-DOCSTART-"))


def sentences(lines: Sequence[str], mark: str) -> list[list[tuple[int, str, str]]]:
    """Each word with its line's index and its tag, which is empty if it has none.

    A line is a sentence, unless every line has just one word. Then an empty line ends a sentence.
    """
    joined = {at: line.split() for at, line in enumerate(lines) if not _is_comment(line)}
    has_sentences_on_lines = any(len(words) > 1 for words in joined.values())
    fields = min(word.count(mark) for words in joined.values() for word in words if mark in word)
    found: list[list[tuple[int, str, str]]] = [[]]
    for at, words in joined.items():
        if has_sentences_on_lines or not words:
            found.append([])
        for word in words:
            parts = word.rsplit(mark, fields)
            found[-1].append((at, parts[0], parts[-1] if len(parts) > 1 else ""))
    return [each for each in found if each]
