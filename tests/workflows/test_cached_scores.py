"""Reports read large sets from the cache, and find there what the models would have given."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.core.model import Model
from cp_tui.sets.models.cached_scores import cached_distributions
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.text.context import Context
from cp_tui.text.query import Query
from tests.support import world as made_up
from tests.support.simulated import judge


def scores(run, model, query):
    ((found,),) = run(model, WORD, [query])
    return list(found.labels), found.scores.tolist()


def test_a_report_needs_no_model_after_prepare_and_has_the_same_figures(cli, corpus, home, tmp_path, monkeypatch):
    cli("prepare", "--items", 24, "--models", "bilstm")
    with Study.open(home / "study.db") as study:
        judge(study, "ada", 24, mode="blind", answer=lambda draft, _: setattr(draft, "unaided", ["umbrella"]))
    copy, report = shutil.copy(home / "study.db", tmp_path), ["compare-models", "--confidence", 70]
    with monkeypatch.context() as patch:
        patch.setattr(Model, "_load", lambda model: pytest.fail(f"{model.name} was loaded."))
        from_the_cache = cli.json(*report)["rows"]
    shutil.rmtree(home / "cache")
    assert from_the_cache and from_the_cache == cli.json(*report, "--study", copy)["rows"]


def test_other_weights_under_the_same_name_get_their_own_scores(world, home):
    query = Query.from_text(made_up.blanks(1)[0].text)
    before = scores(cached_distributions, Catalog("cpu").find("oracle"), query)
    shutil.rmtree(home / "models" / "oracle")
    made_up.install_model(blur=1)
    model = Catalog("cpu").find("oracle")
    assert before != scores(cached_distributions, model, query) == scores(distributions, model, query)


def test_the_same_sentence_in_another_passage_gets_its_own_scores():
    model, sentence = in_context(Catalog("cpu").find("bilstm")), Query.from_text("I saw the ___ there.")
    queries = [replace(sentence, context=Context("", "", words)) for words in ("zebra 5", "umbrella 5")]
    found = [scores(cached_distributions, model, query)[1] for query in queries]
    assert found[0] != found[1]
    assert np.array_equal(found, [scores(distributions, model, query)[1] for query in queries])


def test_the_scores_are_private_even_in_a_folder_that_all_can_read(world, home):
    (home / "cache").mkdir(mode=0o755)
    umask = os.umask(0o022)
    try:
        world().prepare(made_up.blanks(2))
    finally:
        os.umask(umask)
    (file,) = (home / "cache").iterdir()
    assert file.stat().st_mode & 0o077 == 0 and b"Plain" not in file.read_bytes()
