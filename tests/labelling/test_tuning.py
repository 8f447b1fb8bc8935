"""Fine-tuning a table's encoder: when it runs, what it may see, when it is used, and who gets it afterwards."""

import gzip
import os
import random
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import cp_tui
from cp_tui.annotation.answers import OneLabel
from cp_tui.annotation.opinions import LEARNING
from cp_tui.kinds.rows.model_card import rows_stood_for
from cp_tui.labelling.learning import blending, settings
from cp_tui.labelling.learning.blending import Tuned
from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.labelling.models import tuning
from cp_tui.labelling.planning.planner import Planner
from cp_tui.predictors.encoders import fetching
from cp_tui.predictors.words import spelling
from cp_tui.study.labelling import tunings
from cp_tui.study.labelling.goal import Goal
from cp_tui.study.labelling.learner_turn import TO_TUNE
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.tunings import Tuning
from cp_tui.study.storage.file import Study
from tests.support import tickets
from tests.support.tiny_bert import TINY
from tests.support.treebank import sit

pytestmark = pytest.mark.slow
COLOURS = ("red", "green", "blue", "yellow", "black", "white")
LABELS = "".join(f"code_{number}\n" for number in range(len(COLOURS)))
WORDS = gzip.decompress(Path(spelling.__file__).with_name("american.txt.gz").read_bytes()).decode().split()


def rows(count=600, seed=0):
    """One word in each decides its label. An untuned encoder gives it no more weight than the others."""
    generator = random.Random(seed)
    for _ in range(count):
        words = [*generator.sample(WORDS, 4), COLOURS[number := generator.randrange(len(COLOURS))]]
        yield " ".join(generator.sample(words, len(words))), f"code_{number}"


@pytest.fixture
def start(table):
    return lambda *flags, models=TINY: table("--models", models, *flags, rows=list(rows()), labels=LABELS)


def answer(study, count):
    """As a person would, with the learner in this process and no fine-tuning."""
    sitting, truth = sit(study, "ada"), dict(rows())
    while len(LabellingState(study).labelled) < count:
        Planner(study).take_a_step_if_due()
        draft = sitting.next()
        while draft:
            draft = sitting.save(draft, OneLabel(truth[draft.query.text]))
    sitting.close()


def test_it_saves_work_never_sees_the_sample_and_repeats(cli, start, status, opened, home, tmp_path):
    cli("simulate", file := start("--seed", 1))
    state = LabellingState(opened())
    assert state.tuning and state.tuning.uid == state.freeze.tuning
    assert (
        f"fine-tuned ({state.tuning.uid[:12]}) on {len(state.tuning.units)} answers" in status()["certificate"]["text"]
    )
    assert {state.distinct[unit].by.stage for unit in state.tuning.units} == {LEARNING}
    assert state.sampled and not state.sampled & set(state.tuning.units)
    assert 0.75 < len(state.tuning.units) / state.tuning.answers < 0.9, "the others are held out"

    start("--no-tune", "--seed", 1, *(frozen := ("--study", tmp_path / "frozen.db")))
    cli("simulate", file, *frozen)
    assert status(*frozen)["tuned_on"] is None and status()["judged"] < 0.9 * status(*frozen)["judged"]

    shutil.rmtree(home / "cache")
    start("--seed", 1, *(again := ("--study", tmp_path / "again.db")))
    cli("simulate", file, "--stop-after", 230, *again)
    cli("simulate", file, *again)
    assert cp_tui.labelled(again[1]) == cp_tui.labelled()

    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, *(imported := ("--study", tmp_path / "imported.db")))
    assert status(*imported)["certificate"] == status()["certificate"]


def test_later_studies_and_the_exported_model_get_it_even_without_the_cache(cli, start, opened, write, home, tmp_path):
    cli("simulate", start())
    shutil.rmtree(home / "cache")
    state, (texts, truth) = LabellingState(opened()), zip(*rows(200, seed=1), strict=True)
    cli("export", "--model", folder := tmp_path / "model")
    scores = SentenceTransformer(str(folder), device="cpu").encode(list(texts))
    assert np.mean([f"code_{row.argmax()}" == label for row, label in zip(scores, truth, strict=True)]) > 0.9
    assert f"fine-tuned on {len(state.tuning.units)} judged rows" in (folder / "README.md").read_text()
    weights = rows_stood_for(state)
    assert not weights.keys() & set(state.tuning.units) and sum(weights.values()) == pytest.approx(600)

    cli(
        "label",
        write("new.csv", tickets.table(zip(texts), ["text"])),
        "--models",
        home / "study.db",
        "--study",
        new := tmp_path / "new.db",
    )
    assert np.mean([row["label"] == label for row, label in zip(cp_tui.labelled(new), truth, strict=True)]) > 0.9
    assert "-tuned-" in opened(new).settings.encoder


