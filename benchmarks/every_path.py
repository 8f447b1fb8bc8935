"""CPU time and peak memory of every command, Python function and tab, beside each one's floor.

DATA has banking77/train.csv and cloze/peelle.csv. Each job runs once in a process of its own, on one thread, with an
empty cache. This process stays small, because a child's peak memory starts from its parent's.
"""

import argparse
import csv
import grp
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.bare_app import BARE_APP
from tests.support.terminal import CP_TUI, Terminal

ROOT = Path(__file__).parent.parent


class Size(NamedTuple):
    blanks: int  # that real models read
    judged: int  # simulated items, each with one simulated judgment
    rows: int


SIZES = {"small": Size(blanks=20, judged=100, rows=300), "large": Size(blanks=500, judged=20_000, rows=5_000)}


class Job(NamedTuple):
    name: str
    command: list[str]
    floor: list[str]
    shows: tuple[str, ...] = ()  # In a terminal: a text to wait for, then keys, and so on.
    floor_shows: tuple[str, ...] = ()


def _floor(call):
    return [sys.executable, str(ROOT / "benchmarks" / "floors.py"), *call.split()]


def command(line, floor, name=""):
    return Job(name or re.sub(r" --study \S+", "", line), [*CP_TUI, *shlex.split(line)], _floor(floor))


def python(name, code, floor):
    return Job(f"cp_tui.{name}", [sys.executable, "-c", f"import cp_tui, csv, numpy as np; {code}"], _floor(floor))


def app(name, line, *shows):
    return Job(name, [*CP_TUI, *shlex.split(line)], [sys.executable, "-c", BARE_APP], shows, ("press 0.", "\x11"))


def of_the_host():
    yield command("--help", "nothing")
    yield command("doctor", "import_torch")
    yield command("bundle bundle.tar", "pack_bert")
    yield command("bundle bundle.tar --install --user", "pack_bert")
    yield command("train bilstm --quick", "import_torch")


def with_models(size):
    texts = "[row['text'] for row in csv.DictReader(open('blanks.csv'))]"
    yield command("fill --from blanks.csv --top 10", "fill_masks blanks.csv")
    yield python("fill", f"cp_tui.fill({texts})", "fill_masks blanks.csv")
    yield command(f"prepare --items {size.blanks} --study brown.db", "fill_masks blanks.csv", "prepare")
    yield command("import cloze.csv --study cloze.db", "fill_masks blanks.csv")
    yield command("norms norms.csv --study cloze.db", "fill_masks blanks.csv")


def of_a_round(size):
    for line in ("status", "annotators", "calibrations", "configure", "export out.csv", "retire --flagged"):
        yield command(f"{line} --study round.db", "read_judgments round.db")
    yield python("read_judgments", "cp_tui.read_judgments('round.db')", "read_judgments round.db")
    for line in ("compare-models", "compare-models --html out.html", "recalibrate"):
        yield command(f"{line} --study round.db", "take_a_quantile round.db")
    table = f"np.random.default_rng(0).dirichlet(np.ones(100), {size.judged})"
    calibrate = f"table = {table}; cp_tui.calibrate(table, np.zeros(len(table), int)).sets(table)"
    yield python("calibrate", calibrate, f"sets_from_probabilities {size.judged}")
    yield app("Annotate tab", "annotate --study round.db --annotator simulated", "Which fit the blank", "q")
    yield app("Results tab", "compare-models --browse --study round.db", "Covered %", "q")
    yield app("People tab", "status --watch --study round.db", "working now", "q")
    yield app("People, then Models tab", "status --watch --study round.db", "working now", "\t", "Models run on", "q")
    yield app("review", "review --all --study round.db", "Review", "q")
    yield command("export out.jsonl --study round.db", "dump_study round.db")
    yield command("import out.jsonl --study merged.db", "load_study round.db")
    yield command("backup copy.db --study round.db", "copy_study round.db")
    yield command("restore copy.db --study round.db", "copy_study round.db")
    yield command(f"share --group {grp.getgrgid(os.getgid()).gr_name} --study round.db", "nothing", "share")


