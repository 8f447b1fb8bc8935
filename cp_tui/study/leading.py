"""Who may see a study's results while they work in it. Results would sway someone whose answers are still wanted."""

from cp_tui.study.judgments import stored
from cp_tui.study.judgments.stored import OwnAnswers
from cp_tui.study.rounds import items, queue, rounds
from cp_tui.study.storage.file import Study


def annotates_alone(study: Study) -> bool:
    """Whether the study is this account's own, and nothing in it is shared, locked or blind."""
    if not study.is_own or study.value("SELECT 1 FROM labelling WHERE overlap > 1"):
        return False
    every_round = (each for task in items.tasks(study) for each in rounds.of_task(study, task))
    if not all(each.reveals and not each.locked for each in every_round):
        return False
    return not study.value("SELECT 1 FROM items WHERE overlap > 1 LIMIT 1")


def evidence(study: Study) -> list[int]:
    """It differs whenever a study's results may."""
    tables = (
        *("items", "calibrations", "activations", "exclusions", "retirements"),
        *("models", "freezes", "aliases", "label_changes"),
    )
    return [stored.last_number(study), *(study.value(f"SELECT count(*) FROM {table}") for table in tables)]


def owes_no_answers(study: Study, name: str) -> bool:
    """In a lab of two the annotators also review. Someone who has never answered owes nothing."""
    for task in items.tasks(study):
        if OwnAnswers(study, name, task).item_count() and queue.has_more_for(study, task, name):
            return False
    if not OwnAnswers(study, name, None).item_count():
        return True
    from cp_tui.study.labelling import standing, waiting  # They would slow a round's start.

    return waiting.progress(study).stage == standing.FINISHED
