"""The work of screening abstracts when the encoder reads only their start, and when it reads them in windows.

python -m benchmarks.long_texts FILE [--seeds 5] [--recall 90% 95%]

FILE is Nagtegaal_2019.csv, which docs/reference/results.md names.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.less_work import measure
from cp_tui.labelling.learning import settings

COLUMNS = "text=title+abstract"


def screen(options, recall, windows, folder):
    labels = folder / "labels.txt"
    labels.write_text("0\texclude\n1\tinclude\n")
    flags = ("--labels", labels, "--columns", COLUMNS, "--find", "1", "--recall", recall)
    with patch.object(settings, "MOST_WINDOWS", windows):
        name = f"Recall {recall}, windows {windows}"
        measure(name, options.file, flags, f"{COLUMNS},label=label_included", options, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--recall", nargs="+", default=["90%", "95%"])
    parser.add_argument("--flags", type=str.split, default=[], help="More for `label`, as in --flags='--models NAME'.")
    given = parser.parse_args()
    for wanted in given.recall:
        for count in (1, settings.MOST_WINDOWS):
            with tempfile.TemporaryDirectory() as scratch:
                screen(given, wanted, count, Path(scratch))
