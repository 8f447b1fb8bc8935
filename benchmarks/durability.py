"""Many simulated annotators on one file, and kills at random moments: nothing lost, nothing doubled."""

import argparse
import json
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.soundness import verify
from cp_tui.tasks import WORD
from tests.support.terminal import CP_TUI, Terminal


def annotate_flat_out(path, name):
    """Judge until the queue ends, printing each acknowledged save and how long it took."""
    with Study.open(path) as study:
        sitting = RoundSitting(study, WORD, name)
        draft = sitting.next()
        while draft:
            draft.ticked = {random.choice(draft.card.item.candidates)}
            started = time.perf_counter()
            following = sitting.save(draft, draft.answer)
            print(draft.saved.uid, time.perf_counter() - started)
            draft = following


def crowd(folder, processes, judgments, overlap=4):
    """Two processes share each name, as one person with two terminals would."""
    from tests.support.simulated import judge, make_study

    path = make_study(folder / "crowd.db", judgments // overlap, overlap)
    with Study.open(path) as study:
        acknowledged = [judgment.uid for judgment in judge(study, "first", 40)]
    logs = [folder / f"{number}.log" for number in range(processes)]
    workers = []
    started = time.perf_counter()
    for number, log in enumerate(logs):
        with log.open("w") as output:
            command = [sys.executable, "-m", "benchmarks.durability", "--worker", path, f"simulated-{number // 2}"]
            workers.append(subprocess.Popen(command, stdout=output))
    chores = [["recalibrate", "--json"], ["backup"], ["recalibrate", "--json"], ["export", folder / "copy.jsonl"]]
    finished = []
    while len(finished) < len(chores) or any(worker.poll() is None for worker in workers):
        chore = chores[len(finished) % len(chores)]
        finished.append(subprocess.run([*CP_TUI, *chore, "--study", path], capture_output=True, check=False).returncode)
    seconds = time.perf_counter() - started
    saves = [line.split() for log in logs for line in log.read_text().splitlines()]
    acknowledged += [uid for uid, _ in saves]
    latencies = statistics.quantiles((float(taken) * 1000 for _, taken in saves), n=1000)
    with Study.open(path) as study:
        stored = study.db.execute("SELECT uid, item, annotator FROM judgments").fetchall()
    per_item = Counter(row["item"] for row in stored)
    return {
        "stored": len(stored),
        "lost": len(set(acknowledged) - {row["uid"] for row in stored}),
        "doubled": len(stored) - len({(row["item"], row["annotator"]) for row in stored}),
        "items_off_their_overlap": judgments // overlap - sum(count == overlap for count in per_item.values()),
        "errors": sum(map(bool, [*finished, *(worker.returncode for worker in workers)])),
        "commands_meanwhile": len(finished),
        "seconds": round(seconds),
        "save_ms": {
            "median": round(latencies[499], 1),
            "99%": round(latencies[989], 1),
            "99.9%": round(latencies[998], 1),
        },
        "slowest_save_ms": round(max(float(taken) for _, taken in saves) * 1000),
    }


def kills(folder, count):
    """Kill the real screen while keys pour in. Whatever it had moved past must be in the file."""
    from tests.support.simulated import judge, make_study

    generator = random.Random(0)
    path = make_study(folder / "kills.db", 60 * count + 100)
    with Study.open(path) as study:
        stored = len(judge(study, "simulated", 1))
    lost = 0
    for _ in range(count):
        with Terminal([*CP_TUI, "annotate", "--study", path, "--annotator", "simulated"]) as terminal:
            terminal.wait_for(f" {stored + 1:,} of ")
            deadline = time.monotonic() + generator.uniform(0.02, 0.3)
            for _ in range(50):
                terminal.send(f"{generator.randint(1, 9)}\r")
                terminal.read(generator.uniform(0, 0.01))
                if time.monotonic() > deadline:
                    break
            terminal.process.send_signal(signal.SIGKILL)
            terminal.process.wait()
            acknowledged = int(re.search(r"([\d,]+) of ", terminal.settle(0.01))[1].replace(",", "")) - 1
        verify(path)
        with Study.open(path) as study:
            stored = study.value("SELECT count(*) FROM judgments")
        lost += max(0, acknowledged - stored)
    return {"kills": count, "stored": stored, "lost": lost}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=32)
    parser.add_argument("--judgments", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        annotate_flat_out(Path(arguments.worker[0]), arguments.worker[1])
        return
    with tempfile.TemporaryDirectory() as folder:
        if arguments.judgments:
            print(json.dumps(crowd(Path(folder), arguments.processes, arguments.judgments)), flush=True)
        print(json.dumps(kills(Path(folder), arguments.kills)))


if __name__ == "__main__":
    main()
