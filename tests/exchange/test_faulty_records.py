"""Tables, records and lists of labels as other tools write them. Each gives its right result, or names its cause."""

import datetime
import json
from functools import partial
from pathlib import Path

import pyarrow
import pytest
import xlsxwriter
from pyarrow import parquet

from cp_tui import CpTuiError
from cp_tui._api import frames
from cp_tui.kinds.entities.task import TASK as ENTITIES
from cp_tui.labelling.keeping import brought, own_list
from cp_tui.tables import label_files
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import ANSWERS, OWN_LABELS
from cp_tui.tasks.own_labels import described
from tests.support.corpus_files import CorpusFile

FAULTS = Path(__file__).parent.parent / "data" / "faults"
entities = partial(CorpusFile, task=ENTITIES, labels=FAULTS / "types.txt")
questions = partial(CorpusFile, task=ANSWERS)
rows = partial(CorpusFile, labels=FAULTS / "classes.txt")
CHECK, SEVERAL = {"check": True}, {"check": True, "several": True}

SENTENCES = [
    "Orla Quenby joined Tarnwick Mills in Elsmoor .",
    "The ferry left Port Averill late .",
    "Nobody rang Bram Tolliver back .",
]
SPANS = [[(0, 11, "PER"), (19, 33, "ORG"), (37, 44, "LOC")], [(15, 27, "LOC")], [(12, 25, "PER")]]
QUESTIONS = ["When did the mill close?", "Where did the dairy open?", "Who owned the mill?"]
PASSAGE = "The mill at Elsmoor closed in 1931. A dairy opened at Elsmoor in 1950."
EXTRACTS = [(30, "1931"), (54, "Elsmoor"), (0, "")]
TICKETS = [
    "The parcel was late and I paid twice",
    "Do you sell gift cards",
    "My invoice shows the wrong total",
    "The courier left it in the rain",
]
LABELS = [["billing", "delivery"], ["other"], ["billing"], ["delivery"]]
PAPERS = [
    "Moss cover on slate roofs.",
    "We counted moss on forty roofs.",
    "Ferns in old harbour walls.",
    "Lime mortar held more ferns than cement did.",
]


