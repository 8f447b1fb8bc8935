"""What identifies a model: its weights and its input, and never the list of its tasks."""

import json
import os
import shutil
from collections import Counter

import pytest

from cp_tui import paths
from cp_tui.predictors.core import corpus_scores, kinds
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders import pretrained
from cp_tui.predictors.recurrent.bilstm import BiLstmPredictor
from cp_tui.predictors.training import runner
from cp_tui.predictors.training.recipes import Recipe
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.simulated import judge

# What released studies, bundles and ensembles know the shipped weights by.
RELEASED = {
    "bert": "8b42bcc3f668182dba26",
    "bert-genre": "cc646f273cdf5d07bfa2",
    "bert-next-sentence": "3de672f14abd09320eb7",
    "bert-span": "6e4e3d3e252cd78bc919",
    "bilstm": "9eb6691af2e57519c676",
    "ensemble": "4302a95a69d3ab946d8a",
    "gpt2": "7114bd23cdfd4b91ccd3",
    "gpt2-next-sentence": "c233942723a9bf87830f",
    "modernbert": "edb0d6cfe248446946f3",
    "roberta": "59e5f7bc6366cd05b2ac",
    "xlmr": "8cd78ae785fa10d0b650",
}


def own_copy(home, name, **changes):
    """A shipped model in the user's folder, where it hides the shipped one, with its model.json changed."""
    folder = shutil.copytree(paths.shipped("models") / name, home / "models" / name, dirs_exist_ok=True)
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | changes))
    return Catalog("cpu").find(name)


@pytest.mark.parametrize(("name", "checksum"), RELEASED.items())
def test_released_studies_find_the_shipped_weights(name, checksum):
    assert Catalog("cpu").find_exact(name, checksum).folder == paths.shipped("models") / name


def test_another_task_keeps_the_calibrations_and_another_setting_does_not(home):
    shipped = Catalog("cpu").find("gpt2").fingerprint
    extended = own_copy(home, "gpt2", tasks=["word", "span"], calibration={"word": 2_000, "span": 50})
    assert extended.fingerprint == shipped
    assert corpus_scores.stored(extended, WORD)
    for change in ({"causal": False}, {"text_preparation": 2}):
        changed = own_copy(home, "gpt2", **change)
        assert changed.fingerprint != shipped
        assert corpus_scores.stored(changed, WORD) is None


def test_a_study_uses_a_task_that_its_weights_gained_later(cli, home, write):
    own_copy(home, "bilstm", tasks=["word"], calibration={"word": 5_734})
    cli("prepare", "--from", write("s.txt", "A ___ barked."), "--models", "bilstm")
    shutil.rmtree(home / "models" / "bilstm")
    cli("prepare", "--task", "pos", "--from", write("s.txt", "A ___ mewed."), "--models", "bilstm")
    kept = json.loads((home / "models" / "revisions" / RELEASED["bilstm"] / "model.json").read_text())
    assert "pos" in kept["tasks"]
    assert len({row["models"]["bilstm"] for row in cli.json("calibrations")["calibrations"]}) == 1


def test_a_new_text_preparation_touches_only_models_trained_afterwards(cli, home, write, monkeypatch):
    cli("prepare", "--from", write("s.txt", "A ___ barked."), "--models", "bilstm")
    before = {name: model.fingerprint for name, model in Catalog("cpu").installed().items()}
    monkeypatch.setitem(kinds.KINDS, "bilstm", kinds.KINDS["bilstm"]._replace(text_preparation=2))
    assert {name: model.fingerprint for name, model in Catalog("cpu").installed().items()} == before
    assert "the study's calibration 1" in cli("fill", "A cup of ___.").stderr
    (home / "models" / "later").mkdir()
    runner.describe(home / "models" / "later", Recipe("later", "bilstm", {"word": 10}), {})
    assert Catalog("cpu").find("later").config.text_preparation == 2


def test_a_model_with_a_text_preparation_from_the_future_is_refused(cli, home):
    own_copy(home, "bilstm", text_preparation=99)
    assert "newer cp-tui" in cli.refuses("fill", "A ___.", "--models", "bilstm")


def test_a_command_loads_each_model_once(cli, brown_study, monkeypatch):
    loads = Counter()

    def counting(name, load):
        def counted(*arguments, **options):
            loads[name] += 1
            return load(*arguments, **options)

        return counted

    monkeypatch.setattr(BiLstmPredictor, "__init__", counting("bilstm", BiLstmPredictor.__init__))
    monkeypatch.setattr(pretrained, "load_network", counting("bert", pretrained.load_network))
    with Study.open(brown_study) as study:
        judge(study, "ada", 80, mode="blind", answer=lambda draft, _: setattr(draft, "unaided", ["umbrella"]))
    printed = cli("compare-models", "--json").stderr
    assert "Scoring rare answers (bert)" in printed and "Measuring large sets (bert)" in printed
    assert loads == {"bilstm": 1, "bert": 1}


def test_the_device_is_an_argument_and_leaves_the_environment_alone(cli, monkeypatch):
    monkeypatch.setenv("CP_TUI_DEVICE", "abacus")
    assert Catalog("cpu").find("bilstm").predictor.words
    assert "abacus" in cli.refuses("fill", "A ___.", "--models", "bilstm")
    cli.refuses("train", "adapter", "--device", "cpu")
    assert os.environ["CP_TUI_DEVICE"] == "abacus"
