"""Messages name what the user named, advise what works, and say a long thing once."""

import pytest

from cp_tui.errors import CpTuiError
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.tasks import task_named
from tests.support import tickets


@pytest.mark.parametrize(
    "command", [("label", "--task", "entities"), ("prepare", "--task", "labels", "--dry-run", "--from")], ids=" ".join
)
def test_a_study_that_is_being_made_goes_by_its_own_name(cli, write, tmp_path, command):
    said = cli.refuses(*command, write("texts.csv", "text\nrain\n"), "--study", tmp_path / "new.db")
    assert f"{tmp_path / 'new.db'} has no labels of its own" in said and not list(tmp_path.glob("*new.db*"))


def test_a_model_that_is_refused_is_not_advised():
    with pytest.raises(CpTuiError) as refusal:
        Catalog.from_environment().find("xlmr").require(task_named("entities"))
    assert "xlmr" not in refusal.value.remedy


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "known"),
    [
        ((), ("body", "intent")),
        ((), ("body", "label")),
        ((), ("text", "label")),
        (("--check",), ("body", "label", "intent")),
    ],
    ids=["the same names", "the same text", "the usual names", "an audit's labels are not the known ones"],
)
def test_simulate_reads_the_studys_columns_where_its_file_has_them(cli, table, write, opened, status, flags, known):
    rows = tickets.rows()[:60]
    table("--columns", "text=body,label=intent", *flags, rows=rows, header=("body", "intent"))
    cells = [(text, "weather", label)[: len(known)] for text, label in rows]
    cli("simulate", write("known.csv", tickets.table(cells, known)), "--stop-after", 5)
    assert status()["label_counts"] == {"weather": 5}


@pytest.mark.slow
def test_simulate_names_the_fault_in_the_studys_columns(cli, table, write):
    rows = tickets.rows()[:60]
    table("--columns", "text=body", rows=rows, header=("body", "label"))
    faulty = write("known.csv", tickets.table([*rows, ("more", "sport")], ("body", "label")))
    assert "'sport' is not one of the 4 labels" in cli.refuses("simulate", faulty)


@pytest.mark.slow
def test_only_status_prints_the_whole_certificate_and_the_results_fit_a_screen(cli, table, status, tmp_path):
    others = [f"a_matter_with_a_name_that_is_far_too_long_{number}" for number in range(147)]
    file = table("--no-tune", "--error", "30%", labels=tickets.LABELS + "\n".join(others))
    commands = [("simulate", file), ("export", "--labelled", tmp_path / "out.csv"), ("label", file), ("status",)]
    *in_brief, in_full = (" ".join(cli(*each).stdout.split()) for each in commands)
    found = status()["certificate"]
    assert found["text"] in in_full and found["text"].startswith(found["claim"]) and "at most 108" in found["claim"]
    assert all(f"Certified. {found['claim']}" in each and found["text"] not in each for each in in_brief)

    brief, detailed = cli("compare-models").stdout, cli("compare-models", "--details").stdout
    assert len(brief.splitlines()) <= 23 and brief.count("Precision") == 1 and "simulated" in brief
    assert brief.index("Estimated accuracy") < brief.index("Precision") and all(it in brief for it in tickets.TOPICS)
    assert others[-1] not in brief and all(each in detailed for each in others)
