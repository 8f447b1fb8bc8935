"""What every way of reading a corpus with models takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_tui.formats.base import Document
from cp_tui.labelling.features import Features
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study


class ToRead(NamedTuple):
    study: Study
    catalog: Catalog
    labelling: Labelling
    models: Sequence[str]  # as the user named them, if they did
    blocks: Sequence[Block]
    lines: Sequence[int]  # where each document starts in its file

    def documents(self) -> list[Document]:
        return [each for block in self.blocks for each in block.documents(self.labelling.format)]


class Read(NamedTuple):
    features: Features
    fingerprints: dict[str, str]  # by the models' names
    encoder: str
