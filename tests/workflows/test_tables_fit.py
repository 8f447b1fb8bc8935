"""Reports fit a terminal of 80 columns, and the page of a paper."""

import re
import shutil
import subprocess

import pytest

from cp_tui.render.console import print_table
from cp_tui.render.latex import as_latex
from cp_tui.render.report import Report, Section, Table
from tests.support import world as made_up

FIGURES = ["3,831 (2,947-4,864)", "94.8 (93.7-95.7)", "99.87 (99.82-99.91)", "1,093 (865-1,340)"]
NAMES = [f"Card_payment_Wrong_exchange_rate_or_Missing_Withdrawal_{number}" for number in range(77)]
WIDE = Table("Wide", ["Label", *(f"Model number {it}" for it in "ABCD")], [[name, *FIGURES] for name in NAMES])
ARTICLE = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"


def test_no_figure_is_parted_from_its_interval(cli, corpus, capsys):
    print_table(WIDE)
    wide = capsys.readouterr().out
    assert [wide.count(figure) for figure in FIGURES] == [77] * 4
    printed = cli("compare-models", "--items", 150, "--models", "bilstm", "--details").stdout
    assert re.search(r"\d,\d{3} \(\d,\d{3}-[\d,]+\) +\d+\.\d \(", printed)
    assert not re.search(r"^[ %]*\([\d.,]+-", printed, re.MULTILINE)
    assert max(map(len, (wide + printed).splitlines())) <= 80


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_latex_tables_fit_an_articles_page(cli, world, write, tmp_path):
    names = ["oracle", "a-model-with-quite-a-long-name", "third", "fourth"]
    for number, name in enumerate(names[1:], start=1):
        made_up.install_model(name, blur=number)
    study = world().prepare(made_up.blanks(300), models=",".join(names)).judge()
    cli("compare-models", "--latex", file := tmp_path / "tables.tex", "--study", study.path)
    file.write_text(file.read_text() + r"\clearpage" + as_latex(Report(sections=[Section(tables=[WIDE])])))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", write("paper.tex", ARTICLE)]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert not re.findall("Overfull.*|.*too large for page.*", log)
