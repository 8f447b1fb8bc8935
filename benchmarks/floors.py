"""The least that a program could do for each job of `every_path`: its imports, and one bare library call.

Each function imports what it needs, since the imports are part of its time.
"""

import csv
import sqlite3
import sys
import tempfile
from pathlib import Path


def _column(table, name):
    with Path(table).open(newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def nothing():
    """Only the parser of a command line."""


def read_judgments(study):
    return sqlite3.connect(study).execute("SELECT * FROM judgments").fetchall()


def copy_study(study):
    with tempfile.NamedTemporaryFile() as copy:
        sqlite3.connect(study).backup(sqlite3.connect(copy.name))


def dump_study(study):
    return list(sqlite3.connect(study).iterdump())


def load_study(study):
    sqlite3.connect(":memory:").executescript("\n".join(dump_study(study)))


def take_a_quantile(study):
    import numpy as np

    read_judgments(study)
    rows = sqlite3.connect(study).execute("SELECT scores FROM predictions")
    return np.quantile([np.frombuffer(scores, np.uint8)[0] for (scores,) in rows], 0.9)


def sets_from_probabilities(items):
    import numpy as np

    table = np.random.default_rng(0).dirichlet(np.ones(100), int(items))
    return table >= np.quantile(table[:, 0], 0.1)


def fill_masks(table):
    from transformers import pipeline

    texts = [text.replace("___", "[MASK]") for text in _column(table, "text")]
    return pipeline("fill-mask", model="google-bert/bert-base-uncased")(texts, batch_size=16)


def encode(table):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(_column(table, "text"))


def fit_a_classifier(table):
    import numpy as np
    from sklearn.linear_model import LogisticRegression

    labels = _column(table, "label")
    return LogisticRegression().fit(np.random.default_rng(0).normal(size=(len(labels), 384)), labels)


def import_torch():
    import torch

    return torch.cuda.is_available()


def pack_bert():
    import tarfile

    from huggingface_hub import hf_hub_download

    with tempfile.NamedTemporaryFile() as packed, tarfile.open(packed.name, "w", dereference=True) as archive:
        archive.add(hf_hub_download("google-bert/bert-base-uncased", "model.safetensors", local_files_only=True))


if __name__ == "__main__":
    import click  # noqa: F401

    globals()[sys.argv[1]](*sys.argv[2:])
