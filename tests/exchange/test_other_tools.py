"""Other tools' habits, none of which may change a text, a known answer or an export in silence."""

import json

import pyarrow.parquet
import pytest
import xlsxwriter

from cp_tui import CpTuiError
from cp_tui.kinds.entities.task import TASK as ENTITIES
from cp_tui.labelling.keeping import own_list
from cp_tui.notices import listening
from cp_tui.tables import label_files, parquet_files
from cp_tui.tables.understanding import ReadOptions
from tests.support.corpus_files import FAULTS, Heard, entities, jsonl, questions, rows
from tests.support.line_files import ovid, pubmed, text_of, web_of_science

TEXT = "Ada left Leeds"
ADA, LEEDS = {"start": 0, "end": 3}, {"start": 9, "end": 14}
PERSON, PLACE = (0, 3, "PER"), (9, 14, "LOC")


def test_only_what_a_person_accepted_whole_in_prodigy_is_known(write):
    ada, leeds = ADA | {"label": "PER"}, LEEDS | {"label": "ORG", "answer": "reject"}
    records = [
        {"spans": [ada]},
        {"spans": [ada], "answer": "accept", "_view_id": "ner_manual"},
        {"spans": [ada, leeds], "answer": "accept"},
        {"spans": [ada], "answer": "accept", "_is_binary": True},
        {"spans": [ada], "answer": "accept", "_view_id": "ner"},
    ]
    file = write("a.jsonl", jsonl(*({"text": TEXT} | each for each in records)))
    assert entities(file, check=True).known == [None, [PERSON], None, None, None]
    with pytest.raises(CpTuiError, match="rejected span.*: 1"):
        entities(write("b.jsonl", jsonl({"text": TEXT, "spans": [leeds]})), check=True)


def test_a_missing_answer_counts_only_beside_prodigys(write):
    def known(answer, **options):
        row = {"text": "Hi", "label": "other"}
        return rows(write("a.jsonl", jsonl(row, row | {"answer": answer})), check=True, **options).known

    assert known("accept") == [None, "other"]
    assert known("Thanks") == ["other", "other"]
    assert known("accept", columns="label=answer", labels=write("l.txt", "accept\nreject")) == [None, "accept"]


def test_label_studios_taxonomies_are_spans_unless_they_describe_one(write):
    def task(*values):
        return {"data": {"text": TEXT}, "annotations": [{"result": [{"value": each} for each in values]}]}

    described = task(ADA | {"labels": ["PER"]}, ADA | {"taxonomy": [["Poet"]]}, ADA | {"text": ["Unsure"]})
    file = write("a.json", json.dumps([task(LEEDS | {"taxonomy": [["Place", "LOC"]]}), described]))
    assert entities(file, check=True).known == [[PLACE], [PERSON]]
    with pytest.raises(CpTuiError, match="is no span"):
        entities(write("b.json", json.dumps([task(ADA | {"choices": ["PER"]})])), check=True)


def test_no_field_hides_the_spans_of_another(write, tmp_path):
    controls = {"annotation_id": 1, "label": [ADA | {"labels": ["PER"]}], "places": [LEEDS | {"labels": ["LOC"]}]}
    annotated = {"spans": [], "annotations": [{"result": [{"value": ADA | {"labels": ["PER"]}}]}]}
    records = [controls, {"spans": [], "entities": [PLACE]}, annotated]
    file = write("a.jsonl", jsonl(*({"text": TEXT} | each for each in records)))
    assert entities(file, check=True).known == [[PERSON, PLACE], [PLACE], [PERSON]]
    emptied = entities(file).saved(tmp_path / "out.jsonl")
    assert entities(emptied, check=True).known == [[], [], []]


def test_what_is_kept_and_what_is_left_out_is_told(write):
    tasks = [{"data": {"text": TEXT}, "annotations": [{"result": [], "was_cancelled": it}]} for it in (True, False)]
    said = entities(write("a.json", json.dumps(tasks)), keeps_labels=True).said
    assert "known entities in annotations: 1." in said and "every annotator skipped" in said
    refused = write("a.jsonl", jsonl({"text": "Hi", "label": "other", "answer": "reject"}))
    assert "reject or ignore" in rows(refused, keeps_labels=True).said
    assert "moved there: 1." in questions(FAULTS / "offset.json", keeps_labels=True).said
    with listening(heard := Heard()):
        own_list.task_from(FAULTS / "spacy-pairs.json", "a", ENTITIES, "", ReadOptions())
    assert "count is of the sentences" in heard[0]


