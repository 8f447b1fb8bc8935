"""Tables and label files as people really bring them, read and written back with no model."""

import datetime
import io
import json
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow
import pytest
import xlsxwriter
from pyarrow import parquet

from cp_tui import CpTuiError
from cp_tui.formats import format_for
from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.notices import Listener, listening
from cp_tui.study.storage import destinations
from cp_tui.tables import label_files
from cp_tui.tables.understanding import ReadOptions, parse_language
from cp_tui.tasks import POS_VISIBLE, UPOS
from cp_tui.tasks.own_labels import described

TABLES = Path(__file__).parent.parent / "data" / "tables"
FIRST = "I was charged twice for my order"


class Heard(Listener, list):
    def say(self, message, routine):
        self.append(message)


class Table:
    def __init__(self, file, labels="labels.txt", check=False, **how):
        self.task, file = label_files.read(TABLES / labels), TABLES / file
        self._format = format_for(file, self.task)
        with listening(heard := Heard()):
            stored = "".join(row.text for row in self._format.read(file, self.task, ReadOptions(**how), check))
        self.rows, self.said = self._format.from_stored(stored), " ".join(heard)
        self.texts, self.labels = [row.parts[0] for row in self.rows], [row.label for row in self.rows]

    def saved(self, out):
        labels = [Labelled(self.task.labels.ids[0], "model", 0.5)] * len(self.rows)
        with destinations.writing_file(out, None) as output:
            self._format.save(LabelledCorpus(self.task, lambda: self.rows, labels), output.scratch, out.suffix)
        return out

    @property
    def lines(self):
        labels = [Labelled("billing", "model")] * len(self.rows)
        self._format.write(LabelledCorpus(self.task, lambda: self.rows, labels), out := io.StringIO(), ".jsonl")
        return out.getvalue().split("\n")[:-1]

    @property
    def records(self):
        return list(map(json.loads, self.lines))


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        *((name, {}) for name in ("doccano-export.jsonl", "label-booleans.jsonl", "unused-annotator-object.jsonl")),
        *((name, {}) for name in ("two-answer-columns.csv", "array.json", "table.parquet", "r-rownames.tsv")),
        ("qualtrics.csv", {"text": "Q1"}),
        ("nested.jsonl", {"text": "data.text"}),
        ("records.ris", {"text": "abstract"}),
        ("leading-space.csv", {}),
    ],
)
def test_each_gives_the_same_ten_rows(file, columns):
    assert Table(file, columns=columns).texts == Table("tickets.csv").texts[:10]


@pytest.mark.parametrize(
    ("file", "labels", "known"),
    [
        ("doccano-export.jsonl", "labels.txt", ["billing", "delivery"]),
        ("label-booleans.jsonl", "labels-tf.txt", ["true", "false"]),
        ("label-floats.csv", "labels-01.txt", ["1", "0"]),
        ("prodigy-rejects.jsonl", "labels.txt", ["", "delivery"]),
        ("own-export-newlines.tsv", "labels.txt", ["billing"]),
        ("own-export-signed-labels.csv", "labels-signs.txt", ["+1", "-1", "@other"]),
    ],
)
def test_known_labels(file, labels, known):
    assert Table(file, labels, check=True).labels[: len(known)] == known


def test_na_is_no_label_unless_it_is_one(write):
    assert "" in Table("label-NA.csv", check=True).labels
    assert "NA" in Table("label-NA.csv", write("l.txt", "billing\ndelivery\nother\nNA"), check=True).labels


def test_what_could_be_misread_is_read_rightly_or_said():
    assert Table("own-export-apostrophes.csv").records[0]["text"] == f"@shop {FIRST}"
    assert Table("leading-space.csv").records[0]["text"] == f"  {FIRST} "
    assert len(Table("word-text-row.csv").rows) == 11
    assert "file's own quoting, on line 5" in Table("quoted-lines.tsv").said
    with pytest.raises(CpTuiError, match="have tabs, so they may be columns"):
        Table("text-tab-label.txt")
    assert Table("records-ris.txt").texts == Table("records.ris").texts and len(Table("records.ris").rows) == 10
    assert Table("records.ris").texts[0] == f"Study 0 {FIRST}"
    assert [each["file"] for each in Table("folder").records] == [f"0{number}.txt" for number in range(10)]
    assert Table("unused-annotator-object.jsonl").records[0]["annotator"] == {"id": 3}
    assert Table("two-answer-columns.csv").records[0].items() >= {"Answer": "yes", "Answer_2": "no"}.items()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", (TABLES / "headerless.csv").read_text(), "add a header above it"),
        ("a.jsonl", '{"data": {"text": "a"}}', "--columns text=data.text"),
        ("a.jsonl", '{"text": "a", "label": ["billing", "other"]}\n[]\n{', "(?s)1: it has several.*line 2.*line 3"),
        ("a.ris", "TY  - JOUR\nTI  - a\nER  - \nTY  - JOUR\nTI  - b\n", "line 4: this RIS record"),
        ("a.parquet", "PAR1", "cannot be read as Parquet"),
        ("a.json", '{"text": {"0": "a"}}', 'orient="records"'),
        ("a.csv", "text,label\na,x\nb,y\nc,x\n", "(?s)line 2: 'x'.*same goes for line 4.*line 3: 'y'"),
    ],
)
def test_a_refusal_names_the_cause(write, name, content, said):
    with pytest.raises(CpTuiError, match=said):
        Table(write(name, content), check=True)


