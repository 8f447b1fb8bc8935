"""The share of a file's texts that are taken for another language than English, whole and cut to 20 characters.

python -m benchmarks.languages DATA

DATA has the folders ud, banking77 and votes, whose files docs/reference/results.md names.
"""

import argparse
from pathlib import Path

from benchmarks.people import records
from cp_tui.text import conllu
from cp_tui.text.language_identification import other_languages

TABLES = ("banking77/train.csv", "banking77/test.csv", "votes/cebab-food.csv")


def texts_by_file(data):
    for name in TABLES:
        yield name, [row["text"] for row in records(data / name)]
    for file in sorted((data / "ud").glob("*-test.conllu")):
        yield file.name, [sentence.query().text for sentence in conllu.read(file)]


def share(texts):
    found = other_languages(texts)
    return found.counts.total() / found.sampled


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for file_name, whole in texts_by_file(parser.parse_args().data):
        print(f"{file_name}: {share(whole):.1%} whole, {share([text[:20] for text in whole]):.1%} cut", flush=True)
