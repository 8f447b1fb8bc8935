"""A trained model: what it answers, what identifies it, and its predictor."""

import pkgutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from cp_tui.corpora import corpus_named
from cp_tui.errors import CpTuiError
from cp_tui.predictors.core import model_files
from cp_tui.predictors.core.kinds import IN_CONTEXT, KINDS
from cp_tui.predictors.core.lexicon import LEXICON_FILE, Lexicon
from cp_tui.predictors.core.model_files import KEPT, Config, Pin, Shape
from cp_tui.seeding import digest
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import ClosedLabels

if TYPE_CHECKING:
    from cp_tui.predictors.core.base import Predictor
    from cp_tui.predictors.core.catalog import Catalog


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    catalog: "Catalog" = field(compare=False, repr=False)
    half: bool = False

    def read_config(self, shape: type[Shape]) -> Shape:
        """The fields of model.json that `shape` names."""
        try:
            return model_files.read_config(self.folder, shape)
        except msgspec.DecodeError as error:
            raise self._damaged() from error

    @cached_property
    def config(self) -> Config:
        return self.read_config(Config)

    @property
    def tags(self) -> ClosedLabels:
        """The tag set of the corpus that the model was trained on."""
        return corpus_named(self.config.corpus).tags

    @property
    def checksum(self) -> str:
        return self.catalog.once(("checksum", self.folder), lambda: model_files.checksum(self.folder))

    @property
    def pin(self) -> Pin:
        return Pin(self.name, self.checksum)

    @property
    def fingerprint(self) -> str:
        """Everything that a calibration depends on, apart from the task."""
        return digest(self.checksum, "float16" if self.half else "float32", self.config.text_preparation)

    @property
    def members(self) -> list["Model"]:
        """The models that an ensemble or a span head is built on."""
        found = []
        for pin in self.config.members:
            exact = self.catalog.find_exact(pin.name, pin.checksum)
            if not exact:
                raise CpTuiError(f"{self.name} needs the weights of {pin.name} that it was fitted with.", "Retrain it.")
            found.append(replace(exact, half=exact.half or self.half))
        return found

    @property
    def lexicon(self) -> Lexicon | None:
        """The model's own lexicon or, if it has none, that of its first member."""
        if not (self.folder / LEXICON_FILE).exists():
            return self.members[0].lexicon if self.config.members else None
        try:
            return self.catalog.once(("lexicon", self.checksum), lambda: Lexicon.load(self.folder, self.tags))
        except model_files.SIGNS_OF_DAMAGE as error:
            raise self._damaged() from error

    @property
    def reads_context(self) -> bool:
        return self.config.kind == IN_CONTEXT or any(member.reads_context for member in self.members)

    @property
    def predictor(self) -> "Predictor":
        return self.catalog.once(("predictor", self.fingerprint), self._load)

    def predictor_as(self, kind: type[Shape]) -> Shape:
        predictor = self.predictor
        assert isinstance(predictor, kind)
        return predictor

    def _load(self) -> "Predictor":
        from safetensors import SafetensorError

        kind = KINDS.get(self.config.kind)
        if not kind or self.config.text_preparation > kind.text_preparation:
            raise CpTuiError(f"{self.name} was trained by a newer cp-tui.", "Upgrade cp-tui.")
        damage = self.damage()
        if damage:
            raise damage
        try:
            return pkgutil.resolve_name(kind.predictor)(self, self.catalog.device)
        except (SafetensorError, FileNotFoundError, *model_files.SIGNS_OF_DAMAGE) as error:
            raise self._damaged() from error

    def damage(self) -> CpTuiError | None:
        """Returns an error if the model's files no longer have the checksum that it was kept or calibrated under."""
        renamed = self.folder.parent.name == KEPT and self.folder.name != self.checksum
        owners = self._calibrated_fingerprints()
        changed = owners and replace(self, half=False).fingerprint not in owners
        return self._damaged() if renamed or changed else None

    def _calibrated_fingerprints(self) -> set[str]:
        found = set()
        for file in (self.folder / model_files.CALIBRATIONS).glob("*.npz"):
            with suppress(OSError, *model_files.SIGNS_OF_DAMAGE), np.load(file, allow_pickle=False) as saved:
                found.add(str(saved["belongs_to"][0]))
        return found

    def _damaged(self) -> CpTuiError:
        return CpTuiError(f"The model in {self.folder} is damaged.", "Delete that folder, then install or train it.")

    def require(self, task: Task) -> "Model":
        if task.name not in self.config.tasks:
            others = [name for name in task.models if name != self.name]
            raise CpTuiError(
                f"{self.name} does not answer {task.name}, only {', '.join(self.config.tasks)}.",
                f"Try --models {','.join(others)}" if others else "",
            )
        return self
