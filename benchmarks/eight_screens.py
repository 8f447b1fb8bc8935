"""Eight real screens on a labelling with two opinions, killed at random: no opinion lost or doubled.

python -m benchmarks.eight_screens TABLE LABELS [--seconds 90]
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles

from benchmarks import corpus_studies as studies
from cp_tui.study.labelling import opinions, waiting
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.soundness import verify
from tests.support.terminal import CP_TUI, Terminal

KILL_CHANCE, SECONDS_BETWEEN_KEYS = 0.02, 0.4


def answered(terminal):
    return (
        int(found[1].replace(",", "")) if (found := re.search(r"you have answered ([\d,]+)", terminal.text)) else None
    )


def annotate(study, name, until, kill_chance):
    """Returns the answers that the screen acknowledged, the kills, and each key's latency."""
    generator, acknowledged, kills, latencies = random.Random(name), 0, 0, []
    while time.monotonic() < until:
        with Terminal([*CP_TUI, "annotate", "--study", study, "--annotator", name]) as terminal:
            while time.monotonic() < until:
                time.sleep(SECONDS_BETWEEN_KEYS)
                terminal.settle(0.02)
                if "enter start" in terminal.text:
                    terminal.send("\r")
                elif "Which label" in terminal.text:
                    before, pressed = answered(terminal), time.perf_counter()
                    terminal.send("12"[before % 2])
                    if generator.random() < kill_chance:
                        time.sleep(generator.uniform(0, 0.01))
                        terminal.process.kill()
                        kills += 1
                        break
                    while answered(terminal) == before and time.perf_counter() < pressed + 5:
                        terminal.read(0.05)
                    if answered(terminal) == before + 1:
                        acknowledged = before + 1
                        latencies.append(terminal.arrived_at - pressed)
    return acknowledged, kills, latencies


def run(study, names, seconds, kill_chance):
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(len(names)) as pool:
        results = list(pool.map(lambda name: annotate(study, name, until, kill_chance), names))
    with Study.open(study) as opened:
        given = list(opinions.history(opened))
        queue_holds, stage = waiting.progress(opened) == LabellingState(opened).progress, waiting.progress(opened).stage
    verify(study, thorough=True)
    stored, on_unit = (
        Counter(each.annotator for each in given),
        Counter(each.unit for each in given if each.stage != "pilot"),
    )
    latencies = quantiles((1_000 * each for _, _, own in results for each in own), n=100)
    print(
        f"{len(names)} screens, up to {stage}: {len(given):,} opinions and "
        f"{sum(kills for _, kills, _ in results)} kills; "
        f"{sum(max(0, count - stored[name]) for name, (count, _, _) in zip(names, results, strict=True))} lost, "
        f"{len(given) - len({(each.unit, each.annotator) for each in given})} doubled, "
        f"{sum(count > 3 for count in on_unit.values())} units with over three; the queue holds: {queue_holds}; "
        f"a key took {latencies[49]:.0f} ms (median) and {latencies[94]:.0f} ms (95th percentile)",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--seconds", type=int, default=90)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--labels", options.labels, "--error", "20%", "--overlap", 2, "--pilot", 10)
        studies.run("label", options.table, *flags, "--study", path := Path(folder) / "crowd.db")
        run(path, ["alone"], 10, 0)
        run(path, [f"simulated-{number}" for number in range(8)], options.seconds, KILL_CHANCE)
