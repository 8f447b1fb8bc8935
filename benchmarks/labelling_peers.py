"""Other tools on the jobs of `less_work`. They are no dependencies: pip install setfit bargain asreview buscarpy"""

import os
import time

import numpy as np

from benchmarks import corpus_studies as studies
from benchmarks.people import records
from cp_tui.labelling.models import tuning
from cp_tui.labelling.models.encoder_names import ENCODERS
from cp_tui.labelling.planning.planner import Planner
from cp_tui.predictors.encoders import fetching
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study

LESSONS, SETFIT_STEPS, SCREENING_BATCH, BARGAIN_RUNS = 400, 200, 10, 100


def _ours(file, labels, truth, seed, folder):
    """A pilot is a batch of random rows, which two simulated checkers both answer."""
    studies.run(
        "label", file, "--labels", labels, "--pilot", LESSONS, "--seed", seed, "--study", path := folder / "p.db"
    )
    studies.run("simulate", file, "--stop-after", 2 * LESSONS, "--study", path)
    with Study.open(path) as study:
        state = LabellingState(study)
        others, found = np.setdiff1d(np.arange(len(truth)), list(state.settled)), []
        for work in (lambda: None, lambda: tuning.tune_if_due(study)):
            began = time.perf_counter()
            work()
            guesses = Planner(study).guesses(state)
            found += [np.mean([guesses.label(it) == truth[it] for it in others]), time.perf_counter() - began]
    return sorted(state.settled), others, found


def setfit(file, labels, seeds, folder):
    """Each time includes labelling all the rows. SetFit's default of every pair of rows would take hours."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    texts, truth = (np.array([row[name] for row in records(file)]) for name in ("text", "label"))
    runs = []
    for seed in range(seeds):
        (own := folder / f"setfit-{seed}").mkdir()
        os.environ["CP_TUI_HOME"] = str(own)  # Nothing may come from the cache.
        lessons, others, found = _ours(file, labels, truth, seed, own)
        model, began = SetFitModel.from_pretrained(str(fetching.locate(ENCODERS["minilm"]))), time.perf_counter()
        how = TrainingArguments(str(own), max_steps=SETFIT_STEPS, seed=seed, save_strategy="no", report_to="none")
        rows = Dataset.from_dict({"text": texts[lessons].tolist(), "label": truth[lessons].tolist()})
        Trainer(model=model, args=how, train_dataset=rows).train()
        right = np.asarray(model.predict(texts.tolist(), as_numpy=True)) == truth
        runs.append([*found, right[others].mean(), time.perf_counter() - began])
        print(f"Seed {seed}: {np.round(runs[-1], 3)}", flush=True)
    means = np.mean(runs, axis=0).reshape(3, 2)
    for name, (accuracy, seconds) in zip(("The quick head", "With fine-tuning", "SetFit"), means, strict=True):
        print(f"{name}, from {LESSONS} random reviews: {accuracy:.1%} right on the others, in {seconds:.0f} s")


def bargain(file):
    from BARGAIN import BARGAIN_A, Oracle, Proxy

    rows = records(file)

    class Gpt(Proxy):
        def proxy_func(self, number):
            return rows[number]["Yhat (GPT4o)"], float(rows[number]["confidence"])

    class People(Oracle):
        def oracle_func(self, number, guess):
            return guess == rows[number]["Y"], rows[number]["Y"]

    for error in (0.05, 0.1):
        shares, past = [], 0
        for seed in range(BARGAIN_RUNS):
            cascade = BARGAIN_A(Gpt(False, 1), People(False, 1), 1 - error, 0.05, verbose=False, seed=seed)
            given, asked = cascade.process(list(range(len(rows))), return_oracle_usage=True)
            shares.append(np.mean(asked))
            past += np.mean([label != row["Y"] for label, row in zip(given, rows, strict=True)]) > error
        print(f"BARGAIN at {error:.0%}: {np.mean(shares):.1%} judged; {past} of {BARGAIN_RUNS} runs past the bound")


def asreview(file, seeds):
    """Its default model, from one row of each kind, stopped when buscarpy's p-value falls under 5%."""
    import pandas as pd
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config
    from buscarpy import calculate_h0

    table, cycle = pd.read_csv(file), ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features, truth, stops = cycle.transform(table), table["label_included"].to_numpy(), {0.9: [], 0.95: []}
    for seed in range(seeds):
        read = [np.random.default_rng(seed).choice(np.flatnonzero(truth == label)) for label in (1, 0)]
        while len(stops[0.95]) == seed:
            cycle.fit(features[read], truth[read])
            unread = np.setdiff1d(np.arange(len(truth)), read)
            read += unread[cycle.rank(features[unread])[:SCREENING_BATCH]].tolist()
            for recall, found in stops.items():
                if len(found) == seed and (
                    len(read) == len(truth) or calculate_h0(truth[read], len(truth), recall) < 0.05
                ):
                    found.append(len(read) / len(truth))
    for recall, found in stops.items():
        print(
            f"ASReview with buscarpy at {recall:.0%} recall: {np.mean(found):.1%} read "
            f"({min(found):.1%}-{max(found):.1%})"
        )
