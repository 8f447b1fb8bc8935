"""How long a newcomer waits for the first item, with Brown's zip and BERT's files present and nothing else."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from time import perf_counter

from tests.support.terminal import CP_TUI, Terminal

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brown", type=Path, help="NLTK's brown.zip")
    with tempfile.TemporaryDirectory() as home:
        shutil.copy(parser.parse_args().brown, Path(home) / "brown.zip")
        os.environ["CP_TUI_HOME"] = home
        started = perf_counter()
        with Terminal([*CP_TUI, "annotate"]) as terminal:
            terminal.wait_for("What to judge", timeout=600)
            terminal.press("\r", then=" 1 of 400")
            print(f"First item after {perf_counter() - started:.1f} s")
            terminal.send("q")
            terminal.wait_for_exit(timeout=900)
            print(f"All 400 after {perf_counter() - started:.1f} s")
