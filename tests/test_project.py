"""The docs say what the product does, and the built package holds all that it needs."""

import ast
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from cp_tui.cli import every_command
from cp_tui.exports.exporting import JudgmentRecord
from cp_tui.study.copies.portable import TABLES
from cp_tui.study.storage.file import Study
from tests.compatibility.releases import RELEASES
from tests.support import options_page
from tests.support.simulated import judge, make_study
from tests.support.terminal import Terminal

ROOT = Path(__file__).parent.parent
COMMANDS = {command.name: command for command in every_command()}
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("models/*/README.md")),
]


def page(name):
    return next(ROOT.glob(f"docs/*/{name}")).read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_every_command_and_page_is_listed():
    assert all(f"`{name}`" in page("commands.md") for name, command in COMMANDS.items() if not command.hidden)
    assert all(f"({file.relative_to(ROOT)})" in PAGES[0].read_text() for file in ROOT.glob("docs/**/*.md"))


def test_the_page_of_options_is_what_help_prints():
    assert options_page.FILE.read_text() == options_page.text(), "Run python -m tests.support.options_page"


@pytest.mark.parametrize("file", PAGES, ids=lambda file: str(file.relative_to(ROOT)))
def test_links_and_flags_exist(file):
    text = file.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        assert (linked := file.parent / target if target else file).exists()
        assert not anchor or anchor in anchors(linked.read_text()), f"{target}#{anchor}"
    assert not unknown_commands_and_flags(text)


def anchors(text):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("^#+ (.*)", text, re.M)}


def unknown_commands_and_flags(text):
    """Only code is a command. In prose, cp-tui is the subject of a sentence."""
    fenced = re.sub("#.*", "", "\n".join(blocks(text, "sh"))).replace("\\\n", " ").splitlines()
    inline = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    unknown = []
    for code in fenced + [" ".join(span.split()) for span in inline]:
        for name, rest in re.findall(r"(?:^|\s|/bin/)cp-tui ([a-z][a-z-]*)(.*)", code):
            if name not in COMMANDS:
                unknown.append(name)
                continue
            known = {flag for option in COMMANDS[name].params for flag in option.opts + option.secondary_opts}
            unknown += [flag for flag in re.findall(r"(?<!\S)--[a-z-]+", rest) if flag not in known]
    return unknown


def test_the_check_of_commands_finds_a_wrong_name_and_a_wrong_flag():
    text = "cp-tui keeps files. Run `cp-tui\nrecalibrat`, or:\n```sh\nsudo cp-tui status --jsno  # --fine\n```\n"
    assert unknown_commands_and_flags(text) == ["--jsno", "recalibrat"]


def test_all_of_a_studys_sql_is_in_the_study_package():
    sql = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE FROM|PRAGMA)\b|\.db\.execute|study\.(insert|value)\(")
    files = (file for file in (ROOT / "cp_tui").rglob("*.py") if "study" not in file.relative_to(ROOT).parts)
    # The cache of predictions is a database of its own.
    assert [file.name for file in files if sql.search(file.read_text())] == ["cache.py"]


def test_the_screen_starts_without_the_libraries_that_it_does_not_need():
    screens = "cp_tui.tui.running, cp_tui.tui.screens.rounds.round, cp_tui.tui.screens.corpus.corpus"
    kinds = "[cp_tui.kind_folders.defined(*it) for it in [('kind', 'KINDS'), ('files', 'FORMAT')]]"
    program = f"import sys, cp_tui.cli, {screens}; {kinds}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "textual" in loaded
    assert not loaded & {"msgspec", "numpy", "sqlite_utils", "torch", "cp_tui.corpora"}


def test_the_data_dictionary_describes_every_column_in_the_row_of_its_own_table(simulated_study):
    csv_part, tables_part = page("data.md").split("## JSONL export")
    csv_columns = {name for cell in re.findall(r"(?m)^\| (.*?) \|", csv_part) for name in re.findall(r"`(\w+)`", cell)}
    assert set(JudgmentRecord.__struct_fields__) - csv_columns == {"stimuli"}
    rows = re.findall(r"(?m)^\| (`.*?`) \| (.*) \|$", tables_part)
    described = {
        table: set(re.findall(r"`(\w+)`", text)) for names, text in rows for table in re.findall(r"\w+", names)
    }
    described["judgments"] |= csv_columns
    with Study.open(simulated_study(1)) as study:
        for table in TABLES:
            columns = {row["name"] for row in study.db.execute(f"PRAGMA table_info({table})")}
            assert (table, columns - described[table]) == (table, set())


def source_trees():
    return {file.relative_to(ROOT): ast.parse(file.read_text()) for file in (ROOT / "cp_tui").rglob("*.py")}


def test_no_two_public_classes_share_a_name():
    nodes = (node for tree in source_trees().values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert not [name for name, count in Counter(node.name for node in nodes).items() if count > 1 and name[0] != "_"]


def test_only_the_files_for_printing_print():
    def prints(node):
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        to_a_file = called == "print" and any(
            each.arg == "file" and "sys." not in ast.unparse(each) for each in node.keywords
        )
        return called in ("print", "click.echo", "sys.stdout.write", "sys.stderr.write") and not to_a_file

    printing = [file for file, tree in source_trees().items() if any(map(prints, ast.walk(tree)))]
    assert {file.stem for file in printing if file.parts[1] not in ("cli", "render")} == {"printing"}


@pytest.mark.parametrize("example", blocks(page("python.md"), "python"))
def test_python_examples(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Study.open(make_study(tmp_path / "pilot.db", 5)) as study:
        judge(study, "simulated", 5)
    assert "assert" in example
    exec(example, {})


@pytest.mark.slow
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


@pytest.mark.parametrize("name", ["table-unfinished.db", "search-unfinished.db"])
def test_a_table_is_exported_before_its_freeze_without_the_slowest_libraries(name, tmp_path):
    program = (
        "import sys, cp_tui; rows = cp_tui.labelled(sys.argv[1]); "
        "print(*{row['labelled_by'] for row in rows}, *sys.modules)"
    )
    study = RELEASES["0.3.0"].unpack(name, tmp_path)
    printed = set(subprocess.check_output([sys.executable, "-c", program, study], text=True).split())
    assert {"model", "cp_tui.labelling.learning.learner"} <= printed
    assert not printed & {"torch", "sklearn", "scipy.stats"}


def test_a_study_is_recalibrated_without_loading_torch():
    modules = "cp_tui.sets.recalibrating.recalibrating, cp_tui.sets.comparing.on_study"
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in loaded and "torch" not in loaded