def jsonl(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.mark.parametrize(
    ("file", "read", "options", "texts", "known"),
    [
        ("entities-rejected.jsonl", entities, CHECK, SENTENCES, [SPANS[0], None, SPANS[2]]),
        ("entities-columns-label.jsonl", entities, CHECK | {"columns": "label=corrected"}, SENTENCES, SPANS),
        ("hf-tag-names.parquet", entities, CHECK, SENTENCES, SPANS),
        ("types-as-bio-tags.jsonl", entities, CHECK | {"labels": FAULTS / "types-bio.txt"}, SENTENCES, SPANS),
        ("label-studio-spans.json", entities, CHECK, SENTENCES, SPANS),
        ("label-studio-full.json", entities, CHECK, SENTENCES, SPANS),
        ("label-studio-full.json", entities, CHECK | {"columns": "text=data.text"}, SENTENCES, SPANS),
        ("span-edge-space.jsonl", entities, {}, SENTENCES, None),
        ("span-edge-space.jsonl", entities, CHECK, SENTENCES, [SPANS[0][2:], *SPANS[1:]]),
        ("spans-as-pandas-writes.csv", entities, CHECK, SENTENCES, SPANS),
        ("hf-tags-field.jsonl", entities, CHECK | {"columns": "label=tags"}, SENTENCES, SPANS),
        ("spacy-pairs.json", entities, CHECK, SENTENCES, SPANS),
        ("entities-joined-fields.jsonl", entities, {"columns": "text=title+abstract"}, PAPERS, None),
        ("question-and-text.jsonl", questions, {}, QUESTIONS[:2], None),
        ("question-and-text-table.csv", questions, {}, QUESTIONS[:2], None),
        ("question-and-text-table.csv", questions, CHECK | {"columns": "label=text"}, QUESTIONS[:2], EXTRACTS[:2]),
        ("answer-start-float.csv", questions, CHECK, QUESTIONS, EXTRACTS),
        ("hf-squad-answers.jsonl", questions, CHECK, QUESTIONS, EXTRACTS),
        ("questions-flat.json", questions, CHECK, QUESTIONS, EXTRACTS),
        ("squad-loose-start.json", questions, {}, QUESTIONS, None),
        ("squad-loose-start.json", questions, CHECK, QUESTIONS, EXTRACTS),
        ("merged-passage.xlsx", questions, {}, QUESTIONS, None),
        ("several-hash.csv", rows, SEVERAL, TICKETS, LABELS),
        ("several-commas.csv", rows, SEVERAL, TICKETS, LABELS),
        ("several-one-hot.jsonl", rows, {"several": True}, TICKETS, None),
        ("data-row-as-header.csv", rows, {"columns": "text=message"}, TICKETS, None),
        ("codebook-sheet-first.xlsx", rows, {}, TICKETS, None),
        ("plain.csv", rows, {"labels": FAULTS / "labels-quoted.txt"}, TICKETS, None),
    ],
)
def test_each_file_gives_its_texts_and_known_answers(file, read, options, texts, known):
    found = read(FAULTS / file, **options)
    assert (found.texts, found.known) == (texts, known or [None] * len(texts))
    assert read is not questions or {each.parts[1] for each in found.documents} == {PASSAGE}


@pytest.mark.parametrize(
    ("file", "read", "options", "said"),
    [
        ("types-on-one-line.jsonl", entities, {"labels": FAULTS / "types-one-line.txt"}, "several labels on one line"),
        ("several-one-hot.jsonl", rows, SEVERAL, "line 1: this is a one-hot list"),
        ("data-row-as-header.csv", rows, {}, "Line 3 .* may be a row of data.*id, message, channel.*--columns text="),
        ("pairs.json", rows, {}, "Row 1 .* is a list, which does not name its cells. Write each row as an object"),
        ("noheader.csv", rows, {}, "must name the columns.*'text'. It has: red, the pump leaks.*add a header above"),
        ("hf-tags-field.jsonl", entities, CHECK, "--columns label=tags"),
        ("hf-tags-field.jsonl", entities, CHECK | {"columns": "label=tag"}, "no column 'tag'"),
        ("offset.json", questions, {"columns": "text=title"}, "Leave out --columns"),
    ],
)
def test_each_refusal_names_the_form_and_the_way_out(file, read, options, said):
    with pytest.raises(CpTuiError, match=said):
        read(FAULTS / file, **options)


@pytest.mark.parametrize(
    ("content", "description"),
    [
        ((FAULTS / "labels-quoted.txt").read_text(), "about billing"),
        ((FAULTS / "labels-fenced.txt").read_text(), ""),
        ('"label"\t"description"\t"key"\n"billing"\t"a ""bill"""\t"b"\n"delivery"\n"other"\n', 'a "bill"'),
        ('"billing"\t"money"\t""\n""\t""\t""\n"delivery"\t""\t""\n"other"\t""\t""\n', "money"),
        ('"billing","money"\n"delivery","post"\n"other","rest"\n', "money"),
        ("'billing',\n'delivery',\n'other'\n", ""),
        ("~~~\n- **billing**: money\n- `delivery`: post\n- “other”: rest\n~~~\n", "money"),
    ],
)
def test_a_list_of_labels_loses_what_encloses_them(write, content, description):
    found = described(label_files.read(write("labels.txt", content)))
    assert [name for name, _ in found] == ["billing", "delivery", "other"] and found[0][1] == description


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.txt", "O\nB-PER\nB-LOC\nI-PER\nI-LOC\n", "List only the types: PER, LOC"),
        ("a.json", '["O", "PER", "LOC"]', "List only the types: PER, LOC"),
        ("a.csv", "PER,ORG,LOC\n", "on one line"),
        ("a.txt", '["PER", "LOC"]', "on one line"),
        ("a.txt", "| type | meaning |\n| --- | --- |\n| PER | a person |\n", "line 2: this is a Markdown table"),
    ],
)
def test_a_list_that_would_give_wrong_types_is_refused(write, name, content, said):
    with pytest.raises(CpTuiError, match=said):
        label_files.read(write(name, content), ENTITIES)


