from concurrent.futures import ThreadPoolExecutor

from cp_tui.notices import Listener, listening
from cp_tui.predictors.encoders.download_progress import DownloadProgress


def test_a_download_with_no_terminal_says_how_much_has_come_from_any_thread():
    heard, listener = [], Listener()
    listener.say = lambda message, routine: heard.append(message)
    with listening(listener), ThreadPoolExecutor(1) as thread:
        bar = DownloadProgress(unit="B", total=3_000_000, disable=True)
        list(thread.map(bar.update, [400_000, 700_000, 100_000, 1_800_000]))
    assert heard == ["1 of 3 MB", "3 of 3 MB"]
