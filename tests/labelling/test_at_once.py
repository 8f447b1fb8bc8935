"""`label --annotate`: people answer a table while its model is still reading it."""

import pytest

from cp_tui.annotation.answers import OneLabel
from cp_tui.labelling import starting
from cp_tui.labelling.reading import first_reading
from cp_tui.labelling.terms import Terms
from cp_tui.predictors.texts import label_similarity
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.learner_turn import Turn
from cp_tui.study.labelling.progress import LabellingState
from tests.support import tickets
from tests.support.treebank import sit

pytestmark = pytest.mark.slow
MANY_LABELS = "".join(f"matter_{number}\n" for number in range(12)) + tickets.LABELS


@pytest.fixture
def unread(write, opened):
    def start(labels=tickets.LABELS, **terms):
        file, labels_file = write("tickets.csv", tickets.table(tickets.rows())), write("labels.txt", labels)
        assert starting.label(
            starting.LabelRequest(file=file, labels_file=labels_file, at_once=True, terms=Terms(**terms))
        ).unread
        return opened()

    return start


def answer_all(study, name="ada"):
    sitting, truth = sit(study, name), dict(tickets.rows())
    draft = sitting.next()
    while draft:
        draft = sitting.save(draft, OneLabel(truth[draft.query.text]))


def test_people_get_random_rows_and_nothing_learns_until_all_are_read(cli, unread, status, monkeypatch, tmp_path):
    study, seen = unread(MANY_LABELS), []
    answer_all(study)
    assert status()["judged"] == 40 and "has not read all" in cli.refuses("export", "--labelled", tmp_path / "a.csv")
    hold_on = Turn.hold_on

    def between_parts(turn, study, share):
        hold_on(turn, study, share)
        seen.append((share, {each.kind for each in LabellingState(study).batches}))
        answer_all(study) if share < 0.5 else None

    monkeypatch.setattr(label_similarity, "_QUERIES_AT_ONCE", 90)
    monkeypatch.setattr(Turn, "hold_on", between_parts)
    first_reading.read_the_rest(study)
    shares = (0, 0.25, 0.5, 0.75, 1, 1)  # The last is from the search for neighbours.
    assert seen == [(share, {"opening"}) for share in shares] and status()["judged"] == 120
    cli("simulate", tmp_path / "tickets.csv")
    assert status()["certified"] and "Until the model had loaded" in status()["certificate"]["text"]


def test_the_first_lists_go_by_shared_words_and_then_by_the_model(unread):
    study = unread(MANY_LABELS)

    def listed(topic):
        asked, texts = LabellingState(study).asked, [label for _, label in tickets.rows()]
        return [topic in it.suggestions.ranked(it.place) for unit, it in asked.items() if texts[unit] == topic]

    assert all(listed("lost_card")) and not any(listed("weather"))
    first_reading.read_the_rest(study)
    assert all(listed("weather")) and listed("weather")


def test_a_plain_label_finishes_the_reading_with_the_same_result(cli, table, unread, opened, tmp_path):
    study = unread(pilot=12, overlap=2)
    table("--overlap", 2)
    table("--overlap", 2, "--pilot", 12, "--study", tmp_path / "plain.db")
    plain = opened(tmp_path / "plain.db")
    assert list(corpus.packed_features(study)) == list(corpus.packed_features(plain))
    assert LabellingState(study).pilot == LabellingState(plain).pilot
    assert corpus.require(study).taggers == corpus.require(plain).taggers


def test_a_copy_of_an_unread_table_keeps_its_answers_and_can_be_read(cli, unread, status, tmp_path):
    answer_all(study := unread())
    study.close()
    cli("backup", tmp_path / "backup.db")
    cli("restore", tmp_path / "backup.db")
    cli("export", copy := tmp_path / "copy.jsonl")
    cli("import", copy, *(other := ("--study", tmp_path / "other.db")))
    cli("labels", "--add", "travel", *other)
    assert (status(*other)["judged"], status(*other)["unread"], status()["unread"]) == (40, False, True)


def test_the_screen_opens_before_the_model_and_shows_its_progress(screen, write, status):
    file, labels = write("tickets.csv", tickets.table(tickets.rows())), write("labels.txt", tickets.LABELS)
    terminal = screen("label", file, "--labels", labels, "--annotate", introduction=False)
    terminal.wait_for("What to judge")
    terminal.press("\r", then="model has read 0%")
    terminal.press("1", then="you have answered 1")
    terminal.wait_for("you have answered 1    ", timeout=120)
    assert "model has read" not in terminal.text
    assert (status()["unread"], status()["judged"]) == (False, 1)


def test_empty_and_long_texts_stop_nothing(cli, write, status, tmp_path):
    rows = [("", "weather"), (f"Will it rain? {'word ' * 600}", "weather"), *tickets.rows()[:38], (" ", "")]
    file = write("in.csv", tickets.table([(number, *row) for number, row in enumerate(rows)], ("id", "text", "label")))
    said = cli("label", file, "--labels", write("labels.txt", tickets.LABELS), "--error", "10%").stderr
    assert "longer than the 256 word pieces that minilm reads: 1" in said
    cli("simulate", file)
    assert (status()["units"], status()["rows_without_text"]) == (39, 2)
    assert "of the 39 rows" in (text := status()["certificate"]["text"]) and "2 rows with no text" in text
    cli("export", "--labelled", out := tmp_path / "out.csv")
    assert [bool(row[3] or row[4]) for row in tickets.read(out)[1:]] == [False, *[True] * 39, False]
