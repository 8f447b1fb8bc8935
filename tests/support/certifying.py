"""The freeze, the sample and the cut on errors that are known, with no study."""

import numpy as np

from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.annotation.opinions import SAMPLING, Opinion, settle
from cp_tui.formats.conllu_file import FORMAT
from cp_tui.labelling.learning.label_predictions import LabelPredictions
from cp_tui.labelling.planning import freezing
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.standing import standing
from cp_tui.tasks import UPOS

NAMES = ["the machine's", "another"]


def said(label, stage=SAMPLING):
    """The settled answer of a unit with one opinion. None is a skip."""
    return said_that(OneLabel(label) if label else SKIPPED, stage)


def said_that(answer, stage=SAMPLING):
    return settle([Opinion("simulated", answer, stage)])


def frozen(risk, pool, error, seed):
    count = len(risk)
    predictions = LabelPredictions(
        np.tile(np.uint16([0, 1]), (count, 1)), np.zeros((count, 2), dtype=np.uint8), risk, risk
    )
    labelling = Labelling("uid", UPOS, FORMAT, "made up", count, False, error, {}, NAMES)
    return freezing.freeze(labelling, lambda units: predictions.suggestions(units, NAMES), risk, pool, seed)


def errors_left(wrong, risk, pool, error, seed):
    """How many wrong labels stand before the cut, counting even those that the sample corrected."""
    freeze = frozen(risk, pool, error, seed)
    answers = {pool[place]: said(NAMES[int(wrong[pool[place]])]) for place in freeze.sample}
    return int(wrong[pool[: standing(freeze, answers).cut]].sum())


def made_up_errors(units, errors, run_length):
    """The worst case: errors that the model has no doubt of, in runs. Returns them, the risks and the order."""
    starts = np.random.default_rng(0).permutation(units // run_length) * run_length
    wrong = np.zeros(units, dtype=bool)
    wrong[(starts[:, None] + np.arange(run_length)).ravel()[:errors]] = True
    return wrong, np.linspace(0, 0.02, units), np.arange(units)