def of_a_labelling(size):
    study, texts = "--study rows.db", "[row['text'] for row in csv.DictReader(open('rows.csv'))]"
    yield command(f"label rows.csv --labels labels.txt --error 5% --seed 0 {study}", "encode rows.csv", "label")
    yield python("label", f"cp_tui.label({texts}, 'labels.txt', study='python.db')", "encode rows.csv")
    yield command(f"export early.csv --labelled {study}", "read_judgments rows.db", "export --labelled, at the start")
    yield command(f"simulate rows.csv {study}", "fit_a_classifier rows.csv")
    yield command(f"export labelled.csv --labelled {study}", "read_judgments rows.db", "export --labelled, certified")
    yield command(f"labels {study}", "read_judgments rows.db")
    yield command(f"status {study}", "read_judgments rows.db", "status, of a labelling")
    yield command(f"compare-models {study}", "read_judgments rows.db", "compare-models, of a labelling")
    yield command(f"export model --model {study}", "encode blanks.csv", "export --model")
    yield python("status", "cp_tui.status('rows.db')", "read_judgments rows.db")
    yield python("labelled", "cp_tui.labelled('rows.db')", "read_judgments rows.db")
    yield python("predict", f"cp_tui.predict({texts}, study='rows.db')", "encode rows.csv")


def _write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_inputs(data, folder, size):
    with (data / "banking77" / "train.csv").open(newline="") as file:
        rows = random.Random(0).sample(list(csv.reader(file))[1:], size.rows)
    _write(folder / "rows.csv", ["text", "label"], rows)
    (folder / "labels.txt").write_text("".join(f"{label}\n" for label in sorted({label for _, label in rows})))
    with (data / "cloze" / "peelle.csv").open(newline="") as file:
        answers = [(re.sub("_+", "___", text), *rest) for text, *rest in list(csv.reader(file))[1:]]
    blanks = list(dict.fromkeys(text for text, *_ in answers))[-size.blanks :]
    _write(folder / "blanks.csv", ["text"], [[text] for text in blanks])
    _write(folder / "cloze.csv", ["text", "answer", "weight"], [row for row in answers if row[0] in set(blanks)])
    make_a_round = f"""
from cp_tui.study.storage.file import Study
from pathlib import Path
from tests.support.simulated import judge, make_study
with Study.open(make_study(Path("round.db"), {size.judged + 10}, labels=500)) as study:
    judge(study, "simulated", {size.judged})
"""
    subprocess.run([sys.executable, "-c", make_a_round], check=True)


def _usage_at_the_end(pid, what):
    _, status, usage = os.wait4(pid, 0)
    if status:
        raise SystemExit(f"{what} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def measure(line, shows):
    """Seconds of CPU time and megabytes, with those of the processes that it starts."""
    if not shows:
        with tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
            try:
                return _usage_at_the_end(process.pid, shlex.join(line))
            except SystemExit:
                errors.seek(0)
                print(errors.read(), file=sys.stderr)
                raise
    with Terminal(line) as terminal:
        for text, keys in zip(shows[::2], shows[1::2], strict=True):
            terminal.wait_for(text, timeout=120)
            terminal.send(keys)
        terminal.settle(1)
        return _usage_at_the_end(terminal.process.pid, shlex.join(line))


def run(jobs, size_name):
    floors = {}
    for job in jobs:
        shutil.rmtree("cache", ignore_errors=True)  # The floors have none.
        seconds, memory = measure(job.command, job.shows)
        if tuple(job.floor) not in floors:
            floors[tuple(job.floor)] = measure(job.floor, job.floor_shows)
        least_seconds, least_memory = floors[tuple(job.floor)]
        floor = "a bare app" if job.shows else job.floor[2]
        print(
            f"{job.name:34} {size_name:6} {seconds:7.2f} s {memory:5} MB   floor {least_seconds:6.2f} s "
            f"{least_memory:5} MB {seconds / least_seconds:6.1f}x   {floor}",
            flush=True,
        )


PARTS = {"models": with_models, "round": of_a_round, "labelling": of_a_labelling}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "host"], default=[*PARTS, "host"])
    parser.add_argument("--sizes", nargs="+", choices=list(SIZES), default=list(SIZES))
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", PYTHONPATH=str(ROOT))
    install = "from cp_tui.corpora import brown; print(brown.install().parent)"
    corpus = subprocess.run([sys.executable, "-c", install], check=True, stdout=subprocess.PIPE, text=True).stdout
    for name in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ.update(CP_TUI_HOME=folder, CP_TUI_SITE=f"{folder}/site")
            Path("corpus").symlink_to(corpus.splitlines()[-1])
            write_inputs(options.data, Path(folder), SIZES[name])
            for part, jobs in PARTS.items():
                if part in options.parts:
                    run(jobs(SIZES[name]), name)
            if "host" in options.parts and name == options.sizes[0]:
                run(of_the_host(), "")


if __name__ == "__main__":
    main()
