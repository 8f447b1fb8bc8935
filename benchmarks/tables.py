"""How quickly a table is read and reaches the screen, and in how much memory.

python -m benchmarks.tables BANKING77_FOLDER SCREENING_CSV [rate] [padding] [start] [memory] [prompts]
"""

import argparse
import math
import os
import resource
import subprocess
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks import corpus_studies as studies
from benchmarks.people import records
from benchmarks.rows import written
from cp_tui import limits
from cp_tui.labelling.models.encoder_names import ENCODERS
from tests.support.terminal import CP_TUI, Terminal

ROUNDS = 5
ROWS_AT_ONCE, GPU_PIECES = 1_024, 65_536


def _seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def rate(options, folder):
    """In CPU time on one core, with our cache's writes. The two take turns, and each round has an empty cache."""
    import torch
    from sentence_transformers import SentenceTransformer

    from cp_tui.labelling.models.teaching import untaught, vectors_of
    from cp_tui.predictors.core.catalog import Catalog
    from cp_tui.predictors.encoders import fetching
    from cp_tui.tables import label_files
    from cp_tui.text.query import Query

    torch.set_num_threads(1)
    model = untaught(Catalog("cpu"), "minilm", label_files.read(options.banking77 / "labels.txt"), int8=True)
    theirs = SentenceTransformer(str(fetching.locate(model.config.base)), device="cpu")
    vectors_of(model, [Query.of_texts("This loads it.")])
    short = [row["text"] for row in records(options.banking77 / "test.csv")]
    abstracts = [row["abstract"] for row in records(options.screening) if row["abstract"]][:200]
    for name, texts in (("short texts", short), ("abstracts", abstracts)):
        times, queries = [], list(map(Query.of_texts, texts))
        for number in range(ROUNDS):
            os.environ["CP_TUI_HOME"] = str(folder / f"{name}-{number}")
            contenders = (partial(theirs.encode, texts), partial(vectors_of, model, queries))
            times.append([_seconds(each, time.process_time) for each in contenders])
        ratios = sorted(one / other for one, other in times)
        print(
            f"{len(texts):,} {name}: {len(texts) / median(it[1] for it in times):.0f} a second, which is "
            f"{median(ratios):.2f} times the rate of encode ({ratios[0]:.2f} to {ratios[-1]:.2f})",
            flush=True,
        )


def padding(options, _folder):
    """How many pieces a large GPU's batches hold for each real one. It only counts, so it needs no GPU."""
    from cp_tui.predictors.core.batching import Batcher
    from cp_tui.predictors.encoders import pretrained

    tokenizer = pretrained.load_tokenizer(ENCODERS["minilm"])
    short = [row["text"] for row in records(options.banking77 / "test.csv")]
    abstracts = [row["abstract"] for row in records(options.screening) if row["abstract"]]
    for name, texts in (("short texts", short), ("abstracts", abstracts)):
        lengths = list(map(len, tokenizer(texts, truncation=True, max_length=256)["input_ids"]))
        chunks = [lengths[start : start + ROWS_AT_ONCE] for start in range(0, len(lengths), ROWS_AT_ONCE)]
        for way, batcher in (("as they are", Batcher(GPU_PIECES)), ("if filled", Batcher(GPU_PIECES, math.inf))):
            sizes = [len(batch) * chunk[batch[0]] for chunk in chunks for batch in batcher.batches(chunk)]
            print(f"{name}, {way}: {len(sizes)} batches, padded {sum(sizes) / sum(lengths):.2f} times")


def _largest_table(options, folder):
    texts = cycle(row["text"] for row in records(options.banking77 / "train.csv"))
    rows = [(f"{text} #{number}", "") for number, text in enumerate(islice(texts, limits.CORPUS_UNITS["row"]))]
    return [*CP_TUI, "label", written(rows, folder / "large.csv"), "--labels", options.banking77 / "labels.txt"]


def start(options, folder):
    command, began = _largest_table(options, folder), time.monotonic()
    with Terminal([*map(str, command), "--annotate", "--study", str(folder / "start.db")]) as terminal:
        terminal.wait_for("What to judge")
        terminal.press("\r", then="you have answered 0")
        print(f"The first of {limits.CORPUS_UNITS['row']:,} rows is on screen after {time.monotonic() - began:.1f} s")


def memory(options, folder):
    command = [*_largest_table(options, folder), "--study", folder / "memory.db"]
    seconds = _seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"{limits.CORPUS_UNITS['row']:,} rows are labelled in {seconds:.0f} s and {peak / 10**9:.2f} GB")


def prompts(options, folder):
    """The accuracy of e5-small-v2 from the labels' names alone."""
    import cp_tui

    file, study = options.banking77 / "test.csv", folder / "e5.db"
    studies.run(
        "label",
        file,
        "--labels",
        options.banking77 / "labels.txt",
        "--models",
        "intfloat/e5-small-v2",
        "--study",
        study,
    )
    rows = cp_tui.labelled(study)
    print(f"e5-small-v2 has {sum(row['label'] == row['category'] for row in rows) / len(rows):.1%} right")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, start, prompts, padding, rate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banking77", type=Path)
    parser.add_argument("screening", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    given = parser.parse_args()
    for part in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CP_TUI_HOME"] = scratch
            parts[part](given, Path(scratch))