@pytest.mark.parametrize("file", ["empty-text.csv", "text-NaN.jsonl"])
def test_a_row_with_no_text_is_carried_through(file):
    table = Table(file)
    assert len(table.records) == len((TABLES / file).read_text().splitlines()) - file.endswith(".csv") > len(table.rows)
    assert [(each["label"], each["labelled_by"]) for each in table.records[2:4]] == [("billing", "model"), ("", "")]
    assert "Rows with no text" in table.said and "NaN" not in table.lines[3]


def test_empty_texts_at_either_end_keep_their_places(write):
    table = Table(write("a.csv", 'text\n""\na\n\n""\n""\n'))
    assert [each["text"] for each in table.records] == ["", "a", "", ""] and "lines 2, 5, 6" in table.said


def test_jsonl_keeps_every_column_and_every_digit(write):
    assert (
        Table(write("a.csv", "text,a,a,a_2\nhi,1,2,3\n"))
        .lines[0]
        .startswith('{"text": "hi", "a": "1", "a_3": "2", "a_2": "3"')
    )
    cells = (
        '{"text": "hi", "long": 0.12345678901234567890123, "big": [1e400], "price": 1.10, "id": 12345678901234567890'
    )
    assert Table(write("a.jsonl", cells + "}")).lines[0].startswith(cells)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_every_export_reads_back_the_same(write, tmp_path, suffix):
    texts = ["=1+1", "'=1+1", ' - a\r\n"b",\tc ', "_x000D_ 😀", "007", "@shop"]
    table = Table(
        write("a.jsonl", "\n".join(json.dumps({"text": each, "-n": "-3"}) for each in texts)), "labels-signs.txt"
    )
    back = Table(table.saved(tmp_path / f"out{suffix}"), "labels-signs.txt", check=True)
    assert [(each["text"], each["-n"]) for each in back.records] == [(each, "-3") for each in texts]
    assert set(back.labels) == {"+1"}


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Old").write_column(0, 0, ["text", "stale"])
        sheet, style = book.add_worksheet("New"), lambda code: book.add_format({"num_format": code})
        sheet.write_row(0, 0, ["text", "zip", "day", "count", "code", "sum", "lookup"])
        sheet.write(1, 0, "one\r\ntwo")
        sheet.write(1, 1, 123, style("00000"))
        sheet.write(1, 2, datetime.date(2026, 3, 2), style("dd/mm/yy"))
        sheet.write_row(1, 3, [7, "12"])
        sheet.write_formula(1, 5, "=1+1", None, "")
        sheet.write_formula(1, 6, "=NA()", None, "#N/A")
    return tmp_path / "a.xlsx"


def rewritten(file, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(new := file.with_stem("b"), "w") as archive:
        for name in old.namelist():
            archive.writestr(name, change(old.read(name).decode()))
    return new


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda xml: re.sub("<fill>.*?</fill>", "<fill/>", xml),
        lambda xml: xml.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        ).replace("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
    ],
    ids=["as Excel saves it", "with empty fills", "Strict"],
)
def test_a_workbooks_cells_are_read_as_they_are_shown(workbook, change):
    table = Table(rewritten(workbook, change), sheet="new")
    assert list(table.records[0].values())[:7] == ["one\r\ntwo", "00123", "2026-03-02", "7", "12", "", "#N/A"]
    assert "no stored value, and were read as empty: F2" in table.said


def test_sheets_are_chosen_and_types_come_back(workbook, tmp_path):
    assert "Read the sheet Old, and not New. --sheet" in Table(workbook).said
    with pytest.raises(CpTuiError, match="It has: Old, New"):
        Table(workbook, sheet="Newer")
    _, row = openpyxl.load_workbook(Table(workbook, sheet="New").saved(tmp_path / "out.xlsx")).active.values
    assert row[1:5] == ("00123", datetime.datetime(2026, 3, 2), 7, "12")


def test_parquets_types_come_back(tmp_path):
    when = datetime.datetime(2026, 3, 2, 9, 30, tzinfo=datetime.UTC)
    cells = {
        "text": ["a", None],
        "id": [2**60, None],
        "when": [when, None],
        "cost": [Decimal("1.10"), None],
        "tags": [["x"], []],
    }
    parquet.write_table(pyarrow.table(cells), tmp_path / "a.parquet")
    back = parquet.read_table(Table(tmp_path / "a.parquet").saved(tmp_path / "out.parquet")).to_pydict()
    assert back.items() >= cells.items() and back["label_confidence"] == [0.5, None]


