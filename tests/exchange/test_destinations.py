"""An output destroys nothing but its own study's unchanged output."""

import hashlib
import io
import os
import shutil
import tarfile

import pytest

import cp_tui
from cp_tui import read_judgments
from cp_tui.study.storage.file import Study
from tests.lab.test_host import SMALL_RECIPE
from tests.support.simulated import judge, make_study
from tests.support.world import blanks

OUTPUTS = [
    (["export"], "a.csv"),
    (["export"], "a.jsonl"),
    (["export", "--labelled"], "a.csv"),
    (["export", "--labelled"], "a.xlsx"),
    (["export", "--labelled"], "a.parquet"),
    (["compare-models", "--csv"], "a.csv"),
    (["compare-models", "--latex"], "a.tex"),
]


def answer(path, name, count=10):
    with Study.open(path) as study:
        judge(study, name, count)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
def test_an_edited_output_is_kept_and_an_unchanged_one_is_replaced(cli, simulated_study, out, command, name):
    path, file = simulated_study(), out / name
    cli(*command, file)
    answer(path, "ada")
    cli(*command, file)
    assert list(out.iterdir()) == [file]
    for number in (1, 2):
        edited = file.read_bytes() + f"my note {number}\n".encode()
        file.write_bytes(edited)
        said = cli(*command, file).stderr
        kept = file.with_stem(f"a.kept-{number}")
        assert kept.read_bytes() == edited and kept.name in said and b"my note" not in file.read_bytes()


@pytest.mark.parametrize(("command", "name"), OUTPUTS[:3])
@pytest.mark.parametrize("is_a_copy", [False, True])
def test_another_studys_output_is_kept(cli, simulated_study, out, tmp_path, command, name, is_a_copy):
    path, other = simulated_study(), tmp_path / "other.db"
    shutil.copy(path, other) if is_a_copy else make_study(other, 20)
    answer(other, "bo")
    cli(*command, out / name, "--study", other)
    theirs = (out / name).read_bytes()
    cli(*command, out / name)
    assert (out / name).with_stem("a.kept-1").read_bytes() == theirs


def test_export_typed_for_import_loses_no_colleagues_work(cli, simulated_study, out, tmp_path):
    path = simulated_study()
    cli("export", there := out / "there.jsonl")
    answer(shutil.copy(path, tmp_path / "colleague.db"), "bo")
    cli("export", tmp_path / "sent.jsonl", "--study", tmp_path / "colleague.db")
    shutil.copy(tmp_path / "sent.jsonl", there)
    cli("export", there)
    cli("import", out / "there.kept-1.jsonl")
    assert len(read_judgments(path)) == 10


def test_edited_norms_are_kept(cli, world, write, out):
    study = world().path
    cli("import", write("a.csv", f"text,answer\n{blanks(1)[0].text},w1\n"), "--models", "oracle", "--study", study)
    cli("norms", file := out / "norms.csv", "--study", study)
    file.write_bytes(edited := file.read_bytes() + b"mine\n")
    cli("norms", file, "--study", study)
    assert (out / "norms.kept-1.csv").read_bytes() == edited


def test_without_a_record_an_export_still_works_and_keeps_only_what_differs(cli, simulated_study, home, out):
    path = simulated_study()
    (home / "written").write_text("in the way")
    for _ in range(2):
        cli("export", out / "a.csv")
    before = contents(out)
    answer(path, "ada")
    cli("export", out / "a.csv")
    assert list(before) == ["a.csv"] and (out / "a.kept-1.csv").read_bytes() == before["a.csv"]


@pytest.mark.parametrize("command", [["export"], ["export", "--labelled"], ["bundle"]])
def test_no_output_replaces_a_database(cli, simulated_study, out, command):
    simulated_study()
    make_study(out / "other.csv", 5)
    before = contents(out)
    assert "is a database" in cli.refuses(*command, out / "other.csv")
    assert contents(out) == before


def test_another_programs_partial_file_is_not_tidied_away(cli, simulated_study, out):
    simulated_study()
    (theirs := out / ".thesis.20240131.part").write_text("half a download")
    os.utime(theirs, (0, 0))
    cli("export", out / "a.csv")
    assert theirs.exists()


def test_labels_read_from_python_leave_no_record(simulated_study, home):
    assert len(cp_tui.labelled(simulated_study())) == 30
    assert not (home / "written").exists()


def make_bundle(file, members):
    listed = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in members.items())
    with tarfile.open(file, "w") as archive:
        for name, content in ({"SHA256SUMS": listed.encode()} | members).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file


@pytest.mark.parametrize("store", ["models", "pretrained"])
def test_installing_a_bundle_keeps_a_folder_of_the_same_name(cli, home, tmp_path, store):
    (own := home / store / "ours").mkdir(parents=True)
    (own / "weights").write_bytes(b"a month of training")
    (own / "notes.txt").write_bytes(b"how")
    bundle = make_bundle(tmp_path / "b.tar", {f"{store}/ours/weights": b"new"})
    for _ in range(2):
        cli("bundle", "--install", "--user", bundle)
    assert contents(home / store) == {
        "ours/weights": b"new",
        "ours.kept-1/weights": b"a month of training",
        "ours.kept-1/notes.txt": b"how",
    }


def test_a_bundle_keeps_the_file_that_it_replaces(cli, models, out):
    (out / "data.tar").write_bytes(b"my own archive")
    for _ in range(2):
        cli("bundle", out / "data.tar")
    assert sorted(file.name for file in out.iterdir()) == ["data.kept-1.tar", "data.tar"]
    assert (out / "data.kept-1.tar").read_bytes() == b"my own archive"
    (out / "data.tar").unlink()


def test_training_keeps_folders_of_its_name_that_it_did_not_make(cli, corpus, home, write):
    for store in ("training", "models"):
        (home / store / "small").mkdir(parents=True)
        (home / store / "small" / "notes.txt").write_text(store)
    cli("train", write("r.toml", SMALL_RECIPE))
    for store in ("training", "models"):
        assert (home / store / "small.kept-1" / "notes.txt").read_text() == store
    assert (home / "models" / "small" / "model.json").is_file()
