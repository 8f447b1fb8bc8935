"""Rows that arrive later: `label` on a grown file, and the answers that `--models OLD.db` carries over."""

import json
import os

import pytest

import cp_tui
from cp_tui.labelling import background
from cp_tui.labelling.later_rows import carrying_over
from cp_tui.labelling.models import tuning
from cp_tui.labelling.planning.orders import sample_seed
from cp_tui.labelling.planning.planner import Planner
from cp_tui.requests import TaskRequest
from cp_tui.study.labelling import corpus, tunings
from cp_tui.study.labelling.progress import FEW_LEFT, LabellingState
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from tests.labelling.test_answers import answers_in, squad
from tests.labelling.test_entities import differing, tagged
from tests.labelling.test_several import ROWS as ROWS_WITH_SEVERAL
from tests.support import tickets, treebank
from tests.support.treebank import save, sit, slipping, take_turns, true_tag, work

ROWS = tickets.rows()
TRUTH = dict(ROWS)


def true_label(draft):
    return TRUTH[draft.query.text]


def flat(text):
    return " ".join(text.split())


def state_of(path):
    with Study.open(path) as study:
        return LabellingState(study)


@pytest.fixture
def path(home):
    return home / "study.db"


@pytest.fixture
def grow(cli, write):
    """Gives a study the first so many sentences of the made-up treebank. Returns what was said."""
    return lambda count, *flags: flat(cli("label", write("corpus.conllu", treebank.text(count)), *flags).stderr)


@pytest.fixture
def answer(path):
    def until(stage="finished", study=path, name="ada", **how):
        with Study.open(study) as opened:
            return [draft.unit for draft in work(sit(opened, name), stage, **how)]

    return until


@pytest.mark.parametrize(
    ("stage", "confidence", "attempts"),
    [("learning", 0.95, 1), ("sampling", 0.9, 2), ("finished", 0.95, 1)],
)
def test_words_join_at_any_stage(cli, label, grow, answer, status, path, tmp_path, stage, confidence, attempts):
    label("--error", "10%", sentences=60)
    first = answer(most=20) if stage == "learning" else answer(stage)
    before = state_of(path)
    assert "Added 400 new words to the study's 600" in grow(100)
    assert state_of(backups.listed(path, "before-change")[-1]).labelling == before.labelling
    assert state_of(path).given == before.given and not status()["certified"]

    later, found, freeze = answer(), status()["certificate"], state_of(path).freeze
    assert len({*first, *later}) == len(first) + len(later)
    assert (found["confidence"], found["attempts"], found["most_wrong"]) == (confidence, attempts, 100)
    assert min(freeze.sampled_units) < 600 <= max(freeze.sampled_units)
    named = before.freeze and f"600 words of corpus.conllu (a bound of 10%, confidence 95%, seed {before.freeze.seed})"
    assert bool(named and named in found["text"]) == (stage == "finished")
    assert ("when the file had 600 words (not used)" in found["text"]) == (stage == "sampling")
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    assert sum(map(str.__ne__, treebank.column(out), treebank.column(tmp_path / "corpus.conllu"))) <= 100


def test_only_a_certificate_pays_for_the_attempts_before_it(label, grow, answer, status):
    label("--error", "10%", sentences=60)
    answer("sampling")
    grow(70)
    answer()
    assert status()["certificate"]["confidence"] == 0.9
    grow(80)
    grow(150)
    answer("sampling")
    answer(answer=lambda _: None)
    assert status()["certificate"]["attempts"] == 1 and not status()["certified"]
    assert "confidence of 90%" in grow(200)


def test_two_people_who_slip_are_never_asked_twice_and_the_bound_holds(cli, label, grow, opened, status, tmp_path):
    label("--error", "10%", "--overlap", 2, sentences=40)
    people = {name: slipping(name, 0.08) for name in ("ada", "bo")} | {"cy": true_tag}
    asked = take_turns(study := opened(), people)
    grow(70)
    asked += take_turns(study, people)
    assert len({(name, draft.unit) for name, draft in asked}) == len(asked)
    assert (status()["certified"], status()["certificate"]["confidence"]) == (True, 0.95)
    cli("export", "--labelled", out := tmp_path / "out.conllu")
    wrong = sum(map(str.__ne__, treebank.column(out), treebank.column(tmp_path / "corpus.conllu")))
    assert 0 < wrong <= status()["certificate"]["most_wrong"]


