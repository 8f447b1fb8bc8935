"""Recalibration on real people's answers, over many random splits.

FILE is the output.md of Peelle et al. (2020), or a table with the columns text, answer and weight.
"""

import argparse
import csv
import re
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

from cp_tui.corpora.drawing import Drawing
from cp_tui.guarantees import ACCEPTABLE, ANNOTATOR, CLEAN, RECALL
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core import corpus_scores
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training import recipes
from cp_tui.render.console import print_report
from cp_tui.seeding import uniform
from cp_tui.sets import scoring
from cp_tui.sets.evaluation import sources, study_cases
from cp_tui.sets.evaluation.criteria import set_figures
from cp_tui.sets.evaluation.evaluator import evaluate
from cp_tui.sets.own_items.answers import read_answers
from cp_tui.sets.own_items.item_maker import ItemMaker
from cp_tui.sets.preparing.importing import import_answers
from cp_tui.sets.training.adapter_report import adaptation_report
from cp_tui.sets.training.adapting import train_adapter
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import judgments
from cp_tui.study.rounds.sources import Source
from cp_tui.study.storage.file import opened_or_created
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import WORD

CROWD, PERSON = Source("own sentences", crowd=True), Source("own sentences")
ALONE = Drawing("sentence")
SEVENTY, EIGHTY, NINETY = (Fraction(tenths, 10) for tenths in (7, 8, 9))


def as_a_table(file, folder):
    """Peelle's list has a numbered sentence, and then a line such as "* hive (0.42)" for each answer."""
    if file.suffix != ".md":
        return file
    rows, text = [("text", "answer", "weight")], ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if sentence := re.fullmatch(r"\d+\. (.+)", line.strip()):
            text = sentence[1]
        elif (answer := re.fullmatch(r"\* (.+) \(([\d.]+)\)", line.strip())) and answer[1] != "No Response":
            rows.append((text, *answer.groups()))
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows(rows)
    return folder / "answers.csv"


def add_a_simulated_person(study, snapshot):
    """They see the ten rows, and tick those that someone in the crowd gave."""
    with study.writing():
        for item in snapshot.items:
            rows, given = item.candidates, snapshot.accepted(item)
            ticked, rejected = [row for row in rows if row in given], [row for row in rows if row not in given]
            outcome = "answered" if ticked else "none"
            judgments.append(
                study, Judgment(item.uid, "simulated", "mark", outcome, ticked, rejected, shown={"rows": rows})
            )


def each_split(cases, count):
    """Deal the items out afresh to calibration and test, and yield the calibration's and the test's."""
    for seed in range(count):
        for case in cases:
            case.item.role = "calibration" if uniform("split", seed, case.item.uid) < 0.5 else "test"
        yield study_cases.held_out(cases)


def summary(figures):
    finite = [found for found in figures if not found.everything]
    if not finite:
        return "everything"
    coverage, median, mean, empty, easy, hard = (
        np.array([getattr(found, name) for found in finite])
        for name in ("coverage", "median_size", "mean_size", "empty", "easy_coverage", "hard_coverage")
    )
    low, high = np.quantile(coverage, [0.05, 0.95])
    text = f"{coverage.mean():.1%} ({low:.1%} to {high:.1%}), easy/hard {easy.mean():.0%}/{hard.mean():.0%}, "
    text += f"median {np.median(median):,.0f}, mean {mean.mean():,.1f}, {1 - empty.mean():.0%} not empty"
    if lists := [found.top_k for found in finite if found.top_k and found.top_k.k is not None]:
        k, covered, easy, hard = np.mean([[t.k, t.coverage, t.easy_coverage, t.hard_coverage] for t in lists], axis=0)
        text += f"\n  top-k list:   {covered:.1%}, easy/hard {easy:.0%}/{hard:.0%}, mean k {k:,.1f}"
    return text if len(finite) == len(figures) else f"{text}, reached in {len(finite)} splits"


def measure(study, catalog, snapshot, source, guarantee, levels, splits, beside_brown=False):
    for model in snapshot.models:
        cases = study_cases.cases(sources.choose(snapshot, guarantee, source), model)
        excluding = guarantee.excluding
        brown = (
            [corpus_scores.obtain(in_context(catalog.find(model.name)), WORD, drawing=ALONE).pooled()]
            if beside_brown
            else []
        )
        fitted = [study_cases.calibrate(cases, excluding) for _ in each_split(cases, splits)]
        thresholds = {calibration.threshold(level) for calibration in fitted + brown for level in levels}
        scoring.measure_sizes(study, catalog, snapshot, model, ([case.item for case in cases], thresholds))
        after, before = [], []
        for tested, calibration in zip(each_split(cases, splits), fitted, strict=True):
            after.append(evaluate(tested, calibration, levels, study_cases.calibrate_lists(cases, excluding)))
            before += [evaluate(tested, shipped, levels) for shipped in brown]
        for level in levels:
            ceiling = np.mean([found.outcomes.reachable.mean() for found in after])
            print(f"{model.name}, {guarantee.name} on {source.name} at {float(level):.0%} (ceiling {ceiling:.1%})")
            if before:
                print(f"  Brown's:      {summary([set_figures(found, level) for found in before])}")
            print(f"  recalibrated: {summary([set_figures(found, level) for found in after])}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--adapter", action="store_true", help="train one on a third of the sentences")
    parser.add_argument("--models", default="bilstm,bert", help="the study's models, which an adapter is made from")
    arguments = parser.parse_args()
    catalog, splits = Catalog.from_environment(), arguments.splits
    print("Held-out coverage: mean (5th to 95th percentile of splits), then set size.")
    with tempfile.TemporaryDirectory() as folder, opened_or_created(Path(folder) / "cloze.db", 0) as study:
        read = read_answers(
            as_a_table(arguments.file, Path(folder)), ItemMaker(WORD, study.settings, ReadOptions()), unaided=True
        )
        import_answers(study, catalog, WORD, arguments.models.split(","), *read)
        if arguments.adapter:
            print_report(adaptation_report(train_adapter(study, catalog, WORD, recipes.load("adapter"))), False)
            snapshot = scoring.scored_snapshot(study, catalog, WORD)
            measure(study, catalog, snapshot, CROWD, ANNOTATOR, [EIGHTY], splits)
            return
        add_a_simulated_person(study, scoring.scored_snapshot(study, catalog, WORD, ["bert"]))
        snapshot = scoring.scored_snapshot(study, catalog, WORD, ["bert"])
        measure(study, catalog, snapshot, CROWD, ACCEPTABLE, [NINETY], splits, beside_brown=True)
        measure(study, catalog, snapshot, CROWD, ANNOTATOR, [SEVENTY, EIGHTY, NINETY], splits, beside_brown=True)
        for guarantee in (ACCEPTABLE, RECALL, CLEAN):
            measure(study, catalog, snapshot, PERSON, guarantee, [EIGHTY], splits)


if __name__ == "__main__":
    main()
