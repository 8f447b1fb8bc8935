"""Whatever has happened to a labelling, its certificate has all that the proof needs."""

import random
from fractions import Fraction

import pytest
from scipy.stats import hypergeom

from cp_tui import read_judgments
from cp_tui.labelling.planning.orders import draw_sample
from cp_tui.seeding import uniform
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.steps import NO_SAMPLE
from cp_tui.study.storage.file import Study
from tests.support import tickets
from tests.support.treebank import take_turns

ROWS = [*tickets.rows(("", "Well, ")), *tickets.rows(("",))[:6] * 3]
PEOPLE = ("ada", "bo", "cy", "di")


class History:
    """A study, random things that a lab does to it, and what an onlooker saw happen."""

    def __init__(self, cli, folder, seed):
        self.cli, self.folder, self.random, self.log = cli, folder, random.Random(seed), []
        self.file, self.study = folder / "tickets.csv", folder / "study.db"
        self.file.write_text(tickets.table(ROWS), newline="")
        (folder / "labels.txt").write_text(tickets.LABELS.replace("code_7\n", ""))
        self.overlap = self.random.choice([1, 1, 2])
        self.flags = ["--overlap", self.overlap, "--no-tune", *self.random.choice([[], ["--seed", 1]])]
        self.learned_seeds = set()  # of the samples that an earlier study's model has seen
        self._begin("--labels", folder / "labels.txt")

    def _begin(self, *flags):
        self.cli("label", self.file, *flags, *self.flags, "--error", "15%", "--study", self.study)
        self.backups = []
        self.cuts = {}  # the earliest of every freeze that was ever drawn, by what it froze and sampled
        self.back_up()

    def _try(self, *command, study=None):
        """A refusal is a sound answer too."""
        self.log.append(command)
        return self.cli.invoke(*command, "--study", study or self.study).exit_code == 0

    def _new_file(self, suffix):
        return self.folder / f"{len(self.log)}-{self.random.random()}{suffix}"

    def state(self, path=None):
        with Study.open(path or self.study) as study:
            return LabellingState(study)

    def answer(self, most=None, path=None):
        """Simulated people, who slip on one answer in twenty."""
        left, labels = [most or self.random.choice([15, 60, 10**6])], self.state(path).labelling.task.labels
        self.log.append(("answer", *left))

        def answering(name):
            def give(draft):
                left[0] -= 1
                true = labels.present(dict(ROWS)[draft.query.text])
                slips = uniform(name, draft.unit) < 0.05
                return true if true in labels.ids and not slips else labels.ids[draft.unit % len(labels.ids)]

            return give

        with Study.open(path or self.study) as study:
            people = [name for name in PEOPLE if name not in set(study.column("SELECT annotator FROM excluded"))]
            take_turns(study, {name: answering(name) for name in people}, go_on=lambda: left[0] > 0)

    def back_up(self):
        self._try("backup", copy := self._new_file(".db"))
        self.backups.append(copy)

    def restore(self):
        assert self._try("restore", self.random.choice(self.backups))

    def change_the_labels(self):
        changes = [("--add", "code_7"), ("--add", "code_7"), ("--merge", "weather", "cooking"), ("--remove", "cooking")]
        self._try("labels", *self.random.choice(changes))

    def exclude_or_include(self):
        self._try("annotators", self.random.choice(["--exclude", "--exclude", "--include"]), "ada")

    def try_again(self):
        goals = [
            [],
            ["--error", "20%"],
            ["--find", "code_7", "--recall", "70%"],
            ["--find", "weather", "--recall", "70%"],
        ]
        self._try("label", self.file, "--again", *self.random.choice(goals))

    def try_again_and_go_back(self):
        """A lead who has seen two samples keeps the first."""
        self.answer(10**6)
        self.check()
        self.back_up()
        self._try("label", self.file, "--again")
        self.answer(10**6)
        self.check()
        assert self._try("restore", self.backups[-1])

    def merge_a_copy(self):
        assert self._try("restore", self.random.choice(self.backups), study=(copy := self._new_file(".db")))
        self.answer(path=copy)
        self._try("export", export := self._new_file(".jsonl"), study=copy)
        if self._try("import", export):
            self._note_the_freeze(self.state(copy), with_its_cut=False)

    def start_from_its_model(self):
        self.answer(10**6)
        self.check()
        self.learned_seeds |= {seed for seed, *_ in self.cuts}
        older, self.study = self.study, self._new_file(".db")
        self._begin("--models", older)

    def step(self):
        kinds = [self.answer] * 3 + [self.back_up, self.restore, self.change_the_labels, self.change_the_labels]
        kinds += [self.exclude_or_include, self.try_again, self.merge_a_copy, self.start_from_its_model]
        kinds += [self.try_again_and_go_back]
        action, study, before = self.random.choice(kinds), self.study, self.answers()
        action()
        if action != self.restore and study == self.study:
            assert before <= self.answers(), "No answer is lost."

    def answers(self):
        return {(row["item"], row["created_at"]) for row in read_judgments(self.study, history=True)}

    def _note_the_freeze(self, state, with_its_cut=True):
        if not (freeze := state.freeze) or freeze.allowed == NO_SAMPLE:
            return
        key = (freeze.seed, freeze.suggestions.packed(), tuple(freeze.sample), freeze.error)
        earliest = self.cuts.setdefault(key, freeze.pool)
        if with_its_cut and state.standing.stage != "sampling":
            assert state.standing.cut <= earliest, "The cut never moves later."
            self.cuts[key] = state.standing.cut

    def check(self):
        state = self.state()
        self._note_the_freeze(state)
        if freeze := state.freeze:
            self._check_the_sample(freeze)
        if certificate := self.cli.json("status", "--study", self.study)["labelling"]["certificate"]:
            if freeze.allowed != NO_SAMPLE:
                assert Fraction(str(certificate["confidence"])) <= 1 - Fraction(len(self.cuts), 20), "Attempts count."
            self._check_the_export(state, certificate)

    def _check_the_sample(self, freeze):
        units = freeze.suggestions.units
        assert freeze.seed not in self.learned_seeds
        assert (
            draw_sample(freeze.seed, len(units), list(units[: freeze.pool]), len(freeze.sample)).tolist()
            == freeze.sample
        )
        if freeze.allowed != NO_SAMPLE:
            assert hypergeom.cdf(freeze.allowed, freeze.pool, freeze.most_wrong + 1, len(freeze.sample)) <= 0.05

    def _check_the_export(self, state, certificate):
        """Each row has either a frozen label that the sample vouches for, or people's answer to today's question."""
        freeze, cut, labels = state.freeze, state.standing.cut, state.labelling.task.labels
        self._try("export", "--labelled", out := self._new_file(".csv"))
        exported, errors = [row[2] for row in tickets.read(out)[1:]], 0
        for place, unit in enumerate(freeze.suggestions.units):
            frozen = freeze.suggestions.label(place)
            given = [
                it for it in state.histories.get(state.first_like(unit), ()) if not labels.added_since(it.additions)
            ]
            is_settled = len({it.annotator for it in given}) >= self.overlap
            if place >= cut or place in freeze.sample or exported[unit] != frozen or frozen == freeze.find:
                assert is_settled and any(exported[unit] in it.answer.labels for it in given)
            if place < cut and place in freeze.sample:
                errors += exported[unit] == freeze.find if freeze.find else exported[unit] != frozen
        assert cut <= freeze.most_wrong if freeze.allowed == NO_SAMPLE else errors <= freeze.allowed
        assert certificate["most_wrong"] == freeze.most_wrong


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_any_history(cli, tmp_path, seed):
    history = History(cli, tmp_path, seed)
    try:
        for _ in range(9):
            history.step()
            history.check()
        history.answer(10**6)
        history.check()
        assert history.state().standing.stage == "finished"
    finally:
        print(*history.log, sep="\n")
