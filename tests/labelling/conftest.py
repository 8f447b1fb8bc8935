import pytest

from cp_tui.study.storage.file import Study
from tests.support import tickets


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
