"""What every way of reading a corpus with models takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Document
from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.models import default_models
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.labelling.steps import Batch, Freeze
from cp_tui.study.storage.file import Study
from cp_tui.text.query import Query


class ToRead(NamedTuple):
    study: Study
    catalog: Catalog
    labelling: Labelling
    models: Sequence[str]  # as the user named them, if they did
    blocks: Sequence[Block]

    @property
    def int8(self) -> bool:
        """Whether a table is read in int8, if its encoder may. A labelling that has begun keeps its own precision."""
        return self.study.settings.int8 if corpus.find(self.study) else True

    def documents(self) -> list[Document]:
        return [each for block in self.blocks for each in block.documents(self.labelling.format)]

    def queries(self) -> list[Query]:
        return [each.query() for block in self.blocks for each in block.documents(self.labelling.format)]


class Read(NamedTuple):
    features: Features
    fingerprints: dict[str, str]  # by the models' names
    encoder: str


def row_model_name(named: Sequence[str], queries: Sequence[Query]) -> str:
    if len(named) > 1:
        raise CpTuiError("A table is read by one encoder.", "Name one in --models.")
    return named[0] if named else default_models.for_table(queries)


class Ready(NamedTuple):
    """All that a corpus brings into a study."""

    labelling: Labelling
    blocks: Sequence[tuple[Block, bytes]]  # each with its packed features
    encoder: str
    first_step: Batch | Freeze
