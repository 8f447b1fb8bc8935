"""What a round keeps from its annotators: colleagues' answers to items still to come, and hidden models' order."""

import pytest

from cp_tui.errors import CpTuiError
from cp_tui.study.rounds import items
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from tests.support.simulated import judge


def test_a_review_hides_the_items_that_may_yet_come_to_the_reviewer(simulated_study):
    with Study.open(simulated_study(4, overlap=2)) as study:
        judge(study, "ann", 4, answer=lambda *_: "flagged")
        judge(study, "bob", 1)
        review = RoundReview(study, WORD, "bob")
        entries = review.entries()
        review.seeing(entries)
        assert sum(bool(each.answer) for each in entries) == len(review.disputes) == 1
        assert review.held_back == 3
        with pytest.raises(CpTuiError, match="may yet be asked"):
            review.reopen(entries[0])
        assert len(RoundReview(study, WORD, "lead").disputes) == 4
        assert len(judge(study, "bob", 4)) == 3
        assert len(RoundReview(study, WORD, "bob").disputes) == 4


def test_status_says_when_the_people_so_far_cannot_finish(cli, simulated_study):
    def wanted():
        return [note.partition(".")[0] for note in cli.json("status")["tasks"][0]["notes"] if "needs" in note]

    with Study.open(simulated_study(4, overlap=2)) as study:
        assert not wanted()
        judge(study, "ann", 2)
        review = RoundReview(study, WORD, "bob")
        review.seeing(review.entries())
        judge(study, "ann", 2)
        assert len(judge(study, "bob", 4)) == 2
        assert wanted() == ["The work needs 1 more person, for 2 answers to 2 items"]
        judge(study, "cy", 1)
        assert not wanted()


def test_hidden_models_do_not_order_the_candidates(simulated_study):
    with Study.open(simulated_study(6, overlap=3, hide_models=True)) as study:
        likeliest_first = items.of_task(study, WORD)[0].candidates
        ann = [each.rows for each in judge(study, "ann", 6)]
        assert all(sorted(rows) == sorted(likeliest_first) for rows in ann)
        assert len({tuple(rows) for rows in [likeliest_first, *ann]}) == 7
        assert RoundSitting(study, WORD, "ann").revisit(1).candidates == ann[-1]
        assert judge(study, "cy", 1, mode="first")[0].rows == likeliest_first
        study.db.execute(
            "UPDATE items SET candidates = json_array(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", likeliest_first[::-1]
        )
        assert [each.rows for each in judge(study, "bob", 6)] == ann