def test_an_open_screen_saves_its_answer_and_goes_on(label, grow, opened, path):
    label("--error", "10%", sentences=60)
    work(sitting := sit(opened(), "ada"), until="sampling")
    on_screen = sitting.next()
    grow(100)
    os.utime(path)  # as after a checkpoint, which makes the screen check that the file is still its own
    save(sitting, on_screen, true_tag(on_screen))
    assert on_screen.unit in state_of(path).labelled
    assert "400 words" in sitting.untold_terms()[0] and not sitting.untold_terms()
    assert max(draft.unit for draft in work(sitting)) >= 600


@pytest.mark.parametrize("moment", ["_strategy", "_add"])
def test_a_learner_that_is_running_stores_nothing_for_the_smaller_file(label, grow, answer, path, monkeypatch, moment):
    label("--error", "10%", sentences=60)
    answer(most=state_of(path).progress.asked - FEW_LEFT)
    state = state_of(path)
    real = getattr(Planner, moment)

    def overtaken(*given):
        monkeypatch.setattr(Planner, moment, real)
        grow(100)
        return real(*given)

    monkeypatch.setattr(Planner, moment, overtaken)
    background.learn(TaskRequest(study=path))
    later = state_of(path).batches[len(state.batches) :]
    assert not state_of(path).freeze and not later[0].suggestions.units
    assert all(max(each.suggestions.units) >= 600 for each in later[1:])


@pytest.mark.parametrize("how", ["changed", "gone", "relabelled", "nothing new"])
def test_a_file_that_has_not_simply_grown_is_refused_with_the_cause(cli, label, write, path, how):
    label("--check", sentences=20)
    before, sentences = state_of(path).labelling, treebank.text(20 if how == "nothing new" else 30).split("\n\n")
    word = sentences[4].split("\t")[1]
    sentences[4], cause = {
        "changed": (sentences[4].replace(word, "other"), "which has given way to 'other"),
        "gone": ("", "which is gone"),
        "relabelled": (sentences[4].replace(f"\t{treebank.tag_of(word)}\t", "\t_\t", 1), "another label"),
        "nothing new": (f"# a comment\n{sentences[4]}", "has no new sentences"),
    }[how]
    said = flat(cli.refuses("label", write("other.conllu", "\n\n".join(filter(None, sentences)) + "\n\n")))
    assert cause in said and (how == "nothing new" or f"sentence 5, '{word}" in said)
    assert state_of(path).labelling == before


def test_a_restore_is_no_way_to_try_the_grown_file_again_for_free(cli, label, grow, answer, status, path, tmp_path):
    label("--error", "10%", sentences=60)
    answer()
    cli("backup", early := tmp_path / "early.db")
    grow(100)
    cli("restore", early)
    assert (status()["units"], status()["certificate"]["confidence"]) == (600, 0.95)

    grow(100)
    later, seed = answer(), state_of(path).freeze.seed
    cli("export", export := tmp_path / "later.jsonl")
    cli("restore", early)
    assert "400 more words" in flat(cli.refuses("import", export))
    grow(100)
    cli("import", export)
    assert set(later) <= state_of(path).labelled.keys()
    answer()
    assert status()["certificate"]["confidence"] == 0.9 and state_of(path).freeze.seed != seed


def test_a_copy_from_before_the_growth_brings_its_answers_and_its_attempt(cli, label, grow, answer, status, tmp_path):
    label("--error", "10%", sentences=60)
    cli("backup", copy := tmp_path / "copy.db")
    theirs = answer(study=copy, name="bo")
    grow(100)
    cli("export", export := tmp_path / "copy.jsonl", "--study", copy)
    cli("import", export)
    assert (status()["judged"], status()["stage"]) == (len(theirs), "learning")
    assert not set(answer()) & set(theirs) and status()["certificate"]["confidence"] == 0.9


