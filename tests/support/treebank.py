"""A made-up treebank whose words spell out their tags, and a model that is wrong about some of them."""

import random
import re

import numpy as np

from cp_tui import paths
from cp_tui.annotation.answers import SKIPPED, OneLabel
from cp_tui.labelling.planning.planner import Planner
from cp_tui.predictors.core.base import OutputLabels, Predictor
from cp_tui.predictors.core.kinds import Kind
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.seeding import uniform
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.tasks import UPOS
from cp_tui.text import conllu

TAGS = UPOS.labels.ids
KIND = Kind("tests.support.treebank:Guesser", "")


def tag_of(word):
    return word[:-2].upper()


def text(sentences, seed=0, tag=tag_of):
    generator, lines = random.Random(seed), []
    for number in range(sentences):
        words = [generator.choice(TAGS).lower() + "".join(generator.choices("abcd", k=2)) for _ in range(10)]
        lines += [f"# sent_id = {number}", f"# text = {' '.join(words)}"]
        lines += [f"{n}\t{word}\t_\t{tag(word)}\t_\t_\t_\t_\t_\t_" for n, word in enumerate(words, start=1)] + [""]
    return "\n".join(lines) + "\n"


class Guesser(Predictor):
    """Unsure and wrong about words that end in "aa", which can be learned, and sure but wrong about 1% of the rest."""

    def __init__(self, model, device):
        self.words = OutputLabels([])

    def predict(self, head, queries):
        return [np.array([self._row(query, token) for token in query.asked]) for query in queries]

    def _row(self, query, token):
        word = query.words[token]
        true = TAGS.index(tag_of(word)) if tag_of(word) in TAGS else 0
        p = np.full(len(TAGS), 1e-4)
        if word.endswith("aa"):
            p[[true, true - 1]] = 0.4, 0.6
        else:
            p[true - (uniform(query.text, token) < 0.01)] = 1
        return np.log(p / p.sum()).astype(np.float32)


def install_guesser():
    (folder := paths.home() / "models" / "guesser").mkdir(parents=True)
    runner.describe(folder, Recipe("guesser", "guesser", {"upos": 10}, corpus="treebank"), {})


def column(file, name="UPOS"):
    return [cell for sentence in conllu.read(file) for cell in sentence.column(name)]


def givers(file):
    return [misc.rpartition("LabelledBy=")[2] for misc in column(file, "MISC")]


def sit(study, name):
    return CorpusSitting(study, corpus.require(study), name)


def true_tag(draft):
    return tag_of(draft.query.words[draft.query.asked[0]])


def save(sitting, draft, label):
    """None is a skip."""
    draft.give([label] if label else [])
    return sitting.save(draft, OneLabel(label) if label else SKIPPED)


def work(sitting, until="finished", answer=true_tag, most=10**6):
    """Simulated answers, up to a stage. Returns what was asked."""
    asked, planner = [], Planner(sitting.study)
    with sitting.study.writing():
        while (progress := sitting.progress).stage not in (until, "finished") and len(asked) < most:
            if progress.wants_a_step:
                planner.take_a_step_if_due()
            if sitting.progress.stage != until:
                asked.append(draft := sitting.next())
                save(sitting, draft, answer(draft))
    return asked


def word_on(screen):
    return re.search(r"Which tag for: ([^\s\u2800]+)", screen)[1]  # U+2800 fences off right-to-left text.


def row(screen, number):
    return re.search(rf"^.{number} (\S+)", screen, re.MULTILINE)[1]


def shows_chances(screen):
    """The heading is left out, since the goal in it is a percentage too."""
    below_the_heading = screen.split("\n", 2)[2]
    return bool(re.search(r"█|\d%|chance", below_the_heading))


def answer_truly(app):
    tag = tag_of(word_on(app.text))
    found = re.search(rf"^.(\d) {tag} ", app.text, re.MULTILINE)
    return app.press(found[1] if found else f"t{tag}<enter>")


def take_turns(study, answers, until="finished", go_on=lambda: True):
    """Simulated people, each with their own way of answering, work until nobody has anything left to do."""
    sittings, planner, asked = [sit(study, name) for name in answers], Planner(study), []
    with study.writing():
        while sittings[0].progress.stage not in (until, "finished") and go_on():
            before = len(asked)
            for sitting in sittings:
                if sitting.progress.wants_a_step and not any(each.pilot() for each in sittings):
                    planner.take_a_step_if_due()
                if sitting.progress.stage != until and (draft := sitting.next()):
                    save(sitting, draft, answers[sitting.annotator](draft))
                    asked.append((sitting.annotator, draft))
                    sitting.close()
            if len(asked) == before:
                break
    return asked


def slipping(name, share):
    return lambda draft: ("SYM" if name < "b" else "INTJ") if uniform(name, draft.unit) < share else true_tag(draft)
