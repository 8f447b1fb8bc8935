import importlib
import json
import shutil
import signal

import msgspec
import pytest

from cp_tui import paths
from cp_tui.predictors import adopting
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core import development
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.kinds import KINDS
from cp_tui.predictors.encoders import fetching
from cp_tui.predictors.recurrent.training import _Objective
from cp_tui.predictors.training import recipes, runner
from cp_tui.predictors.training.quick import quickened
from cp_tui.tasks import WORD
from tests.support.tiny_bert import TINY

SMALL_BILSTM = f"""
name = "bilstm"
kind = "bilstm"
several_blanks = 10
calibration = {{ word = 30 }}
settings = {{ dictionary = "{TINY}", epochs = 2, sentences = 40, features = 500 }}
"""


def test_an_interrupted_run_spares_the_model_in_use_and_resumes_exactly(cli, models, home, write, monkeypatch):
    recipe, shipped = write("small.toml", SMALL_BILSTM), Catalog("cpu").find("bilstm").checksum

    def interrupt_second_epoch(self, batch, loss=_Objective.loss):
        if list(home.glob("training/*/*.pt")):
            raise KeyboardInterrupt
        return loss(self, batch)

    with monkeypatch.context() as patch:
        patch.setattr(_Objective, "loss", interrupt_second_epoch)
        assert "--resume" in cli.refuses("train", recipe)
    assert Catalog("cpu").find("bilstm").checksum == shipped
    changed = write("changed.toml", SMALL_BILSTM.replace("epochs = 2", "epochs = 3"))
    assert "recipe or its file has changed" in cli.refuses("train", changed, "--resume")
    assert "Resuming" in cli("train", recipe, "--resume").stderr
    resumed = Catalog("cpu").find("bilstm").checksum
    cli("train", recipe)
    assert Catalog("cpu").find("bilstm").checksum == resumed != shipped


def for_the_app(cli, *arguments):
    """A run's exit status, readings and last line."""
    run = cli.invoke("--for-the-app", "train", *arguments)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    readings = [line["notice"]["reading"] for line in lines if "reading" in line.get("notice", {})]
    return run.exit_code, readings, lines[-1]


def stop_at_step(monkeypatch, step):
    steps = []

    def stopping(self, batch, loss=_Objective.loss):
        steps.append(batch)
        if len(steps) == step:
            signal.raise_signal(signal.SIGTERM)
        return loss(self, batch)

    monkeypatch.setattr(_Objective, "loss", stopping)
    return steps


def test_a_terminated_run_loses_no_step_and_resumes_with_whole_curves(cli, corpus, write, monkeypatch):
    recipe = write("small.toml", SMALL_BILSTM)
    taken = stop_at_step(monkeypatch, 17)
    status, before, _ = for_the_app(cli, recipe)
    assert (status, len(taken)) == (128 + signal.SIGTERM, 17)
    status, readings, last = for_the_app(cli, recipe, "--resume")
    assert status == 0 and before and readings[: len(before)] == before
    steps = [step for _, step, _, _ in readings]
    assert len(steps) > len(before) and steps == sorted(set(steps))
    assert steps[-1] == readings[-1][2] == len(taken)
    first, final = readings[0][3], readings[-1][3]
    assert list(final) == ["loss", "word accuracy", "tag accuracy"]
    assert first["tag accuracy"] < final["tag accuracy"] < 1

    (figures,) = last["result"]["tasks"]
    assert (figures["shipped_name"], figures["sentences"], figures["confidence"]) == ("bilstm", 30, 0.9)
    assert figures["shipped"]["accuracy"] > figures["trained"]["accuracy"]
    assert "worse than the shipped bilstm" in last["report"]["verdict"][0]
    find = Catalog("cpu").find
    assert development.weights([find("bilstm"), find("bert")], WORD)[0] < 0.05


def test_a_quick_run_spares_the_model_in_use_and_a_full_runs_checkpoint(cli, corpus, home, write, monkeypatch):
    recipe, shipped = write("small.toml", SMALL_BILSTM), Catalog("cpu").find("bilstm").checksum
    stop_at_step(monkeypatch, 2)
    cli.invoke("train", recipe)
    checkpoint = (home / "training" / "bilstm" / "bilstm.pt").read_bytes()
    run = cli("train", recipe, "--quick")
    assert "word accuracy" in run.stderr and "--models bilstm-quick" in run.stdout
    assert Catalog("cpu").find("bilstm-quick").checksum not in run.output
    assert Catalog("cpu").find("bilstm").checksum == shipped
    assert (home / "training" / "bilstm" / "bilstm.pt").read_bytes() == checkpoint


def test_a_quick_context_head_is_not_taken_up_by_studies(home):
    shutil.copytree(paths.shipped("models") / "bilstm", home / "models" / "mine")
    (home / "models" / "mine" / "extra").write_text("Other files make another model.")
    mine = Catalog("cpu").find("mine")
    head = home / "models" / "mine-context-quick"
    head.mkdir()
    runner.describe(head, recipes.Recipe(head.name, "in-context", {"word": 9}), {"members": [mine.pin]})
    assert in_context(mine).folder != head


