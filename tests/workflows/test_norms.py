"""Cloze mode, and the table that it gives."""

import csv
import math

import numpy as np
import pytest

import cp_tui
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.world import blanks

ONE, TWO, PRACTICE = blanks(3)
STIMULI = f"item_id,condition,text,answer,n\n1,high,{ONE.text},w1,-2\n1,=low,{ONE.text},w39,\n2,filler,{TWO.text},,\n"


def table(file):
    return list(csv.DictReader(file.open(encoding="utf-8-sig")))


@pytest.fixture
def cloze(cli, world, write, home):
    practice = write("practice.txt", PRACTICE.text)
    cli(
        "prepare",
        "--from",
        write("s.csv", STIMULI),
        "--practice-from",
        practice,
        "--mode",
        "cloze",
        "--overlap",
        9,
        "--models",
        "oracle",
    )
    return home / "study.db"


def test_people_only_type_and_can_mend_a_typo(cloze):
    with Study.open(cloze) as study:
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada", mode="mark")))
        assert "Practice, not counted" in app.press("<enter><enter>")
        assert "Your word: cta" in app.press("try<enter>cta<enter><up>")
        assert "Thank you" in app.press("<backspace><backspace>at.<enter><escape><escape>s")
    assert not any(sign in app.everything_drawn for sign in ("[ ]", "w1", "sets", "oracle"))
    found = [(row["unaided"], row["outcome"], row["rows"]) for row in cp_tui.read_judgments(cloze)]
    assert sorted(found, key=str) == [({"cat": 1}, "answered", []), ({}, "skipped", [])]


def test_a_practice_frame_cannot_become_a_stimulus(cli, cloze, write):
    assert "both a practice item and a real one" in cli.refuses("prepare", "--from", write("more.txt", PRACTICE.text))


def test_each_person_has_their_own_order_and_every_item_its_overlap(world):
    study, orders = world().prepare(blanks(12), "--mode", "cloze", "--overlap", 3), {}
    with Study.open(study.path) as opened:
        for name in "abcabcd":
            saved = judge(opened, name, 6, answer=lambda draft, _: draft.unaided.append("w1"))
            orders.setdefault(name, []).extend(each.item for each in saved)
    assert orders.pop("d") == [] and len({tuple(order) for order in orders.values()}) == 3
    assert all(len(set(order)) == len(order) == 12 for order in orders.values())


def test_the_table_equals_a_direct_computation(cli, cloze, tmp_path):
    with Study.open(cloze) as study:
        for name, words in enumerate([["w1"], ["w1"], ["7"], ["w7", "w2"], []]):
            judge(
                study,
                f"p{name}",
                3,
                answer=lambda draft, _, words=words: draft.unaided.extend(words) if words else "skipped",
            )
    cli("norms", out := tmp_path / "norms.csv", "--merge", "7", "W7")
    cli("norms", out)
    low = [row for row in table(out) if row["condition"] == "'=low"]
    assert [(row["answer"], row["count"], row["cloze"], row["is_original"]) for row in low] == [
        ("w1", "2", "0.5", "FALSE"), ("w7", "1.5", "0.375", "FALSE"),
        ("w2", "0.5", "0.125", "FALSE"), ("w39", "0", "0", "TRUE"),
    ]  # fmt: skip
    entropy = -sum(share * math.log2(share) for share in (0.5, 0.375, 0.125))
    for row in low:
        assert (row["n"], row["skipped"], float(row["entropy"])) == ("4", "1", pytest.approx(entropy))
        assert float(row["surprisal_oracle"]) == pytest.approx(ONE.scores[row["answer"]] / math.log(2))
    assert (table(out)[0]["item_id"], table(out)[0]["stimulus_n"], len(table(out))) == ("1", "-2", 10)
    cli("norms", out, "--unmerge", "7")
    assert next(row for row in table(out) if row["answer"] == "7")["surprisal_oracle"] == "NA"
    cli("export", judgments := tmp_path / "judgments.csv")
    assert {row["condition"] for row in table(judgments)} == {"high | =low", "filler", ""}
    assert '{"7":1.0}' in {row["unaided"] for row in table(judgments)}


