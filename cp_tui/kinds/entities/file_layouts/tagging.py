"""Entities as a tag for each word, in the schemes IOB1, IOB2, BIOES and BILOU."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cp_tui.kinds.entities.file_layouts.sentences import Marked

TAG = re.compile(r"O|[BIESLU]-.+")
IOB1, IOB2, BIOES, BILOU = "IOB1", "IOB2", "BIOES", "BILOU"


def are_tags(cells: Sequence[str]) -> bool:
    """Whether most are tags. Bare types, as in PER for I-PER, show in that O is common among them."""
    counts = Counter(cells)
    if 2 * sum(count for cell, count in counts.items() if TAG.fullmatch(cell)) > len(cells):
        return True
    return counts["O"] > 1 and 4 * counts["O"] >= len(cells) and counts["O"] == max(counts.values())


def are_bare(tags: Iterable[str]) -> bool:
    """Whether they name types with no B- or I-."""
    of_entities = [tag for tag in tags if tag != "O"]
    return bool(of_entities) and not any(map(TAG.fullmatch, of_entities))


def with_prefix(bare: str) -> str:
    """Neighbours of one type make one entity, since bare types cannot part them."""
    return bare if bare == "O" else f"I-{bare}"


def chunks(tags: Sequence[str]) -> list[Marked]:
    """Each entity's first word, the word after its last, and its type. One rule reads every scheme."""
    found: list[Marked] = []
    for place, (before, tag) in enumerate(pairwise(["O", *tags])):
        if tag[0] in "IEL" and before[0] in "BI" and before[2:] == tag[2:]:
            found[-1] = (found[-1][0], place + 1, tag[2:])
        elif tag != "O":
            found.append((place, place + 1, tag[2:]))
    return found


def scheme_of(sentences: Iterable[Sequence[str]]) -> str:
    """In IOB1, most entities start with I."""
    letters, starts = set[str](), []
    for tags in sentences:
        letters.update(tag[0] for tag in tags)
        starts += [tags[first][0] for first, _, _ in chunks(tags)]
    if letters & set("ESLU"):
        return BIOES if letters & set("ES") else BILOU
    return IOB1 if 2 * starts.count("I") > len(starts) else IOB2


def tags_for(count: int, entities: Iterable[Marked], scheme: str) -> list[str]:
    tags = ["O"] * count
    for first, end, label in sorted(entities):
        letters = ["B", *"I" * (end - first - 1)]
        if scheme == IOB1 and not (first and tags[first - 1][2:] == label):
            letters[0] = "I"
        elif scheme in (BIOES, BILOU):
            last, alone = "ES" if scheme == BIOES else "LU"
            letters[-1] = last if end - first > 1 else alone
        tags[first:end] = (f"{letter}-{label}" for letter in letters)
    return tags
