"""Damaged files are named, or done without. None changes a set."""

import http.server
import shutil
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from cp_tui import paths
from cp_tui.corpora import brown, brown_sources
from cp_tui.predictors.core.cache import cached

FILL = ["fill", "A cup of ___.", "--models", "bilstm"]


def numbers(name, count, computed):
    def compute(missing):
        computed.extend(missing)
        return ({position: (np.full(2_500, position, np.float32),)} for position in missing)

    return [int(arrays[0].sum()) // 2_500 for arrays in cached(name, list(map(str, range(count))), compute)]


def flip_a_byte(file, place=0.5):
    content = bytearray(file.read_bytes())
    content[int(len(content) * place)] ^= 0x55
    file.write_bytes(content)


def test_a_damaged_cache_is_computed_again(home):
    numbers("a", 3, [])
    with closing(sqlite3.connect(home / "cache" / "a.db")) as db, db:
        db.execute("UPDATE checked SET content = (SELECT content FROM checked WHERE key = '2') WHERE key = '1'")
    assert (numbers("a", 3, computed := []), computed) == ([0, 1, 2], [1])
    (home / "cache" / "a.db").write_bytes(b"rubbish" * 1_000)
    assert numbers("a", 3, []) == numbers("a", 3, computed := []) == [0, 1, 2] and not computed


def test_the_cache_stays_within_its_limit(home, monkeypatch):
    monkeypatch.setenv("CP_TUI_CACHE_GB", "0.0005")
    for name in "abab":
        numbers(name, 20, computed := [])
    numbers("c", 20, [])
    assert not computed and {file.name for file in (home / "cache").iterdir()} == {"b.db", "c.db"}
    assert numbers("c", 200, []) == list(range(200))
    assert sum(file.stat().st_size for file in (home / "cache").iterdir()) <= 500_000


@pytest.mark.parametrize("name", ["weights.safetensors", "lexicon.json.gz", "features.txt.gz"])
def test_damaged_weights_are_refused(cli, home, name):
    flip_a_byte(shutil.copytree(paths.shipped("models") / "bilstm", home / "models" / "bilstm") / name)
    assert "is damaged" in cli.refuses(*FILL)
    assert "is damaged" in cli.invoke("doctor").stdout


@pytest.mark.parametrize("place", [0, 0.001, 0.3, 0.99, 0.9995])
def test_a_damaged_calibration_never_changes_a_set(cli, home, place):
    sound = cli(*FILL).stdout
    folder = shutil.copytree(paths.shipped("models") / "bilstm", home / "models" / "bilstm")
    flip_a_byte(folder / "calibration" / "word-1.npz", place)
    result = cli.invoke(*FILL)
    assert "word-1.npz is damaged" in result.stderr or result.stdout == sound


def test_an_empty_corpus_cache_is_named(cli, home):
    (home / brown.CACHE).parent.mkdir(parents=True)
    (home / brown.CACHE).touch()
    assert "Delete it" in cli.refuses("prepare")
    assert "Delete it" in cli.invoke("doctor").stdout


def test_the_download_goes_through_a_proxy_and_a_login_page_is_no_corpus(cli, monkeypatch):
    asked = []

    class LoginPage(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<html>Please log in</html>")

    with http.server.HTTPServer(("127.0.0.1", 0), LoginPage) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setattr("urllib.request._opener", None)
        monkeypatch.setattr(brown_sources, "_NLTK_ADDRESS", "http://corpus.invalid/packages/corpora/brown.zip")
        monkeypatch.setattr(brown_sources, "local_copies", list)
        monkeypatch.setattr(brown_sources, "_from_npm", lambda _: None)
        said = cli.refuses("prepare")
    assert asked == ["http://corpus.invalid/packages/corpora/brown.zip"]
    assert "login page" in said and "could not be downloaded" in said