@pytest.mark.parametrize(
    ("weights", "column", "n"),
    [
        ((6, 3, 1), "weight", "10"),
        ((0.6, 0.3, 0.1), "weight", "NA"),
        ((60, 30, 10), "weight", "NA"),
        ((60, 30, 10), "count", "100"),
        ((120, 60, 20), "weight", "200"),
        ((6, 3, 1), "percent", "NA"),
    ],
)
def test_a_crowds_norms_and_their_correlation(cli, world, write, tmp_path, weights, column, n):
    rows = [(blank, word, weight) for blank in blanks(20) for word, weight in zip(blank.ranking, weights, strict=False)]
    content = f"text,answer,{column}\n" + "".join(f"{blank.text},{word},{weight}\n" for blank, word, weight in rows)
    said = cli("import", write("crowd.csv", content), "--models", "oracle", "--columns", f"weight={column}").stderr
    assert ("may be percentages" in " ".join(said.split())) == (weights[0] == 60 and column == "weight")
    assert ("were scaled up" in " ".join(said.split())) == (column == "percent")
    printed = cli("norms", out := tmp_path / "norms.csv").stdout
    r = np.corrcoef([blank.scores[word] for blank, word, _ in rows], [-math.log(weight) for *_, weight in rows])[0, 1]
    assert f"{r:.3f}" in printed and {(row["n"], row["cloze"]) for row in table(out)} == {
        (n, "0.6"),
        (n, "0.3"),
        (n, "0.1"),
    }


def test_fill_scores_a_named_word(world):
    worst = ONE.ranking[-1]
    (result,) = cp_tui.fill(ONE.text, models=["oracle"], confidence=0.5, score=[ONE.ranking[0].upper(), worst, "zzz"])
    best, poor, unknown = result["blanks"][0]["sets"]["oracle"]["scored"]
    assert best["in_set"] and not poor["in_set"] and poor["p_value"] < 0.5 < best["p_value"]
    assert (poor["surprisal"], unknown["surprisal"]) == (pytest.approx(ONE.scores[worst] / math.log(2)), None)


def test_rows_seen_before_a_round_became_cloze_are_not_shown_again_and_spoil_no_norm(cli, world):
    path = world().prepare(blanks(1)).path
    with Study.open(path) as study:
        sitting = RoundSitting(study, WORD, "ada")
        assert sitting.next().shows_candidates
        sitting.close()
    cli("configure", "--mode", "cloze", "--study", path)
    with Study.open(path) as study:
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada")))
        assert "Thank you" in app.press("<enter>cta<enter>")
        assert "Thank you" in app.press("u<backspace><backspace>at<enter>")
    assert "[ ]" not in app.everything_drawn
    assert [(row["typed"], row["unaided"]) for row in cp_tui.read_judgments(path)] == [(["cat"], {})]


def test_imported_answers_get_their_stimulus_columns_from_the_stimulus_file(cli, world, write, tmp_path):
    answers = write("a.csv", f"text,answer,worker_ip\n{TWO.text},w2,10.0.0.1\n")
    assert "prepare --from FILE --items 0" in cli("import", answers, "--models", "oracle").stderr
    cli("prepare", "--from", write("s.csv", f"condition,text\nfiller,{TWO.text}\n"), "--items", 0)
    cli("norms", tmp_path / "n.csv")
    (row,) = table(tmp_path / "n.csv")
    assert (row["condition"], row["answer"]) == ("filler", "w2") and "worker_ip" not in row


def test_a_column_of_the_sentence_file_never_shares_its_name_with_one_of_the_export(cli, models, write, tmp_path):
    cli("prepare", "--from", write("own.csv", "text,marked\nA ___ barked.,yes\n"), "--models", "bilstm")
    cli("export", out := tmp_path / "out.csv")
    header = out.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    assert header.count('"marked"') == header.count('"stimulus_marked"') == 1
