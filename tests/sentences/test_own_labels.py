"""The ordinary loop on a lab's own labels."""

import re

import pytest

import cp_tui
from cp_tui.study.rounds import items
from cp_tui.study.rounds.reviews import RoundReview
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support import tickets
from tests.support.driving import Driven
from tests.support.simulated import judge
from tests.support.treebank import save

pytestmark = pytest.mark.slow
TRUTH = dict(tickets.rows())


@pytest.fixture
def prepare(cli, write):
    labels = write("labels.txt", tickets.LABELS)
    return lambda content, *flags, name="in.csv": cli(
        "prepare", "--from", write(name, content), "--labels", labels, *flags
    )


def truthful(draft, _generator):
    draft.ticked = {TRUTH[draft.card.item.query.text]}


def test_from_no_known_label_to_calibrated_sets_and_an_adapter(cli, prepare, home):
    prepare("\n".join(TRUTH), "--training-share", 0.3, "--no-wrapped", name="in.txt")
    with Study.open(path := home / "study.db") as study:
        (task,) = items.tasks(study)
        app = Driven(study, RoundScreen(sitting := RoundSitting(study, task, "ada")))
        assert "MiniLM: everything" in app.press("<enter>") and "a bank card is gone" in app.text
        sitting.close()
        judge(study, "ada", 360, task, truthful)
    cli("train", "adapter")
    report = cli.json("compare-models", "--target", "acceptable", "--confidence", 90)
    rows = {row["model"]: row for row in report["rows"]}
    assert rows["adapter"]["accuracy"] > 0.97 > rows["minilm"]["accuracy"]
    assert all(row["expected_coverage"][0] <= row["coverage"] for row in rows.values())
    cli("recalibrate")
    found = cli.json("fill", "It will be sunny on Monday", "--target", "acceptable", "--study", path)
    (blank,) = found["blanks"]
    assert blank["guaranteed"] and [each["label"] for each in blank["sets"]["minilm"]["labels"]][0] == "weather"
    assert "for items like those that the study has from your own files" in found["claim"]


def test_known_labels_calibrate_at_once_and_allow_a_trial(cli, prepare, write, home, tmp_path):
    prepare(tickets.table(tickets.rows()), "--trial", "--top-k", 2)
    (version,) = cli.json("calibrations")["calibrations"]
    with Study.open(home / "study.db") as study:
        (task,) = items.tasks(study)
        assert version["items"] == sum(each.role == "calibration" for each in items.of_task(study, task))
        app = Driven(study, RoundScreen(RoundSitting(study, task, "ada")))
        app.press("<enter>" + "food<enter>" * 3)
    found = cp_tui.read_judgments(home / "study.db")
    assert {row["arm"] for row in found} == {"none", "top-k", "conformal"} and found[0]["typed"] == ["cooking"]
    more = ("prepare", "--from", write("more.csv", "text,label\nrain,sport\n"))
    assert "line 2: 'sport' is not one of the 4 labels" in cli.refuses(*more)
    more = ("prepare", "--from", write("more.csv", "text\nrain\n"))
    assert "differ in 'extra'" in cli.refuses(*more, "--labels", write("l.txt", f"{tickets.LABELS}extra"))
    assert "No texts for this task" in cli.refuses("prepare")
    assert "has no labels of its own" in cli.refuses(*more, "--task", "labels", "--study", tmp_path / "new.db")
    cli("import", write("a.csv", "text,text_pair,answer,annotator\nrain,snow,Weather,bo\nrain,egg,cooking,bo\n"))
    found = {row["text_pair"]: row["unaided"] for row in cp_tui.read_judgments(home / "study.db") if row["text_pair"]}
    assert found == {"snow": {"weather": 1}, "egg": {"cooking": 1}}


def test_other_columns_neither_show_nor_become_the_answer(prepare, home):
    prepare(
        "text,label,genre,answer\nIt is sunny,weather,weather,Enjoy it\nI baked,,cooking,Well done\n", "--mode", "blind"
    )
    with Study.open(home / "study.db") as study:
        (task,) = items.tasks(study)
        assert {item.original for item in items.of_task(study, task)} == {"weather", None}
        shown = Driven(study, RoundScreen(RoundSitting(study, task, "ada"))).press("<enter>")
    assert "Find a label" in shown and "weather" not in shown and "cooking" not in shown


def test_single_texts_calibrate_nothing_for_a_pair(prepare, home):
    prepare(tickets.table(tickets.rows()[:60]))
    one, pair = (
        found["blanks"][0] for found in cp_tui.fill(["rain", ("rain", "snow")], task="labels", study=home / "study.db")
    )
    assert one["guaranteed"] and one["sets"]["minilm"]["size"] and pair["reason"] == "not calibrated for a pair"
    with pytest.raises(cp_tui.CpTuiError, match="must be a string"):
        cp_tui.fill([("rain", 3)], task="labels", study=home / "study.db")
    assert cp_tui.fill("rain", study=home / "study.db")[0]["blanks"] == [one]


def test_a_round_is_exported_with_its_settled_answers(cli, prepare, home, tmp_path):
    texts = [text for text, _ in tickets.rows()[:12:3]]
    prepare(tickets.table(enumerate(texts), ("id", "text")), "--overlap", 2, "--mode", "first")

    with Study.open(home / "study.db") as study:
        (task,) = items.tasks(study)
        said = {"ada": ["lost_card", "weather", "cooking", None], "bo": ["lost_card", "cooking", None, None]}
        for name, labels in said.items():
            sitting = RoundSitting(study, task, name)
            while draft := sitting.next():
                save(sitting, draft, labels[texts.index(draft.query.text)])
        printed = cli("export", "--labelled", out := tmp_path / "out.csv").stdout
        assert "2 settled, 1 waiting for `cp-tui review`, 1 with no answer" in " ".join(printed.split())
        assert [row[-7] for row in tickets.read(out)[1:]] == ["lost_card", "", "cooking", ""]
        review = RoundReview(study, task, "lead")
        save(review, review.next(), "weather")
    cli("export", "--labelled", out)
    assert [(row[0], row[1], *row[-7:-5]) for row in tickets.read(out)[:3]] == [
        ("text", "id", "label", "labelled_by"),
        (texts[0], "0", "lost_card", "person"),
        (texts[1], "1", "weather", "person"),
    ]


def test_nothing_speaks_of_a_corpus_or_of_sentences(cli, prepare, write, home):
    said = [prepare(tickets.table(tickets.rows())).output, cli("status").output, cli("compare-models").output]
    said += [cli("fill", "Rain", "--study", path := home / "study.db").output, cli("calibrations").output]
    said += [cli("recalibrate", "--target", "original").output, cli("compare-models", "--details").output]
    said += [cli("import", write("a.csv", "text,answer,annotator\nrain,weather,bo\n")).output]
    with Study.open(path) as study:
        said += [Driven(study, RoundScreen(RoundSitting(study, items.first_task(study), "ada"))).press("<enter>")]
    assert not re.findall(".*(?:corpus|sentence).*", "\n".join(said), re.IGNORECASE)
    assert "the known answer, as your file gives it" in said[-1]