def test_every_database_fills_the_same_columns(write, tmp_path):
    file = write("a.txt", ovid([0]) + pubmed([1]) + "DP  - 2022 Sep\n" + web_of_science([2]))
    found = rows(file, columns="text=title+abstract")
    assert found.texts == list(map(text_of, range(3)))
    assert [each["year"] for each in found.exported(tmp_path)] == ["2020", "2022", "2021"]


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        ("A1  - Fern\nJO  - Roofs\nT1  - Moss\nTI  - Moss", {"authors": "Fern", "journal": "Roofs", "title": "Moss"}),
        ("TI  - Moss\nT1  - Moos", {"title": "Moss", "primary_title": "Moos"}),
        ("BT  - Roofs\nCT  - Moss", {"title": "Moss", "BT": "Roofs"}),
        ("BT  - Roofs\nPY  - 2020/05/04", {"title": "Roofs", "year": "2020", "PY": "2020/05/04"}),
        ("AB  - Short.\nN2  - Long.", {"abstract": "Short.\nLong."}),
        ("T1  - Moss\nT2  - A series", {"title": "Moss", "secondary_title": "A series"}),
    ],
)
def test_each_value_of_a_reference_is_in_one_column(write, tmp_path, lines, columns):
    (row,) = rows(write("a.ris", f"TY  - CHAP\n{lines}\nER  - \n")).exported(tmp_path)
    assert {name: row[name] for name in row if not name.startswith(("label", "text", "type"))} == columns


def test_a_field_just_outside_its_reference_belongs_to_it(write, tmp_path):
    central = "".join(f"PMC - PMC{n}\n{pubmed([n])}\n" for n in (1, 2))
    found = rows(write("a.txt", central + "TY  - JOUR\nTI  - Moss\nER  -\nNL  - Roofs\n" * 2))
    assert [each.get("PMC", each.get("NL")) for each in found.exported(tmp_path)] == ["PMC1", "PMC2", "Roofs", "Roofs"]


@pytest.mark.parametrize(("ids", "exported"), [("abc", ["a", "b", "c"]), ("aab", ["1", "2", "3"])])
def test_rows_keep_their_ids_and_titles_as_squad(write, tmp_path, ids, exported):
    data = [
        {"id": it, "title": title, "question": "Who?", "context": TEXT} for it, title in zip(ids, "XXY", strict=True)
    ]
    found = questions(write("a.json", json.dumps({"version": "1", "data": data})))
    articles = json.loads(found.saved(tmp_path / "out.json").read_text())["data"]
    asked = [(each["title"], it["id"]) for each in articles for it in each["paragraphs"][0]["qas"]]
    assert asked == list(zip("XXY", exported, strict=True))


def test_squads_articles_and_paragraphs_reach_a_table_or_are_counted(write, tmp_path):
    asked = {"context": TEXT, "document_id": 7, "id": "p", "qas": [{"id": "q", "question": "Who?"}] * 2}
    data = [{"title": "X", "paragraphs": [{"context": "Nothing", "qas": []}, asked]}]
    found = questions(write("a.json", json.dumps({"data": data})))
    last = found.exported(tmp_path)[-1]
    assert [last[name] for name in ("id", "title", "document_id", "paragraph_id")] == ["q", "X", 7, "p"]
    assert "no questions, which are left out of the export too: 1." in found.said


def test_pandas_arrays_within_an_answer_are_read(write):
    answers = "{'text': array(['Leeds'], dtype=object), 'answer_start': array([9], dtype=int32)}"
    file = write("a.csv", f'question,context,answers\nWhere?,{TEXT},"{answers}"\n')
    assert questions(file, check=True).known == [(9, "Leeds")]


def with_classes(file, names, **columns):

    pyarrow.parquet.write_table(parquet_files.with_class_names(pyarrow.table(columns), names), file)
    return file


