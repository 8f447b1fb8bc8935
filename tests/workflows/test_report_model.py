"""One report is plain data, and says the same in every form in which it is drawn."""

import base64
import csv
import html
import os
import re
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from cp_tui.labelling.scores.scoring import BY_LABEL
from cp_tui.render import console_plots, page_plots
from cp_tui.render.colours import colour_of
from cp_tui.render.console import print_report
from cp_tui.render.files import as_csv, as_html
from cp_tui.render.latex import as_latex
from cp_tui.render.report import (
    Axis,
    Paragraph,
    Plot,
    PlotPanel,
    Point,
    ReferenceLine,
    Report,
    Section,
    Series,
    Table,
    Visibility,
)
from cp_tui.sets.comparing import comparing
from cp_tui.sets.comparing.report import comparison_report
from cp_tui.study.storage.file import Study
from tests.compatibility.releases import RELEASES
from tests.support.terminal import CP_TUI

CELLS = [["Model", "Size", "Covered"], ["BiLSTM", "3,831 (2,947-4,864)", "94.8"], ["BERT", "12.5", "90.1"]]
TABLE = Table("Sets", CELLS[0], CELLS[1:])
USERS_TEXT = "=1+1 [red]<b>\\input $x$"


def curves(*models):
    series = [Series(name, name, [Point(80, 5 + at, (4, 9)), Point(90, 50 + at)]) for at, name in enumerate(models)]
    promised = ReferenceLine("promised", Point(80, 8), Point(90, 9))
    return Plot("Sizes", [PlotPanel("Size", Axis("Level"), Axis("Size", logarithmic=True), series, [promised])])


def everywhere(text):
    """A report with the text in every place that takes any."""
    table = Table(text, [text], [[text]], lead=text, remarks=[text])
    panel = PlotPanel(text, Axis(text), Axis(categories=[text]), [Series(text, text, [Point(50, 0, (40, 60))])])
    section = Section(
        heading=text, paragraphs=[Paragraph(text)], tables=[table], plots=[Plot(text, [panel])], notes=[text]
    )
    return Report(title=text, verdict=[text], sections=[section], records=[{text: text}])


@pytest.fixture
def printed(capsys):
    def draw(report, details=False):
        print_report(report, details)
        return capsys.readouterr().out

    return draw


def test_a_report_drawn_four_ways_has_the_same_cells(printed):
    report = Report(sections=[Section(tables=[TABLE])])
    in_terminal = [re.split(" {2,}", line.strip()) for line in printed(report).splitlines() if "  " in line]
    html_rows = re.findall("<tr>(.*?)</tr>", as_html(report))
    in_html = [re.findall("<t[hd].*?>(.*?)</t[hd]>", row) for row in html_rows]
    in_latex = [row.split(" & ") for row in re.findall(r"(?m)^(.*) \\\\$", as_latex(report))]
    in_csv = list(csv.reader(as_csv(report).splitlines()))
    assert in_terminal == in_html == in_latex == in_csv == CELLS


def test_records_take_the_place_of_tables_in_csv_with_every_column_that_any_has():
    records = [{"model": "bert", "size": -0.125, "provisional": True}, {"model": "bilstm", "size": None, "k": 3}]
    lines = as_csv(Report(sections=[Section(tables=[TABLE])], records=records)).splitlines()
    assert lines == ["model,size,provisional,k", "bert,-0.125,1,", "bilstm,,,3"]


def test_users_text_stays_text_in_a_terminal(printed):
    assert printed(everywhere(USERS_TEXT)).count(USERS_TEXT) == 14
    escaped = printed(everywhere("\x1b[2J"))
    assert "\x1b" not in escaped and escaped.count("\\x1b[2J") == 14


def test_users_text_stays_text_in_html():
    page = as_html(everywhere(USERS_TEXT))
    assert "<b>" not in page and html.unescape(page).count(USERS_TEXT) == 13


def test_users_text_stays_text_in_a_spreadsheet():
    report = everywhere(USERS_TEXT)
    for each in (report, replace(report, records=[])):
        assert list(csv.reader(as_csv(each).splitlines())) == [[f"'{USERS_TEXT}"]] * 2


