"""docs/develop/extending.md, followed to the letter in a copy of the code."""

import csv
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.terminal import CP_TUI

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "develop" / "extending.md").read_text()


KIND_COMMANDS, FORMAT_COMMANDS, *OTHER_COMMANDS = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)


def extend(tmp_path, monkeypatch, wanted=""):
    shutil.copytree(ROOT / "cp_tui", tmp_path / "cp_tui")
    for data in ("models", "train", "db"):
        (tmp_path / data).symlink_to(ROOT / data)
    for name, content in re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        if wanted in name:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            with (tmp_path / name).open("a") as file:
                file.write(content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def run(block):
    commands = ([*CP_TUI, *shlex.split(line)[1:]] for line in block.splitlines())
    return [" ".join(subprocess.check_output(command, text=True).split()) for command in commands]


@pytest.mark.slow
def test_a_kind_of_answer_is_one_folder(cli, screen, tmp_path, monkeypatch):
    words = ("dreadful", "disappointing", "passable", "pleasant", "superb")
    dishes = ("soup", "bread", "fish", "rice", "tea", "cake", "stew", "salad")
    truth = {f"The {dish} was {word}.": str(rating) for dish in dishes for rating, word in enumerate(words, start=1)}
    (tmp_path / "reviews.csv").write_text("text,label\n" + "".join(f"{it},{truth[it]}\n" for it in truth))
    assert cli.invoke("label", tmp_path / "reviews.csv", "--task", "rating").exit_code == 2
    extend(tmp_path, monkeypatch, "kinds/rating/")
    start, *rest = KIND_COMMANDS.splitlines()
    run(start)

    terminal = screen("annotate", "--study", "reviews.db", introduction=False)
    terminal.wait_for("from 1 (terrible) to 5 (excellent)")
    shown = terminal.press("\r", then="middling")
    (text,) = (text for text in truth if text in shown)
    terminal.press(truth[text], then="you have answered 1")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0

    certificate = run("\n".join(rest))[-1]
    assert "most 4 of the 40 rows" in certificate and "only one step out" in certificate
    with (tmp_path / "rated.csv").open(encoding="utf-8-sig", newline="") as lines:
        rated = {row["text"]: row for row in csv.DictReader(lines)}
    assert sum(rated[it]["label"] != truth[it] for it in truth) <= 4
    assert (rated[text]["labelled_by"], rated[text]["label_simulated"]) == ("person", "false")


@pytest.mark.slow
def test_a_document_format_is_one_file(cli, tmp_path, monkeypatch):
    tagged = "The/AT dog/NN and/or/CC I/PPSS slept/VBD ./.\nIt/PPS rained/VBD ./.\n" * 5
    (tmp_path / "news.pos").write_text(tagged)
    assert "Cannot label" in cli.refuses("label", tmp_path / "news.pos")
    extend(tmp_path, monkeypatch, "formats/")
    assert "Certified. At most 0 of the 45 words in news.pos" in run(FORMAT_COMMANDS)[-1]
    assert (tmp_path / "tagged.pos").read_text() == tagged


def test_each_other_extension_is_one_file_and_one_registration(corpus, tmp_path, monkeypatch, screen):
    extend(tmp_path, monkeypatch)
    model, corpus_and_task, guarantee = OTHER_COMMANDS
    assert "BiLSTM is the better model" in run(model)[-1]

    _, compared, _, filled = run(corpus_and_task)
    assert "100 test sentences of Coarse Brown" in compared
    assert float(re.search(r"Accuracy % .*?coarse .*?\) ([\d.]+)", compared)[1]) > 70
    assert re.search(r"my \[\[watch\]\]\. coarse, \d kinds?: (noun|verb|other)", filled)

    terminal = screen("annotate", "--study", "classes.db")
    assert all(part in terminal.text for part in ("What kind of word is it?", "names a thing"))
    terminal.press("thappens\r\r", then="Saved: verb.")
    terminal.press("1\r" * 59, then="The queue is finished")

    recalibrated, compared, _, imported = run(guarantee)
    assert "all of an item's annotators accept" in recalibrated and "Stored as calibration 2" in recalibrated
    assert "sets hold an answer that all of" in compared
    assert "60 items and 60 judgments" in imported
