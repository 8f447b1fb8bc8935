"""Labelling with --overlap 2 and --pilot, by simulated people who slip."""

import re
from collections import Counter

import krippendorff
import pytest
from sklearn.metrics import cohen_kappa_score

from cp_tui.labelling.planning.planner import Planner
from cp_tui.study.labelling import corpus, waiting
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from tests.support.treebank import (
    TAGS,
    answer_truly,
    column,
    givers,
    save,
    shows_chances,
    sit,
    slipping,
    take_turns,
    true_tag,
)

THREE = {name: slipping(name, 0.08) for name in ("ada", "bo", "cy")}
TWO = dict(list(THREE.items())[:2])


def review_all(study, name):
    review = CorpusReview(study, corpus.require(study), name)
    while dispute := review.next():
        save(review, dispute, true_tag(dispute))
    return review.judged


def test_three_people_reach_a_certificate_and_nobody_sees_a_suggestion_or_a_unit_twice(label, opened, status):
    label("--error", "10%", "--overlap", 2, "--pilot", 20, sentences=60)
    assert (status()["stage"], status()["agreement"]) == ("pilot", None)
    asked = take_turns(study := opened(), THREE)
    done, state = status(), LabellingState(study)
    assert done["certified"] and done["opinions"] == len(asked) > done["judged"]
    assert max(Counter((name, draft.unit) for name, draft in asked).values()) == 1
    assert not any(
        draft.suggested or draft.candidates != sorted(draft.candidates, key=TAGS.index) for _, draft in asked
    )
    firsts = [[draft.unit for who, draft in asked if who == name][:20] for name in THREE]
    assert firsts[0] == firsts[1] == firsts[2] == sorted(state.pilot)
    lists = {(draft.unit, *draft.candidates) for _, draft in asked if draft.stage != "pilot"}
    assert len(lists) == len({unit for unit, *_ in lists}), "a second list would tell of the first answer"
    for unit in state.freeze.sampled_units - state.pilot:
        first, second, *third = (each.answer for each in state.settled[unit].opinions)
        assert len(third) == (first != second)
    text = done["certificate"]["text"]
    for part in (
        "A word is settled by two independent opinions",
        "the opinions came from its 3 annotators",
        "In a pilot of 20",
        "a third opinion decided",
        "was drawn at random",
    ):
        assert part in text
    assert "did not show which tag the model favoured" in text and "not checked" not in text


def test_agreement_is_that_of_the_first_two_opinions_in_the_sample(cli, label, opened, status):
    label("--error", "5%", "--overlap", 2, sentences=60)
    take_turns(study := opened(), {"ada": slipping("ada", 0.3), "bo": true_tag})
    review_all(study, "lead")
    state, found = LabellingState(study), status()["agreement"]
    given = [
        {it.annotator: it.answer.text() for it in state.settled[unit].opinions} for unit in state.freeze.sampled_units
    ]
    ada, bo = ([TAGS.index(each[name]) for each in given] for name in ("ada", "bo"))
    assert found["n"] == len(ada) and found["observed"] == pytest.approx(sum(map(int.__eq__, ada, bo)) / len(ada))
    assert found["kappa"] == found["pairs"][0]["kappa"] == pytest.approx(cohen_kappa_score(ada, bo))
    assert found["alpha"] == pytest.approx(krippendorff.alpha([ada, bo], level_of_measurement="nominal"))
    (symbols,) = (each for each in found["labels"] if each["label"] == "SYM")
    is_symbol = ([tag == TAGS.index("SYM") for tag in tags] for tags in (ada, bo))
    assert symbols["kappa"] == pytest.approx(cohen_kappa_score(*is_symbol))
    assert "SYM" in found["confusions"][0]["labels"]
    assert [(each["annotator"], bool(each["differing"])) for each in found["differences"]] == [
        ("ada", True),
        ("bo", False),
    ]
    printed = cli("status").stdout
    assert (
        "Krippendorff's" in printed and "commonest confusions" in printed and max(map(len, printed.splitlines())) <= 80
    )