def test_users_text_stays_text_in_latex():
    lines = as_latex(everywhere(f"a\n{USERS_TEXT}")).splitlines()
    typeset = "\n".join(line for line in lines if not line.startswith("%"))
    assert "\\input" not in typeset
    assert typeset.count(r"=1+1 {[}red]\textless{}b\textgreater{}\textbackslash{}input \$x\$") == 5


def test_a_terminal_has_details_on_request_and_a_file_always(printed):
    sections = [Section(tables=[Table("", ["Shown"], [[each.name]])], shown=each) for each in Visibility]
    report = Report(sections=sections)

    def shown_in(text):
        return {each for each in Visibility if each.name in text.replace("\\_", "_")}

    assert shown_in(printed(report)) == {Visibility.ALWAYS, Visibility.IN_BRIEF}
    for text in (printed(report, details=True), as_html(report), as_latex(report), as_csv(report)):
        assert shown_in(text) == {Visibility.ALWAYS, Visibility.IN_DETAIL}


@pytest.mark.parametrize("models", [("bert", "bilstm"), ("mine", "bert"), ("mine",)])
def test_a_model_has_its_own_colour_in_both_drawings_whatever_stands_beside_it(models):
    plot = curves(*models)
    ((_, url),) = page_plots.pictures(plot)
    in_svg = set(re.findall("#[0-9a-f]{6}", base64.b64decode(url.split(",")[1]).decode()))
    _, *lines = console_plots.lines(plot, 80)
    in_terminal = {span.style.color.name for line in lines for span in line.spans if span.style.color}
    colours = {name: colour_of(name).lower() for name in ("bert", "bilstm", "mine")}
    for drawn in (in_svg, in_terminal):
        assert {name for name, colour in colours.items() if colour in drawn} == set(models)


def test_in_a_terminal_each_categorys_points_are_in_its_own_lines():
    series = [Series("a", "a", [Point(10, 0), Point(90, 1, (80, 100))]), Series("b", "b", [Point(50, 1)])]
    panel = PlotPanel("", Axis("Share"), Axis(categories=["first", "second"]), series)
    lines = [line.plain for line in console_plots.lines(Plot("", [panel]), 80)]
    drawn = [re.sub("-+", "-", re.sub("[ │┤]", "", line)) for line in lines[3:7]]
    assert drawn == ["firsto", "", "second-o-", "x"] and max(map(len, lines)) <= 80


def test_a_plot_with_no_points_is_not_drawn(printed):
    empty = Plot("Sizes", [PlotPanel("Size", Axis(), Axis(), [Series("bert", "BERT", [])])])
    report = Report(sections=[Section(plots=[empty])])
    assert printed(report) == "" and "<img" not in as_html(report)


def test_the_reports_of_real_studies_come_whole_through_json(tmp_path):
    release = RELEASES["0.3.0"]
    request = comparing.CompareRequest(study=release.unpack("study.db", tmp_path), with_growth=True)
    comparison, _ = comparing.compare(request)
    with Study.open(release.unpack("two-opinions-finished.db", tmp_path)) as study:
        of_a_labelling = BY_LABEL.report(BY_LABEL.compute(study))
    for report in (comparison_report(comparison), of_a_labelling):
        assert report.records and any(section.plots for section in report.sections)
        assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report


def test_the_model_loads_no_library_that_draws_or_computes():
    program = "import sys, cp_tui.render.report, cp_tui.render.colours; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "cp_tui.render.report" in loaded
    assert not loaded & {"numpy", "matplotlib", "plotext", "jinja2", "torch"}


@pytest.mark.parametrize("name", ["study.db", "table-finished.db"])
def test_files_are_written_though_nobody_reads_the_output(tmp_path, name):
    study, file = RELEASES["0.3.0"].unpack(name, tmp_path), tmp_path / "tables.tex"
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    subprocess.run([*CP_TUI, "compare-models", "--study", study, "--latex", file], stdout=writing_end, check=False)
    os.close(writing_end)
    assert file.read_text().endswith("\\end{table}\n")
