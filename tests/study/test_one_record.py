"""Rounds, labellings and reviews keep what people said in one table, and count it in one way."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from cp_tui import CpTuiError, paths
from cp_tui.annotation.answers import SKIPPED, OneLabel, SeveralLabels
from cp_tui.seeding import digest
from cp_tui.study.answering.unsaved import UnsavedAnswers
from cp_tui.study.judgments import stored
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.review import CorpusReview
from cp_tui.study.rounds import relabelling, reviews
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study, now
from cp_tui.tasks import WORD
from tests.support.simulated import judge
from tests.support.treebank import sit


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def ticking(label, typed=()):
    def answer(draft, _):
        draft.ticked, draft.typed = {label}, list(typed)

    return answer


@pytest.fixture
def both(simulated_study, label):
    """A round and a labelling in one study. Ada answers, skips and changes an answer in each, and also reviews."""
    path = simulated_study(3, overlap=2)
    label(sentences=40)
    with Study.open(path) as study:
        judge(study, "bob", 1, answer=ticking("word2", ["rare"]))
        judge(study, "ada", 2, answer=ticking("word1"))
        judge(study, "ada", 1, answer=lambda *_: "skipped")
        sitting = RoundSitting(study, WORD, "ada")
        draft = sitting.revisit(2)
        draft.ticked = {"word3"}
        sitting.save(draft, draft.answer)
        review = reviews.RoundReview(study, WORD, "ada")
        review.save(review.next(), SeveralLabels(["word1", "rare"]))

        sitting = sit(study, "ada")
        draft = sitting.next()
        for answer in (OneLabel("NOUN"), SKIPPED, OneLabel("VERB")):
            draft = sitting.save(draft, answer)
        sitting.save(sitting.revisit(1), OneLabel("ADJ"))
        sitting.close()
        review = CorpusReview(study, corpus.require(study), "lead")
        review.save(review.reopen(review.entries()[0]), OneLabel("ADV"))
    return path


def test_one_query_finds_all_that_was_said_and_another_all_that_was_seen(both):
    said = query(both, "SELECT annotator, unit NOT NULL, stage, revision, answer FROM judgments ORDER BY rowid")
    assert [(*rest, json.loads(answer)) for *rest, answer in said] == [
        ("bob", 0, "", 1, {"labels": ["word2", "rare"]}),
        ("ada", 0, "", 1, {"labels": ["word1"]}),
        ("ada", 0, "", 1, {"labels": ["word1"]}),
        ("ada", 0, "", 1, {"flagged": False}),
        ("ada", 0, "", 2, {"labels": ["word3"]}),
        ("ada", 0, "review", 2, {"labels": ["word1", "rare"]}),
        ("ada", 1, "learning", 1, {"label": "NOUN"}),
        ("ada", 1, "learning", 1, {"flagged": False}),
        ("ada", 1, "learning", 1, {"label": "VERB"}),
        ("ada", 1, "learning", 2, {"label": "ADJ"}),
        ("lead", 1, "review", 1, {"label": "ADV"}),
    ]
    seen = query(both, "SELECT item, annotator FROM exposures ORDER BY rowid")
    assert seen == query(both, "SELECT item, annotator FROM judgments WHERE stage = 'review' ORDER BY rowid")


def test_status_and_annotators_count_a_persons_work_alike(cli, both):
    status = cli.json("status")
    in_the_round = {each["name"]: (each["answered"], each["skipped"]) for each in status["tasks"][0]["annotators"]}
    in_the_corpus = {each["name"]: (each["labelled"], each["skipped"]) for each in status["labelling"]["annotators"]}
    assert (in_the_round, in_the_corpus) == ({"ada": (2, 1), "bob": (1, 0)}, {"ada": (2, 1)})
    listed = {each["name"]: each["judgments"] for each in cli.json("annotators")["annotators"]}
    assert listed == {"ada": 4, "bob": 1, "lead": 0}


def test_a_word_that_only_an_erased_person_wrote_leaves_the_review_too(cli, both):
    cli("annotators", "--erase", "bob", "--yes")
    assert b"rare" not in both.read_bytes()
    with Study.open(both) as study:
        assert [each.answer.labels for each in reviews.decisions(study).values()] == [("word1",)]


def test_going_back_after_a_second_look_finds_that_answer(simulated_study):
    with Study.open(simulated_study()) as study:
        first, _ = judge(study, "ada", 2)
        with study.writing():
            relabelling.ask_again(study, [(first.item, "ada")])
        judge(study, "ada", 1, answer=ticking("word9"))
        sitting = RoundSitting(study, WORD, "ada")
        assert (sitting.revisit(1).subject, sitting.revisit(1).ticked, sitting.judged) == (first.item, {"word9"}, 2)


def test_answers_that_format_5_left_waiting_are_saved(both):
    with Study.open(both) as study:
        item = study.value("SELECT uid FROM items ORDER BY position DESC")
        common = {"annotator": "cy", "seconds": 2.0, "created_at": now()}
        of_a_round = {"item": item, "mode": "mark", "outcome": "answered", "ticked": ["word4"], "rejected": []}
        of_a_round |= {"typed": [], "unaided": {}, "shown": {}, "revision": 1, "informed": False, "surplus": False}
        of_a_corpus = {"answer": {"label": "X"}, "stage": "learning", "unit": 7, "edit": False, "additions": 0}
        of_a_corpus |= {"offered": {"X": 0.5, "ADJ": 0.25}, "suggested": True}
        (folder := paths.home() / "unsaved").mkdir()
        for kind, row in (("judgment", of_a_round), ("verdict", of_a_corpus)):
            kept = {"study": str(study.path), kind: row | common | {"uid": kind}}
            (folder / f"{digest(study.settings.secret, 'cy')}-{kind}.json").write_text(json.dumps(kept))
        RoundSitting(study, WORD, "cy")
        sit(study, "cy")
        assert stored.latest(study, item, "cy").ticked == ["word4"]
        saved = stored.latest(study, "unit 7", "cy")
        assert (saved.answer, saved.offered, saved.suggested) == (OneLabel("X"), of_a_corpus["offered"], True)
    assert not list(folder.iterdir())


def test_a_judgment_of_an_unknown_item_is_refused(both):
    with Study.open(both) as study, study.writing(), pytest.raises(sqlite3.IntegrityError, match="unknown item"):
        row = dict(study.db.execute("SELECT * FROM judgments").fetchone())
        study.insert("judgments", [row | {"uid": "new", "item": "nowhere"}])


def test_a_retired_item_is_nobodys_work(cli, both):
    cli("retire", "--item", query(both, "SELECT item FROM judgments WHERE annotator = 'bob'")[0][0])
    assert {each["name"]: each["judgments"] for each in cli.json("annotators")["annotators"]}["bob"] == 0


def test_a_kept_answer_gives_way_to_one_that_was_saved_since(simulated_study):
    with Study.open(simulated_study()) as study:
        (saved,) = judge(study, "ada", 1, answer=ticking("word1"))
        earlier = replace(saved, uid="kept", ticked=["word2"], created_at="2020-01-01T00:00:00+00:00")
        with pytest.raises(CpTuiError), UnsavedAnswers(study, "ada").saving(earlier):
            raise CpTuiError("The disk is full.")
        RoundSitting(study, WORD, "ada")
        assert stored.latest(study, saved.item, "ada").ticked == ["word1"]
    assert not list((paths.home() / "unsaved").iterdir())


def test_of_two_names_answers_to_one_unit_the_first_stands_once_they_are_merged(cli, label, home):
    label("--pilot", 3, sentences=40)
    with Study.open(home / "study.db") as study:
        for name, tag in (("ada", "NOUN"), ("Ada L", "VERB")):
            sitting = sit(study, name)
            draft = sitting.next()
            sitting.save(draft, OneLabel(tag))
            sitting.close()
    cli("annotators", "--rename", "Ada L", "ada")
    with Study.open(home / "study.db") as study:
        assert LabellingState(study).settled[draft.unit].answer == OneLabel("NOUN")
        assert sit(study, "ada").revisit(1).earlier == OneLabel("NOUN")