def test_names_that_only_look_like_tags_or_quotations_stay(write):
    names = ["B-cell", "E-mail", "''", '5" or 6"', "``"]
    assert label_files.read(write("a.txt", "\n".join(names)), ENTITIES).labels.ids == names


def test_any_record_may_lack_a_joined_or_a_nested_field(write):
    found = rows(FAULTS / "joined-first-field-missing.jsonl", columns="text=title+abstract")
    assert [text[:9] for text in found.texts] == ["We counte", "Ferns in ", "Ivy and w", "Reeds bes"]
    file = write("a.jsonl", jsonl({"id": 1}, {"doc": {"Body": "Two."}}, {"doc": {"Head": "Hi.", "Body": "Ho."}}))
    assert rows(file, columns="text=doc.Head+doc.Body").texts == ["Two.", "Hi. Ho."]
    assert entities(file, columns="text=doc.Head+doc.Body").texts == ["Two.", "Hi.", "Ho."]


def test_an_answer_near_its_offset_is_moved_there_and_counted(write):
    found = questions(FAULTS / "offset.json", check=True)
    assert found.known == [(37, "560 [44.6%]"), (83, "120")] and "were moved there: 1." in found.said
    table = "Question,Context,Answer,Answer Start\n" + f"A?,{PASSAGE},Elsmoor,56\nB?,{PASSAGE},1950.0,\n"
    assert questions(write("a.csv", f"{table}C?,{PASSAGE},NA,NA\n"), check=True).known == [
        (54, "Elsmoor"),
        (65, "1950"),
        None,
    ]


@pytest.mark.parametrize(
    "unusable", [[[0, 2, "PER"]], [[0, 3, "X"], [0, 9, "X"]], [{"a": 1}], "[oops", [[0, 10**12, "X"]]]
)
@pytest.mark.parametrize(
    ("read", "record", "field"),
    [
        (entities, {"text": "Ada Brook"}, "spans"),
        (entities, {"tokens": ["Ada", "Brook"]}, "ner_tags"),
        (questions, {"question": "Who?", "context": "Ada Brook"}, "answer"),
        (rows, {"text": "Ada Brook"}, "label"),
    ],
)
def test_known_answers_that_are_not_used_are_only_carried(write, tmp_path, read, record, field, unusable):
    file = write("a.jsonl", jsonl(record | {field: unusable}))
    assert read(file).exported(tmp_path)[0][f"{field}_in_file"] == unusable
    with pytest.raises(CpTuiError, match="line 1: "):
        read(file, check=True)


def test_questions_keep_their_other_fields_in_either_kind_of_export(tmp_path):
    whole = json.loads(questions(FAULTS / "answer-start-float.csv").saved(tmp_path / "out.json").read_text())
    first = whole["data"][0]["paragraphs"][0]["qas"][0]
    assert (first["question"], first["answer"], first["answer_start"]) == (QUESTIONS[0], "1931", "30.0")
    first = questions(FAULTS / "squad-loose-start.json").exported(tmp_path)[0]
    assert first["answers_in_file"] == [{"text": "1931", "answer_start": 30}]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".xlsx"])
@pytest.mark.parametrize(
    "file", ["label-studio-full.json", "label-studio-spans.json", "hf-tag-names.parquet", "types-as-bio-tags.jsonl"]
)
def test_entities_from_other_tools_reach_an_export_that_reads_back(tmp_path, file, suffix):
    back = entities(entities(FAULTS / file, check=True).saved(tmp_path / f"out{suffix}"), check=True)
    assert (back.texts, back.known) == (SENTENCES, SPANS)


