"""Genre: documents stay whole, nothing shows the answer, and claims admit to being approximate."""

import json
from collections import defaultdict

import numpy as np
import pytest

from cp_tui.conformal.intervals import design_effect, expected_coverage
from cp_tui.corpora import BROWN
from cp_tui.corpora.brown import GENRES
from cp_tui.study.rounds import items
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import GENRE, WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.claims import screen_text
from tests.support.driving import Driven
from tests.support.simulated import judge

BILSTM = ("--task", "genre", "--models", "bilstm")


def test_its_labels_are_browns_genres():
    assert GENRE.labels.ids == list(GENRES.values())


def test_a_blanks_screen_names_the_genre_of_its_text(cli, corpus, home):
    cli("prepare", "--items", 1, "--models", "bilstm", "--no-context")
    with Study.open(home / "study.db") as study:
        (item,) = items.of_task(study, WORD)
    assert f"Genre: {item.genre}" in map(str.strip, screen_text(home / "study.db").splitlines())


def test_a_study_keeps_documents_whole_and_never_shows_the_answer(cli, corpus, home, tmp_path):
    cli("prepare", *BILSTM, "--items", 200, "--training-share", 0.2)
    with Study.open(home / "study.db") as study:
        roles = defaultdict(set)
        for item in items.of_task(study, GENRE):
            roles[item.document].add(item.role)
            assert item.original == GENRES[item.document[1]]
        assert roles.keys() <= {each.document for each in BROWN.splits("document").test}
        assert all(len(own) == 1 for own in roles.values()) and len(roles) > 30
        app = Driven(study, RoundScreen(sitting := RoundSitting(study, GENRE, "ada")))
        heading = "\n".join(app.press("<enter>").splitlines()[:3])  # with the title of the text
        assert "approximately" in heading and not any(name in heading for name in GENRES.values())
        assert "Saved: Science fiction" in app.press("tspace<enter><enter>")
        sitting.close()
        judge(study, "ada", 199, GENRE)
    assert "approximate" in cli.json("recalibrate")["promise"]
    cli("train", "adapter")
    report = cli.json("compare-models", "--html", page := tmp_path / "report.html")
    assert all("approximate" in promise for promise in report["promises"].values())
    assert "resamples of documents" in page.read_text() and "hash of its document" in page.read_text()
    assert "approximate" in cli.json("fill", "He drew his gun and fired.", "--study", home / "study.db")["claim"]


def test_intervals_resample_documents(cli, corpus):
    (row,) = cli.json("compare-models", *BILSTM, "--items", 2_000, "--confidence", 90)["rows"]
    width, by_sentence = np.ptp(row["accuracy_interval"]), 2 * 1.96 * np.sqrt(0.25 / 2_000)
    assert row["accuracy"] > 0.2 and width > 1.5 * by_sentence
    assert np.ptp(row["expected_coverage"]) > 2 * np.ptp(
        expected_coverage([(row["calibration_items"], 2_000)], GENRE.confidence)
    )


def test_the_design_effect_of_copies_is_their_number():
    values = np.random.default_rng(0).random(2_000) < 0.1
    assert design_effect(np.repeat(values, 7).astype(float), np.repeat(np.arange(2_000), 7)) == pytest.approx(7, 0.01)


@pytest.mark.parametrize(
    ("flags", "said"), [(["--split", "sentence"], "the topic leaks"), (["--group", "genre"], "is the answer")]
)
def test_what_would_leak_is_refused(cli, corpus, flags, said):
    assert said in cli.refuses("compare-models", *BILSTM, "--items", 10, *flags)


def test_fill_promises_nothing_for_several_sentences(cli, corpus):
    one, two = (cli.json("fill", "The cat ___ on the mat. " * count, *BILSTM)["blanks"] for count in (1, 2))
    assert not one[0]["guaranteed"] and "only approximate" in one[0]["reason"]
    assert "several sentences" in two[0]["reason"] and len(two) == 1


def test_fill_tells_the_coverage_that_the_test_documents_get(cli, corpus):
    (row,) = cli.json("compare-models", *BILSTM, "--items", 6_000, "--confidence", 80)["rows"]
    result = cli("fill", "The council voted on Tuesday.", *BILSTM, "--confidence", 80, "--json")
    assert json.loads(result.stdout)["calibrations"]["bilstm"]["measured"] == pytest.approx(row["coverage"], abs=1e-3)
    assert f"test documents: bilstm {row['coverage']:.1%}" in " ".join(result.stderr.split())


def test_own_sentences_have_no_passage_and_a_second_task_gets_a_warning(cli, corpus, write, home):
    file = write(
        "own.csv", "text,genre,document\nHe kissed her at the door.,romance,a\nShe left town that night.,Romance,a\n"
    )
    cli("prepare", *BILSTM, "--from", file)
    with Study.open(home / "study.db") as study:
        assert {(item.original, item.query.context) for item in items.of_task(study, GENRE)} == {("Romance", None)}
    assert (
        "another task of this study has too: 2" in cli("prepare", "--task", "word", "--from", file, "--dry-run").stdout
    )
