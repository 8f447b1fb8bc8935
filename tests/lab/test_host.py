import grp
import io
import json
import shutil
import stat
import subprocess
import tarfile
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from cp_tui import read_judgments
from cp_tui.study.storage.file import Study
from tests.support.accounts import as_account, needs_root
from tests.support.simulated import judge
from tests.support.terminal import CP_TUI

SMALL_RECIPE = """
name = "small"
kind = "bilstm"
calibration = { pos-visible = 20 }
settings = { dictionary = "google/bert_uncased_L-2_H-128_A-2", epochs = 1, sentences = 20 }
"""


@pytest.fixture
def open_site(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("CP_TUI_SITE", f"{folder}/site")
        yield Path(folder) / "site"


@needs_root
def test_two_accounts_share_the_hosts_study(cli, simulated_study, open_site, screen):
    original, group = simulated_study(), grp.getgrnam("users").gr_gid
    cli("share", "--group", "users")
    first, second = (screen(through=as_account(name, group)) for name in ("daemon", "bin"))
    assert "Sentence 1 " in first.text and "Sentence 2 " in second.text
    first.press("1\r", then=" 2 of 30")
    second.press("1\r", then=" 2 of 30")
    shared = (open_site / "default-study").resolve()
    side_files = [Path(f"{shared}{suffix}").stat() for suffix in ("", "-wal", "-shm")]
    assert {(stat.S_IMODE(file.st_mode), file.st_gid) for file in side_files} == {(0o660, group)}
    first.process.kill()
    second.press("1\r", then=" 3 of 30")
    for name in ("daemon", "bin"):
        subprocess.run([*as_account(name, group), *CP_TUI, "backup"], check=True)
    assert sorted(judgment["annotator"] for judgment in read_judgments(original)) == ["bin", "bin", "daemon"]
    outsider = screen(through=as_account("nobody", 65_534), introduction=False)
    assert outsider.wait_for_exit() == 1
    assert "may not write" in outsider.text


def test_share_carries_the_weights_and_without_them_nothing_is_stored(cli, brown_study, models, open_site, monkeypatch):
    with Study.open(brown_study) as study:
        judge(study, "ada", 80, answer=lambda draft, _: draft.typed.append("umbrella"))
    assert "weights of bert" in cli.refuses("recalibrate")
    assert len(cli.json("calibrations")["calibrations"]) == 1
    leads_home = brown_study.with_name("lead")
    (leads_home / ".local" / "share").mkdir(parents=True)
    (leads_home / ".local" / "share" / "cp-tui").symlink_to(models)
    monkeypatch.setenv("SUDO_UID", "4242")
    monkeypatch.setattr("pwd.getpwall", lambda: [SimpleNamespace(pw_uid=4242, pw_dir=leads_home)])
    cli("share", "--group", brown_study.group())
    assert cli.json("recalibrate")["version"] == 2
    assert list((open_site / "pretrained").glob("*/*.safetensors"))


def test_share_needs_a_real_group(cli, simulated_study):
    simulated_study()
    assert "groupadd" in cli.refuses("share", "--group", "no-such-group")


def test_with_a_bundle_everything_works_on_loopback_alone(cli, models, tmp_path, write, monkeypatch, screen):
    isolated = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("network namespaces are not available")
    cli("bundle", tmp_path / "bundle.tar")
    for name in ("CP_TUI_SITE", "CP_TUI_HOME", "HF_HOME", "NLTK_DATA"):
        monkeypatch.setenv(name, str(tmp_path / f"offline-{name}"))

    def offline(*arguments):
        result = subprocess.run([*isolated, *CP_TUI, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert "Traceback" not in result.stderr
        return result

    assert "cp-tui bundle --install" in offline("doctor").stdout
    assert "could not be downloaded" in offline("fill", "A ___.", "--models", "bert").stderr
    assert offline("bundle", "--install", tmp_path / "bundle.tar").returncode == 0
    assert all(file.stat().st_mode & stat.S_IROTH for file in (tmp_path / "offline-CP_TUI_SITE").rglob("*"))
    results = [offline("prepare", "--items", 24)]
    screen(through=isolated).press("1\r" * 24, then="The queue is finished")
    results += [offline("recalibrate"), offline("compare-models"), offline("train", write("r.toml", SMALL_RECIPE))]
    results.append(offline("doctor"))
    assert [result.returncode for result in results] == [0] * 5, [result.stderr for result in results]
    assert not any(word in result.stderr for result in results for word in ("Downloading", "Fetching"))


@pytest.mark.parametrize(("name", "said"), [("corpus/file", "wrong checksum"), ("corpus/../../escaped", "outside")])
def test_a_bad_bundle_installs_nothing(cli, tmp_path, name, said):
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:
        for member, content in (("SHA256SUMS", f"{'0' * 64}  {name}\n".encode()), (name, b"text")):
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    assert said in cli.refuses("bundle", "--install", tmp_path / "bad.tar")
    assert not list((tmp_path / "site").iterdir())


def test_doctor_gives_a_remedy_for_each_fault(cli, brown_study):
    subjects = {check["subject"] for check in cli.json("doctor")["checks"]}
    assert subjects == {"corpus", "models", "GPU", "terminal", "SQLite", "filesystem", "permissions", "study"}
    brown_study.write_bytes(brown_study.read_bytes()[:50_000])
    brown_study.chmod(0o666)
    result = cli.invoke("doctor")
    assert result.exit_code == 1
    assert "chmod o-rw" in result.stdout and "cp-tui restore" in result.stdout
    (fault,) = (
        check for check in json.loads(cli.invoke("doctor", "--json").stdout)["checks"] if check["subject"] == "study"
    )
    assert fault["remedy"] == "`cp-tui restore` brings back a backup."


def test_doctor_finds_every_shipped_model_calibrated(cli, corpus):
    details = [check["detail"] for check in json.loads(cli.invoke("doctor", "--json").stdout)["checks"]]
    assert any(detail.startswith("bilstm-context, revision") for detail in details)
    assert not any("lacks a calibration" in detail for detail in details)


def test_doctor_keeps_a_path_with_a_full_stop_apart_from_the_remedy(cli, corpus, tmp_path):
    missing = tmp_path / "Dr. Lee" / "study.db"
    check = json.loads(cli.invoke("doctor", "--json", "--study", missing).stdout)["checks"][-1]
    assert (check["detail"], check["remedy"][:14]) == (f"There is no study at {missing}.", "Check the name")