def test_a_grown_study_is_exported_and_imported_whole(cli, label, grow, answer, status, tmp_path):
    label("--error", "10%", sentences=60)
    answer()
    grow(100)
    answer()
    cli("export", export := tmp_path / "all.jsonl")
    cli("import", export, "--study", tmp_path / "new.db")
    assert status("--study", tmp_path / "new.db")["certificate"] == status()["certificate"]


def test_new_rows_may_stand_anywhere_and_repeats_share_their_answers(cli, table, write, answer, status, tmp_path):
    table("--no-tune", rows=ROWS[120:240])
    first = answer(answer=true_label)
    rows = [*ROWS[:120], *reversed(ROWS[120:240]), ("", "weather"), ROWS[120 + first[0]]]
    file = write("more.csv", tickets.table(rows))
    assert "share its label: 1." in flat(cli("label", file).stderr)
    assert "has this corpus already" in cli("label", file).stderr
    later = answer(answer=true_label)
    assert status()["certified"] and not {*first, 240} & set(later)
    cli("export", "--labelled", out := tmp_path / "out.csv")
    header, *back = tickets.read(out)
    assert [tuple(row[:2]) for row in back] == rows
    by_people = [row for row in back if row[header.index("labelled_by")] == "person"]
    assert back[-1] in by_people and all(row[header.index("label")] == row[1] for row in by_people)


def test_rows_arrive_from_python_after_the_labels_have_changed(cli, table, answer, path):
    rows = [{"text": text, "label": label} for text, label in ROWS]
    cp_tui.label(rows[:240], list(tickets.TOPICS), error="10%", check=True, tune=False)
    answer(answer=true_label, most=20)
    cli("labels", "--add", "pets")
    cli("labels", "--merge", "code_7", "pets", "--merge", "weather", "cooking")
    assert cp_tui.label(rows)["labelling"]["units"] == 360
    now = {"code_7": "pets", "weather": "cooking"}
    answer(answer=lambda draft: now.get(true_label(draft), true_label(draft)))
    assert [it["label"] for it in cp_tui.labelled()] == [now.get(label, label) for _, label in ROWS]


def test_a_search_reads_the_new_rows_before_it_draws_a_sample(cli, write, table, answer, status):
    file = write("tickets.csv", tickets.table(ROWS[:240]))
    cli("label", file, "--labels", write("labels.txt", tickets.LABELS), "--find", "lost_card", "--recall", "90%")
    answer(answer=true_label)
    cli("label", write("tickets.csv", tickets.table(ROWS)))
    answer("sampling", answer=true_label)
    assert status()["found"] == 90
    answer(answer=true_label)
    assert status()["certified"] and "240 rows of tickets.csv" in status()["certificate"]["text"]


def test_scores_that_were_tuned_for_the_smaller_file_are_dropped(cli, table, write, answer, opened, path, monkeypatch):
    table(rows=ROWS[:120])
    answer(answer=true_label, most=5)
    study = opened()
    with study.writing():
        tunings.add(study, tunings.Tuning("old", 5, [], corpus.require(study).label_ids), b"")

    def scores(job, *_):
        cli("label", write("tickets.csv", tickets.table(ROWS)))
        return job.answers.wanted[:1].repeat(120, axis=0).astype(float)

    monkeypatch.setattr(tuning, "is_due", lambda _: True)
    monkeypatch.setattr(tuning._Job, "scores", scores)
    tuning.tune_if_due(study)
    assert (state_of(path).labelling.units, state_of(path).tunings) == (360, [])


def test_entities_arrive(cli, label, write, status, tmp_path):
    flags = ("--task", "entities", "--labels", write("types.txt", "PER\nLOC\nORG\n"), "--error", "20%")
    cli("simulate", label(*flags, content=tagged(100), name="in.iob2"))
    cli("label", file := write("in.iob2", tagged(50, seed=1) + tagged(100)))
    cli("simulate", file)
    cli("export", "--labelled", out := tmp_path / "out.iob2")
    assert (status()["units"], status()["certified"]) == (150, True)
    assert differing(out.read_text(), file.read_text()) <= 30


