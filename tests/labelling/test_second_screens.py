"""Nobody is asked twice, or after seeing a colleague's answer, however many screens they have open."""

import pytest

from cp_tui.annotation.answers import OneLabel
from cp_tui.errors import CpTuiError
from cp_tui.study.labelling import corpus, opinions, queue
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.tui.screens.review import ReviewScreen
from tests.support.driving import Driven
from tests.support.treebank import save, sit, take_turns, true_tag, work


def given(study, name):
    return [(each.unit, each.answer.text()) for each in opinions.history(study) if each.annotator == name]


def reviewing(study, name):
    return CorpusReview(study, corpus.require(study), name)


def test_two_screens_of_one_person_share_the_pilot(label, open_app):
    label("--pilot", 4, sentences=20)
    first, second = open_app("ada"), open_app("ada")
    first.press("11")
    assert "another screen" in second.press("") and "2 left for you" in second.text
    second.press("2")
    assert "Not saved. You answered that word on another screen" in first.press("3") and "1 left" in first.text
    first.press("1")
    units = [unit for unit, _ in given(first.study, "ada")]
    assert sorted(units) == sorted(LabellingState(first.study).pilot)


def test_a_unit_that_the_other_screen_took_over_is_not_answered_again(label, opened, monkeypatch):
    label(sentences=1)
    monkeypatch.setattr(queue, "IDLE_SECONDS", -1)
    first, second = sit(opened(), "ada"), sit(study := opened(), "ada")
    stale = first.next()
    save(second, second.next(), "NOUN")
    with pytest.raises(CpTuiError, match="another screen"):
        save(first, stale, "VERB")
    sit(study, "ada")  # A refused answer is not kept for the next sitting either.
    assert given(study, "ada") == [(stale.unit, "NOUN")]


def test_answers_under_a_second_name_count_once_that_is_renamed(cli, label, opened):
    label("--pilot", 3, sentences=20)
    ada, other = sit(study := opened(), "ada"), sit(opened(), "a.b")
    stale = ada.next()
    work(other, most=2)
    cli("annotators", "--rename", "a.b", "ada")
    with pytest.raises(CpTuiError, match="another screen"):
        save(ada, stale, "X")
    assert len(ada.pilot()) == 1 and other.next() is None and len(given(study, "ada")) == 2


def test_an_answer_that_waits_to_be_saved_follows_a_renaming(cli, label, opened):
    label(sentences=20)
    work(sitting := sit(study := opened(), "a.b"), most=1)
    draft, study.refusal = sitting.next(), CpTuiError("The disk is full.")
    with pytest.raises(CpTuiError):
        save(sitting, draft, "X")
    cli("annotators", "--rename", "a.b", "ada")
    assert (draft.unit, "X") in given(sit(opened(), "ada").study, "ada")


def test_rows_seen_in_a_review_leave_the_pilot_and_the_agreement(label, opened, status):
    label("--pilot", 4, sentences=20)
    ada = sit(study := opened(), "ada")
    on_screen = ada.next()
    work(sit(opened(), "bo"), most=3)
    review = reviewing(opened(), "ada")
    review.seeing(review.entries())
    with pytest.raises(CpTuiError, match="in a review"):
        save(ada, on_screen, true_tag(on_screen))
    assert len(ada.pilot()) == 1
    work(ada, most=1)
    assert len(given(study, "ada")) == 1 and status()["agreement"] is None


def test_rows_seen_before_two_opinions_were_wanted_get_no_second_from_that_person(cli, label, opened):
    file, study = label("--error", "10%", sentences=6), opened()
    seen = {draft.unit for draft in work(sit(study, "bo"), most=20)}
    review = reviewing(study, "ada")
    review.seeing(review.entries())
    cli("label", file, "--overlap", 2)
    asked = take_turns(study, dict.fromkeys(["ada", "bo", "cy"], true_tag))
    assert seen & {draft.unit for name, draft in asked if name == "cy"}
    assert not seen & {draft.unit for name, draft in asked if name == "ada"}


def test_with_one_opinion_a_glimpse_does_not_stop_a_change(label, opened):
    label(sentences=20)
    (draft,) = work(ada := sit(study := opened(), "ada"), most=1)
    lead = reviewing(study, "lead")
    lead.save(lead.reopen(lead.entries()[0]), OneLabel("X"))
    own = reviewing(study, "ada")
    own.seeing(own.entries())
    save(ada, ada.revisit(1), "SYM")
    assert given(study, "ada")[-1] == (draft.unit, "SYM")


def test_a_second_review_does_not_override_a_decision_that_it_never_saw(label, opened, open_app):
    label("--pilot", 3, sentences=20)
    open_app("ada").press("fff")
    first, second = (Driven(study, ReviewScreen(reviewing(study, "lead"))) for study in (opened(), opened()))
    first.press("tnoun<enter>" * 2)
    assert "Another review has just settled" in second.press("tverb<enter>")
    second.press("tverb<enter>")
    assert [answer for _, answer in given(opened(), "lead")] == ["NOUN", "NOUN", "VERB"]


def test_waiting_screens_follow_the_study_and_name_who_owes_opinions(label, opened, open_app):
    label("--error", "10%", "--overlap", 2, sentences=20)
    take_turns(study := opened(), {"ada": true_tag})
    ada, bo = open_app("ada"), sit(study, "bo")
    owed = sum(each.needs for each in LabellingState(study).asked.values())
    work(bo, most=3)
    assert f"{owed - 3} words wait for a second opinion from bo." in ada.press("")
    draft = bo.next()
    draft = save(bo, draft, "X" if true_tag(draft) != "X" else "SYM")
    while draft:
        draft = save(bo, draft, true_tag(draft))
    third = "1 word waits for a third opinion from someone other than ada and bo"
    assert ada.press("") and ada.front._awaited == bo.awaited == [f"{third}, or for a decision in `cp-tui review`."]


def test_someone_who_saw_the_answers_in_a_review_is_not_waited_for(label, opened, status):
    label("--error", "10%", "--overlap", 2, sentences=20)
    take_turns(study := opened(), {"ada": true_tag})
    review = reviewing(study, "bo")
    review.seeing(review.entries()[1:])
    work(sit(study, "bo"), most=1)
    (sentence,) = sit(study, "ada").awaited
    assert sentence.endswith("from someone other than ada and bo.") and status()["awaited"] == [sentence]


def test_a_review_never_decides_on_answers_that_have_since_changed(label, opened):
    label("--pilot", 3, "--overlap", 2, sentences=20)
    work(sit(opened(), "ada"), answer=lambda _: "NOUN", most=3)
    work(bo := sit(opened(), "bo"), answer=lambda _: "VERB", most=3)
    review = reviewing(opened(), "lead")
    on_screen = review.next()
    for back, tag in ((3, "ADJ"), (2, "NOUN")):
        save(bo, bo.revisit(back), tag)
    with pytest.raises(CpTuiError, match="changed an answer"):
        review.save(on_screen, OneLabel("VERB"))
    again = review.next()
    assert again.key == on_screen.key and {it.answer.text() for it in again.settled.opinions} == {"NOUN", "ADJ"}
    last = review.save(again, OneLabel("ADJ"))
    assert last.key == f"word-{bo.revisit(1).unit + 1}" and review.save(last, OneLabel("VERB")) is None
