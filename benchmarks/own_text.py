"""Coverage of `fill`'s sets on a table's texts, under Brown's calibration and after the commands that `fill` advises.

The even rows calibrate. One random word is hidden in each of some sentences of the odd rows.
"""

import argparse
import csv
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import cp_tui
from cp_tui.conformal.intervals import share_interval
from cp_tui.seeding import shuffled
from cp_tui.tasks import WORD
from cp_tui.text.query import Query
from cp_tui.text.splitting import sentence_bounds


def blanks_in(texts, count):
    """Returns sentences with a blank, each with its hidden word and its place."""
    found = []
    for whole in map(Query.from_text, texts):
        for first, end in sentence_bounds(whole):
            sentence = whole.excerpt(first, end)
            drawn = WORD.scope.draw(sentence.tokens, 1, sentence.text)
            if drawn and not sentence.asked and len(sentence.text) < 2_000:
                hidden = sentence.asking(drawn).hiding()
                found.append((hidden.text, WORD.labels.read(sentence.tokens[drawn[0]]), WORD.scope.places(hidden)[0]))
    return [found[number] for number in shuffled(range(len(found)), "own text")[:count]]


def measure(title, blanks, model, study=None):
    rows = defaultdict(list)
    for start in range(0, len(blanks), 100):  # Sets are large, so only some are held at a time.
        some = blanks[start : start + 100]
        results = cp_tui.fill([text for text, _, _ in some], models=model, study=study)
        for (_, word, place), result in zip(some, results, strict=True):
            found = result["blanks"][0]["sets"][model]
            covered = found["size"] is None or word in {member["label"] for member in found["labels"]}
            for name in ("all", place):
                rows[name].append((covered, np.inf if found["size"] is None else found["size"]))
    for name in sorted(rows):
        covered, sizes = np.array(rows[name]).T
        low, high = share_interval(covered, np.arange(len(covered)))
        print(
            f"{title}, {name}: n {len(covered):,}, {covered.mean():.1%} ({low:.1%} to {high:.1%}), "
            f"median size {np.median(sizes):,.0f}, {np.isinf(sizes).mean():.0%} are everything",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--column", default="abstract")
    parser.add_argument("--model", default="bilstm")
    parser.add_argument("--items", type=int, default=2_000)
    arguments = parser.parse_args()
    with arguments.table.open(encoding="utf-8", newline="") as content:
        texts = list(dict.fromkeys(filter(None, (row[arguments.column].strip() for row in csv.DictReader(content)))))
    blanks = blanks_in(texts[1::2], arguments.items)
    measure("Sized on Brown", blanks, arguments.model)
    (first,) = cp_tui.fill(blanks[0][0], models=arguments.model)
    (commands,) = re.findall("`(.*)`", first["calibrations"][arguments.model]["advice"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "own.txt").write_text("\n\n".join(texts[::2]), encoding="utf-8")
        for command in commands.replace("FILE", "own.txt").split(" && "):
            print(command, flush=True)
            words = [sys.executable, "-m", "cp_tui", *shlex.split(command)[1:]]
            subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        measure("Sized on the table's text", blanks, arguments.model, Path(folder, "mine.db"))


if __name__ == "__main__":
    main()
