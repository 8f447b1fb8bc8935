"""The work of screening abstracts when the encoder reads only their start, and if it read them whole, in windows.

python -m benchmarks.long_texts FILE [--seeds 5] [--recall 90% 95%]

FILE is Nagtegaal_2019.csv, which docs/reference/results.md names.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.less_work import measure
from cp_tui.labelling.models.encoder_names import ENCODERS
from cp_tui.predictors.encoders import pretrained
from cp_tui.predictors.encoders.sentence_encoder import SentenceEncoder

COLUMNS = "text=title+abstract"
PIECES_IN_A_WINDOW, MOST_WINDOWS = 254, 8
of_the_start = SentenceEncoder.vectors


def of_the_whole(encoder, texts):
    """Each text's vector is the mean of its windows' vectors, weighted by their lengths."""
    tokenizer, means = pretrained.load_tokenizer(ENCODERS["minilm"]), []
    for text in texts:
        offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        starts = range(0, len(offsets), PIECES_IN_A_WINDOW)[:MOST_WINDOWS]
        vectors = of_the_start(encoder, [text[offsets[start][0] :] for start in starts])
        lengths = [min(PIECES_IN_A_WINDOW, len(offsets) - start) for start in starts]
        means.append(np.average(vectors, axis=0, weights=lengths))
    return np.array(means, dtype=np.float32)


def screen(options, recall, vectors, folder):
    labels = folder / "labels.txt"
    labels.write_text("0\texclude\n1\tinclude\n")
    flags = ("--labels", labels, "--columns", COLUMNS, "--find", "1", "--recall", recall)
    with patch.object(SentenceEncoder, "vectors", vectors):
        name = f"Recall {recall}, {'the whole text' if vectors is of_the_whole else 'the start'}"
        measure(name, options.file, flags, f"{COLUMNS},label=label_included", options, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--recall", nargs="+", default=["90%", "95%"])
    parser.set_defaults(flags=[])
    given = parser.parse_args()
    for wanted in given.recall:
        for way in (of_the_start, of_the_whole):
            with tempfile.TemporaryDirectory() as scratch:
                screen(given, wanted, way, Path(scratch))