def test_without_the_weights_the_quick_head_carries_on(cli, start, status, tmp_path):
    shutil.copytree(fetching.locate(TINY), encoder := tmp_path / "encoder")
    file = start(models=encoder)
    shutil.rmtree(encoder)
    assert cli("simulate", file).stderr.count("The quick head carries on alone") == 1
    assert status()["certified"] and status()["tuned_on"] is None


def test_a_run_that_is_cut_short_loses_nothing_and_new_labels_need_another(cli, start, opened):
    start()
    answer(study := opened(), settings.FIRST_TUNING - 50)
    assert not tuning.is_due(LabellingState(study))
    answer(study, settings.FIRST_TUNING)

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tuning.tune_if_due(study, interrupt)
    assert tuning.is_due(state := LabellingState(study)) and not state.tunings
    tuning.tune_if_due(study)
    Planner(study).take_a_step_if_due()
    assert not tuning.is_due(state := LabellingState(study)) and state.tuning
    assert f"fine-tuned on {len(state.tuning.units)} answers is in use" in " ".join(cli("status").stdout.split())
    cli("labels", "--merge", "code_0", "code_1")
    assert tuning.is_due(state := LabellingState(study)) and not state.tuning


@pytest.mark.parametrize(("labels", "first"), [(20, 200), (21, 400), (48, 800), (151, 1_600)])
def test_many_labels_put_it_off_until_each_has_ten_answers(labels, first):
    def is_due(answers):
        labelling = SimpleNamespace(tune=True, goal=Goal, is_unread=False, label_ids=range(labels))
        distinct = dict.fromkeys(range(answers), SimpleNamespace(answer=OneLabel("a")))
        return tuning.is_due(SimpleNamespace(labelling=labelling, freeze=None, tunings=[], distinct=distinct))

    assert is_due(first) and not is_due(first - 1)


def test_the_freeze_waits_a_little_for_a_run_that_is_under_way(start, opened, home, monkeypatch):
    start()
    assert not tuning.one_finishes_soon(study := opened())
    TO_TUNE.take(study, os.getpid)

    def finish():
        with Study.open(home / "study.db") as own, own.writing():
            tunings.add(own, Tuning("late", 200, [], []), b"")

    threading.Timer(0.2, finish).start()
    assert tuning.one_finishes_soon(study)
    monkeypatch.setattr(tuning, "_LONGEST_WAIT_SECONDS", 0.1)
    assert not tuning.one_finishes_soon(study)


def test_a_screen_fine_tunes_in_the_background_while_people_answer(start, opened, screen):
    start()
    answer(study := opened(), settings.FIRST_TUNING)
    terminal = screen("annotate", "--annotator", "ada", introduction=False)
    terminal.wait_for("Which label", timeout=120)
    terminal.press("1", then="you have answered 201")
    for _ in range(600):
        if tunings.all_in(study):
            break
        terminal.read(0.2)
    assert [each.answers for each in tunings.all_in(study)] in ([200], [201])


@pytest.mark.parametrize("independent", [False, True])
def test_scores_are_used_only_if_they_help_on_answers_that_they_did_not_see(independent):
    generator = np.random.default_rng(0)
    wanted = np.eye(3, dtype=bool)[generator.integers(3, size=300)]
    answers, quick = SeveralLessons(np.arange(300), wanted, np.zeros_like(wanted)), generator.normal(wanted - 1.0)

    def blend(logits, learned_from=200):
        tuned = Tuned.unpacked(Tuning("t", 300, range(learned_from), "abc"), blending.packed(logits))
        return blending.if_it_helps(tuned, answers, lambda chosen: quick[chosen], independent)

    informed, noise = generator.normal(3 * wanted - 2.0), generator.normal(0, 2, wanted.shape)
    assert blend(informed).of_tuned > 0.5
    assert not blend(np.vstack([informed[:200], noise[200:]])), "it has only learned its lessons by heart"
    assert not blend(informed, learned_from=290)


def test_only_rows_of_one_text_are_tuned(cli, label):
    assert "--tune is for a table" in cli.refuses("label", label(), "--tune")