@pytest.mark.slow
def test_questions_arrive(cli, write, status, tmp_path):
    cli("label", file := write("in.json", json.dumps(squad(most=3))), "--task", "answers", "--error", "10%")
    cli("simulate", file)
    grown = squad(most=5)
    grown["data"][0]["paragraphs"].reverse()
    cli("label", write("in.json", json.dumps(grown)))
    cli("simulate", file)
    cli("export", "--labelled", out := tmp_path / "out.json")
    assert status()["certified"] and answers_in(json.loads(out.read_text())) == answers_in(grown)


@pytest.mark.slow
def test_rows_with_several_labels_arrive(cli, write, status):
    def lines(rows):
        return write("in.jsonl", "\n".join(map(json.dumps, rows)))

    rows = ROWS_WITH_SEVERAL[::2]
    cli("label", lines(rows[:100]), "--labels", write("labels.txt", tickets.LABELS), "--several", "--no-tune")
    cli("simulate", lines(rows[:100]), "--stop-after", 30)
    cli("label", file := lines(rows), "--error", "20%")
    cli("simulate", file)
    wrong = sum(it["label"] != known["label"] for it, known in zip(cp_tui.labelled(), rows, strict=True))
    assert (status()["certified"], status()["error"]) == (True, 0.2) and wrong <= len(rows) // 5


@pytest.fixture
def successor(cli, write, path, tmp_path):
    """Starts a study that has the default one as its model. Returns its path."""

    def start(*flags, rows=ROWS[:120]):
        file, new = write("june.csv", tickets.table(rows)), tmp_path / "june.db"
        cli("label", file, "--models", path, "--error", "10%", "--no-tune", *flags, "--study", new)
        return new

    return start


@pytest.mark.parametrize(("stage", "confidence"), [("sampling", 0.9), ("finished", 0.95)])
def test_a_new_study_takes_answers_and_uncertified_attempts(
    cli, table, write, successor, answer, status, stage, confidence
):
    table("--no-tune", rows=ROWS[:240])
    answered = {ROWS[unit][0] for unit in answer(stage, answer=true_label)}
    rows = ROWS[260:10:-1]
    new = successor(rows=rows)
    carried = {rows[unit][0]: each.answer.text() for unit, each in state_of(new).labelled.items()}
    assert carried == {text: label for text, label in rows if text in answered}
    assert not {rows[unit][0] for unit in answer(study=new, answer=true_label)} & answered
    found = status("--study", new)["certificate"]
    assert found["confidence"] == confidence
    assert ("An earlier certificate was given for 240 rows" in found["text"]) == (stage == "finished")
    grown = write("june.csv", tickets.table([*rows, *ROWS[:10]]))
    assert "confidence of 95%" in flat(cli("label", grown, "--study", new).stderr)


def test_only_answers_that_people_gave_under_the_same_labels_are_carried(cli, table, successor, answer, path):
    file = table("--no-tune", rows=ROWS[:120], labels=tickets.LABELS + "spare\n")
    answer(answer=true_label, most=5)
    cli("labels", "--remove", "spare", "--rename", "code_7", "pets")
    kept = answer(answer=true_label, most=12)
    answer(answer=lambda _: None, most=2)
    answer(answer=true_label, most=5, name="bo")
    cli("annotators", "--exclude", "bo")
    cli("simulate", file, "--stop-after", 5)
    given = {unit: each.answer.text() for unit, each in state_of(successor()).settled.items()}
    assert given == {unit: ROWS[unit][1].replace("code_7", "pets") for unit in kept} and "pets" in given.values()


def test_another_list_of_labels_takes_no_answers(table, write, successor, answer):
    table("--no-tune", rows=ROWS[:120])
    answer(answer=true_label, most=20)
    state = state_of(successor("--labels", write("more.txt", tickets.LABELS + "other\n")))
    assert not state.given and not state.carryovers


