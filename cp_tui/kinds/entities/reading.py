"""What models make of each word, for entities. A pretrained entity model may give the first probabilities."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from cp_tui.annotation.answers import Answer
from cp_tui.errors import CpTuiError
from cp_tui.kinds.entities.learning import tag_numbers, with_neighbours
from cp_tui.kinds.tags.own_reading import OwnTagReader
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.reading.job import ToRead
from cp_tui.notices import say
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import ENTITY_TAGS
from cp_tui.predictors.tags import entity_tagger
from cp_tui.tables.understanding import listed
from cp_tui.text.query import Query

_USUAL_LOG_ODDS_OF_O = 4


class EntityReader(OwnTagReader):
    takes_a_pretrained_model = True

    def __init__(self, job: ToRead) -> None:
        super().__init__(job)
        self._model = None
        if self.pretrained:
            (name,) = self.pretrained
            self._model = shared_headed(job.catalog, name, ENTITY_TAGS)
            shared = entity_tagger.shared_types(self._model, self.names)
            if not shared:
                raise CpTuiError(f"{name} has none of your types.", f"Its tags are: {listed(self._model.names)}.")
            say(f"{name} gives a start for {listed(shared)}.")
            self.fingerprints[name] = entity_tagger.fingerprint(self._model)

    def first_guess(self, windows: Sequence[Query], universal: np.ndarray) -> np.ndarray:
        if self._model:
            return entity_tagger.log_probabilities(self._model, self.names, windows)
        logits = np.zeros((len(universal), len(self.outputs)))
        logits[:, 0] = _USUAL_LOG_ODDS_OF_O
        return log_softmax(logits, axis=1)

    def numbers(self, query: Query, answers: Sequence[Answer | None]) -> list[int]:
        (answer,) = answers
        return tag_numbers(query, answer, self.labelling.label_ids) if answer else [NO_LABEL] * len(query.spans)

    def for_the_learner(self, features: Features) -> Features:
        return with_neighbours(features)
