"""Having the models read a corpus: all of it before it joins the study, or a table's rows while people answer."""

import functools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cp_tui.labelling.learning import learner
from cp_tui.labelling.learning.features import Features
from cp_tui.labelling.learning.settings import for_the_learner
from cp_tui.labelling.planning.strategy import Answered
from cp_tui.labelling.reading.job import Ready, ToRead
from cp_tui.notices import say
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.file import Study


def read_all(job: ToRead, repeats: Mapping[int, int], pilot: int, answers_follow: bool = False) -> Ready:
    """If answers follow from a file, the first step asks nothing, so that the next can be planned from them."""
    features, fingerprints, encoder = job.labelling.kind.read(job)
    labelling = replace(job.labelling, taggers=fingerprints)
    features = knowing_the_file(features, labelling)
    learning = labelling.kind.learning()(labelling, features, {}, functools.cache(job.queries))
    strategy = labelling.goal.strategy()(learning, repeats, Answered(), job.study.settings.seed)
    if answers_follow and not pilot:
        return Ready(labelling, packed(job, features), encoder, strategy.batch(np.zeros(0, dtype=int)))
    first = strategy.pilot(pilot, []) if pilot else strategy.next_step()
    return Ready(labelling, packed(job, features), encoder, first)


def knowing_the_file(features: Features, labelling: Labelling) -> Features:
    learning = labelling.kind.learning()
    if not labelling.audit or not learning.trains_on_the_file:
        return features
    say(f"Training on the {labelling.task.labels.noun}s in {labelling.file}...")
    count = len(learning.outputs(labelling.task.labels.ids))
    return learner.taught_by_the_file(features, count, for_the_learner(labelling))


def packed(job: ToRead, features: Features) -> list[tuple[Block, bytes]]:
    rows_of = job.labelling.kind.learning().rows_of
    return [(block, features.only(rows_of(features, block.units)).packed()) for block in job.blocks]


def read_the_rest(study: Study, instead: str | None = None) -> None:
    """Finish a reading that was left to go on while people answer. `instead` names another model than the study's."""
    labelling = corpus.require(study)
    if labelling.is_unread:
        labelling.kind.read_while_people_answer(study, instead)
