"""Start-up, memory and key latency in a real pseudo-terminal, beside a bare Textual app."""

import sys
import tempfile
from itertools import count
from pathlib import Path
from statistics import median

import psutil

from benchmarks.bare_app import BARE_APP
from cp_tui.corpora import brown_sources
from cp_tui.predictors.encoders import fetching
from cp_tui.study.storage.backups import back_up
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge, make_study
from tests.support.terminal import CP_TUI, Terminal

STARTS, PRESSES = 9, 15
SIZES = ((80, 24), (160, 50))


def sit(command, size, first, showing, tick=""):
    """One sitting: seconds to the first screen, megabytes, and the seconds and bytes of each Enter."""
    with Terminal(command, *size) as terminal:
        start = terminal.time_until(showing(first))
        timed = []
        for number in range(first + 1, first + PRESSES + 1):
            terminal.send(tick)
            terminal.settle(0.08)
            timed.append(terminal.time_a_key("\r"))
            assert showing(number) in terminal.text
        latencies, sizes = zip(*timed, strict=True)
        return start, psutil.Process(terminal.process.pid).memory_info().rss / 2**20, median(latencies), max(sizes)


def bare(size):
    return sit([sys.executable, "-c", BARE_APP], size, 0, lambda number: f"press {number}.")


def annotating(path, name):
    def once(size):
        with Study.open(path) as study:
            done = study.value("SELECT count(*) FROM finished WHERE annotator = ?", name)
        command = [*CP_TUI, "annotate", "--study", path, "--annotator", name]
        return sit(command, size, done + 1, lambda number: f" {number:,} of ", tick="1")

    back_up(path, "auto")
    return once


def compare(contenders, starts=STARTS):
    """The first is the bare app. They take turns, so that a slow spell of the machine falls on all alike."""
    for size in SIZES:
        turns = [[once(size) for once in contenders.values()] for _ in range(starts)]
        results = [[median(column) for column in zip(*runs, strict=True)] for runs in zip(*turns, strict=True)]
        for name, (start, memory, latency, sent) in zip(contenders, results, strict=True):
            print(
                f"{size[0]}x{size[1]}, {name}: first screen {start:.2f} s ({start / results[0][0]:.2f}x), "
                f"{memory:.0f} MB, Enter {latency * 1000:.1f} ms ({latency / results[0][2]:.1f}x), "
                f"at most {sent:,} bytes",
                flush=True,
            )


def as_a_newcomer(path):
    """Someone new each time, who has the introduction to read first."""
    names = (f"newcomer-{number}" for number in count())

    def once():
        with Terminal([*CP_TUI, "annotate", "--study", path, "--annotator", next(names)]) as terminal:
            return terminal.time_until("What to judge")

    return once


def first_run(home):
    """From an empty home, with the corpus and BERT downloaded but not yet read."""
    fetching.locate(fetching.BERT)
    (home / "brown").mkdir()
    for name, content in brown_sources.obtain().items():
        (home / "brown" / name).write_bytes(content)
    with Terminal([*CP_TUI, "annotate"], env={"CP_TUI_HOME": str(home), "CP_TUI_SITE": str(home / "none")}) as terminal:
        terminal.wait_for("What to judge", timeout=900)
        terminal.send("\r")
        print(f"first run: {terminal.wait_for(' 1 of 400') - terminal.started_at:.0f} s to the first item", flush=True)
        terminal.settle(1)  # Keys are dropped just after an item has come unasked.
        terminal.send("q")
        terminal.wait_for_exit(timeout=900)
    print(f"the study takes {(home / 'study.db').stat().st_size / 400 / 1000:.1f} KB an item")
    return home / "study.db"


def main():
    with tempfile.TemporaryDirectory() as folder:
        prepared = first_run(Path(folder))
        large = make_study(Path(folder) / "large.db", 25_500, overlap=4, labels=500)
        with Study.open(prepared) as study:
            judge(study, "simulated-0", 1)
        with Study.open(large) as study:
            for number in range(4):
                judge(study, f"simulated-{number}", 25_000)
        compare(
            {
                "bare Textual app": bare,
                "400 Brown items": annotating(prepared, "simulated-0"),
                f"100,000 simulated judgments ({large.stat().st_size >> 20} MB)": annotating(large, "simulated-0"),
            }
        )
        newcomer = as_a_newcomer(large)
        print(f"a newcomer to the large study: first screen {median(newcomer() for _ in range(STARTS)):.2f} s")


if __name__ == "__main__":
    main()
