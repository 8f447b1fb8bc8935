"""The CPU time of `label`, `simulate` and `export --labelled` on tables. Run it with OMP_NUM_THREADS=1.

python -m benchmarks.labelling_speed DATA [simulate] [export] [label] [--seeds 3]

DATA has the folders banking77, several and votes, whose files docs/reference/results.md names.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

from benchmarks import corpus_studies as studies
from benchmarks.people import records
from benchmarks.rows import read, written
from tests.support.terminal import CP_TUI

ROWS, SPLIT_LABELS, ANSWERS_BEFORE_EXPORT, EXPORTS = 800, 74, 230, 5


def timed(*arguments):
    """The command's CPU seconds, and its peak memory in GB."""
    process = subprocess.Popen([*CP_TUI, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 10**9


def many_labels(data, folder, seed=0):
    """Banking77 under 151 labels: 74 of its 77 are split in two, by the length of the question."""
    texts = defaultdict(list)
    for text, label in read(data / "banking77" / "train.csv"):
        texts[label].append(text)
    rows = []
    for number, (label, own) in enumerate(texts.items()):
        middle = median(map(len, own))
        for text in own:
            half = "_in_brief" if len(text) <= middle else "_at_length"
            rows.append((text, label + half if number < SPLIT_LABELS else label))
    (labels := folder / "151.txt").write_text("\n".join(dict.fromkeys(label for _, label in rows)))
    return written(random.Random(seed).sample(rows, ROWS), folder / "151.csv"), "--labels", labels, "--error", "5%"


def several_labels(data, folder, seed=0):
    lines = (data / "several" / "nlupp-banking.jsonl").read_text().splitlines(keepends=True)
    (file := folder / "several.jsonl").write_text("".join(random.Random(seed).sample(lines, ROWS)))
    return file, "--labels", data / "several" / "labels.txt", "--several", "--error", "10%"


def three_labels(data, folder, seed=0):
    first_votes = {row["text"]: row["label"] for row in reversed(records(data / "votes" / "cebab-food.csv"))}
    file = written(random.Random(seed).sample(list(first_votes.items()), ROWS), folder / "reviews.csv")
    return file, "--labels", data / "votes" / "labels.txt", "--error", "5%"


def simulate(options, folder):
    """Each seed has other rows."""
    for table in (many_labels, several_labels):
        seconds, statuses = [], []
        for seed in range(options.seeds):
            file, *flags = table(options.data, folder, seed)
            study = folder / f"{table.__name__}-{seed}.db"
            studies.run("label", file, *flags, *options.flags, "--seed", seed, "--study", study)
            seconds.append(timed("simulate", file, "--study", study)[0])
            statuses.append(studies.status(study))
        judged, tuned = ([each[key] for each in statuses] for key in ("judged", "tuned_on"))
        print(f"simulate, {table.__name__}: {mean(seconds):.1f} s; judged {judged}; tuned on {tuned}", flush=True)


def export(options, folder):
    for table in (many_labels, three_labels, several_labels):
        file, *flags = table(options.data, folder)
        study, times = folder / f"{table.__name__}.db", []
        studies.run("label", file, *flags, "--no-tune", "--seed", 0, "--study", study)
        for stop in (("--stop-after", ANSWERS_BEFORE_EXPORT), ()):
            studies.run("simulate", file, *stop, "--study", study)
            command = ("export", "--labelled", folder / f"{table.__name__}-out{file.suffix}", "--study", study)
            times.append(median(timed(*command)[0] for _ in range(EXPORTS)))
        early, late = times
        print(f"export, {table.__name__}: {early:.2f} s before the freeze, {late:.2f} s after: {early / late:.2f}x")


def label(options, folder):
    """Each size has an empty cache. A number makes every row distinct."""
    banking, times = options.data / "banking77", []
    for size in (10_000, 100_000):
        os.environ["CP_TUI_HOME"] = str(folder / str(size))
        texts = islice(cycle(text for text, _ in read(banking / "train.csv")), size)
        file = written([(f"{text} #{number}", "") for number, text in enumerate(texts)], folder / f"{size}.csv")
        seconds, memory = timed("label", file, "--labels", banking / "labels.txt", "--study", folder / f"{size}.db")
        times.append(seconds)
        print(f"label, {size:,} rows: {seconds:.0f} s ({seconds / times[0]:.1f}x) and {memory:.2f} GB", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulate, export, label)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--flags", type=str.split, default=[], help="More for `label`, as in --flags=--no-tune.")
    given = parser.parse_intermixed_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CP_TUI_HOME"] = scratch
            parts[name](given, Path(scratch))