@pytest.mark.parametrize("suggest", [False, True])
def test_a_carried_answer_is_a_first_opinion_only_if_it_was_blind(table, successor, answer, opened, suggest):
    table("--no-tune", "--suggest" if suggest else "--no-suggest", rows=ROWS[:120])
    answered = answer(answer=true_label, most=20)
    state = state_of(successor("--overlap", 2))
    assert {unit: each.needs for unit, each in state.settled.items()} == dict.fromkeys([] if suggest else answered, 1)


def test_one_seed_does_not_draw_the_sample_whose_answers_were_carried(cli, label, answer, path, tmp_path):
    file, new = label("--error", "10%", "--seed", 1, sentences=60), tmp_path / "new.db"
    answer()
    cli("label", file, "--models", "guesser", "--error", "10%", "--seed", 1, "--study", new)
    with Study.open(new) as study, study.writing():  # As for questions, whose model an older study does not change.
        labelling = corpus.require(study)
        carried = carrying_over.found_for(study, labelling, corpus.documents(study, labelling), [str(path)])
        carrying_over.store(study, carried)
        assert (
            str(sample_seed(labelling, 1)) == state_of(path).freeze.seed != str(sample_seed(corpus.require(study), 1))
        )


def test_a_lab_s_own_tags_are_carried_word_by_word(cli, label, write, answer, path, tmp_path):
    label("--task", "tags", "--labels", write("tags.txt", "\n".join(treebank.TAGS)), sentences=20)
    answered, new = answer(most=15), tmp_path / "new.db"
    file = write("new.conllu", treebank.text(3, seed=1) + treebank.text(20))
    cli("label", file, "--models", f"guesser,{path}", "--study", new)
    given = {unit: each.answer.text() for unit, each in state_of(new).settled.items()}
    assert given == {30 + unit: treebank.column(file)[30 + unit] for unit in answered}


def test_universal_tags_are_carried_though_the_model_is_not(cli, label, write, answer, path, tmp_path):
    label(sentences=20)
    answered, new = answer(most=15), tmp_path / "new.db"
    file = write("new.conllu", treebank.text(3, seed=1) + treebank.text(20))
    for _ in range(2):
        cli("label", file, "--models", f"guesser,{path}", "--study", new)
    assert state_of(new).settled.keys() == {30 + unit for unit in answered}


def test_a_carried_label_that_was_kept_is_still_counted_as_kept(table, successor, status):
    table("--keep-labels", "--no-tune", rows=[*ROWS[:120], *((text, "") for text, _ in ROWS[120:240])])
    found = status("--study", successor())
    assert found["kept"] == 120 and found["certified"]


def test_a_simulation_that_finishes_peoples_sample_does_not_pay_for_it(cli, label, grow, answer, status):
    file = label("--error", "5%", sentences=60)
    answer("sampling"), answer(most=3)
    cli("simulate", file)
    assert "confidence of 90%" in grow(80)


def test_new_rows_in_another_language_are_pointed_out(cli, table, write):
    table("--no-tune", rows=ROWS[:20])
    german = [(f"Ich habe meine Karte gestern in der Straßenbahn Nummer {line} verloren.", "") for line in range(20)]
    assert "--models multilingual" in flat(cli("label", write("more.csv", tickets.table(ROWS[:20] + german))).stderr)


def test_restore_takes_a_simulation_out_of_a_study_that_had_no_answers(cli, label, path):
    cli("simulate", label("--error", "10%", sentences=30))
    cli("restore")
    assert not state_of(path).settled


def test_restore_does_not_advise_a_merge_that_would_be_refused(cli, label, answer, tmp_path):
    file = label("--error", "10%", sentences=30)
    cli("backup", early := tmp_path / "early.db")
    answer(most=5)
    cli("simulate", file)
    said = flat(cli("restore", early).stderr)
    assert "only that file has: 5" in said and "later.jsonl" not in said
