"""The tutorial's commands, run as they are written, end in a certified table."""

import csv
import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent


def tutorial_commands():
    """The arguments of each cp-tui command in the tutorial's sh blocks, in order."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/start/tutorial.md").read_text(), re.DOTALL)
    return [shlex.split(line)[1:] for line in "".join(blocks).splitlines() if line.startswith("cp-tui ")]


def rows_of(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def answer_at_the_screen(terminal, known, count):
    terminal.wait_for("What to judge")
    shown = terminal.press("\r", then="Which label fits?")
    for number in range(1, count + 1):
        above_the_labels = " ".join(shown.partition("Which label fits?")[0].replace("│", " ").split())
        (text,) = (text for text in known if text in above_the_labels)
        digit = re.search(rf"(?m)^│  (\d) {known[text]} ", shown)[1]
        terminal.press(digit, then=f"you have answered {number}")
        shown = terminal.settle()
    terminal.send("q")
    assert terminal.wait_for_exit() == 0


def test_the_tutorial_ends_in_a_certified_table_within_its_bound(cli, screen, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    known = {row["text"]: row["label"] for row in rows_of("examples/known.csv")}
    printed = {}
    for arguments in tutorial_commands():
        if arguments[0] == "annotate":
            answer_at_the_screen(screen(*arguments, introduction=False), known, 3)
        else:
            printed[arguments[0]] = " ".join(cli(*arguments).output.split())

    claim = re.search(r"Certified\. .*? at most (\d+) of the 240 rows", printed["export"])
    assert claim, printed["export"]
    assert claim[0] in printed["status"]
    exported = rows_of("labelled.csv")
    assert [row["text"] for row in exported] == list(known)
    assert sum(row["label"] != known[row["text"]] for row in exported) <= int(claim[1])
    judged = [row for row in exported if row["labelled_by"] == "person"]
    assert sum(row["label_simulated"] == "false" for row in judged) == 3
    assert len(judged) <= 150, "The tutorial says that you label about half of the rows."
    assert "Precision" in printed["compare-models"] and Path("report.html").exists()
