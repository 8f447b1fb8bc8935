"""What it costs to change the labels part of the way through, how well doubt finds slips, and how quick a search is.

python -m benchmarks.changing_minds BANKING77_FOLDER [labels] [slips] [search] [--seeds 5]
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import corpus_studies as studies
from benchmarks.rows import read, written, wrong_in_export
from cp_tui.annotation.answers import OneLabel
from cp_tui.annotation.opinions import LEARNING
from cp_tui.formats.table import TableRow
from cp_tui.labelling.planning.planner import Planner
from cp_tui.seeding import shuffled
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment, item_of
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Block
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from tests.support.driving import Driven

ROWS, LABELS, BEFORE_THE_CHANGE, LARGE = 1_200, 10, 80, 100_000


def start(folder, name, rows, labels, *flags):
    (listed := folder / "labels.txt").write_text("\n".join(labels))
    file, study = written(rows, folder / "rows.csv"), folder / f"{name}.db"
    studies.run("label", file, "--labels", listed, "--error", "5%", "--no-tune", *flags, "--study", study)
    return study


def simulate(study, rows, *flags):
    studies.run("simulate", written(rows, study.with_suffix(".known.csv")), *flags, "--study", study)
    return studies.status(study)["opinions"]


def ten_labels(data, seed):
    rows = read(data / "train.csv")
    names = shuffled((name for name, count in Counter(label for _, label in rows).items() if count >= 150), seed)[
        :LABELS
    ]
    return shuffled((tuple(row) for row in rows if row[1] in names), seed)[:ROWS], names


def labels(data, seeds, folder):
    """The first list lacks one label, and has two that will become one. Its rows are skipped, or put under another."""
    for how in ("skipped", "mislabelled"):
        ratios, wrong = [], []
        for seed in range(seeds):
            rows, (added, merged, kept, stand_in, *others) = ten_labels(data, seed)
            final = [(text, kept if label == merged else label) for text, label in rows]
            early = [
                (text, ("" if how == "skipped" else stand_in) if label == added else label) for text, label in rows
            ]
            known = simulate(
                start(folder, f"known-{how}-{seed}", final, [added, kept, stand_in, *others], "--seed", seed), final
            )
            study = start(folder, f"changed-{how}-{seed}", final, [merged, kept, stand_in, *others], "--seed", seed)
            simulate(study, early, "--stop-after", BEFORE_THE_CHANGE)
            studies.run("labels", "--add", added, "--merge", merged, kept, "--study", study)
            ratios.append(((changed := simulate(study, final)) / known, known, changed))
            wrong.append(wrong_in_export(study, final))
        ratio, known, changed = np.array(ratios).T
        print(
            f"The missing label's rows were {how}: {changed.mean():.0f} answers against {known.mean():.0f}, "
            f"{ratio.mean():.2f} times ({ratio.min():.2f}-{ratio.max():.2f}); at most {max(wrong):.1%} left wrong",
            flush=True,
        )


def slips(data, seeds, folder):
    found = np.zeros(3, dtype=int)
    for seed in range(seeds):
        rows, names = ten_labels(data, seed)
        simulate(path := start(folder, f"slips-{seed}", rows, names, "--seed", seed), rows, "--slips", "5%")
        with Study.open(path) as study:
            chances = Planner(study).held_out_chances(LabellingState(study))
        doubted = [
            (chance, label != rows[unit][1]) for unit, given in chances.items() for label, chance in given.items()
        ]
        listed = [is_a_slip for chance, is_a_slip in sorted(doubted)[:100] if chance < 0.5]
        found += (sum(is_a_slip for _, is_a_slip in doubted), sum(listed), sum(listed[:20]))
    print(f"Of {found[0]} slips, the doubted list had {found[1]}, and its first twenty rows {found[2]}.")


def search(data, _seeds, folder):
    rows, names = ten_labels(data, 0)
    for answered in (3_000, LARGE):
        with Study.open(start(folder, f"large-{answered}", rows[:20], names)) as study:
            _enlarge(study, rows, answered)
            app = Driven(study, CorpusScreen(CorpusSitting(study, corpus.require(study), "simulated")))
            times = []
            for key in ["/", *"card label:t", "<tab>"]:
                began = perf_counter()
                app.press(key)
                times.append(1_000 * (perf_counter() - began))
        print(
            f"{answered:,} of {LARGE:,} rows answered: opening took {times[0]:.0f} ms, and a key at most "
            f"{max(times[1:]):.0f} ms"
        )


def _enlarge(study, rows, answered):
    """Only the texts and the answers, since a search reads nothing else."""
    labelling, texts = corpus.require(study), [f"{rows[unit % ROWS][0]} {unit}" for unit in range(LARGE)]
    documents = [TableRow([text], "", [("text", text)]) for text in texts]
    with study.writing():
        for table in ("blocks", "labelling"):
            study.db.execute(f"DELETE FROM {table}")
        corpus.add(
            study,
            replace(labelling, units=LARGE),
            ((Block.of(at, documents[at : at + 250]), b"") for at in range(0, LARGE, 250)),
        )
        for unit in shuffled(range(20, LARGE), 0)[:answered]:
            judgment = Judgment.of_answer(item_of(unit), "simulated", OneLabel(rows[unit % ROWS][1]), {}, False)
            stored.append(study, replace(judgment, stage=LEARNING))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (labels, slips, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_intermixed_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options.data, options.seeds, Path(scratch))
