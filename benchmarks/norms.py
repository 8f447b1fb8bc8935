"""`norms` on Peelle et al.'s answers, checked against a direct computation. FILE is as for benchmarks.cloze."""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from scipy.stats import entropy

from benchmarks.cloze import as_a_table
from tests.support.terminal import CP_TUI


def rows(file):
    return list(csv.DictReader(file.open(encoding="utf-8-sig")))


def letters(text):
    return "".join(filter(str.isalpha, text.replace("[BLANK]", "")))


def direct(table):
    """Each sentence's shares, where every answer is plain words, so that there is nothing to clean."""
    weights = defaultdict(Counter)
    for row in rows(table):
        weights[letters(row["text"])][" ".join(row["answer"].lower().split())] += float(row["weight"])
    return {
        text: {answer: weight / own.total() for answer, weight in own.items()}
        for text, own in weights.items()
        if all(answer.replace(" ", "").isalpha() and answer not in ("idk", "no answer") for answer in own)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        table, out, study = (
            as_a_table(parser.parse_args().file, Path(folder)),
            Path(folder) / "norms.csv",
            f"{folder}/s.db",
        )
        for command in (["import", table, "--models", "bilstm"], ["norms", out, "--models", "bert,gpt2,bilstm"]):
            subprocess.run([*CP_TUI, *command, "--study", study], check=True)
        shares = direct(table)
        pairs = [(row, own) for row in rows(out) if (own := shares.get(letters(row["text"])))]
    assert len(pairs) == sum(map(len, shares.values()))
    cloze = max(abs(float(row["cloze"]) - own[row["answer"]]) for row, own in pairs)
    bits = max(abs(float(row["entropy"]) - entropy(list(own.values()), base=2)) for row, own in pairs)
    print(f"On {len(shares):,} sentences, the largest differences: {cloze:.1e} in cloze, {bits:.1e} in entropy")
