"""What a download says and when it stops, with a stand-in for the hub's client."""

import signal
import threading
import time

import pytest

from cp_tui.notices import Listener, listening
from cp_tui.predictors.encoders import downloading


def test_a_download_with_no_terminal_says_how_much_has_come(monkeypatch, tmp_path):
    def download(name, tqdm_class):
        bar = tqdm_class(unit="B", total=3_000_000, disable=True)
        for size in (400_000, 700_000, 100_000, 1_800_000):
            bar.update(size)
        return tmp_path

    monkeypatch.setattr(downloading, "snapshot_download", download)
    heard, listener = [], Listener()
    listener.say = lambda message, routine: heard.append(message)
    with listening(listener):
        assert downloading.download_snapshot("a-lab/a-model") == tmp_path
    assert heard == ["1 of 3 MB", "3 of 3 MB"]


def test_an_interrupted_download_does_not_go_on_to_the_end(monkeypatch):
    finished = []

    def download(name, tqdm_class):
        bar = tqdm_class(unit="B", total=1_000, disable=True)
        for part in range(1_000):
            time.sleep(0.01)
            bar.update(1)
            if part == 10:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        finished.append(name)

    monkeypatch.setattr(downloading, "snapshot_download", download)
    earlier = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            downloading.download_snapshot("a-lab/a-model")
    finally:
        signal.signal(signal.SIGUSR1, earlier)
    assert not finished
