"""How often bounds fail and intervals hold after the things that labs really do to a labelling.

python -m benchmarks.histories DATA [model] [search] [label] [repeats] [again] [restore] [--runs 200] [--keep FOLDER]

DATA has the folders banking77, screening and votes, whose files docs/reference/results.md names. Runs go through the
commands, without fine-tuning, and ten runs share what was learned before the freeze. With --keep, an interrupted
benchmark carries on.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.changing_minds import ten_labels
from benchmarks.corpus_studies import run, status
from benchmarks.people import records
from benchmarks.rows import read, written
from cp_tui.labelling.planning.orders import draw_sample, sample_seed
from cp_tui.seeding import shuffled
from cp_tui.study.labelling import corpus, steps, waiting
from cp_tui.study.people.roster import unguarded
from cp_tui.study.storage import backups
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study
from tests.support import tickets

EARLY_ANSWERS, ABSTRACTS, REVIEWS, QUESTIONS, RUNS_TOGETHER = 250, 800, 600, 600, 10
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


def with_other_samples(study, known):
    """Finishes the study, and then again and again from its last freeze, each time with a new random value."""
    for number in range(RUNS_TOGETHER):
        if number:
            _draw_again(study)
        run("simulate", known, "--study", study)
        yield study


def _draw_again(path):
    with Study.open(path) as study, study.writing(), unguarded(study.db):
        labelling = replace(corpus.require(study), random_value=corpus.new_random_value())
        freeze, uid = steps.freeze(study, labelling), steps.freeze_uid(study)
        pool = np.array(freeze.suggestions.units[: freeze.pool])
        sample = draw_sample(sample_seed(labelling, 0), labelling.units, pool, len(freeze.sample))
        study.db.execute("UPDATE freezes SET sample = ? WHERE uid = ?", [to_json(sample.tolist()), uid])
        study.db.execute("DELETE FROM judgments WHERE created_at > ?", [freeze.created_at])
        study.db.execute("DELETE FROM cuts WHERE freeze = ?", [uid])
        waiting.start_afresh(study)


def model(data, _seed, folder):
    """Banking77's test file is certified at 10%, and then at 5% with the first study's model. No seed is given."""
    rows, labels = read(data / "banking77" / "test.csv"), data / "banking77" / "labels.txt"
    file, first = written(rows, folder / "test.csv"), folder / "first.db"
    run("label", file, "--labels", labels, "--error", "10%", "--no-tune", "--study", first)
    run("simulate", file, "--study", first)
    for number in range(RUNS_TOGETHER):
        run("label", file, "--models", first, "--error", "5%", "--no-tune", "--study", study := folder / f"{number}.db")
        run("simulate", file, "--study", study)
        yield {"runs past the bound": is_past_its_bound(study, labels_of(rows))}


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
    wanted = labels_of(rows) == "include"
    for _ in with_other_samples(study, file):
        recall = np.mean(exported(study)[wanted] == "include")
        yield {"runs past the bound": bool(recall < status(study)["certificate"]["recall"] - 1e-9)}


def label(data, seed, folder):
    """Random questions are answered with one of ten labels missing, which is then added. The bound is 2%."""
    rows, (late, stand_in, *others) = ten_labels(data / "banking77", seed)
    file, study = start(folder, rows, [stand_in, *others], "--pilot", EARLY_ANSWERS, "--seed", seed)
    _answer_early(study, [(text, stand_in if it == late else it) for text, it in rows])
    run("labels", "--add", late, "--study", study)
    for _ in with_other_samples(study, file):
        yield {"runs past the bound": is_past_its_bound(study, labels_of(rows))}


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
    study, known, truth = _with_two_opinions(data, seed, folder, "4%", REVIEWS // 2)
    for _ in with_other_samples(study, known):
        yield _held(study, truth)


def again(data, seed, folder):
    """The reviews are certified at 10%, and then once more with --again."""
    study, known, truth = _with_two_opinions(data, seed, folder, "10%")
    run("simulate", known, "--study", study)
    run("label", folder / "rows.csv", "--again", "--study", study)
    for _ in with_other_samples(study, known):
        yield _held(study, truth)


def restore(data, seed, folder):
    """Two attempts at 5% on questions under ten labels, and then a restore of the first. A lead could keep either."""
    rows, labels = ten_labels(data / "banking77", seed)
    truth = labels_of(rows := rows[:QUESTIONS])
    file, first = start(folder, rows, labels, "--error", "5%")
    for number, _ in enumerate(with_other_samples(first, file)):
        run("backup", study := folder / f"{number}.db", "--study", first)
        run("label", file, "--again", "--study", study)
        run("simulate", file, "--study", study)
        second_fails, attempts = is_past_its_bound(study, truth), status(study)["certificate"]["attempts"]
        run("restore", first, "--study", study)
        first_fails = is_past_its_bound(study, truth)
        yield {
            "runs past the bound": first_fails,
            "runs with either attempt past it": first_fails or second_fails,
            "runs that still count every attempt": status(study)["certificate"]["attempts"] == attempts,
        }
        # The next run stands for another lab, and its restore must not find this one's samples.
        shutil.rmtree(backups.folder(study))
        study.unlink()


def measure(history, options, kept):
    log = kept / f"{history.__name__}.jsonl"
    log.touch()
    for seed in range(len(log.read_text().splitlines()) // RUNS_TOGETHER, -(-options.runs // RUNS_TOGETHER)):
        with tempfile.TemporaryDirectory() as folder:
            lines = [json.dumps(outcome) + "\n" for outcome in history(options.data, seed, Path(folder))]
        with log.open("a") as out:
            out.writelines(lines)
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