def test_a_full_disk_names_the_file():
    with pytest.raises(OSError, match="No space left on device: '/dev/full'"):
        Table("tickets.csv").saved(Path("/dev/full"))


@pytest.mark.parametrize(
    ("file", "description"),
    [
        *((name, "payments and invoices") for name in ("labels-comma.txt", "labels-colon.txt", "labels-header.csv")),
        *((name, "") for name in ("labels-bullets.txt", "labels-id-name.tsv", "labels-doccano.json")),
    ],
)
def test_each_label_file_has_the_same_three_labels(file, description):
    found = described(label_files.read(TABLES / file))
    assert [name for name, _ in found] == ["billing", "delivery", "other"] and found[0][1] == description


def test_a_doubtful_label_file_gets_a_message(write):
    with pytest.raises(CpTuiError, match="line 1: this looks like a header"):
        label_files.read(TABLES / "labels-header-category.txt")
    with listening(heard := Heard()):
        assert label_files.read(write("a.txt", "Arts, culture\nHealth, safety\n")).labels.ids[0] == "Arts, culture"
        assert label_files.read(write("b.txt", "topic: arts\ntopic: health\n")).labels.ids[0] == "topic: arts"
        assert label_files.read(write("c.txt", "a: one\t\nb: two\n")).labels.ids[0] == "a: one"
    assert len(heard) == 1 and "each whole line" in heard[0]


def sentences_of(file, language="en"):
    how = ReadOptions(language=parse_language(language))
    return [each.parts for each in format_for(file, UPOS).read(file, UPOS, how, False)]


def test_plain_text_is_divided_as_a_treebank_is(write):
    assert [" ".join(each) for each in sentences_of(TABLES / "quoted-prose.txt")] == [
        "She said , \" I do n't know .",
        "Ask John 's aunt . \"",
        "We left .",
    ]
    assert len(sentences_of(write("a.txt", 'It is a 5" nail. It bent. "Stop!" said he. (We did.) Then we left.'))) == 5
    assert [it[:2] for it in sentences_of(write("c.txt", "»Kommst du?«, fragte er. »Ja.«"), "de")] == [
        ["»", "Kommst"],
        ["»", "Ja"],
    ]
    prose = TABLES / "quoted-prose.txt"
    assert "don't" in next(format_for(prose, POS_VISIBLE).read(prose, POS_VISIBLE, ReadOptions(), False)).parts
    assert sentences_of(TABLES / "hebrew-acronym.txt", "he")[0][0] == 'דו"ח'
    for code in ("de", "deu", "de_AT"):
        (words,) = sentences_of(write("b.txt", "Er kam z. B. am 3. Mai."), code)
        assert words[2:4] == ["z.", "B."]
    with listening(heard := Heard()):
        assert parse_language("qq") == "qq" and "no rules for the language 'qq'" in heard[0]


def test_odd_values_survive_a_change_of_format(write, tmp_path):
    ris = "TY  - JOUR\nTI  - a\nM3  - one\nM3  - two\nUR  - x;y\nER  - \n"
    assert {"one; two", "x;y"} < set(Table(write("a.ris", ris)).records[0].values())
    parquet.write_table(pyarrow.table({"text": ["a"], "x": [float("inf")]}), tmp_path / "a.parquet")
    assert Table(Table(tmp_path / "a.parquet").saved(tmp_path / "a.xlsx")).records[0]["x"] == "inf"
    book, times = openpyxl.Workbook(), [datetime.datetime(2026, 3, 2, 9, 30), datetime.datetime(2026, 3, 3)]
    for row in [("text", "when"), *zip("ab", times, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    assert parquet.read_table(Table(tmp_path / "b.xlsx").saved(tmp_path / "b.parquet"))["when"].to_pylist() == times
    assert described(label_files.read(write("l.json", '{"a": "one", "b": ""}'))) == [("a", "one"), ("b", "")]


def test_a_table_of_labels_may_have_a_title(write):
    assert label_files.read(write("a.csv", "# Codes\n\nlabel;description\na;one, two\nb;three\n")).labels.ids == [
        "a",
        "b",
    ]


def test_a_trailing_comment_stays_after_the_last_sentence(write):
    file = write("a.conllu", (start := "1\tHi\t_\t{}\t_\t_\t_\t_\t_\t{}\n\n# The end\n").format("_", "_"))
    stored_as, out = format_for(file, UPOS), io.StringIO()
    stored = stored_as.from_stored("".join(each.text for each in stored_as.read(file, UPOS, ReadOptions(), False)))
    stored_as.write(LabelledCorpus(UPOS, lambda: stored, [Labelled("X", "model")]), out, ".conllu")
    assert out.getvalue() == start.format("X", "LabelledBy=model")
