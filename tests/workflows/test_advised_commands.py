"""The commands that `fill` advises work as they are printed."""

import re
import shlex

import pytest

ANIMALS = ("dog", "cat", "horse", "bird", "cow", "goat", "mouse", "fox", "pig", "hen")


@pytest.mark.parametrize("task", ["word", "span"])
def test_running_text_calibrates_with_no_judging(cli, corpus, write, tmp_path, monkeypatch, task):
    """Real text has sentences that repeat, that have no word, and that are too long for an item."""
    paragraphs = [
        f"Results follow. Results differ. Results vary. The {one} ran after a {other} all day long. 12.5 (3.1)."
        for one in ANIMALS
        for other in ANIMALS
    ]
    write("own.txt", "\n\n".join([*paragraphs, "Words and " * 300 + "more words."]))
    monkeypatch.chdir(tmp_path)
    fill = ("fill", "The dog ran ___ a cat all day long.", "--models", "bilstm", "--task", task)
    (commands,) = re.findall("`(.*)`", cli(*fill).stderr)
    for command in commands.replace("FILE", "own.txt").split(" && "):
        cli(*shlex.split(command)[1:])
    result = cli.json(*fill, "--study", "mine.db")
    assert result["source"] == "own" and (task == "span" or result["blanks"][0]["guaranteed"])