def test_a_parquet_export_keeps_the_names_of_numbered_classes(tmp_path):
    tagged = entities(FAULTS / "hf-tag-names.parquet", check=True)
    out = tagged.saved(tmp_path / "out.parquet")
    assert entities(out, check=True, columns="label=ner_tags_in_file").known == tagged.known
    file = with_classes(tmp_path / "a.parquet", {"label": ["other", "billing"]}, text=["", "Hi"], label=[0, 1])
    assert parquet_files.class_names(rows(file).saved(out)) == {"label_in_file": ("other", "billing")}


def test_a_parquet_file_may_name_bare_types(tmp_path):
    names = {"ner_tags": ["O", "LOC", "PER"]}
    file = with_classes(tmp_path / "a.parquet", names, tokens=[TEXT.split()], ner_tags=[[2, 0, 1]])
    assert entities(file, check=True).known == [[PERSON, PLACE]]


@pytest.mark.parametrize(
    ("name", "content", "read", "columns", "said"),
    [
        ("a.txt", '<?xml version="1.0"?>\n<PubmedArticleSet>\n', rows, "", "PubMed's XML.*the format PubMed"),
        ("a.txt", jsonl({"text": "Hi"}), rows, "", "holds JSON.*Rename"),
        ("a.txt", "PT\tTI\tAB\nJ\tMoss\tIt grew.\n", rows, "", r"text=TI\+AB"),
        ("a.train", "__label__other Hi\n", rows, "", r"fastText.*end in \.txt"),
        ("a.txt", pubmed([1]) + "\n%0 Book\n%T Moss\n", rows, "", "line 16: .*EndNote.*RIS"),
        ("a.nbib", pubmed([1]), rows, "text=heading+abstract", "no column 'heading'"),
        ("a.nbib", pubmed([1]), rows, "text=head+body", "no 'head' or 'body' field"),
        ("a.csv", "id\n1\n", rows, "text=head+body", "must be 'head' and 'body'"),
        ("a.jsonl", jsonl({"text": "a" * 20_001}), rows, "", "Shorten it"),
        ("a.jsonl", jsonl({"text": "Hi", "answer": "accept", "accept": ["other"]}), rows, "", "label=accept"),
        ("a.jsonl", jsonl({"ner": ["O"], "words": ["Hi"]}), entities, "", "tokens=words"),
        ("a.jsonl", jsonl({"words": ["Hi"]}), entities, "text=words", "tokens=words"),
        ("a.jsonl", jsonl({"text": TEXT, "annotations": [ADA | {"label": 2}]}), entities, "", "number 2.*doccano"),
        ("a.conll", "Ada B-PER\nleft O\nLeeds B-Big Town\n", entities, "", "line 3: .*B-Big_Town"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_has_the_cause_and_the_way_out(write, name, content, read, columns, said):
    with pytest.raises(CpTuiError, match=said):
        read(write(name, content), check=True, columns=columns)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.yaml", "names:\n  - good\n  - bad\n", "one label on each line"),
        ("a.txt", '<View>\n<Label value="PER"/>\n</View>\n', "holds XML"),
        ("a.json", '{"bad": 0, "good": 1}', "one label on each line"),
        ("a.csv", "My codes\nTheme,Meaning\ngood,Happy\nbad,Sad\n", "line 2: this looks like a header"),
        ("a.txt", "Theme: Meaning\ngood: Happy\nbad: Sad\n", "line 1: this looks like a header"),
    ],
)
def test_what_is_no_list_of_labels_is_refused(write, name, content, said):
    with pytest.raises(CpTuiError, match=said):
        label_files.read(write(name, content))


def test_a_workbooks_sheet_of_labels_is_found_and_named(write, tmp_path):
    sheets = {"Data": [["id", "label"], [1, "good"], [2, "odd"]], "Codes": [["Code", "Definition"], ["good"], ["bad"]]}
    with xlsxwriter.Workbook(file := tmp_path / "a.xlsx") as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(cells):
                sheet.write_row(place, 0, row)
    found = rows(write("a.txt", "Hi"), labels=file)
    assert found.task.labels.ids == ["good", "bad"] and "the sheet Codes" in found.said