def test_label_studios_skips_disputes_and_other_results_give_no_entities(write, tmp_path):
    def span(end, text):
        return {"type": "labels", "value": {"start": 0, "end": end, "text": text, "labels": ["PER"]}}

    others = [{"type": "relation", "from_id": "a", "to_id": "b"}, {"type": "choices", "value": {"choices": ["x"]}}]
    whole, part = {"result": [span(9, "Ada\\nBrook"), *others]}, {"result": [span(3, "Ada")]}
    skip = {"result": [], "was_cancelled": True}
    annotations = [[skip, whole], [whole, whole], [whole, part], [skip], [], [{"result": []}]]
    tasks = [{"data": {"text": "Ada\nBrook"}, "annotations": each, "predictions": [part]} for each in annotations]
    found = entities(write("a.json", json.dumps(tasks)), check=True)
    assert found.known == [[(0, 9, "PER")], [(0, 9, "PER")], None, None, None, []]
    assert "annotators differ, and which were read as having no known entities: 1." in found.said
    assert [each["annotations"] for each in found.exported(tmp_path)] == annotations


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", 'tokens,ner_tags\n"[\'Ada\' \'left\'\n ""Leeds\'s""]",[1 0 5]\n', ""),
        ("a.jsonl", jsonl({"words": ["Ada", " ", "left", "Leeds's"], "y": [1.0, 0, 0, 5]}), "tokens=words,label=y"),
        (
            "a.json",
            jsonl({"Text": "Ada left Leeds's", "spans": {"start": [0.0, 9], "end": [3, 16], "label": ["PER", "LOC"]}}),
            "",
        ),
    ],
)
def test_hugging_faces_other_forms(write, name, content, columns):
    found = entities(write(name, content), check=True, columns=columns)
    assert (found.texts, found.known) == (["Ada left Leeds's"], [[(0, 3, "PER"), (9, 16, "LOC")]])


def test_a_parquet_files_class_names_stand_unless_the_labels_are_its_numbers(write, tmp_path):
    features = {"label": {"_type": "ClassLabel", "names": ["1", "2", "3"]}}
    table = pyarrow.table({"text": ["a", "b", "c"], "label": [1, 2, -1]})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    parquet.write_table(table, file := tmp_path / "a.parquet")
    assert rows(file, labels=write("names.txt", "1\n2\n3"), check=True).known == ["2", "3", None]
    assert rows(file, labels=write("codes.txt", "0\n1\n2"), check=True).known == ["1", "2", None]
    found = own_list.task_from(FAULTS / "hf-tag-names.parquet", "a", ENTITIES, "", ReadOptions())
    assert found.labels.ids == ["LOC", "ORG", "PER"]


def test_an_exports_label_stands_beside_an_earlier_rejection(write, tmp_path):
    file = write("a.jsonl", jsonl({"text": "a", "label": "other", "answer": "reject"}))
    assert rows(rows(file).saved(tmp_path / "out.csv"), check=True).known == ["billing"]


def test_hugging_faces_empty_answers_are_not_kept_as_a_persons():
    kept = brought.read(FAULTS / "hf-squad-answers.jsonl", ANSWERS, ReadOptions(), None, None)
    assert [each.why_not for each in kept.sources] == ["", "", brought.BLANK]


def test_several_labels_are_parted_only_into_labels(write):
    labels = write("labels.txt", "C#\t\narts, crafts\nother\n")
    cells = ["C#", "arts, crafts", "C#; arts, crafts", "['C#' 'other']", "other;", "[]"]
    file = write("a.tsv", "text\tlabel\n" + "".join(f"a\t{cell}\n" for cell in cells))
    known = [["C#"], ["arts, crafts"], ["C#", "arts, crafts"], ["C#", "other"], ["other"], []]
    assert rows(file, labels=labels, **SEVERAL).known == known
    with pytest.raises(CpTuiError, match="one-hot"):
        rows(FAULTS / "several-one-hot.jsonl", labels=write("digits.txt", "0\n1\n2"), **SEVERAL)
    with pytest.raises(CpTuiError, match="'billing#delivery' seems to be several labels"):
        own_list.task_from(FAULTS / "several-hash.csv", "a", OWN_LABELS, "", ReadOptions(several=True))


@pytest.mark.parametrize(
    "content",
    [",message,channel\n0,Hello,text\n1,Bye,post\n", "id,body\n\n1,Hi\n\n2,Text\n\n3,Ho\n", "body\nHi\nHo\ntext\nHa\n"],
)
def test_a_row_of_data_is_never_taken_for_the_header(write, content):
    with pytest.raises(CpTuiError, match="may be a row of data"):
        rows(write("a.csv", content))


