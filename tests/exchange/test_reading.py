import pytest

from cp_tui import CpTuiError, limits
from cp_tui.sets.own_items.answers import read_answers
from cp_tui.sets.own_items.item_maker import ItemMaker
from cp_tui.sets.own_items.sentences import read_sentences
from cp_tui.study.storage.settings import Settings
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import POS, POS_VISIBLE, SPAN, WORD

SETTINGS = Settings(secret="s")
CLEAN = """text,answer,weight
"Yes, it is ___.",null,0.5
"Yes, it is ___.",NA,0.25
"Yes, it is ___.",None,0.25
Un ___.,café,1
"""
SEMICOLONS = (
    "text;answer;weight\nYes, it is ___.;null;0,5\nYes, it is ___.;NA;0,25\nYes, it is ___.;None;0,25\nUn ___.;café;1\n"
)


def answers(file):
    items, judgments = read_answers(file, ItemMaker(WORD, SETTINGS, ReadOptions()), unaided=True)
    texts = {item.uid: item.query.text for item in items}
    return {texts[judgment.item]: judgment.unaided for judgment in judgments}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", SEMICOLONS),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.tsv", SEMICOLONS.replace(";", "\t")),
        ("a.csv", CLEAN.replace("text,answer,weight", " Text ,ANSWER,Weight")),
        ("a.csv", "Pilot answers,,\n\n" + CLEAN.replace("\n", "\n,,\n\n")),
        ("a.csv", CLEAN.replace("\n", ",,\n")),
        ("a.csv", CLEAN.replace("0.5", "50%").replace("0.25", "25 %")),
        ("a.csv", CLEAN.replace("é", "e\u0301")),
        (
            "a.csv",
            "text,answer\n"
            + "".join(f'"Yes, it is [MASK].",{w}\n' for w in ("null", "Null", "na", "none"))
            + "Un ___.,café",
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, name, content):
    expected = {"Yes, it is [BLANK].": {"null": 0.5, "na": 0.25, "none": 0.25}, "Un [BLANK].": {"café": 1}}
    assert answers(write(name, content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "line 5: this is not UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.csv", CLEAN + "Well, a ___.,cat,1\n", "line 6: more cells"),
        ("a.csv", CLEAN + '"A ___.,cat,1\nB ___.,cat,1\n', "line 6: unexpected end"),
        ("a.csv", CLEAN + "No blank.,cat,1\n", "line 6: a sentence with an answer needs one blank"),
        ("a.csv", CLEAN + "A ___ ___.,cat,1\n", "line 6: word needs exactly one blank"),
        ("a.csv", CLEAN + "A ___.,,1\n", "line 6: the answer is empty"),
        ("a.csv", CLEAN + "A ___.,cat,-1\n", "line 6: the weight '-1'"),
        ("a.csv", CLEAN + "A ___.,cat,nan\n", "line 6: the weight 'nan'"),
        ("a.csv", CLEAN + 'A ___.,cat,"1,234"\n', "line 6: .* thousands separator"),
        ("a.csv", CLEAN + f"{'a ' * 1_001}___.,cat,1\n", "line 6: .* limit is 2,000"),
        ("a.csv", CLEAN + f"A ___.,{'a' * 201},1\n", "line 6: .* at most 200"),
        ("a.csv", "sentence,word\nA ___.,cat\n", "first row of .* must name the columns.* 'text' and 'answer'"),
        ("a.csv", "text,answer,answer\n", "appears twice"),
        ("a.csv", "text,answer\n", "has no answers"),
        (
            "a.jsonl",
            '{"text": "A ___.", "answer": "null"}\n{"text": "A ___.", "answer": null}',
            "line 2: the answer is empty",
        ),
        ("a.jsonl", '{"text": "A ___.", "answer": ["a"]}', "line 1: 'answer' must be one string"),
        ("a.jsonl", '{"text": ', "line 1: this is not JSON"),
        ("a.xlsx", "PK", "no sound .xlsx workbook"),
        ("a.docx", "PK", "Save it as"),
    ],
)
def test_a_fault_is_named_with_its_line(write, name, content, said):
    with pytest.raises(CpTuiError, match=said):
        answers(write(name, content))


def test_a_file_past_the_limit_is_refused_unread(write):
    file = write("big.csv", b"\xff")
    with file.open("ab") as content:
        content.truncate(limits.TABLE_BYTES + 1)
    with pytest.raises(CpTuiError, match="limit of 200 MB"):
        answers(file)


def test_sentences_with_and_without_known_answers(write):
    def read(task, content, name="s.txt"):
        return [
            (item.query.marked_text, item.original)
            for item in read_sentences((write(name, content), ItemMaker(task, SETTINGS, ReadOptions())))[0]
        ]

    assert read(WORD, "A ___ ran.\n\nA [[Cat]] sat.\r\na  [MASK] ran.\n12 apples.") == [
        ("A [BLANK] ran.", None),
        ("A [BLANK] sat.", "cat"),
        ("12 [BLANK].", "apples"),
    ]
    assert read(WORD, "Text\nWell, a ___; no.\n", "s.csv") == [("Well, a [BLANK]; no.", None)]
    assert read(POS, "text,answer\nA ___ ran.,nn", "s.csv") == [("A [BLANK] ran.", "NN")]
    assert read(POS_VISIBLE, "A [[cat]] sat.") == [("A [[cat]] sat.", None)]
    assert read(SPAN, "It sat [[on]] [[the]] mat.") == [("It sat [BLANK] [BLANK] mat.", "on the")]


def test_blanks_made_from_one_sentence_share_a_role(write):
    content = "".join(f"The [[cat]] ate {n} fish.\nThe cat ate {n} [[fish]].\n" for n in range(20))
    roles = [
        item.role for item in read_sentences((write("s.txt", content), ItemMaker(WORD, SETTINGS, ReadOptions())))[0]
    ]
    assert roles[::2] == roles[1::2]
    assert set(roles) == {"calibration", "test"}
