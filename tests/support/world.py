"""A made-up language whose truth is known, and a model of it that the product's own commands can run."""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import log_softmax, softmax

import cp_tui
from cp_tui import paths
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.base import OutputLabels, Predictor
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.corpus_scores import CorpusScores
from cp_tui.predictors.core.kinds import Kind
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.text.places import ELSEWHERE
from tests.support import simulated

KIND = Kind("tests.support.world:WorldPredictor", "")
WORDS = [f"w{number}" for number in range(40)]
# How far people stray from the model, in each kind of text.
NOISE = {"Plain": 1.5, "Strange": 5.0}


@dataclass(frozen=True)
class Blank:
    text: str
    scores: dict
    original: str
    unaided: str  # what a person would say
    suits: frozenset  # all that a lenient person accepts

    @property
    def fits(self):
        return {self.original, self.unaided}

    @property
    def best_fit(self):
        return min(self.scores[word] for word in self.fits)

    @property
    def ranking(self):
        return sorted(WORDS, key=self.scores.get)

    @property
    def rows(self):
        return self.ranking[:10]


@cache
def blank_in(text):
    kind, number = text.split()[:2]
    generator = np.random.default_rng(int(number))
    logits = generator.normal(size=len(WORDS)) * generator.uniform(0.3, 3.5)
    original, unaided = generator.choice(WORDS, 2, p=softmax(logits + NOISE[kind] * generator.normal(size=len(WORDS))))
    scores = (-log_softmax(logits)).astype(np.float32).tolist()
    suits = frozenset(word for word, score in zip(WORDS, scores, strict=True) if score + generator.normal() < 2.5)
    return Blank(text, dict(zip(WORDS, scores, strict=True)), str(original), str(unaided), suits)


def blanks(count, first=0, kind="Plain"):
    return [blank_in(f"{kind} {number} is [BLANK] here.") for number in range(first, first + count)]


def fresh_blanks(kind="Plain", count=2_000):
    """Others than any study has."""
    return blanks(count, first=10**6, kind=kind)


class WorldPredictor(Predictor):
    words = OutputLabels(WORDS)

    def __init__(self, model, device):
        self._config = model.read_config(dict)

    def predict(self, head, queries):
        return [self._log_p(query.text).astype(np.float32)[None] for query in queries]

    def _log_p(self, text):
        log_p = -np.array(list(blank_in(text).scores.values()))
        if not self._config["blur"]:
            return log_p
        generator = np.random.default_rng([self._config["blur"], int(text.split()[1])])
        return log_softmax(log_p + self._config["amount"] * generator.normal(size=len(WORDS)))


def install_model(name="oracle", blur=0, amount=1.5):
    """With the oracle's first calibration. Models with other seeds in `blur` are equally much worse than it."""
    folder = paths.home() / "models" / name
    (folder / "calibration").mkdir(parents=True)
    runner.describe(folder, Recipe(name, "world", {"word": 500}), {"blur": blur, "amount": amount})
    chosen = blanks(500, first=10**7)
    scores = np.array([blank.scores[blank.original] for blank in chosen], dtype=np.float32)
    ranks = np.array([blank.ranking.index(blank.original) + 1 for blank in chosen])
    stored = CorpusScores(scores, scores, np.arange(500), np.full(500, ELSEWHERE), ranks)
    for file in ("word-1.npz", "word-1-document.npz"):
        corpus_scores.save(stored, Catalog("cpu").find(name), WORD, folder / "calibration" / file)


def tick_what_fits(draft, blank):
    draft.ticked = blank.fits.intersection(draft.card.item.candidates)
    return "answered" if draft.ticked else "none"


def say_then_tick(draft, blank):
    draft.unaided = [blank.unaided]
    tick_what_fits(draft, blank)


class WorldStudy:
    """One study in that language, driven as a lead and simulated annotators would drive it."""

    def __init__(self, cli, path):
        self.cli = cli
        self.path = path

    def json(self, *arguments):
        return self.cli.json(*arguments, "--study", self.path)

    def prepare(self, chosen, *options, originals=True, models="oracle"):
        file = self.path.with_suffix(".csv")
        with file.open("w", newline="") as content:
            rows = ((blank.text, blank.original if originals else "") for blank in chosen)
            csv.writer(content).writerows([("text", "answer"), *rows])
        self.cli("prepare", "--from", file, "--models", models, "--study", self.path, *options)
        return self

    def judge(self, behaviour=tick_what_fits, name="simulated", count=10**6, mode=None):
        def answer(draft, _):
            return behaviour(draft, blank_in(draft.card.item.query.text))

        with Study.open(self.path) as study:
            simulated.judge(study, name, count, answer=answer, mode=mode)
        return self

    def recalibrate(self, target="acceptable", confidence=90):
        return self.json("recalibrate", "--target", target, "--confidence", confidence)

    def sets(self, chosen, target, confidence=90):
        """What `fill` gives each blank under the study's calibration."""
        results = cp_tui.fill([blank.text for blank in chosen], target=target, confidence=confidence, study=self.path)
        found = (result["blanks"][0]["sets"]["oracle"] for result in results)
        return [
            set(WORDS) if each["size"] is None else {member["label"] for member in each["labels"]} for each in found
        ]

    def true_coverage(self, target="acceptable", wanted=lambda blank: blank.fits, kind="Plain", fresh=2_000):
        """Recalibrate at 90%, and see how often a fresh blank's set holds a wanted word."""
        self.recalibrate(target)
        chosen = fresh_blanks(kind, fresh)
        return np.mean(
            [bool(found & wanted(blank)) for blank, found in zip(chosen, self.sets(chosen, target), strict=True)]
        )
