"""The docs say what the product does, and the built package holds all that it needs."""

import re
import shlex
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

from cp_tui.cli import main
from cp_tui.exchange.exporting import CSV_COLUMNS, TABLES
from cp_tui.predictors import catalog
from cp_tui.study.file import Study
from tests.support.simulated import judge, make_study
from tests.support.terminal import Terminal

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*/README.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_every_command_and_page_is_listed():
    assert all(f"`{name}`" in page("commands.md") for name, command in main.commands.items() if not command.hidden)
    assert all(f"(docs/{file.name})" in PAGES[0].read_text() for file in ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("file", PAGES, ids=lambda file: str(file.relative_to(ROOT)))
def test_links_and_flags_exist(file):
    text = file.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (file.parent / target).exists()
    for name, rest in re.findall(r"(?<![\w/-])cp-tui ([a-z-]+)((?: [^`#\n]*)?)", text.replace("\\\n", " ")):
        known = {flag for option in getattr(main.commands.get(name), "params", ()) for flag in option.opts}
        assert name not in main.commands or set(re.findall(r"--[a-z-]+", rest)) <= known, (name, rest)


def test_the_data_dictionary_names_every_column(simulated_study):
    with Study.open(simulated_study(1)) as study:
        columns = {row["name"] for table in TABLES for row in study.db.execute(f"PRAGMA table_info({table})")}
    assert not {name for name in (*columns, *TABLES, *CSV_COLUMNS) if f"`{name}`" not in page("data.md")}


@pytest.mark.parametrize("example", blocks(page("python.md"), "python"))
def test_python_examples(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Study.open(make_study(tmp_path / "pilot.db", 5)) as study:
        judge(study, "simulated", 5)
    assert "assert" in example
    exec(example, {})


def test_adding_a_model(cli, models, tmp_path, monkeypatch, write):
    text = page("adding-a-model.md")
    source, registration = blocks(text, "python")
    module = types.ModuleType("frequency")
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, "cp_tui.predictors.frequency", module)
    monkeypatch.setitem(catalog.KINDS, "frequency", None)
    exec(registration, dict(vars(catalog)))
    write("frequency.toml", blocks(text, "toml")[0])
    monkeypatch.chdir(tmp_path)
    printed = [cli(*shlex.split(line)[1:]).stdout for line in blocks(text, "sh")[0].splitlines()]
    assert "BiLSTM - frequency" in printed[-1]


def test_the_wheel_works_outside_the_checkout(simulated_study, tmp_path, monkeypatch):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "wheels", "*.egg-info", "*.tar"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", installed, source]
    subprocess.run(pip, check=True)
    assert {path.name for path in installed.iterdir() if not path.name.endswith("dist-info")} == {"bin", "cp_tui"}
    for folder, packaged in (
        ("cp_tui", "cp_tui"),
        *((name, f"cp_tui/shipped/{name}") for name in ("models", "train", "db")),
    ):
        files = (file for file in (source / folder).rglob("*") if file.is_file() and file.suffix != ".pyc")
        assert not [file for file in files if not (installed / packaged / file.relative_to(source / folder)).exists()]
    simulated_study()
    monkeypatch.chdir(installed)
    where = [sys.executable, "-c", "from cp_tui import paths; print(paths.shipped('db'))"]
    assert subprocess.check_output(where, text=True).startswith(str(installed))
    with Terminal([sys.executable, "-m", "cp_tui", "annotate"]) as terminal:
        terminal.wait_for("What to judge")
