import csv
import shutil

import pytest

from cp_tui import read_judgments
from cp_tui.study.storage.file import Study
from tests.support.simulated import judge


def test_a_round_trip_gives_the_same_study_and_the_same_report(cli, brown_study, tmp_path):
    with Study.open(brown_study) as study:
        judge(study, "ada", 50, answer=lambda draft, _: draft.typed.append("thing"))
    cli("recalibrate")
    report = cli.json("compare-models")
    first, second, copy = tmp_path / "first.jsonl", tmp_path / "second.jsonl", tmp_path / "copy.db"
    cli("export", first)
    cli("import", first, "--study", copy)
    cli("export", second, "--study", copy)
    assert first.read_bytes() == second.read_bytes()
    assert cli.json("compare-models", "--study", copy) == report


def test_copies_merge_without_loss_or_duplicates(cli, simulated_study, tmp_path):
    here = simulated_study(20, overlap=2)
    with Study.open(here) as study:
        judge(study, "before", 4)
    there = shutil.copy(here, tmp_path / "there.db")
    for path, name in ((here, "ada"), (there, "bo")):
        with Study.open(path) as study:
            judge(study, name, 8)
    cli("export", tmp_path / "there.jsonl", "--study", there)
    assert "Added 0 items and 8 judgments" in cli("import", tmp_path / "there.jsonl").stdout
    assert "Added 0 items and 0 judgments" in cli("import", tmp_path / "there.jsonl").stdout
    assert len(read_judgments(here)) == 20
    with Study.open(here) as study:
        assert len(judge(study, "cy", 100)) == 12


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda lines: lines[:-3], "incomplete"),
        (lambda lines: [line.replace('"role":"test"', '"role":"spy"') for line in lines], "no role 'spy'"),
        (lambda lines: [line.replace('"target":"original"', '"target":"x"') for line in lines], "no target 'x'"),
        (lambda lines: [line.replace('"source":"brown"', '"source":"x"') for line in lines], "no source 'x'"),
        (lambda lines: [lines[0].replace('"seed":0,', ""), *lines[1:]], "settings have been altered"),
        (lambda lines: [line.replace('"answered"', '"maybe"') for line in lines], "has been altered"),
        (
            lambda lines: [line.replace('"annotator":', '"x); DROP TABLE items; --":') for line in lines],
            "has been altered",
        ),
        (lambda lines: [line.replace('"labels":"eJ', '"labels":"AA') for line in lines], "has been altered"),
        (lambda lines: [lines[0].replace('_export":', '_export":9'), *lines[1:]], "newer cp-tui"),
    ],
)
def test_a_spoilt_export_creates_nothing(cli, simulated_study, tmp_path, write, spoil, said):
    with Study.open(simulated_study()) as study:
        judge(study, "ada", 3)
    cli("export", tmp_path / "all.jsonl")
    spoilt = write("spoilt.jsonl", "\n".join(spoil((tmp_path / "all.jsonl").read_text().splitlines())))
    assert said in cli.refuses("import", spoilt, "--study", tmp_path / "new.db")
    assert not list(tmp_path.glob("*new.db*"))


def test_a_study_with_other_roles_does_not_merge(cli, simulated_study, tmp_path, write):
    simulated_study()
    cli("export", tmp_path / "all.jsonl")
    other = write("other.jsonl", (tmp_path / "all.jsonl").read_text().replace('"seed":0', '"seed":7'))
    assert "seed is 0" in cli.refuses("import", other)


def test_csv_cells_cannot_run_as_formulas(cli, simulated_study, tmp_path):
    with Study.open(simulated_study(texts=["=1+1 is ___"])) as study:
        judge(study, "@ada", 1, answer=lambda draft, _: draft.typed.append("=cmd()"))
    cli("export", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["text"], row["annotator"], row["typed"]) == ("'=1+1 is [BLANK]", "'@ada", '["=cmd()"]')


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_pseudonyms_hide_names_and_their_key(cli, simulated_study, tmp_path, name):
    with Study.open(simulated_study()) as study:
        judge(study, "lovelace", 2)
        secret = study.settings.secret
    cli("export", tmp_path / name, "--pseudonymise")
    content = (tmp_path / name).read_text()
    assert content.count("annotator-") == 2
    assert "lovelace" not in content and secret not in content


def test_import_is_all_or_nothing_and_changes_nothing_when_repeated(cli, models, home, write):
    good = "text,answer,annotator\n" + "".join(
        f"I saw {n} ___ there.,{a},{w}\n" for n in range(30) for a, w in (("men", "a"), ("zzqx", "b"))
    )
    assert "line 62" in cli.refuses("import", write("bad.csv", good + "No blank.,x,a\n"))
    assert not (home / "study.db").exists()
    assert "Added 30 items and 60 judgments" in cli("import", write("good.csv", good)).stdout
    before = (home / "study.db").read_bytes()
    assert "Added 0 items and 0 judgments" in cli("import", write("good.csv", good)).stdout
    assert (home / "study.db").read_bytes() == before
    result = cli.json("recalibrate", "--target", "annotator")
    assert {row["ceiling"] for row in result["rows"]} == {0.5}
    assert any("50.0% of calibration items have no answer" in note for note in result["notes"])


def test_answers_picked_from_a_list_never_count_as_unaided(cli, models, write):
    cli(
        "import",
        write("a.csv", "text,answer\n" + "".join(f"I saw {n} ___.,men\n" for n in range(60))),
        "--picked",
        "--models",
        "bilstm",
    )
    assert "the study has 0" in cli.refuses("recalibrate", "--target", "annotator")
    assert "someone in the crowd" in cli.json("recalibrate")["claim"]
