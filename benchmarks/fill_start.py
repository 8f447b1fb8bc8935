"""One sentence through `cp-tui fill --models bert`, beside a script that calls transformers' pipeline."""

import os
import subprocess
import sys
import tempfile
from statistics import median
from time import perf_counter

from cp_tui.predictors.encoders import fetching
from tests.support.terminal import CP_TUI

SENTENCE = "It was raining, but I forgot my [MASK] at home."
SCRIPT = "import sys, transformers; print(transformers.pipeline('fill-mask', model=sys.argv[1])(sys.argv[2]))"
RUNS = 7


def seconds(command):
    """With an empty home, so that nothing is cached."""
    with tempfile.TemporaryDirectory() as home:
        started = perf_counter()
        subprocess.run(command, env=os.environ | {"CP_TUI_HOME": home}, capture_output=True, check=True)
        return perf_counter() - started


if __name__ == "__main__":
    commands = (
        [*CP_TUI, "fill", SENTENCE, "--models", "bert"],
        [sys.executable, "-c", SCRIPT, fetching.locate(fetching.BERT), SENTENCE],
    )
    ours, theirs = map(median, zip(*([seconds(command) for command in commands] for _ in range(RUNS)), strict=True))
    print(f"cp-tui {ours:.1f} s, the pipeline {theirs:.1f} s: {ours / theirs:.2f}x")
