import sqlite3
import time
from collections import Counter

import pytest

from cp_tui import read_judgments
from cp_tui.study.rounds import queue
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.simulated import judge


def answer(sitting, draft, row=0):
    draft.ticked = {draft.card.item.candidates[row]}
    following = sitting.save(draft, draft.answer)
    return draft.saved, following


def test_each_item_reaches_exactly_its_overlap(simulated_study):
    with Study.open(simulated_study(10, overlap=2)) as study:
        saved = [j for count in (3, 100) for name in "abc" for j in judge(study, name, count)]
    assert set(Counter(judgment.item for judgment in saved).values()) == {2}
    assert len({(judgment.item, judgment.annotator) for judgment in saved}) == 20


def test_two_terminals_of_one_person_get_different_items(simulated_study):
    with Study.open(simulated_study(5, overlap=3)) as study:
        assert len({RoundSitting(study, WORD, "a").next().card.item.uid for _ in range(3)}) == 3


def test_an_item_waits_for_whoever_left_it_unless_nothing_else_remains(simulated_study):
    with Study.open(simulated_study(3)) as study:
        first = RoundSitting(study, WORD, "a")
        left = first.next().card.item.uid
        first.close()
        assert left not in [judgment.item for judgment in judge(study, "b", 1)]
        again = RoundSitting(study, WORD, "a")
        assert again.next().card.item.uid == left
        again.close()
        assert judge(study, "b", 10)[-1].item == left


def test_an_abandoned_item_returns_and_a_late_answer_is_kept_but_not_counted(simulated_study, monkeypatch):
    path = simulated_study(3)
    with Study.open(path) as study:
        slow = RoundSitting(study, WORD, "slow")
        draft = slow.next()
        assert len(judge(study, "b", 10)) == 2
        later = time.time() + queue.LEASE_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        assert [judgment.item for judgment in judge(study, "b", 10)] == [draft.card.item.uid]
        assert answer(slow, draft)[0].surplus
    assert (len(read_judgments(path)), len(read_judgments(path, history=True))) == (3, 4)


def test_edits_are_appended_and_count_until_the_original_is_seen(simulated_study):
    path = simulated_study()
    with Study.open(path) as study:
        sitting = RoundSitting(study, WORD, "a")
        answer(sitting, sitting.next(), 0)
        answer(sitting, sitting.revisit(1), 1)
        sitting.reveal(item := sitting.judged_item(1))
        assert item.original == "word0"
        answer(sitting, sitting.revisit(1), 2)
        for statement in ("UPDATE judgments SET outcome = 'none'", "DELETE FROM judgments"):
            with pytest.raises(sqlite3.IntegrityError, match="appended"):
                study.db.execute(statement)
    history = [(j["revision"], j["ticked"], j["informed"], j["counts"]) for j in read_judgments(path, history=True)]
    assert history == [(1, ["word0"], False, False), (2, ["word1"], False, True), (3, ["word2"], True, False)]


def test_an_item_whose_candidates_were_seen_is_no_longer_blind(simulated_study):
    with Study.open(simulated_study()) as study:
        peek = RoundSitting(study, WORD, "a", "mark")
        peek.next()
        peek.close()
        blind = RoundSitting(study, WORD, "a", "blind")
        draft = blind.next()
        judgment, following = answer(blind, draft)
    assert (judgment.mode, judgment.unaided, following.awaits_unaided_answer) == ("mark", {}, True)


def test_a_newcomer_gets_every_practice_item_and_nothing_that_is_full(simulated_study):
    with Study.open(simulated_study(12)) as study:
        study.db.execute("UPDATE items SET role = 'practice', overlap = 1000000 WHERE position IN (1, 6)")
        assert len(judge(study, "ada", 9)) == 9
        # The item that she left on screen waits for her until nothing else remains.
        served = [judgment.item for judgment in judge(study, "bo", 99)]
        assert [study.value("SELECT position FROM items WHERE uid = ?", uid) for uid in served] == [1, 6, 11, 12, 10]
