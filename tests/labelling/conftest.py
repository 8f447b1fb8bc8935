import pytest

from cp_tui.labelling.planning.planner import Planner
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from cp_tui.tui.screens.corpus.learner_process import LearnerProcess
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.treebank import sit


@pytest.fixture
def open_app(home, monkeypatch):
    """Opens the default study's labelling for someone, past the introduction. The learner runs in this process."""
    monkeypatch.setattr(
        LearnerProcess, "start_if_wanted", lambda self, _: Planner(self._sitting.study).take_a_step_if_due()
    )
    opened = []

    def start(name="a"):
        opened.append(study := Study.open(home / "study.db"))
        app = Driven(study, CorpusScreen(sit(study, name)))
        if "Welcome" in app.text:
            app.press("<enter>")
        return app

    yield start
    for study in opened:
        study.close()


@pytest.fixture
def opened(home):
    """Opens the default study until the test ends."""
    studies = []
    yield lambda path=home / "study.db": studies.append(Study.open(path)) or studies[-1]
    for study in studies:
        study.close()


@pytest.fixture
def status(cli):
    return lambda *flags: cli.json("status", *flags)["labelling"]


@pytest.fixture
def table(cli, write):
    """Gives the default study a table of made-up messages, read by MiniLM. Returns the file."""

    def start(*flags, rows=None, labels=tickets.LABELS, header=("text", "label")):
        file = write("tickets.csv", tickets.table(rows or tickets.rows(), header))
        cli("label", file, "--labels", write("labels.txt", labels), "--error", "10%", *flags)
        return file

    return start
