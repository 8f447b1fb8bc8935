"""What a study's stored thresholds cover of fresh items, worked out from the made-up language's own truth."""

from fractions import Fraction

import numpy as np

from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.models import study_models
from cp_tui.study.rounds import calibrations, items, models
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.world import blank_in


def say_then_tick_all_that_suit(draft, blank):
    draft.unaided = [blank.unaided]
    draft.ticked = blank.suits.intersection(draft.card.item.candidates)


def fresh_items(path):
    """The items of another study with the same models, which have the candidates that people would be shown."""
    with Study.open(path) as study:
        return items.of_task(study, WORD)


def _share_met(target, members, item):
    blank = blank_in(item.query.text)
    accepted = blank.suits.intersection(item.candidates) | {blank.unaided}
    unjudged_original = {blank.original} - set(item.candidates)
    return {
        "original": blank.original in members,
        "annotator": blank.unaided in members,
        "acceptable": bool(members & (accepted | unjudged_original)),
        "recall": len(members & accepted) / len(accepted),
        "clean": members <= accepted,
    }[target]


def of_each_model(path, fresh, level=Fraction(9, 10)):
    """The true coverage of each calibration that was made from the study, by its target and the model's name."""
    found, catalog = {}, Catalog("cpu")
    with Study.open(path) as study:
        versions = [version for version in calibrations.versions(study) if version.from_study]
        current = models.current(study, WORD)
    for name, model in current.items():
        predictor = study_models.weights_of(catalog, model).predictor
        scores = -np.concatenate(predictor.predict("word", [item.query for item in fresh])).astype(float)
        words = np.array(predictor.words)
        for version in versions:
            sets = (set(words[row <= version.models[model.uid].by_level[level]].tolist()) for row in scores)
            met = [_share_met(version.target, members, item) for members, item in zip(sets, fresh, strict=True)]
            found[version.target, name] = np.mean(met)
    return found
