"""How often bounds fail and intervals hold after the things that labs really do to a labelling.

python -m benchmarks.histories DATA [model] [search] [label] [repeats] [again] [restore] [--runs 200] [--keep FOLDER]

DATA has the folders banking77, screening and votes, whose files docs/label/less-work.md names. Every run goes through
the commands from start to end, without fine-tuning. With --keep, an interrupted benchmark carries on.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.changing_minds import ten_labels
from benchmarks.corpus_studies import run, status
from benchmarks.people import records
from benchmarks.rows import read, written
from cp_tui.seeding import shuffled
from tests.support import tickets

EARLY_ANSWERS, ABSTRACTS, REVIEWS, RUNS_FOR_A_FIRST_STUDY = 250, 800, 600, 10
STOCK_REPLIES = {"Great food!": "positive", "Terrible food.": "negative", "No comment.": "unknown"}


def start(folder, rows, labels, *flags):
    (listed := folder / "labels.txt").write_text("\n".join(labels))
    file, study = written(rows, folder / "rows.csv"), folder / "study.db"
    run("label", file, "--labels", listed, "--no-tune", *flags, "--study", study)
    return file, study


def exported(study):
    run("export", "--labelled", out := study.with_suffix(".csv"), "--study", study)
    return np.array([row["label"] for row in records(out)])


def is_past_its_bound(study, truth):
    return bool(np.sum(exported(study) != truth) > status(study)["certificate"]["most_wrong"])


def labels_of(rows):
    """Identical rows have the first one's label, as they do in `simulate`."""
    firsts = dict(reversed([(" ".join(text.split()), label) for text, label in rows]))
    return np.array([firsts[" ".join(text.split())] for text, _ in rows])


def model(data, seed, folder):
    """Banking77's test file is certified at 10%, and then at 5% with the first study's model. No seed is given."""
    rows, labels = read(data / "banking77" / "test.csv"), data / "banking77" / "labels.txt"
    file, first = written(rows, folder / "test.csv"), folder.parent / f"first-{seed // RUNS_FOR_A_FIRST_STUDY}.db"
    if not first.exists():
        run("label", file, "--labels", labels, "--error", "10%", "--no-tune", "--study", first)
    run("simulate", file, "--study", first)
    run("label", file, "--models", first, "--error", "5%", "--no-tune", "--study", study := folder / "second.db")
    run("simulate", file, "--study", study)
    return {"runs past the bound": is_past_its_bound(study, labels_of(rows))}


def _answer_early(study, rows):
    """Two simulated checkers each answer the whole pilot."""
    run("simulate", written(rows, study.with_name("early.csv")), "--stop-after", 2 * EARLY_ANSWERS, "--study", study)


def search(data, seed, folder):
    """Random abstracts are answered without the label `include`. It is then added, and sought with a recall of 90%."""
    names, papers = {"0": "exclude", "1": "include"}, records(data / "screening" / "Nagtegaal_2019.csv")
    rows = [(f"{it['title']} {it['abstract']}".strip(), names[it["label_included"]]) for it in papers]
    rows = shuffled(rows, "papers")[:ABSTRACTS]
    file, study = start(folder, rows, ["exclude", "unsure"], "--pilot", EARLY_ANSWERS, "--seed", seed)
    _answer_early(study, [(text, "exclude") for text, _ in rows])
    run("labels", "--add", "include", "--study", study)
    run("label", file, "--find", "include", "--recall", "90%", "--study", study)
    run("simulate", file, "--study", study)
    wanted = labels_of(rows) == "include"
    recall = np.mean(exported(study)[wanted] == "include")
    return {"runs past the bound": bool(recall < status(study)["certificate"]["recall"] - 1e-9)}


def label(data, seed, folder):
    """Random questions are answered with one of ten labels missing, which is then added. The bound is 2%."""
    rows, (late, stand_in, *others) = ten_labels(data / "banking77", seed % 10)
    file, study = start(folder, rows, [stand_in, *others], "--pilot", EARLY_ANSWERS, "--seed", seed)
    _answer_early(study, [(text, stand_in if it == late else it) for text, it in rows])
    run("labels", "--add", late, "--study", study)
    run("simulate", file, "--study", study)
    return {"runs past the bound": is_past_its_bound(study, labels_of(rows))}


