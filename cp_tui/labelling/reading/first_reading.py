"""Having the models read a corpus: all of it before it joins the study, or a table's rows while people answer."""

import functools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.labelling.learning import learner
from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.learning.settings import for_the_learner
from cp_tui.labelling.models.teaching import predictor_of
from cp_tui.labelling.planning import opening
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.planning.strategy import Answered
from cp_tui.labelling.reading import row_features
from cp_tui.labelling.reading.job import Ready, ToRead
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.labelling.learner_turn import TO_LEARN
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import FOR_THE_PILOT
from cp_tui.study.storage.file import Study


def read_all(job: ToRead, repeats: Mapping[int, int], pilot: int) -> Ready:
    features, fingerprints, encoder = job.labelling.kind.read(job)
    labelling = replace(job.labelling, taggers=fingerprints)
    features = _knowing_the_file(features, labelling)
    learning = labelling.kind.learning()(labelling, features, {}, functools.cache(job.queries))
    strategy = labelling.goal.strategy()(learning, repeats, Answered(), job.study.settings.seed)
    first = strategy.pilot(pilot, []) if pilot else strategy.next_step()
    return Ready(labelling, _packed(job, features), encoder, first)


def _knowing_the_file(features: Features, labelling: Labelling) -> Features:
    learning = labelling.kind.learning()
    if not labelling.audit or not learning.trains_on_the_file:
        return features
    say(f"Training on the {labelling.task.labels.noun}s in {labelling.file}...")
    count = len(learning.outputs(labelling.task.labels.ids))
    return learner.taught_by_the_file(features, count, for_the_learner(labelling))


def _packed(job: ToRead, features: Features) -> list[tuple[Block, bytes]]:
    rows_of = job.labelling.kind.learning().rows_of
    return [(block, features.only(rows_of(features, block.units)).packed()) for block in job.blocks]


def read_the_rest(study: Study, instead: str | None = None) -> None:
    """Read a table that people may already be answering, and keep them supplied with rows meanwhile.

    The vectors are cached, so a run that is cut short loses little. `instead` names another model than the study's.
    """
    if not (labelling := corpus.require(study)).is_unread:
        return
    names = [instead or next(iter(labelling.taggers))]
    job = ToRead(study, Catalog.from_environment(), labelling, names, list(corpus.blocks(study)))
    queries = job.queries()
    try:
        model = row_features.model_for(job, queries)
    except CpTuiError as error:
        raise CpTuiError(error, "Running `cp-tui label` again, with --models if need be, carries on.") from error

    def offer(state: LabellingState, units: list[int], is_a_pilot: bool = False) -> None:
        if units and state.labelling.is_unread:
            log_p = predictor_of(model).log_p(predictor_of(model).vectors([queries[unit] for unit in units]))
            step = opening.batch(labelling, units, np.exp(log_p), is_a_pilot)
            waiting.add_step(study, step, labelling, state.step_count)

    def meanwhile(share: float) -> None:
        if waiting.progress(study).wants_a_step:
            state = LabellingState(study)
            asked = {unit for batch in state.batches for unit in batch.suggestions.units}
            offer(state, opening.next_units(labelling, study.settings.seed, state.repeats, asked))
        TO_LEARN.hold_on(study, share)

    if len((state := LabellingState(study)).batches) == 1:  # The first rows had their lists without the model.
        offer(state, list(state.batches[0].suggestions.units), state.batches[0].kind == FOR_THE_PILOT)
        with study.writing():
            waiting.start_afresh(study)
    meanwhile(0)
    features, fingerprints, encoder = row_features.read_with(model, job, queries, meanwhile)
    packed = _packed(job, _knowing_the_file(features, labelling))
    with study.writing():
        if corpus.require(study).is_unread:
            corpus.set_features(study, fingerprints, packed)
            study.configure({"encoder": encoder} if instead or label_lists.names_a_study(names[0]) else {})
    Planner(study).plan_again()
