"""Brown's sentences, parsed by NLTK once and then read from a cache."""

import functools
import gzip
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cp_tui import paths
from cp_tui.corpus import sources
from cp_tui.errors import CpTuiError
from cp_tui.progress import say

CACHE = Path("corpus") / "brown-sentences.tsv.gz"
GENRES = {
    "a": "News",
    "b": "Editorial",
    "c": "Reviews",
    "d": "Religion",
    "e": "Hobbies",
    "f": "Popular lore",
    "g": "Belles-lettres",
    "h": "Government",
    "j": "Learned",
    "k": "Fiction",
    "l": "Mystery",
    "m": "Science fiction",
    "n": "Adventure",
    "p": "Romance",
    "r": "Humour",
}
_TAG_DECORATIONS = re.compile("-TL|-HL|-NC|FW-")


@dataclass(frozen=True)
class Sentence:
    number: int
    document: str
    tokens: tuple[str, ...]
    tags: tuple[str, ...]

    @property
    def genre(self) -> str:
        return GENRES[self.document[1]]


def cached_file() -> Path | None:
    return next((folder / CACHE for folder in paths.data_folders() if os.access(folder / CACHE, os.R_OK)), None)


def install(given: Path | None = None) -> Path:
    """The cache file, made first if need be. A copy that the user names is always verified."""
    if not given and (existing := cached_file()):
        return existing
    files = sources.obtain(given)
    if existing := cached_file():
        return existing
    say("Reading the Brown corpus, once...")
    target = paths.home() / CACHE
    target.parent.mkdir(parents=True, exist_ok=True)
    with paths.replacing(target) as scratch:
        scratch.write_bytes(gzip.compress("\n".join(_parse(files)).encode(), compresslevel=3, mtime=0))
    return target


def sentences() -> list[Sentence]:
    return _read(install())


@functools.lru_cache(maxsize=1)
def _read(cache: Path) -> list[Sentence]:
    try:
        lines = gzip.decompress(cache.read_bytes()).decode().split("\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CpTuiError(f"The corpus cache {cache} is damaged. Delete it and run this again.") from error
    return [
        Sentence(number, document, tuple(tokens.split(" ")), tuple(tags.split(" ")))
        for number, (document, tokens, tags) in enumerate(line.split("\t") for line in lines)
    ]


def _parse(files: sources.Files) -> Iterator[str]:
    import nltk.data
    from nltk.corpus.reader import TaggedCorpusReader

    # NLTK reads only private folders on its own path, which a lab's shared copy is not.
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
        nltk.data.path.append(folder)
        try:
            reader = TaggedCorpusReader(folder, sorted(files), encoding="ascii")
            for name in sorted(files):
                for sentence in reader.tagged_sents(name):
                    tokens, tags = zip(*sentence, strict=True)
                    yield "\t".join([name, " ".join(tokens), _TAG_DECORATIONS.sub("", " ".join(tags))])
        finally:
            nltk.data.path.remove(folder)