def test_a_lab_of_two_is_told_what_waits_and_finishes_through_review(label, opened, open_app, status):
    label("--error", "10%", "--overlap", 2, sentences=40)
    take_turns(study := opened(), {"ada": TWO["ada"]})
    assert re.search(r"\d+ words wait for a second opinion from someone other than ada", open_app("ada").text)
    take_turns(study, TWO)
    assert status()["stage"] == "sampling" and "or for a decision in `cp-tui review`" in status()["awaited"][0]
    assert status()["awaited"][0] in " ".join(open_app("bo").text.split())
    reviewed = 0
    while not status()["certified"]:
        assert (more := review_all(study, "ada"))
        reviewed += more
        take_turns(study, TWO)
    assert f"settled {reviewed} words, {reviewed} of them by someone who had given" in status()["certificate"]["text"]


def test_a_lone_later_opinion_is_never_exported_and_reopens_its_unit(cli, label, opened, status, tmp_path):
    label("--error", "10%", "--overlap", 2, sentences=60)
    take_turns(study := opened(), dict.fromkeys(THREE, true_tag))
    unit, lone = next((unit, each) for unit, each in LabellingState(study).settled.items() if each.needs)
    sitting = sit(study, lone.by.annotator)
    draft = next(each for back in range(1, 999) if (each := sitting.revisit(back)).unit == unit)
    save(sitting, draft, other := "X" if true_tag(draft) != "X" else "SYM")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert column(out)[draft.unit] == true_tag(draft) and not status()["certified"]
    assert [each.unit for _, each in take_turns(study, dict.fromkeys(THREE, lambda _: other))] == [draft.unit]
    cli("export", "--labelled", out)
    assert (column(out)[draft.unit], givers(out)[draft.unit], status()["certified"]) == (other, "person", True)


def test_the_stored_queue_always_agrees_with_the_opinions(label, opened):
    label("--error", "5%", "--overlap", 2, "--pilot", 5, sentences=20)
    study, stages = opened(), set()
    sittings = [sit(study, name) for name in THREE]
    with study.writing():
        for turn in range(2_000):
            sitting = sittings[turn % 3]
            if sitting.progress.wants_a_step:
                Planner(study).take_a_step_if_due()
            if draft := sitting.next():
                save(sitting, draft, THREE[sitting.annotator](draft) if turn % 17 else None)
            if turn % 7 == 6 and turn < 300:
                save(sitting, sitting.revisit(1 + turn % 2), ["X", "NOUN"][turn % 2])
            sitting.close()
            assert waiting.progress(study) == (derived := LabellingState(study).progress)
            if stages.add(derived.stage) or derived.stage == "finished":
                break
    assert stages == {"learning", "sampling", "checking", "finished"}


def test_after_the_pilot_a_page_offers_to_stop_and_a_larger_pilot_reaches_an_open_screen(cli, label, open_app, status):
    file = label("--pilot", 3)
    app = open_app()
    assert "pilot · 3 left for you" in app.text
    answer_truly(app), answer_truly(app)
    cli("label", file, "--pilot", 4)
    assert "pilot · 1 left for you" in answer_truly(app) and "You have done the pilot" in answer_truly(app)
    open_app("b").press("ssss")
    assert (status()["pilot"], status()["opinions"], status()["agreement"]) == (4, 8, None)


def test_suggestions_are_refused_wherever_opinions_must_be_blind(cli, label, opened, open_app, tmp_path):
    file = label("--suggest")
    assert "--suggest cannot go" in cli.refuses(
        "label", file, "--suggest", "--overlap", 2, "--study", tmp_path / "x.db"
    )
    assert "--suggest cannot go" in cli.refuses("label", file, "--overlap", 2)
    assert re.search(r"\d% █", (app := open_app()).press("1")) and shows_chances(app.text)
    assert "suggestions in view" in cli.refuses("label", file, "--overlap", 2, "--no-suggest")
    cli("label", file, "--no-suggest")
    assert not shows_chances(app.press("2<enter>")) and not shows_chances(app.press("uu"))
    assert "2 back" in app.text
    label("--overlap", 2, "--study", blind := tmp_path / "blind.db")
    cli("export", export := tmp_path / "sighted.jsonl")
    assert "needs blind opinions" in cli.refuses("import", export, "--study", blind)
