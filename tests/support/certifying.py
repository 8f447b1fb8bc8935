"""The freeze, the sample and the cut on errors that are known, with no study."""

import numpy as np

from cp_tui.labelling import planning
from cp_tui.labelling.outlook import Outlook
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.standing import standing
from cp_tui.study.labelling.verdicts import SAMPLING, Answer
from cp_tui.tasks import UPOS

NAMES = ["the machine's", "another"]


def frozen(risk, pool, error, seed):
    count = len(risk)
    outlook = Outlook(np.tile(np.uint16([0, 1]), (count, 1)), np.zeros((count, 2), dtype=np.uint8), risk, risk)
    return planning.freeze(Labelling("uid", UPOS, "made up", count, False, error, {}), outlook, pool, seed)


def errors_left(wrong, risk, pool, error, seed):
    """How many wrong labels stand before the cut, counting even those that the sample corrected."""
    freeze = frozen(risk, pool, error, seed)
    answers = {
        pool[place]: Answer(NAMES[int(wrong[pool[place]])], SAMPLING, "simulated", "") for place in freeze.sample
    }
    return int(wrong[pool[: standing(freeze, answers, NAMES).cut]].sum())


def made_up_errors(units, errors, run_length):
    """The worst case: errors that the model has no doubt of, in runs. Returns them, the risks and the order."""
    starts = np.random.default_rng(0).permutation(units // run_length) * run_length
    wrong = np.zeros(units, dtype=bool)
    wrong[(starts[:, None] + np.arange(run_length)).ravel()[:errors]] = True
    return wrong, np.linspace(0, 0.02, units), np.arange(units)
