"""Studies with made-up predictions and simulated judgments, for load that no real study here has."""

import random
from array import array

import numpy as np

from cp_tui.annotation.answers import FLAGGED, NONE_FITS, SKIPPED
from cp_tui.conformal.calibration import Calibration
from cp_tui.study.rounds import calibrations, items, judgments, predictions
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.predictions import Prediction, pack_labels
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.study.storage.file import Study, now, opened_or_created
from cp_tui.tasks import WORD
from cp_tui.text.query import Query

MODELS = ("bilstm", "bert")
OUTCOMES = {"none": NONE_FITS, "skipped": SKIPPED, "flagged": FLAGGED}


def make_study(path, count, overlap=1, labels=40, texts=(), **settings):
    """`count` items whose models know `labels` words each, so that no weights are ever needed."""
    generator = np.random.default_rng(0)
    words = [f"word{number}" for number in range(labels)]
    scores = -np.log(np.sort(generator.dirichlet(np.full(labels, 0.3), 64))[:, ::-1] + 1e-30).astype(np.float32)
    packed = pack_labels(words)
    with opened_or_created(path) as study, study.writing():
        study.configure(settings)
        for name in MODELS:
            model = {"uid": name, "task": "word", "name": name, "revision": "none", "fingerprint": "none"}
            study.insert("models", [model | {"on_screen": True, "adopted_at": now()}])
        by_model = {name: Calibration(generator.exponential(2.5, 500)) for name in MODELS}
        calibrations.store(study, WORD, "original", "brown", Basis(Source("simulated"), originals=True), by_model)
        shown = {"models": MODELS, "mode": study.settings.mode, "hide_models": study.settings.hide_models}
        study.insert("rounds", [{"uid": "first", "task": "word", "created_at": now()} | shown])
        for number in range(count):
            query = Query.from_text(texts[number] if number < len(texts) else f"Sentence {number + 1} has a ___ in it.")
            role, original = items.role_of(query.text, 0, 0), words[number * 7 % min(labels, 25)]
            uid = items.item_uid(WORD, query)
            item = Item(
                uid, "word", role, "simulated", "None", original, query, "first", overlap, words[:10], [*MODELS]
            )
            study.insert("items", [item.row()])
            rows = (array("f", scores[(number + shift) % len(scores)].tolist()) for shift in range(len(MODELS)))
            predictions.store(
                study, (Prediction(uid, m, labels, packed, row) for m, row in zip(MODELS, rows, strict=True))
            )
    return path


def tick_some(draft, generator):
    draft.ticked = set(generator.sample(draft.card.item.candidates, generator.randint(1, 3)))


def judge(study, annotator, count, task=WORD, answer=tick_some, mode=None):
    """Save up to `count` simulated judgments through the code that the screen uses."""
    generator = random.Random(annotator)
    sitting = RoundSitting(study, task, annotator, mode)
    saved = []
    with study.writing():
        draft = sitting.next()
        while draft and len(saved) < count:
            outcome = answer(draft, generator)
            following = sitting.save(draft, OUTCOMES.get(outcome) or draft.answer or NONE_FITS)
            saved.append(draft.saved)
            draft = following
        sitting.close()
    return saved


def stored(path):
    """Every revision of a study's judgments of words."""
    with Study.open(path) as study:
        return list(judgments.history(study, WORD))