@pytest.mark.parametrize("top", ["Tickets, March\n\nid,text", "Tickets\nid,text", "Tickets, March\nlabel,text"])
@pytest.mark.parametrize("read", [rows, entities])
def test_a_title_is_left_out_with_a_notice(write, read, top):
    found = read(write("a.csv", f"{top}\n1,Hi\n"))
    assert found.texts == ["Hi"] and "taken for a title, and left out: line 1." in found.said


def test_a_fence_around_a_table_is_no_row(write):
    assert rows(write("a.csv", "```csv\ntext\nHi\n```\n")).texts == ["Hi"]


def test_a_codebook_with_an_empty_row_does_not_pass_for_the_data(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "a.xlsx") as book:
        codebook = book.add_worksheet()
        codebook.write_column("A1", ["column", None, "text", "shop"])
        codebook.write_column("B1", ["meaning", None, "what was written", "which branch"])
        book.add_worksheet().write_column("A1", ["text", "Hi"])
    assert rows(file).texts == ["Hi"]


def test_a_cell_that_is_merged_down_fills_only_rows_of_data(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "text")
        sheet.merge_range("A3:A4", "Hi")
        sheet.write_column("B1", ["scores", "first"])
    assert rows(file).texts == ["Hi"]


def test_two_columns_for_one_field_are_named(write):
    record = {"question": "Who?", "context": "Ada and Bo", "answer": "Ada", "label": "Bo"}
    table = ",".join(record) + "\n" + ",".join(record.values())
    for file in (write("a.jsonl", jsonl(record)), write("a.csv", table)):
        with pytest.raises(CpTuiError, match="'answer' and 'label' could each be the label"):
            questions(file, check=True)
        assert questions(file, check=True, columns="label=answer").known == [(0, "Ada")]


def test_entities_keep_columns_that_share_a_name(write, tmp_path):
    (record,) = entities(write("a.csv", "text,note,note\nHi,a,b\n")).exported(tmp_path)
    assert (record["note"], record["note_2"]) == ("a", "b")


def test_times_that_python_cannot_hold_become_text(tmp_path):
    far = pyarrow.array([0, 3_000_000], pyarrow.date32())
    columns = {
        "text": ["a", "b"],
        "fine": pyarrow.array([0, 1_123_456_789], pyarrow.timestamp("ns")),
        "far": far,
        "within": pyarrow.StructArray.from_arrays([pyarrow.ListArray.from_arrays([0, 1, 2], far)], ["days"]),
    }
    parquet.write_table(pyarrow.table(columns), file := tmp_path / "a.parquet")
    first, second = rows(file).exported(tmp_path)
    assert (first["far"], second["fine"]) == (str(datetime.date(1970, 1, 1)), "1970-01-01 00:00:01.123456789")
    assert second["far"] == "10183-09-21" and second["within"] == {"days": ["10183-09-21"]}
    assert frames.rows_of(pyarrow.table(columns))[1]["far"] == "10183-09-21"


@pytest.mark.parametrize(("number", "code"), [(1e9, "[h]:mm"), (-1e15, "yyyy-mm-dd")])
def test_a_workbooks_impossible_time_is_named(tmp_path, number, code):
    with xlsxwriter.Workbook(file := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Log").write(0, 0, number, book.add_format({"num_format": code}))
    with pytest.raises(CpTuiError, match="The sheet Log .* too large for its format"):
        rows(file)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.jsonl", '{"text": "a\\u0000b"}', "line 1: 'text' holds a NUL character"),
        ("a.csv", "text\na\0b\n", "line 2: this holds a NUL character"),
        ("a.jsonl", '{"text": "a\\ud83d"}', "line 1: 'text' holds half of a character"),
        ("a.json", '[\n{"text": "a"},\n{"text": }]', "line 3: this is not JSON"),
    ],
)
@pytest.mark.parametrize("read", [rows, entities])
def test_a_bad_character_is_named_with_its_line(write, read, name, content, said):
    with pytest.raises(CpTuiError, match=said):
        read(write(name, content))