@pytest.mark.parametrize("name", [name for name in recipes.names() if name != "adapter"])
def test_every_recipe_has_a_valid_quick_form(name):
    full = recipes.load(name)
    quick = quickened(full)
    trainer = importlib.import_module(KINDS[full.kind].trainer.partition(":")[0])
    (shape,) = (each for title, each in vars(trainer).items() if title.endswith("Settings"))
    small, large = (msgspec.to_builtins(recipes.read_table(shape, each.settings)) for each in (quick, full))
    counts = [key for key, value in small.items() if type(value) is int]
    assert all(small[key] <= large[key] for key in counts) and any(small[key] < large[key] for key in counts)
    assert quick.name == f"{full.name}-quick" and quick.calibration.keys() == full.calibration.keys()


def test_new_weights_leave_a_study_whole_until_the_lead_moves_on(cli, brown_study, write):
    before = cli.json("compare-models")["models"]
    cli("recalibrate", "--target", "original")
    cli("train", write("small.toml", SMALL_BILSTM))
    assert "keeps its own weights of bilstm" in cli("prepare", "--items", 4).stderr
    assert cli.json("compare-models")["models"] == before
    assert "under calibration 3 (Brown's)" in cli("prepare", "--update-models").stderr
    after = cli.json("compare-models")
    assert after["models"]["bilstm"] != before["bilstm"]
    assert (after["rows"][0]["n"], after["rows"][0]["calibration_items"]) == (42, 30)
    assert "not made for the weights" in cli.refuses("calibrations", "--use", 2)


def test_the_document_split_has_its_own_models(cli, models, write):
    evaluate = ["compare-models", "--items", 20, "--models", "bilstm", "--split", "document"]
    assert "cp-tui train bilstm --split document" in cli.refuses(*evaluate)
    cli("train", write("small.toml", SMALL_BILSTM), "--split", "document")
    assert list(cli.json(*evaluate)["models"]) == ["bilstm-document"]
    assert "document split" in cli.refuses("prepare", "--items", 2, "--models", "bilstm-document")


def test_fine_tuning_changes_the_encoder_and_still_tags(cli, models, write):
    recipe = f"""
        name = "tuned"
        kind = "transformer"
        calibration = {{ pos-visible = 40 }}
        [settings]
        base = "{TINY}"
        dictionary = "{TINY}"
        development_sentences = 30
        visible_tag_sentences = 60
        visible_layers = [1, 2]
        fine_tune = {{ epochs = 1, sentences = 64, batch_sentences = 16 }}
    """
    cli("train", write("tuned.toml", recipe))
    assert Catalog("cpu").find("tuned").predictor.encoder.digest != Catalog("cpu").find("bert").predictor.encoder.digest
    rows = cli.json("compare-models", "--task", "pos-visible", "--items", 40, "--models", "tuned")["rows"]
    assert rows[0]["accuracy"] > 0.9


def test_an_ensemble_beats_its_members_and_outlives_their_retraining(cli, models, write):
    recipe = """
        name = "pair"
        kind = "ensemble"
        several_blanks = 10
        calibration = { pos = 200 }
        settings = { members = ["bilstm", "bert"], development_sentences = 200 }
    """
    cli("train", write("pair.toml", recipe))
    evaluate = ["compare-models", "--task", "pos", "--items", 300, "--confidence", 90, "--models"]
    bert, pair = cli.json(*evaluate, "bert,pair")["rows"]
    assert pair["accuracy"] > bert["accuracy"] and pair["of"] < bert["of"]
    cli("train", write("small.toml", SMALL_BILSTM))
    assert cli.json(*evaluate, "pair")["rows"] == [pair]


def test_a_span_boundary_head_predicts_phrases(cli, models, write):
    recipe = """
        name = "boundary"
        kind = "span-boundary"
        calibration = { span = 100 }
        settings = { base = "bert", sentences = 300, epochs = 2, development_sentences = 20 }
    """
    cli("train", write("boundary.toml", recipe))
    result = cli.json("fill", "He sat ___ ___ chair.", "--task", "span", "--models", "boundary", "--confidence", 5)
    labels = result["blanks"][0]["sets"]["boundary"]["labels"]
    assert labels and all(len(member["label"].split()) == 2 for member in labels)


def test_any_masked_model_by_folder(cli, models, monkeypatch):
    monkeypatch.setattr(adopting, "_SENTENCES", 100)
    (found,) = cli.json("fill", "A cup of ___.", "--models", fetching.locate(TINY))["blanks"][0]["sets"].values()
    assert "coffee" in [member["label"] for member in found["labels"]]


def test_shipped_recipes_are_valid_and_made_the_shipped_models():
    loaded = {name: recipes.load(name) for name in recipes.names()}
    for name, model in Catalog("cpu").installed().items():
        written = set(recipes.Recipe.__struct_fields__) - {"file_digest"}  # Training adds that.
        used = {key: value for key, value in model.read_config(dict).items() if key in written}
        assert loaded[name] == recipes.read_table(recipes.Recipe, used)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("epochs = 2", "epocs = 2", "unknown field `epocs`. Known: dictionary, epochs"),
        ("epochs = 2", 'epochs = "2"', "Expected `int`, got `str` - at `$.epochs`"),
        ("epochs = 2", "epochs = -2", "Expected `int` >= 0"),
        ("epochs = 2, ", "", "missing required field `epochs`"),
        ('kind = "bilstm"', 'kind = "tree"', "unknown kind"),
        ('name = "bilstm"', 'name = "../x"', "cannot name a model"),
        ("word = 30", "verb = 30", "no task 'verb'"),
        ("= 10", "10", "not valid"),
    ],
)
def test_a_bad_recipe_names_its_fault(cli, models, write, old, new, said):
    assert said in cli.refuses("train", write("bad.toml", SMALL_BILSTM.replace(old, new)))
