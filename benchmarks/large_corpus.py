"""Time, memory and the study's size for up to a million words of Brown with `bilstm`, and the screen beside a bare app.

The text is the one that `bilstm` was trained on, so the work done says nothing of accuracy.
"""

import os
import subprocess
import sys
import tempfile
from itertools import accumulate, takewhile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import corpus_studies as studies
from benchmarks.bare_app import BARE_APP
from benchmarks.screen_speed import STARTS, sit
from cp_tui.corpora.brown import BROWN
from cp_tui.study.judgments.stored import OwnAnswers
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.support.terminal import CP_TUI, Terminal

SIZES = (100_000, 1_000_000)


def timed(folder, *arguments):
    started = perf_counter()
    command = ["/usr/bin/env", f"CP_TUI_HOME={folder}", *CP_TUI, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return f"{arguments[0]} {perf_counter() - started:.0f} s and {usage.ru_maxrss / 1024:,.0f} MB"


def screen(path):
    """Keys alternate, so that none waits to be told from a held one."""
    with Study.open(path) as study:
        done = OwnAnswers(study, "simulated", None).item_count()
    command = [*CP_TUI, "annotate", "--study", path, "--annotator", "simulated"]
    return sit(command, done, lambda number: f"answered {number:,} ", keys="12")


def screen_beside_a_bare_app(path):
    copy = backups.back_up(path, destination=path.with_name(f"screen-{path.name}"))
    with Terminal([*CP_TUI, "annotate", "--study", copy, "--annotator", "simulated"]) as terminal:
        terminal.wait_for("What to judge")
        terminal.press("\r1", then="answered 1 ")
    turns = []
    for _ in range(STARTS):
        backups.back_up(copy, destination=(fresh := path.with_name("fresh.db")))
        backups.back_up(fresh, "auto")
        turns.append((sit([sys.executable, "-c", BARE_APP], 0, lambda number: f"press {number}."), screen(fresh)))
        for file in path.parent.glob("fresh.db*/*.db"):
            file.unlink()
        for file in (fresh, *path.parent.glob("fresh.db-*")):
            file.unlink()
    bare, own = ([median(column) for column in zip(*runs, strict=True)] for runs in zip(*turns, strict=True))
    return (
        f"first screen {own[0]:.2f} s ({own[0] / bare[0]:.2f}x), key {own[2] * 1000:.1f} ms ({own[2] / bare[2]:.1f}x)"
    )


def main():
    sentences = BROWN.sentences()
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder, totals = Path(name), accumulate(len(sentence.tokens) for sentence in sentences)
            file = studies.brown(sentences[: len(list(takewhile(size.__ge__, totals))) + 1], folder / "brown.conllu")
            study = ("--study", path := folder / "study.db")
            flags = ("--task", "pos-visible", "--models", "bilstm", "--error", "0.5%")
            print(f"{size:,} words: {timed(folder, 'label', file, *flags, *study)}", flush=True)
            print(f"  {screen_beside_a_bare_app(path)}", flush=True)
            for arguments in (("simulate", file), ("export", "--labelled", folder / "out.conllu")):
                print(f"  {timed(folder, *arguments, *study)}", flush=True)
            print(f"  {studies.status(path)['judged']:,} judged, and a study of {path.stat().st_size / 2**20:.0f} MB")


if __name__ == "__main__":
    main()
