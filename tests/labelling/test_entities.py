"""Entities and a lab's own tags, from a file to a certificate, and the keys that mark entities."""

import csv
import itertools
import random
import string
import time

import numpy as np
import pytest
from scipy.special import log_softmax

from cp_tui.annotation.answers import Entities
from cp_tui.kinds.entities import chains
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.tui.screens.review import ReviewScreen
from tests.support import treebank
from tests.support.driving import Driven
from tests.support.treebank import column, sit

NAMES = {
    "PER": ["Ada", "Ada Brook", "Bo", "Cy Lund"],
    "LOC": ["Leeds", "New Oslo", "Rome"],
    "ORG": ["Norvale", "Acme Ltd"],
}
WORDS = ["we", "saw", "the", "old", "door", "and", "it", "was", "not", "near", "a", "red", "van"]


def tagged(count, seed=0):
    generator, lines = random.Random(seed), []
    for _ in range(count):
        for _ in range(generator.randint(3, 6)):
            lines.append(f"{generator.choice(WORDS)}\tO")
            if generator.random() < 0.25:
                label = generator.choice(list(NAMES))
                lines += [
                    f"{word}\t{'BI'[at > 0]}-{label}" for at, word in enumerate(generator.choice(NAMES[label]).split())
                ]
        lines.append("")
    return "\n".join(lines) + "\n"


def differing(one, other):
    return sum(map(str.__ne__, one.split("\n\n"), other.split("\n\n")))


@pytest.fixture
def entities(label, write):
    def start(*flags, content=None, types="PER\ta person\nLOC\nORG\n", name="in.iob2"):
        flags = ("--task", "entities", "--labels", write("types.txt", types), "--error", "10%", *flags)
        return label(*flags, content=content or tagged(400), name=name)

    return start


def exported(cli, tmp_path, *flags):
    cli("export", "--labelled", out := tmp_path / "out.iob2", *flags)
    return out.read_text()


@pytest.mark.parametrize("flags", [["--suggest"], ["--no-suggest", "--overlap", 2]])
def test_it_learns_from_nothing_and_the_bound_holds(cli, entities, status, tmp_path, flags):
    suggests = "--suggest" in flags
    cli("simulate", file := entities(*flags), "--slips", 0 if suggests else "5%")
    done = status()
    assert (done["units"], done["unit"], done["certified"], done["suggest"]) == (400, "sentence", True, suggests)
    assert differing(exported(cli, tmp_path), file.read_text()) <= 40 and done["judged"] < 300
    assert ("for people to correct" if suggests else "started blank") in done["certificate"]["text"]
    scores = cli.json("compare-models")["labels"][0]
    assert scores["label"] == "PER" and scores["f1_interval"][0] < scores["f1"] > 0.8
    files = {form: tmp_path / f"scores.{form}" for form in ("csv", "html", "latex")}
    cli("compare-models", *(f"--{form}={file}" for form, file in files.items()))
    first = next(csv.DictReader(files["csv"].read_text().splitlines()))
    assert (first["label"], float(first["f1"]), float(first["f1_low"])) == (
        "PER",
        scores["f1"],
        scores["f1_interval"][0],
    )
    assert ">PER</td>" in files["html"].read_text() and "\nPER & " in files["latex"].read_text()
    cli("export", copy := tmp_path / "all.jsonl")
    cli("import", copy, *(other := ("--study", tmp_path / "other.db")))
    assert exported(cli, tmp_path, *other) == exported(cli, tmp_path) and "Precision" in cli("compare-models").stdout
    cli("export", tmp_path / "judgments.csv")


def test_fill_advises_a_new_study_for_entities(cli, entities, home):
    entities(content=tagged(20))
    said = cli.refuses("fill", "Ada saw Rome", "--study", home / "study.db")
    assert f"cp-tui label FILE --models {home / 'study.db'}" in said and "xlmr" not in said


def test_an_older_study_labels_a_new_file_and_an_audit_finds_a_missing_entity(
    cli, entities, write, opened, home, tmp_path
):
    cli("simulate", entities())
    new = ("--study", tmp_path / "new.db")
    cli("label", write("new.iob2", tagged(100, seed=1)), "--models", f"guesser,{home / 'study.db'}", *new)
    assert differing(exported(cli, tmp_path, *new), tagged(100, seed=1)) < 10
    entities(
        "--check",
        "--error",
        "0.2%",
        *(audit := ("--study", tmp_path / "audit.db")),
        content=tagged(400).replace("Rome\tB-LOC", "Rome\tO", 2),
    )
    assert differing(exported(cli, tmp_path, *audit), tagged(400)) == 2
    cli("simulate", write("true.iob2", tagged(400)), *audit)
    assert exported(cli, tmp_path, *audit) == tagged(400)


