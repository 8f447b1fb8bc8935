"""Whatever a file holds, a reader gives every record or a clear error, and what it gave can be exported."""

import csv
import io
import json
import random
from contextlib import suppress

import pytest

from cp_tui import CpTuiError
from cp_tui.kinds.entities.task import TASK as ENTITIES
from cp_tui.tables import label_files
from cp_tui.tasks import OWN_LABELS
from tests.exchange.test_faulty_records import FAULTS, entities, questions, rows

ROUNDS = 60
NAMES = (
    "text", "question", "context", "label", "labels", "answer", "answers", "answer_start", "spans", "tokens",
    "ner_tags", "annotations", "result", "value", "start", "end", "type", "data", "is_impossible", "id",
)  # fmt: skip
VALUES = (
    None, True, 0, 1, 3, -1, 2.0, 1e300, 10**30, "", " ", "NA", "Ada", "Ada left. Bo came.", "PER", "B-PER", "billing",
    "billing#other", "reject", "[", "[1 2]", "{1: {2}}", "[1j, b'x', ...]", "{[]: 1}", "\x1c", "\u200b", "\0", "\ud83d",
)  # fmt: skip
PIECES = (b'"', b"'", b",", b";", b"\t", b"\n", b"\r", b"[", b"]", b"{", b"}", b"\0", b"\xff", b"null", b"text", b"-1")
SAMPLES = [
    (entities, "label-studio-full.json"),
    (entities, "spans-as-pandas-writes.csv"),
    (entities, "hf-tag-names.parquet"),
    (questions, "squad-loose-start.json"),
    (questions, "hf-squad-answers.jsonl"),
    (questions, "merged-passage.xlsx"),
    (rows, "several-commas.csv"),
]


def damaged(content, draw):
    if draw.random() < 0.1:
        return draw.randbytes(draw.randrange(40))
    for _ in range(draw.randint(1, 3)):
        start, piece = draw.randrange(len(content) + 1), draw.choice([*PIECES, b"", draw.randbytes(1)])
        content = content[:start] + piece + content[start + draw.choice([0, len(piece), len(piece), 9]) :]
    return content


def any_value(draw, depth=3):
    shape = draw.random() if depth else 0
    if shape < 0.5:
        return draw.choice(VALUES)
    if shape < 0.75:
        return [any_value(draw, depth - 1) for _ in range(draw.randrange(4))]
    return {name: any_value(draw, depth - 1) for name in draw.sample(NAMES, draw.randrange(4))}


def as_csv(records):
    out = io.StringIO()
    writer = csv.DictWriter(out, list({name: None for each in records for name in each}))
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


@pytest.mark.parametrize(("read", "sample"), SAMPLES)
def test_any_bytes_give_rows_or_an_error_that_names_the_file(tmp_path, read, sample):
    draw, file = random.Random(sample), tmp_path / sample
    for _ in range(ROUNDS):
        file.write_bytes(damaged((FAULTS / sample).read_bytes(), draw))
        try:
            found = read(file, check=draw.random() < 0.5, several=read is rows)
        except CpTuiError as error:
            assert sample in str(error)
        else:
            assert found.exported(tmp_path)


@pytest.mark.parametrize("read", [rows, entities, questions])
@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv"])
def test_every_record_reaches_the_export_in_its_place(tmp_path, read, suffix):
    draw, file, accepted = random.Random(suffix), tmp_path / f"a{suffix}", 0
    sound = {"question": "Who?", "context": "Ada left."} if read is questions else {"text": "Ada left. Bo came."}
    write = {".json": json.dumps, ".jsonl": lambda records: "\n".join(map(json.dumps, records)), ".csv": as_csv}[suffix]
    for _ in range(ROUNDS):
        others = [{name: any_value(draw) for name in draw.sample(NAMES, 3)} for _ in range(draw.randint(1, 3))]
        records = [{"place": f"row {place}"} | sound | each for place, each in enumerate(others)]
        file.write_text(write(records), errors="backslashreplace")
        try:
            found = read(file, check=draw.random() < 0.4, several=draw.random() < 0.5 and read is rows)
        except CpTuiError:
            continue
        accepted += 1
        assert [each["place"] for each in found.exported(tmp_path)] == [each["place"] for each in records]
    assert accepted > ROUNDS / 10


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.xlsx"])
def test_any_bytes_give_labels_or_an_error(tmp_path, name):
    draw, file = random.Random(name), tmp_path / name
    samples = [(FAULTS / each).read_bytes() for each in ("labels-quoted.txt", "labels-fenced.txt", "types-bio.txt")]
    for _ in range(ROUNDS):
        file.write_bytes(damaged(draw.choice([*samples, b'[{"name": "a"}, "b"]', b'{"a": "", "b": "c"}']), draw))
        with suppress(CpTuiError):
            assert all(label_files.read(file, draw.choice([OWN_LABELS, ENTITIES])).labels.ids)


def test_no_label_is_lost_from_a_list(write):
    draw = random.Random(0)
    for _ in range(ROUNDS):
        names = draw.sample(["red", "C#", "a-b", "it's", "5", "x y", "O", "B-1", "né"], draw.randint(2, 9))
        form = draw.choice(["{}", '"{}"', "- {}", "{}\tabout it", "**{}**: about it"])
        lines = [form.format(name) + draw.choice(["\n", "\r\n", "\n\n"]) for name in names]
        fence = draw.choice(["", "```\n"])
        assert label_files.read(write("a.txt", fence + "".join(lines) + fence)).labels.ids == names
