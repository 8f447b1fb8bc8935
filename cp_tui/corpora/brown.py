"""Brown's sentences, parsed once and then read from a cache."""

import functools
import gzip
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.corpora import brown_sources
from cp_tui.corpora.corpus import Corpus
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.tasks import GENRE
from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.text.sentence import Sentence

CACHE = Path("corpus") / "brown-sentences.tsv.gz"
GENRES = dict(zip("abcdefghjklmnpr", GENRE.labels.ids, strict=True))  # A file's second letter gives its genre.
_TAG_DECORATIONS = re.compile("-TL|-HL|-NC|FW-")


class _Brown(Corpus):
    name = "brown"
    title = "Brown"
    tags = BROWN_TAGS
    held_out = (5_734, 5_734, 2_000)

    def sentences(self) -> list[Sentence]:
        return _read(install())


BROWN = _Brown()


def cached_file() -> Path | None:
    return next((folder / CACHE for folder in paths.data_folders() if os.access(folder / CACHE, os.R_OK)), None)


def install(given: Path | None = None) -> Path:
    """Returns the cache file, after making it if need be. A copy that the user names is always verified."""
    if not given and (existing := cached_file()):
        return existing
    files = brown_sources.obtain(given)
    existing = cached_file()
    if existing:
        return existing
    say("Reading the Brown corpus, once...")
    cache = paths.home() / CACHE
    cache.parent.mkdir(parents=True, exist_ok=True)
    with outputs.replacing(cache) as scratch:
        scratch.write_bytes(gzip.compress("\n".join(_parse(files)).encode(), compresslevel=3, mtime=0))
    return cache


@functools.lru_cache(maxsize=1)
def _read(cache: Path) -> list[Sentence]:
    try:
        lines = gzip.decompress(cache.read_bytes()).decode().split("\n")
        documents: dict[str, list[Sentence]] = defaultdict(list)
        return [_sentence(documents, number, *line.split("\t")) for number, line in enumerate(lines)]
    except (gzip.BadGzipFile, EOFError, zlib.error, LookupError, TypeError, ValueError) as error:
        raise CpTuiError(f"The corpus cache {cache} is damaged.", "Delete it and run this again.") from error


def _sentence(
    documents: dict[str, list[Sentence]], number: int, document: str, spaced_tokens: str, spaced_tags: str
) -> Sentence:
    tokens, tags = tuple(spaced_tokens.split(" ")), tuple(spaced_tags.split(" "))
    intact = "Af" not in tokens and "NIL" not in tags  # Brown's marks for a formula and for an untagged word
    own = documents[document]
    own.append(Sentence(number, document, GENRES[document[1]], tokens, {BROWN_TAGS.name: tags}, intact, own))
    return own[-1]


def _parse(files: brown_sources.Files) -> Iterator[str]:
    """A file has a sentence on each line, as word/tag pairs. NLTK's reader gives the same, and takes seconds longer."""
    for name in sorted(files):
        for line in files[name].decode("ascii").splitlines():
            if line.strip():
                tokens, _, tags = zip(*(pair.rpartition("/") for pair in line.split()), strict=True)
                yield "\t".join([name, " ".join(tokens), _TAG_DECORATIONS.sub("", " ".join(tags).upper())])
