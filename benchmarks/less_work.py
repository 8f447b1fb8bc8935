"""The share of rows that people judge in five real jobs, how often the bound fails, and how often the intervals hold.

python -m benchmarks.less_work DATA [reviews] [stance] [screening] [several] [banking] [--seeds 5] [--peers]

DATA has the folders votes, predictions, screening, several and banking77, whose files docs/reference/results.md names.
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpus_studies as studies
from benchmarks import labelling_peers as peers
from benchmarks.people import records
from benchmarks.rows import written
from cp_tui.annotation.opinions import LEARNING
from cp_tui.labelling.scores.label_estimates import Estimator
from cp_tui.labelling.scores.unit_kinds import Judged, kinds
from cp_tui.labelling.simulation.known_answers import KnownAnswers
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import standing
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions, parse_columns
from tests.support import tickets
from tests.support.certifying import said_that

RUNS, CHOOSING_ROWS, SAMPLES_FOR_INTERVALS = 500, 500, 20


def _outcome(state, truth, sample, with_intervals):
    """The share judged, whether the bound failed, and whether each interval held, had this been the sample."""
    freeze, labelling = replace(state.freeze, sample=sample), state.labelling
    units, settled = freeze.suggestions.units, [said_that(each) for each in truth]
    now = standing(freeze, {units[place]: settled[units[place]] for place in sample})
    asked = {state.first_like(units[place]) for place in (*sample, *range(now.cut, len(units)))}
    unjudged = [place for place in range(now.cut) if state.first_like(units[place]) not in asked]
    wrong, held = [place for place in unjudged if freeze.is_an_error(place, truth[units[place]])], []
    if with_intervals:
        judged = Judged({unit: settled[unit] for unit in asked}, state.repeats, ())
        estimator = Estimator(kinds(freeze, now.cut, judged, freeze.suggestions.answer), corrected=True)
        exported = [*truth]
        for place in unjudged:
            exported[units[place]] = freeze.suggestions.answer(place)
        for label in labelling.label_ids:
            given, true = (np.array([label in it.labels for it in each]) for each in (exported, truth))
            real = (
                true.mean(),
                true[given].mean() if given.any() else None,
                given[true].mean() if true.any() else None,
            )
            ends = (interval for _, interval in estimator.of_label(label))
            held += [
                it[0] - 1e-9 <= value <= it[1] + 1e-9
                for value, it in zip(real, ends, strict=True)
                if it and value is not None
            ]
    return 1 - len(unjudged) / len(units), len(wrong) > freeze.most_wrong, held, len(asked) / len(units)


def measure(name, file, flags, known_columns, options, folder):
    """Each seed's freeze is finished with other samples too. Identical rows have the first one's label."""
    outcomes, learned = [], []
    for seed in range(options.seeds):
        studies.run(
            "label", file, *flags, *options.flags, "--seed", seed, "--study", path := folder / f"{name}-{seed}.db"
        )
        studies.run("simulate", file, "--columns", known_columns, "--study", path)
        with Study.open(path) as study:
            state, how = LabellingState(study), ReadOptions(parse_columns(known_columns))
            known = KnownAnswers(study, state.labelling, file, how, 0)
        truth = [known.opinion(state.first_like(unit), 0) for unit in range(state.labelling.units)]
        learned.append(sum(each.by.stage == LEARNING for each in state.distinct.values()))
        generator, size = np.random.default_rng(seed), len(state.freeze.sample)
        for run in range(-(-RUNS // options.seeds)):
            sample = sorted(generator.choice(state.freeze.pool, size, replace=False).tolist())
            outcomes.append(_outcome(state, truth, sample, run < SAMPLES_FOR_INTERVALS))
        print(f"Seed {seed}: {np.mean([it[0] for it in outcomes[-run - 1 :]]):.1%}", file=sys.stderr, flush=True)
    shares, past, held, answers = zip(*outcomes, strict=True)
    low, high = np.quantile(shares, (0.1, 0.9))
    print(
        f"{name}, {len(truth):,} rows: {np.mean(shares):.1%} judged ({low:.1%}-{high:.1%}) in "
        f"{np.mean(answers):.3f} answers "
        f"a row, {np.mean(learned):,.0f} to learn from; {sum(past[:RUNS])} of {RUNS} runs past the bound; "
        f"{np.mean(np.concatenate(held)):.1%} of the intervals held",
        flush=True,
    )


def _part(file, options, folder):
    if not options.development:
        return file
    if file.suffix == ".jsonl":
        (part := folder / file.name).write_text("".join(file.read_text().splitlines(keepends=True)[:CHOOSING_ROWS]))
    else:
        header, *rows = tickets.read(file)
        (part := folder / file.name).write_text(tickets.table(rows[:CHOOSING_ROWS], header), newline="")
    return part


def reviews(options, folder):
    votes = defaultdict(Counter)
    for row in records(options.data / "votes" / "cebab-food.csv"):
        votes[row["text"]][row["label"]] += 1
    file = written([(text, each.most_common(1)[0][0]) for text, each in votes.items()], folder / "majority.csv")
    (folder / "part").mkdir()
    if options.peers:
        peers.setfit(file, options.data / "votes" / "labels.txt", options.seeds, folder)
        return
    for error in ("5%", "10%"):
        flags = ("--labels", options.data / "votes" / "labels.txt", "--error", error)
        measure(f"Reviews at {error}", _part(file, options, folder / "part"), flags, "text=text", options, folder)


def stance(options, folder):
    (labels := folder / "labels.txt").write_text("agrees\nneutral\ndisagrees\n")
    file = _part(options.data / "predictions" / "stance.csv", options, folder)
    if options.peers:
        peers.bargain(file)
        return
    for error in ("5%", "10%"):
        flags = (
            "--labels",
            labels,
            "--check",
            "--columns",
            "label=Yhat (GPT4o),confidence=confidence",
            "--error",
            error,
        )
        measure(f"Stance at {error}", file, flags, "label=Y", options, folder)


def screening(options, folder):
    (labels := folder / "labels.txt").write_text("0\texclude\n1\tinclude\n")
    file = _part(options.data / "screening" / "Nagtegaal_2019.csv", options, folder)
    if options.peers:
        peers.asreview(file, options.seeds)
        return
    for recall in ("90%", "95%"):
        flags = ("--labels", labels, "--columns", "text=title+abstract", "--find", "1", "--recall", recall)
        measure(f"Screening at {recall}", file, flags, "text=title+abstract,label=label_included", options, folder)


def several(options, folder):
    file = _part(options.data / "several" / "nlupp-banking.jsonl", options, folder)
    flags = ("--labels", options.data / "several" / "labels.txt", "--several", "--error", "10%")
    measure("NLU++ at 10%", file, flags, "text=text", options, folder)


def banking(options, folder):
    names, data = ["train.csv"] * (not options.development) + ["test.csv"], options.data / "banking77"
    file = written([(row["text"], row["category"]) for name in names for row in records(data / name)], folder / "b.csv")
    measure("Banking77 at 5%", file, ("--labels", data / "labels.txt", "--error", "5%"), "text=text", options, folder)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reviews, stance, screening, several, banking)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--development", action="store_true", help="Use only the rows that choices are made on.")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument(
        "--peers", action="store_true", help="Run other tools on reviews, stance and screening instead."
    )
    parser.add_argument("--flags", type=str.split, default=[], help="More for `label`, as in --flags=--no-tune.")
    given = parser.parse_intermixed_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](given, Path(scratch))
