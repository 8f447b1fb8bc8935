"""Reading a table while people already answer its first rows."""

import numpy as np

from cp_tui.errors import CpTuiError
from cp_tui.kinds.rows import reading
from cp_tui.labelling.models.teaching import predictor_of
from cp_tui.labelling.planning import opening
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.reading import first_reading
from cp_tui.labelling.reading.job import ToRead
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.learner_turn import TO_LEARN
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import FOR_THE_PILOT
from cp_tui.study.storage.file import Study


def read(study: Study, instead: str | None) -> None:
    """Read a table that people may already be answering, and keep them supplied with rows meanwhile.

    The vectors are cached, so a run that is cut short loses little. `instead` names another model than the study's.
    """
    labelling = corpus.require(study)
    names = [instead or next(iter(labelling.taggers))]
    job = ToRead(study, Catalog.from_environment(), labelling, names, list(corpus.blocks(study)))
    queries = job.queries()
    try:
        model = reading.model_for(job, queries)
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

    state = LabellingState(study)
    if len(state.batches) == 1:  # The first rows had their lists without the model.
        offer(state, list(state.batches[0].suggestions.units), state.batches[0].kind == FOR_THE_PILOT)
        with study.writing():
            waiting.start_afresh(study)
    meanwhile(0)
    features, fingerprints, encoder = reading.read_with(model, job, queries, meanwhile)
    packed = first_reading.packed(job, first_reading.knowing_the_file(features, labelling))
    with study.writing():
        if corpus.require(study).is_unread:
            corpus.set_features(study, fingerprints, packed)
            study.configure({"encoder": encoder} if instead or label_lists.names_a_study(names[0]) else {})
    Planner(study).plan_again()