def test_types_can_be_added_and_merged_part_of_the_way_through(cli, entities, write, status, tmp_path):
    early = tagged(400).replace("B-ORG", "O").replace("I-ORG", "O")
    cli("simulate", entities(content=early, types="PER\nLOC\n"), "--stop-after", 60)
    cli("labels", "--add", "ORG", "--merge", "LOC", "PER")
    cli("simulate", write("true.iob2", tagged(400)))
    assert status()["certified"] and differing(exported(cli, tmp_path), tagged(400).replace("LOC", "PER")) <= 40


SENTENCE = "Ada Brook left the Leeds office, and leeds missed her"


@pytest.mark.parametrize(
    ("keys", "saved"),
    [
        ("", "no entities"),
        (">1tlee<enter>2", "Ada Brook (PER), Leeds (LOC)"),
        ("<tab><tab>[>3", "the Leeds office (ORG)"),
        ("tleeds off<enter>2", "Leeds office (LOC)"),
        ("tlee<tab><enter>2a", "Leeds (LOC), leeds (LOC)"),
        ("..1,,3<right><right><left><left>", "Ada (ORG)"),
        (">1<end>2<home>x", "her (LOC)"),
        ("cc", "Ada (LOC)"),
    ],
)
def test_the_keys_mark_entities(entities, open_app, keys, saved):
    entities("--no-suggest", content=SENTENCE, name="in.txt")
    app = open_app()
    app.press(keys + "<enter>")
    assert [each.answer.text() for each in LabellingState(app.study).settled.values()] == [saved]


def test_spans_read_without_colour_and_a_review_starts_from_either_persons(entities, open_app, opened, status):
    entities("--overlap", 2, content=SENTENCE, name="in.txt")
    assert "»[Ada Brook]PER« left" in (first := open_app("a")).press(">1") and "1 PER  a person" in first.text
    first.press("<enter>")
    assert "[" not in (second := open_app("b")).text
    second.press("1<enter>")
    review = Driven(study := opened(), ReviewScreen(CorpusReview(study, corpus.require(study), "lead")))
    assert "a: Ada Brook (PER)" in review.text and "b: Ada (PER)" in review.text
    review.press("pp<enter>")
    assert LabellingState(study).settled[0].answer == Entities([(0, 3, "PER", "")]) and status()["certified"]
    assert "Ada Brook (PER)" in first.press("/")


def test_proposals_are_corrected_while_learning_but_the_sample_starts_blank(cli, entities, opened):
    file, drafts = entities("--suggest"), []
    for _ in range(12):
        cli("simulate", file, "--stop-after", 13)
        drafts.append((sitting := sit(opened(), "a")).next())
        sitting.close()
    marked = {
        stage: [bool(it.marked.entities) for it in drafts if it and it.stage == stage]
        for stage in ("learning", "sampling")
    }
    assert any(marked["learning"]) and marked["sampling"] and not any(marked["sampling"])


def test_without_suggestions_no_stage_and_no_page_shows_a_proposal(cli, entities, open_app):
    file, stages = entities("--no-suggest", "--pilot", 2, content=tagged(400)), set()
    for _ in range(12):
        app = open_app()
        app.press("")
        page = app.first
        if page.is_asking:
            stages.add(page.view.draft.stage)
            assert (page.view.draft.offered, page.view.draft.marked) == ({}, Entities(()))
            app.press("?<pagedown><pagedown>qs")
            if app.front is page:
                app.press("u")
                assert page.view.draft.marked == Entities(())
        assert "proposal" not in app.everything_drawn
        page.sitting.close()
        app.study.close()
        cli("simulate", file, "--stop-after", 13)
    assert stages >= {"pilot", "learning", "sampling"}


