import gc
import json
import os
import shutil
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from huggingface_hub import hf_hub_download
from hypothesis import settings

from cp_tui import paths
from cp_tui.cli import main
from cp_tui.corpora import brown
from cp_tui.labelling.planning.planner import Planner
from cp_tui.predictors.core.kinds import KINDS
from cp_tui.predictors.encoders import fetching
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.corpus.corpus import CorpusScreen
from cp_tui.tui.screens.corpus.learner_process import LearnerProcess
from tests.support import driving, treebank
from tests.support import world as made_up
from tests.support.loaded_models import LoadedModels
from tests.support.simulated import make_study
from tests.support.terminal import CP_TUI, Terminal
from tests.support.tiny_bert import TINY

DATA = Path(__file__).parent / "data"
# The tests in these folders are about finding, loading and training models, so each of their commands loads its own.
LOADING_AFRESH = {"lab", "predictors", "training"}

# As in the real command, since each full collection walks all of PyTorch's and the corpus's objects.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Some mirrors serve the small BERT's files but cannot list them, so the tests ask for each by name."""
    if not fetching.find_local(TINY):
        with suppress(OSError):  # With no network, only the tests that need it fail.
            for file in ("config.json", "vocab.txt", "model.safetensors"):
                hf_hub_download(TINY, file)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"_corpus_site", "screen", "ssh", "table"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    # The first process starts on the long tests and trains their BERT, while the others run tests that do not need it.
    items.sort(key=lambda item: ("_equipped_site" not in item.fixturenames, "_corpus_site" not in item.fixturenames))


def pytest_unconfigure():
    gc.freeze()  # Otherwise Python spends seconds on collecting garbage as it exits.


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
    patch.setenv("TERM", "xterm-256color")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    _isolate(monkeypatch, tmp_path / "home", tmp_path / "site")
    monkeypatch.setenv("CP_TUI_DEVICE", "cpu")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _seeded_samples(monkeypatch):
    """Each labelling of a test gets its own random value, and the same one in every run."""
    values = count()
    monkeypatch.setattr("cp_tui.study.labelling.corpus.new_random_value", lambda: f"value {next(values)}")


@pytest.fixture(autouse=True)
def _apps_end():
    """Each app has taken over standard output from the one before, so the last must end first."""
    yield
    while driving.RUNNING:
        driving.RUNNING.pop().close()


def _shared_folder(tmp_path_factory, name):
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name


@pytest.fixture(scope="session")
def _loaded_models(tmp_path_factory):
    return LoadedModels(paths.shipped("models"), _shared_folder(tmp_path_factory, "equipped"))


@pytest.fixture(autouse=True)
def _models_loaded_once(request, _loaded_models):
    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name not in LOADING_AFRESH:
            _loaded_models.lend(patch)
        yield


def _made_once(tmp_path_factory, name, make):
    """A host's folder that one of the test processes fills, and all of them read."""
    folder = _shared_folder(tmp_path_factory, name)
    with FileLock(f"{folder}.lock"), pytest.MonkeyPatch.context() as patch:
        if not (folder / "ready").exists():
            _isolate(patch, folder, folder / "unused")
            make(folder)
            (folder / "ready").touch()
    return folder


@pytest.fixture(scope="session")
def _corpus_site(tmp_path_factory):
    return _made_once(tmp_path_factory, "corpus", lambda _: brown.install())


@pytest.fixture(scope="session")
def _equipped_site(tmp_path_factory, _corpus_site, cli):
    def equip(folder):
        shutil.copytree(_corpus_site / "corpus", folder / "corpus", dirs_exist_ok=True)
        cli("train", DATA / "tiny-bert.toml")
        cli("prepare", "--items", 80)

    return _made_once(tmp_path_factory, "equipped", equip)


@pytest.fixture
def corpus(_corpus_site, home, monkeypatch):
    """The real corpus, beside the shipped models."""
    monkeypatch.setenv("CP_TUI_SITE", str(_corpus_site))


@pytest.fixture
def models(_equipped_site, home, monkeypatch):
    """The real corpus, a real small BERT under the name bert, and a study prepared with them."""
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
    return lambda items=30, **options: make_study(home / "study.db", items, **options)


@pytest.fixture
def world(cli, home, tmp_path, monkeypatch):
    """Makes studies in a made-up language whose truth is known, with the model `oracle`."""
    monkeypatch.setitem(KINDS, "world", made_up.KIND)
    made_up.install_model()
    numbers = count()
    return lambda: made_up.WorldStudy(cli, tmp_path / f"world-{next(numbers)}.db")


@pytest.fixture
def label(cli, home, write, monkeypatch):
    """Gives the default study a made-up treebank, read by the model `guesser`. Returns the file."""
    monkeypatch.setitem(KINDS, "guesser", treebank.KIND)
    treebank.install_guesser()

    def start(*flags, sentences=150, content=None, name="corpus.conllu"):
        file = write(name, content or treebank.text(sentences))
        cli("label", file, "--models", "guesser", *flags)
        return file

    return start


@pytest.fixture
def open_app(home, monkeypatch):
    """Opens the default study's labelling for someone, past the introduction. The learner runs in this process."""
    monkeypatch.setattr(
        LearnerProcess, "start_if_wanted", lambda self, _: Planner(self._sitting.study).take_a_step_if_due()
    )
    opened = []

    def start(name="a"):
        opened.append(study := Study.open(home / "study.db"))
        app = driving.Driven(study, CorpusScreen(treebank.sit(study, name)))
        if "Welcome" in app.text:
            app.press("<enter>")
        return app

    yield start
    for study in opened:
        study.close()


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
