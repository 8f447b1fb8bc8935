"""`export --model`: what a labelling has learned, as a folder that works without cp-tui."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cp_tui import outputs
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Labelled
from cp_tui.requests import StudyRequest
from cp_tui.study.labelling import corpus
from cp_tui.study.storage import destinations
from cp_tui.study.storage.written import WrittenFiles

SIMULATED_CHECKER = "a simulated checker"
_CARD = "README.md"
_CARDS_OPENING = re.compile(rb"---\nlibrary_name: \S+\npipeline_tag: \S+\ntags: \[cp-tui\]\n")


@dataclass(frozen=True, kw_only=True)
class ModelRequest(StudyRequest):
    folder: Path


class PortableModel(NamedTuple):
    save: Callable[[Path], None]  # It makes the folder, with all but the card.
    card: str
    verdict: str  # how good it is, in a sentence


def export(request: ModelRequest) -> tuple[str, Path | None]:
    """Returns the model's verdict, and the folder that keeps any replaced files which were not this study's own."""
    folder, record = request.folder.resolve(), WrittenFiles.of(request.path)
    if not _can_take_a_model(folder, record):
        raise CpTuiError(f"{request.folder} is there already, and is no model from cp-tui.", "Choose another name.")
    with request.open() as study, study.reading():
        model = corpus.require(study).kind.portable_model(study)
    if not model:
        raise CpTuiError(
            "--model is for a table whose rows have one text and one label, or for entities.",
            f"To label another file with this study, give `cp-tui label` --models {request.path}.",
        )
    with destinations.writing_folder(folder, record) as output:
        model.save(output.scratch)
        (output.scratch / _CARD).write_text(model.card, encoding="utf-8")
        for weights in output.scratch.rglob("*.safetensors"):  # Their library lets only the owner read them.
            shutil.copymode(output.scratch / _CARD, weights)
    return model.verdict, output.kept


def _can_take_a_model(folder: Path, record: WrittenFiles) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    outputs.remove_abandoned_scratch(folder)
    has_a_card = (folder / _CARD).is_file() and _CARDS_OPENING.match((folder / _CARD).read_bytes())
    return bool(has_a_card or record.model_files(folder)) or not any(folder.iterdir())


def front_matter(library: str, pipeline: str, encoder: str) -> str:
    """A card's opening, by which a later export also knows the folder."""
    base = "" if Path(encoder).is_absolute() else f"base_model: {encoder}\n"
    return f"---\nlibrary_name: {library}\npipeline_tag: {pipeline}\ntags: [cp-tui]\n{base}---"


def as_text(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", words)


def encoder_title(encoder: str) -> str:
    """A card does not show where a folder lies on this host."""
    return as_text(Path(encoder).name if Path(encoder).is_absolute() else encoder)


def givers_of(lessons: Iterable[Labelled]) -> Counter[str]:
    return Counter(SIMULATED_CHECKER if it.simulated else it.by for it in lessons if it.label)


def in_words(givers: Counter[str]) -> str:
    names = {"person": "people", "model": "cp-tui's own learner", "file": "the file itself"}
    return "; ".join(f"{count:,} by {names.get(by, by)}" for by, count in givers.most_common())
