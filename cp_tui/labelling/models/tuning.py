"""Fine-tuning a table's encoder on people's answers, and getting that encoder back for other texts.

The weights are kept only in this account's cache. The study records enough to make them again.
What needs torch is imported late, since most calls find that nothing is due.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.labelling.learning import blending, settings
from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.labelling.planning.orders import random_order
from cp_tui.notices import in_chunks, say
from cp_tui.predictors.core.cache import Arrays, cached
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import fetching
from cp_tui.predictors.encoders.vectors import unit_length
from cp_tui.seeding import digest
from cp_tui.study.labelling import corpus, tunings
from cp_tui.study.labelling.learner_turn import TO_TUNE
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.tunings import Tuning
from cp_tui.study.storage.file import Study

_ROWS_AT_ONCE = 256
_LONGEST_WAIT_SECONDS = 45


def is_due(state: LabellingState) -> bool:
    labelling, count = state.labelling, settings.FIRST_TUNING
    if not labelling.tune or not labelling.goal.gains_from_tuning or labelling.is_unread or state.freeze:
        return False
    last = tunings.latest(state.tunings, labelling)
    while count < settings.ANSWERS_FOR_A_LABEL * len(labelling.label_ids) or (last and count <= last.answers):
        count *= 2
    return sum(not each.answer.is_skip for each in state.distinct.values()) >= count


def one_finishes_soon(study: Study) -> bool:
    """Wait a little for any that is under way in another process."""
    before, until = len(tunings.all_in(study)), time.monotonic() + _LONGEST_WAIT_SECONDS
    while TO_TUNE.is_taken(study) and len(tunings.all_in(study)) == before and time.monotonic() < until:
        time.sleep(0.5)
    return len(tunings.all_in(study)) > before


class _Job:
    def __init__(self, study: Study, state: LabellingState) -> None:
        from cp_tui.predictors.encoders.sentence_encoder import SentenceEncoder

        self._state, self._seed = state, study.settings.seed
        self.is_independent = settings.for_the_learner(state.labelling).independent
        self.texts = [each.query().text for each in corpus.documents(study, state.labelling)]
        self.answers = SeveralLessons.of(dict(sorted(state.distinct.items())), state.labelling)
        self.encoder = SentenceEncoder(study.settings.encoder, Catalog.from_environment().device)

    def uid(self, lessons: SeveralLessons) -> str:
        from cp_tui.labelling.models.encoder_tuning import RECIPE

        texts, labels = [self.texts[it] for it in lessons.units], self._state.labelling.label_ids
        marks = (np.flatnonzero(each).tolist() for each in (lessons.wanted, lessons.unknown))
        return digest(self.encoder.digest, self._seed, RECIPE, self.is_independent, labels, texts, *marks)

    def tune(self, uid: str, lessons: SeveralLessons, meanwhile: Callable[[], None]) -> Arrays:
        """Changes the encoder, and returns the head's weights and bias."""
        from cp_tui.labelling.models.encoder_tuning import tune

        def compute(_missing: list[int]) -> Iterator[dict[int, Arrays]]:
            texts = [self.texts[it] for it in lessons.units]
            yield {0: tune(self.encoder, texts, lessons, self.is_independent, self._seed % 2**32, meanwhile)}

        (found,) = cached("tuned", [uid], compute)
        self.encoder.set_weights(found[2:])
        return found[:2]

    def scores(self, uid: str, lessons: SeveralLessons, meanwhile: Callable[[], None]) -> np.ndarray:
        """The logits of each [row, label]. They are cached in parts, so a run that is cut short carries on."""
        parts = [self.texts[at : at + _ROWS_AT_ONCE] for at in range(0, len(self.texts), _ROWS_AT_ONCE)]

        def compute(missing: list[int]) -> Iterator[dict[int, Arrays]]:
            weights, bias = self.tune(uid, lessons, meanwhile)
            for (number,) in in_chunks("Reading with the fine-tuned encoder", missing, 1):
                yield {number: (unit_length(self.encoder.run(parts[number])) @ weights + bias,)}
                meanwhile()

        return np.concatenate([it for (it,) in cached("tuned-scores", [digest(uid, it) for it in parts], compute)])


def tune_if_due(study: Study, meanwhile: Callable[[], None] = lambda: None) -> None:
    """It never sees the sample, which is drawn only at the freeze. `meanwhile` is called every few seconds."""
    state = LabellingState(study)
    if not is_due(state):
        return
    if not fetching.find_local(study.settings.encoder):
        raise CpTuiError(f"This account lacks the weights of {study.settings.encoder}, so it cannot fine-tune them.")
    job, labelling = _Job(study, state), state.labelling
    place = np.argsort(random_order("held out", labelling, study.settings.seed))[job.answers.units]
    lessons = job.answers.only(place >= settings.HELD_OUT_SHARE * labelling.units)
    uid = job.uid(lessons)
    logits = job.scores(uid, lessons, meanwhile)
    scores = blending.packed(logits if job.is_independent else logits - logits.max(axis=1, keepdims=True))
    with study.writing():
        if corpus.require(study).uid == labelling.uid:  # Rows that came meanwhile have no scores.
            tunings.add(study, Tuning(uid, len(job.answers.units), lessons.units.tolist(), labelling.label_ids), scores)


def best_encoder(study: Study) -> str:
    """The folder of the fine-tuned encoder if the study uses one, and else the name of the one that it began with."""
    if not corpus.find(study):
        return study.settings.encoder
    state = LabellingState(study)
    tuning = state.tuning
    if not tuning:
        return study.settings.encoder
    if 2 * len(state.labelled.keys() & set(tuning.units)) < len(tuning.units):  # They were erased, or no longer count.
        return study.settings.encoder
    folder = paths.home() / "pretrained" / f"{Path(study.settings.encoder).name}-tuned-{tuning.uid[:12]}"
    if not folder.exists():
        say(f"Taking the encoder that {study.path.name} fine-tuned. It is tuned again if this account lacks it.")
        job = _Job(study, state)
        job.tune(tuning.uid, job.answers.only(np.isin(job.answers.units, tuning.units)), lambda: None)
        with outputs.scratch_folder(folder.parent) as scratch:
            job.encoder.save(scratch / "encoder")
            if not folder.exists():
                (scratch / "encoder").rename(folder)
    return str(folder)
