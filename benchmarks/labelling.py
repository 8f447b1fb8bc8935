"""The accuracy of xlmr, and the work that a certificate takes with a simulated checker who is always right.

python -m benchmarks.labelling UD_FOLDER [--development] [accuracy] [work] [brown]

The folder holds en_ewt-ud-*.conllu and *_pud-ud-test.conllu, from the UniversalDependencies repositories.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import corpus_studies as studies
from cp_tui.corpora.brown import BROWN
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.tasks import UPOS
from cp_tui.text import conllu

LANGUAGES = ("en", "de", "es", "fi", "hi", "zh", "ar")


def accuracy(options, folder):
    tagger = Catalog.from_environment().find("xlmr").predictor
    print("language, words, % right with no alignment, and as `label` tags them with no judgments")
    for language in LANGUAGES:
        file = studies.treebank(options.ud, language, folder, options.development)
        queries = [window for sentence in conllu.read(file) for window in sentence.query().in_windows()]
        plain = np.array(UPOS.labels.ids)[np.concatenate(tagger.predict(UPOS.head, queries)).argmax(axis=1)]
        studies.run("label", file, "--study", study := folder / f"{language}-untouched.db")
        truth, aligned = studies.tags(file), studies.exported_tags(study)
        print(
            f"{language}  {len(truth):6,}  {100 * np.mean(plain == truth):.1f}  {100 * np.mean(aligned == truth):.1f}"
        )


def _work(name, file, column, folder, seeds, *flags):
    rows = []
    for seed in range(seeds):
        studies.run("label", file, "--seed", seed, "--study", study := folder / f"{name}-{seed}.db", *flags)
        studies.run("simulate", file, "--study", study)
        state = studies.status(study)
        wrong = np.mean(studies.exported_tags(study, column) != studies.tags(file, column))
        learning = state["units"] - state["certificate"]["pool"]
        rows.append([100 * state["judged"] / state["units"], learning, state["certificate"]["sample"], 100 * wrong])
    (judged, learning, sample, wrong), low, high = np.mean(rows, axis=0), np.min(rows, axis=0), np.max(rows, axis=0)
    print(
        f"{name:9}{state['units']:8,} words: {judged:.1f}% judged ({low[0]:.1f}-{high[0]:.1f}), {learning:,.0f} to "
        f"learn from and {sample:,.0f} sampled; {wrong:.2f}% left wrong (at most {high[3]:.2f})",
        flush=True,
    )


def work(options, folder):
    for language in LANGUAGES:
        file = studies.treebank(options.ud, language, folder, options.development)
        _work(language, file, "UPOS", folder, options.seeds, "--error", "2%")


def brown(options, folder):
    splits = BROWN.splits()
    file = studies.brown(splits.development if options.development else splits.test, folder / "brown.conllu")
    for model in ("bilstm", "ensemble"):
        _work(model, file, "XPOS", folder, options.seeds, "--error", "0.5%", "--task", "pos-visible", "--models", model)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, work, brown)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ud", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--development", action="store_true", help="Use only the text that choices are made on.")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_intermixed_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options, Path(folder))
