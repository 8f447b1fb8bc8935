"""Whether this host's GPU gives the CPU's results, within its memory, and how fast. It needs no network."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks import prediction_speed
from cp_tui import CpTuiError, paths
from cp_tui.corpora import BROWN, brown, examples
from cp_tui.corpora.corpus import Splits
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.devices import describe_gpu
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.core.model_files import write_config
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import Encoder
from cp_tui.predictors.training import recipes
from cp_tui.predictors.words.fitting.fine_tuning import FineTuning, fine_tune
from cp_tui.tasks import POS, POS_VISIBLE, WORD
from tests.support import offline

TOLERANCE, MOST_BYTES, SPEED_GOAL = 2e-3, 6 * 10**9, 10


def bert_in(folder):
    """The shipped model's folder, or without BERT a copy of it over random weights."""
    shipped = paths.shipped("models") / "bert"
    if found := fetching.find_local(fetching.BERT):
        base = str(found)
    else:
        print("BERT is not here, so random weights of its size stand in.")
        base = offline.random_bert(folder / "random")
    copy = shutil.copytree(shipped, folder / "bert", ignore=shutil.ignore_patterns("calibration"))
    digest = pretrained.digests_of(
        pretrained.load_network(base, pretrained.MASKED), pretrained.load_tokenizer(base)
    ).of_both
    write_config(copy, Model("bert", copy, Catalog("cpu")).read_config(dict), {"base": base, "base_digest": digest})
    return base, copy


def largest_difference(folder, sentences, device):
    found = []
    for catalog in (Catalog("cpu"), Catalog(device)):
        with tempfile.TemporaryDirectory() as os.environ["CP_TUI_HOME"]:  # for an empty cache
            tables = [
                blank.scores
                for model in (catalog.find("bilstm"), Model("bert", folder, catalog))
                for task in (WORD, POS, POS_VISIBLE)
                for (blank,) in distributions(model, task, [e.query for e in examples.first(64, task, sentences)])
            ]
        found.append(np.concatenate(tables))
    return float(np.abs(found[0] - found[1])[found[0] < 20].max())


def training_bytes(base, sentences, catalog, folder):
    """The peak while fine-tuning on the longest sentences, which is the most that `train bert-gpu` takes."""
    longest = sorted(sentences, key=lambda sentence: -len(sentence.tokens))[: len(sentences) // 8]
    recipe = recipes.load("bert-gpu")
    run = recipes.Run(recipe, BROWN, Splits([], [], [], longest), catalog, folder, folder)
    settings = recipes.read_table(FineTuning, recipe.settings["fine_tune"] | {"epochs": 1})
    fine_tune(run, Encoder(base, catalog.device), settings)
    return torch.cuda.max_memory_allocated() if catalog.device.type == "cuda" else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cpu tries this script itself")
    parser.add_argument("--items", type=int, default=2_000)
    arguments = parser.parse_args()
    catalog = Catalog(arguments.device)
    try:
        print(f"{describe_gpu(catalog.device) or 'The CPU'}; torch {torch.__version__}", flush=True)
    except CpTuiError as error:
        sys.exit(str(error))
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "-m", "cuda", "tests/predictors"], check=False)
    sentences = BROWN.splits().development if brown.cached_file() else offline.sentences(arguments.items, 20_000)
    sentences = sentences[: arguments.items]
    with tempfile.TemporaryDirectory() as name:
        base, folder = bert_in(Path(name))
        memory = training_bytes(base, sentences, catalog, Path(name))
        difference = largest_difference(folder, sentences, arguments.device)
        queries = [example.query for example in examples.draw(WORD, sentences)]
        speed = prediction_speed.compare(base, queries, catalog.device, Model("bert", folder, catalog))
    checks = {
        "the CUDA tests": not tests.returncode,
        f"scores differ from the CPU's by {difference:.1e} (at most {TOLERANCE})": difference <= TOLERANCE,
        f"training takes {memory / 10**9:.1f} GB (at most {MOST_BYTES / 10**9:.0f})": memory <= MOST_BYTES,
    }
    for check, passed in checks.items():
        print(f"{'ok' if passed else 'FAILED':<8}{check}")
    verdict = "ok" if speed >= SPEED_GOAL else "slow"
    print(f"{verdict:<8}whole words come {speed:.1f}x as fast as fill-mask's pieces (the goal is {SPEED_GOAL}x)")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