def _with_two_opinions(data, seed, folder, error, stock_rows=0):
    """Crowd workers' votes on reviews, in a new order for each run. Returns the study, its votes and the truth."""
    by_text = defaultdict(list)
    for row in records(data / "votes" / "cebab-food.csv"):
        by_text[row["text"]].append(row["label"])
    votes = {text: [it for _, it in shuffled(enumerate(by_text[text]), seed, text)] for text in [*by_text][-REVIEWS:]}
    texts = [*votes, *[*STOCK_REPLIES] * stock_rows]
    votes |= {text: [it] * 3 for text, it in STOCK_REPLIES.items()}
    table = [(text, f"worker {turn}", it) for text, given in votes.items() for turn, it in enumerate(given)]
    (known := folder / "votes.csv").write_text(tickets.table(table, ("text", "annotator", "label")), newline="")
    settled = {text: first if first == second else third for text, (first, second, third, *_) in votes.items()}
    labels, flags = sorted(set(STOCK_REPLIES.values())), ("--overlap", 2, "--seed", seed)
    _, study = start(folder, [(text, "") for text in texts], labels, "--error", error, *flags)
    run("simulate", known, "--study", study)
    return study, known, np.array([settled[text] for text in texts])


def _held(study, truth):
    given, found = exported(study), json.loads(run("compare-models", "--json", "--study", study))

    def holds(interval, value):
        return bool(interval[0] - 1e-9 <= value <= interval[1] + 1e-9)

    outcome = {"runs past the bound": is_past_its_bound(study, truth)}
    outcome["accuracy held"] = holds(found["accuracy_interval"], np.mean(given == truth))
    for each in found["labels"]:
        is_given, is_true = given == each["label"], truth == each["label"]
        real = {"share": is_true.mean(), "precision": is_true[is_given].mean(), "recall": is_given[is_true].mean()}
        outcome |= {f"{each['label']}: {it} held": holds(each[f"{it}_interval"], real[it]) for it in real}
    return outcome


def repeats(data, seed, folder):
    """Three stock replies make up three fifths of the rows. The bound is 4%, which is a tenth of the reviews."""
    study, _, truth = _with_two_opinions(data, seed, folder, "4%", REVIEWS // 2)
    return _held(study, truth)


def again(data, seed, folder):
    """The reviews are certified at 10%, and then once more with --again."""
    study, known, truth = _with_two_opinions(data, seed, folder, "10%")
    run("label", folder / "rows.csv", "--again", "--study", study)
    run("simulate", known, "--study", study)
    return _held(study, truth)


def restore(data, seed, folder):
    """Two attempts at 2%, and then a restore of the first. A lead could keep either."""
    rows, labels = ten_labels(data / "banking77", seed % 10)
    file, study = start(folder, rows, labels, "--seed", seed)
    run("simulate", file, "--study", study)
    run("backup", first := folder / "first.db", "--study", study)
    run("label", file, "--again", "--study", study)
    run("simulate", file, "--study", study)
    second_fails, attempts = is_past_its_bound(study, labels_of(rows)), status(study)["certificate"]["attempts"]
    run("restore", first, "--study", study)
    first_fails = is_past_its_bound(study, labels_of(rows))
    return {
        "runs past the bound": first_fails,
        "runs with either attempt past it": first_fails or second_fails,
        "runs that still count every attempt": status(study)["certificate"]["attempts"] == attempts,
    }


def measure(history, options, kept):
    log = kept / f"{history.__name__}.jsonl"
    log.touch()
    for seed in range(len(log.read_text().splitlines()), options.runs):
        shutil.rmtree(folder := kept / history.__name__, ignore_errors=True)
        folder.mkdir()
        outcome = history(options.data, seed, folder)
        with log.open("a") as lines:
            print(json.dumps(outcome), file=lines)
    outcomes = [json.loads(line) for line in log.read_text().splitlines()]
    print(history.__doc__)
    for name in outcomes[0]:
        count = sum(each[name] for each in outcomes)
        low, high = binomtest(count, len(outcomes)).proportion_ci()
        print(f"  {name}: {count} of {len(outcomes)} ({low:.1%} to {high:.1%})", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (model, search, label, repeats, again, restore)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        (kept := given.keep or Path(scratch)).mkdir(exist_ok=True)
        for name in given.parts:
            measure(parts[name], given, kept)