def test_proposals_stop_with_no_suggest_even_when_going_back(cli, entities, open_app):
    cli("simulate", file := entities("--suggest", content=tagged(200)), "--stop-after", 50)
    app = open_app()
    assert "proposal" in app.everything_drawn
    page = app.first
    app.press("")
    while not page.view.draft.marked.entities:
        app.press("s")
    app.press("s")
    cli("label", file, "--no-suggest")
    app.press("s")
    assert "terms have changed" in app.text
    app.press("<enter>uu")
    assert (page.back, page.view.draft.marked) == (2, Entities(()))


def test_every_character_typed_in_a_jump_is_text(entities, open_app):
    entities("--no-suggest", content="The dose was 5 mg, or 5 <mg> [2] at most", name="in.txt")
    app = open_app()
    for character in "t5 <mg> [2]":
        app.press(character)
    for stray in [*string.punctuation, *string.digits, "<escape>", "s", "<escape>", "q"]:
        assert "Jump to: 5 <mg> [2]" in app.press(stray)
    app.press("<enter>1<enter>")
    assert LabellingState(app.study).settled[0].answer.text() == "5 <mg> [2] (PER)"


def test_keys_typed_ahead_of_a_jump_that_missed_mark_nothing(entities, open_app):
    entities(content="We ate morcillas in Leeds", name="in.txt")
    app = open_app()
    app._clock = time.monotonic()
    assert "No word fits all that you typed" in app.press("tMiami<enter>2<enter>", apart=0.03)
    assert not LabellingState(app.study).given and not app.front.view.draft.is_begun


def test_decoding_is_exact():
    log_p, starts = log_softmax(np.random.default_rng(0).normal(0, 2, (8, 5)), axis=1), np.array([0, 3, 4, 8])
    found = chains.decode(log_p, starts)
    for number, (first, end) in enumerate(itertools.pairwise(starts)):
        paths = itertools.product(range(5), repeat=end - first)
        allowed = [
            it for it in paths if all(b not in (2, 4) or a in (b - 1, b) for a, b in itertools.pairwise([0, *it]))
        ]
        scores = [log_p[range(first, end), it].sum() for it in allowed]
        assert tuple(found.best[first:end]) == allowed[np.argmax(scores)]
        assert found.log_total[number] == pytest.approx(np.logaddexp.reduce(scores))


@pytest.mark.parametrize("where", ["XPOS", "Class"])
def test_own_tags_are_learned_and_written_where_the_user_says(cli, label, write, status, tmp_path, where):
    kind = lambda word: "content" if treebank.tag_of(word) in ("NOUN", "VERB", "ADJ") else "other"  # noqa: E731
    lines = [line.split("\t") for line in treebank.text(150).split("\n")]
    known = "\n".join(
        "\t".join([*it[:4], kind(it[1]), *it[5:9], f"Class={kind(it[1])}"] if len(it) > 1 else it) for it in lines
    )
    flags = ("--task", "tags", "--labels", write("tags.txt", "content\nother\n"), "--columns", f"label={where}")
    file = label(*flags, "--error", "5%")
    cli("simulate", write("known.conllu", known))
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert sum(tag != kind(word) for tag, word in zip(column(out, where), column(out, "FORM"), strict=True)) <= 75
    assert status()["judged"] < 900 and column(out) == column(file)


def test_a_digit_in_a_name_is_typed_and_unsaved_marks_outlive_going_back(entities, open_app):
    entities("--no-suggest", content="Hello there.\nHello again, COVID-19 said.", name="in.txt")
    app = open_app()
    assert "[COVID-19]PER" in app.press("<enter><enter>tcovid-19<enter>1")
    assert "Hello there" in app.press("u").replace("»", "").replace("«", "")
    assert "[COVID-19]PER" in app.press("<enter>")


def test_simulate_reads_a_column_file_of_the_same_words(cli, entities, write, tmp_path):
    entities(content="Yes, (Ada Brook) left.", name="in.txt")
    cli("simulate", write("known.iob2", "Yes O\n, O\n( O\nAda B-PER\nBrook I-PER\n) O\nleft O\n. O\n"))
    cli("export", "--labelled", out := tmp_path / "out.jsonl")
    assert '"start": 6, "end": 15' in out.read_text()
    assert "no room for" in cli("export", "--labelled", tmp_path / "out.iob2").stderr


def test_a_tag_that_conllu_cannot_hold_is_refused(cli, label, write):
    label("--task", "tags", "--labels", write("tags.txt", "N\nV"), "--columns", "label=Mine")
    assert "'a|b' cannot be a tag in Mine" in cli.refuses("labels", "--rename", "N", "a|b")
