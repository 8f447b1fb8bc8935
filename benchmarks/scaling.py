"""Sets beside MAPIE, and how recalibration, evaluation and filling grow with their input."""

import os
import subprocess
import tempfile
import timeit
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.peers import mapie
from cp_tui import calibrate
from cp_tui.corpora import brown
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge, make_study
from tests.support.terminal import CP_TUI


def beside_mapie(calibration=600, test=547, labels=21_745):
    generator = np.random.default_rng(0)
    table = generator.dirichlet(np.full(labels, 0.002), calibration + test).astype(np.float32)
    truth = np.array([generator.choice(labels, p=row / row.sum()) for row in table[:calibration].astype(float)])
    contenders = {
        "cp-tui": lambda: calibrate(table[:calibration], truth).sets(table[calibration:], 0.9),
        "MAPIE": lambda: mapie(table[:calibration], truth, 0.9).predict_set(table[calibration:])[1][:, :, 0],
    }
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = (min(timeit.repeat(work, number=1, repeat=7)) for work in contenders.values())
        same = np.mean(np.equal(*(work() for work in contenders.values())).all(axis=1))
    print(
        f"sets: {ours * 1000:.1f} ms, MAPIE {theirs * 1000:.0f} ms, {theirs / ours:.0f}x; {same:.1%} of sets identical"
    )


def run(label, *arguments):
    """Time a command with empty caches, and read its own peak memory."""
    corpus = brown.install()
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "corpus").symlink_to(corpus.parent)
        started = perf_counter()
        command = ["/usr/bin/env", f"CP_TUI_HOME={home}", *CP_TUI, *map(str, arguments), "--json"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    print(f"{label}: {perf_counter() - started:.1f} s, {usage.ru_maxrss // 1024} MB", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 300, 3_000):
            run(f"compare-models --items {count}", "compare-models", "--items", count, "--models", "bilstm")
        for count in (1, 300, 3_000):
            file = Path(folder) / "lines.txt"
            file.write_text("".join(f"I drank {number} cups of ___ today.\n" for number in range(count)))
            run(f"fill, {count} lines", "fill", "--from", file, "--models", "bilstm")
        for count in (1_000, 10_000):
            path = make_study(Path(folder) / f"{count}.db", count, labels=500)
            with Study.open(path) as study:
                judge(study, "simulated", count)
            run(f"recalibrate, {count} judged items", "recalibrate", "--study", path)
    beside_mapie()


if __name__ == "__main__":
    main()
