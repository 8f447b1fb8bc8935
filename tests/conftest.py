import json
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from benchmarks.simulated import make_study
from benchmarks.terminal import CP_TUI, Terminal
from cp_tui.cli import main

DATA = Path(__file__).parent / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


class Commands:
    """cp-tui's command line, run in this process."""

    def invoke(self, *arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)

    def __call__(self, *arguments, input=None):
        result = self.invoke(*arguments, input=input)
        assert result.exit_code == 0, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def refuses(self, *arguments):
        """The message of a command that must fail."""
        result = self.invoke(*arguments)
        assert result.exit_code != 0, result.output
        assert not result.stdout
        return " ".join(result.stderr.split())


@pytest.fixture(scope="session")
def cli():
    return Commands()


def _isolate(patch, home, site):
    for name in [name for name in os.environ if name.startswith("CP_TUI_")]:
        patch.delenv(name)
    patch.setenv("CP_TUI_HOME", str(home))
    patch.setenv("CP_TUI_SITE", str(site))
    patch.setenv("LANG", "C.UTF-8")
    patch.setenv("COLUMNS", "80")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    _isolate(monkeypatch, tmp_path / "home", tmp_path / "site")
    monkeypatch.setenv("CP_TUI_DEVICE", "cpu")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def _equipped_site(tmp_path_factory, cli):
    """The real corpus, a real small BERT under the name bert, and a study prepared with them."""
    folder = tmp_path_factory.mktemp("equipped")
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, folder, folder / "unused")
        cli("train", DATA / "tiny-bert.toml")
        cli("prepare", "--items", 80)
    return folder


@pytest.fixture
def models(_equipped_site, home, monkeypatch):
    monkeypatch.setenv("CP_TUI_SITE", str(_equipped_site))
    return _equipped_site


@pytest.fixture
def brown_study(models, home):
    """The default study: 80 real Brown items."""
    home.mkdir(exist_ok=True)
    return Path(shutil.copy(models / "study.db", home / "study.db"))


@pytest.fixture
def simulated_study(home):
    """Makes the default study from made-up predictions, with no model."""
    return lambda count=30, **options: make_study(home / "study.db", count, **options)


@pytest.fixture
def screen():
    """Starts cp-tui in a pseudo-terminal, and by default gets past the introduction."""
    with ExitStack() as stack:

        def start(*arguments, introduction=True, through=(), **options):
            terminal = stack.enter_context(Terminal([*through, *CP_TUI, *(arguments or ["annotate"])], **options))
            if introduction:
                terminal.wait_for("What to judge")
                terminal.press("\r", then=" 1 of ")
            return terminal

        yield start


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write_file
