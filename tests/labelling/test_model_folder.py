"""`export --model` replaces its own files in a folder, and nothing else."""

import shutil

from cp_tui.study.storage import destinations
from cp_tui.study.storage.written import WrittenFiles
from tests.exchange.test_destinations import contents
from tests.support import tickets


def test_a_second_export_leaves_the_users_files_and_keeps_what_they_edited(cli, table, home, tmp_path):
    cli("simulate", table(rows=tickets.rows()[:120]))
    cli("export", "--model", folder := tmp_path / "model")
    first = contents(folder)
    (folder / ".git").mkdir()
    for name in (".git/HEAD", "serve.py", "1_Pooling/notes.txt"):
        (folder / name).write_text("mine")
    study = shutil.move(home / "study.db", folder / "study.db")
    cli("export", "--model", folder, "--study", study)
    assert contents(folder).keys() - first.keys() == {".git/HEAD", "serve.py", "1_Pooling/notes.txt", "study.db"}
    assert not list(tmp_path.glob("model.kept*"))

    (folder / "README.md").write_text("My own card")
    assert "model.kept-1" in cli("export", "--model", folder, "--study", study).stderr
    assert contents(tmp_path / "model.kept-1") == {"README.md": b"My own card"}
    assert (folder / "README.md").read_bytes() == first["README.md"]


def put(folder, record, files):
    with destinations.writing_folder(folder, record) as output:
        for name, content in files.items():
            (output.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (output.scratch / name).write_bytes(content)
    return output.kept


def test_another_studys_model_is_kept_whole(tmp_path):
    folder, theirs = tmp_path / "model.v1", {"encoder": b"shared", "head/weights": b"theirs"}
    put(folder, WrittenFiles(tmp_path / "a.db", "a"), theirs)
    kept = put(folder, WrittenFiles(tmp_path / "b.db", "b"), theirs | {"head/weights": b"ours"})
    assert kept == tmp_path / "model.v1.kept-1" and contents(kept) == theirs
    assert contents(folder) == {"encoder": b"shared", "head/weights": b"ours"}


def test_only_unchanged_files_of_the_earlier_model_are_removed(tmp_path):
    folder, record = tmp_path / "model", WrittenFiles(tmp_path / "a.db", "a")
    put(folder, record, {"encoder": b"1", "old/part": b"1", "edited": b"1"})
    put(folder / "archive", record, {"encoder": b"1"})
    (folder / "edited").write_bytes(b"mine")
    assert put(folder, record, {"encoder": b"2"}) is None
    assert contents(folder) == {"encoder": b"2", "edited": b"mine", "archive/encoder": b"1"}
