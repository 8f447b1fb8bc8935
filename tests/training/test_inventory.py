import shutil
import subprocess
import sys

import msgspec

from cp_tui import paths
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.training import recipes
from cp_tui.predictors.training.quick import quickened
from cp_tui.sets.training import inventory
from cp_tui.study.storage.file import Study


def train_a_bilstm(folder):
    shutil.copytree(paths.shipped("models") / "bilstm", folder, ignore=shutil.ignore_patterns("calibration"))
    (folder / "extra").write_text(folder.name)
    catalog = Catalog("cpu")
    catalog.publish(Model("bilstm", folder, catalog))


def listed(path, name):
    with Study.open(path) as study:
        return [(entry.origin, entry.in_use) for entry in inventory.models(study) if entry.name == name]


def test_a_study_is_shown_to_use_the_weights_that_it_was_prepared_with(brown_study, tmp_path):
    assert listed(brown_study, "bert") == [("trained", True), ("shipped", False)]
    assert listed(brown_study, "bilstm") == [("shipped", True)]
    train_a_bilstm(tmp_path / "new")
    assert listed(brown_study, "bilstm") == [("shipped", True), ("trained", False)]
    assert listed(brown_study, "bilstm-context") == []


def test_weights_that_only_the_study_names_are_listed(simulated_study, home):
    simulated_study()
    with Study.open(home / "study.db") as study:
        in_use = [entry for entry in inventory.models(study) if entry.in_use]
    assert in_use and {(entry.origin, *entry.tasks) for entry in in_use} == {("study", "word")}


def test_only_the_recipe_that_began_a_run_can_resume_it(home):
    for recipe in (recipes.load("bert-gpu"), quickened(recipes.load("bilstm"))):
        work = home / "training" / recipe.name
        work.mkdir(parents=True)
        (work / "recipe.json").write_bytes(msgspec.json.encode(recipe))
    found = inventory.recipes()
    assert [entry.name for entry in found[:3]] == ["bilstm", "bert", "adapter"]
    assert [entry.name for entry in found if entry.resumable] == ["bert-gpu"]
    assert [entry.name for entry in found if entry.quick_resumable] == ["bilstm"]
    assert [entry.name for entry in found if entry.needs_a_file] == ["xlmr"]


def test_listing_loads_no_heavy_library():
    program = (
        "import sys; from cp_tui.sets.training import inventory; inventory.models(None); inventory.recipes(); "
        "print(sorted({'numpy', 'torch', 'nltk', 'transformers'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
