"""CPU time on one core for a newcomer's way through a round, and for `fill --json`, with the BiLSTM and BERT."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil

from cp_tui.corpora import BROWN, brown_sources
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.encoders import fetching
from cp_tui.sets.fill import filling, printing
from cp_tui.tasks.scopes import is_judgeable
from cp_tui.text.query import Query
from tests.support.terminal import Terminal

CP_TUI = [sys.executable, "-P", "-m", "cp_tui"]
RUNS, BLANKS = 3, 128
# Of 73 simulated judgments, a tenth find that no candidate fits, and a tenth add a rare word.
JUDGING = """
import sys
from pathlib import Path
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge, tick_some

def answer(draft, generator):
    chance = generator.random()
    if chance < 0.1:
        return "none"
    tick_some(draft, generator)
    if chance < 0.2:
        draft.typed = ["umbrella"]

with Study.open(Path(sys.argv[1])) as study:
    judge(study, "simulated", 73, answer=answer)
"""


def environment(checkout, home):
    return {"PYTHONPATH": str(checkout), "CP_TUI_HOME": str(home), "CP_TUI_SITE": str(home / "none")}


def cpu_so_far(pid):
    """That of a process and all its helpers, whether or not they have ended."""
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))


def first_run(checkout, home, brown, finish):
    """From an empty home, with the corpus and BERT downloaded. The corpus is where NLTK would have put it."""
    with Terminal([*CP_TUI, "annotate"], env=environment(checkout, home) | {"NLTK_DATA": str(brown)}) as terminal:
        terminal.wait_for("What to judge", timeout=900)
        times = {"the welcome page": cpu_so_far(terminal.process.pid)}
        terminal.send("\r")
        terminal.wait_for(" 1 of 400", timeout=900)
        times["the first item"] = cpu_so_far(terminal.process.pid)
        if finish:
            terminal.settle(1)
            terminal.send("q")
            terminal.wait_for_exit(timeout=1800)
    return times


def cpu_of(command, env):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def reports(checkout, home):
    """Each runs on its own copy of the study, since it stores the figures that it has found."""
    times = {}
    for command in ("compare-models", "recalibrate"):
        with tempfile.TemporaryDirectory() as folder:
            study = shutil.copy(home / "study.db", folder)
            times[command] = cpu_of([*CP_TUI, command, "--study", study], environment(checkout, home))
    return times


def a_round(checkouts, folder):
    brown = folder / "nltk_data" / "corpora" / "brown"
    brown.mkdir(parents=True)
    for name, content in brown_sources.obtain().items():
        (brown / name).write_bytes(content)
    runs = [[] for _ in checkouts]
    for run in range(RUNS):  # The checkouts take turns, so that a slow spell of the machine falls on all alike.
        for number, checkout in enumerate(checkouts):
            times = first_run(checkout, folder / f"home-{number}-{run}", folder / "nltk_data", finish=not run)
            home = folder / f"home-{number}-0"
            if not run:
                cpu_of([sys.executable, "-P", "-c", JUDGING, home / "study.db"], environment(checkout, home))
                cached = sum(file.stat().st_size for file in (home / "cache").iterdir())
                print(
                    f"{checkout}: study {(home / 'study.db').stat().st_size / 1e6:.1f} MB, cache {cached / 1e6:.0f} MB"
                )
            runs[number].append(times | reports(checkout, home))
    for name in runs[0][0]:
        own, *others = (median(times[name] for times in each) for each in runs)
        print(f"{name}: {own:.2f} s", *(f"against {other:.2f} s ({own / other:.2f}x)" for other in others), flush=True)


def fill(folder):
    """Writing is all that is not predicting, so it includes making the sets."""
    ended = (each.tokens for each in BROWN.splits().test if is_judgeable(each) and each.tokens[-1] == ".")
    texts = [Query.from_tokens(tokens, [len(tokens) - 2], hide=True).text for tokens in islice(ended, 2 * BLANKS + 1)]
    os.environ["CP_TUI_HOME"] = str(folder / "fill")
    predicting = []

    def timed(*arguments):
        started = time.process_time()
        found = list(distributions(*arguments))
        predicting.append(time.process_time() - started)
        return iter(found)

    for top, chosen in ((None, texts[1 : BLANKS + 1]), (10, texts[BLANKS + 1 :])):
        filler = filling.filler(filling.FillRequest(top=top))
        next(filler.of_text(texts[0])).whole()  # This loads the models.
        predicting.clear()
        with patch.object(filling, "distributions", timed), (folder / "out").open("w") as out, redirect_stdout(out):
            started = time.process_time()
            for result in filler.of_texts(chosen):
                printing.print_json(result)
            writing = time.process_time() - started - sum(predicting)
        print(
            f"fill --json, top {top or 'all'}, for each blank: predicting {sum(predicting) / BLANKS * 1000:.1f} ms, "
            f"writing {writing / BLANKS * 1000:.1f} ms, {(folder / 'out').stat().st_size / BLANKS / 1000:.0f} KB"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another checkout of cp-tui, to time in the same run")
    parser.add_argument("--only", choices=["round", "fill"])
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    fetching.locate(fetching.BERT)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "fill":
            a_round([Path(__file__).parents[1], *filter(None, [arguments.beside])], Path(folder))
        if arguments.only != "round":
            fill(Path(folder))


if __name__ == "__main__":
    main()
