"""The units that wait for a person.

Deriving them takes too long for a key press, so they are kept in the table `waiting`, and those who have answered
each in `barred`. Triggers mark both as outdated whenever a step or an opinion changes, and they are then derived again.
"""

from bisect import bisect_right
from collections.abc import Iterable

from cp_tui.annotation.opinions import CHECKING, LEARNING, SAMPLING, SECOND_LOOK
from cp_tui.study.labelling import corpus, steps
from cp_tui.study.labelling.progress import FEW_LEFT, Asked, LabellingState, Progress
from cp_tui.study.storage.file import Study


def bring_up_to_date(study: Study) -> None:
    """This also stores the cut, so it must come before any change to the opinions that count."""
    if study.value("SELECT 1 FROM waiting_is_current") or not study.value("SELECT 1 FROM labelling"):
        return
    with study.writing():
        state = LabellingState(study)
        progress = state.progress
        if state.standing and progress.stage != SAMPLING:
            steps.keep_cut(study, state.standing.cut)
        _store(study, _on_offer(state) | state.asked)
        study.db.execute("DELETE FROM barred")
        bar(study, ((unit, name) for unit, names in state.begun.items() for name in names))
        mark_as_current(study, progress.stage, progress.asked)


def _on_offer(state: LabellingState) -> dict[int, Asked]:
    """The skipped units that people may reopen at the end, each with the stage to which it belongs."""
    freeze = state.freeze
    if not freeze or state.asked or freeze.overlap > 1:
        return {}
    sampled = state.sampled
    return {
        unit: Asked(freeze.suggestions, place, 0, SAMPLING if unit in sampled else CHECKING)
        for unit, place in state.skipped.items()
    }


def _store(study: Study, wanted: dict[int, Asked]) -> None:
    """Units that still wait in the same stage keep their places and their holders."""
    present, starts = study.db.execute("SELECT unit, stage, needs FROM waiting"), corpus.document_starts(study)
    kept = {}
    for unit, stage, needs in present.fetchall():
        if unit in wanted and wanted[unit].stage == stage:
            kept[unit] = needs
        else:
            study.db.execute("DELETE FROM waiting WHERE unit = ?", [unit])
    for unit in sorted(wanted, key=lambda each: (wanted[each].stage != SECOND_LOOK, each)):
        suggestions, place, needs, stage = wanted[unit]
        if unit not in kept:
            row = {"unit": unit, "stage": stage, "needs": needs, "offered": suggestions.ranked(place)}
            study.insert("waiting", [row | {"sentence": starts[bisect_right(starts, unit) - 1]}])
        elif kept[unit] != needs:
            study.db.execute("UPDATE waiting SET needs = ? WHERE unit = ?", [needs, unit])


def start_afresh(study: Study) -> None:
    """After a change of the labels or of the model, each unit's list of candidates is made again."""
    study.db.execute("DELETE FROM waiting")
    study.db.execute("DELETE FROM waiting_is_current")


def bar(study: Study, units_and_names: Iterable[tuple[int, str]]) -> None:
    study.db.executemany("INSERT OR IGNORE INTO barred VALUES (?, ?)", units_and_names)


def barred_from(study: Study, unit: int) -> list[str]:
    return study.column("SELECT annotator FROM barred WHERE unit = ?", unit)


def mark_as_current(study: Study, stage: str, needs: int) -> None:
    study.insert("waiting_is_current", [{"stage": stage, "needs": needs}])


def progress(study: Study) -> Progress:
    """The same as `LabellingState.progress`, but quick enough for every key."""
    while not (row := study.db.execute("SELECT stage, needs, overlap FROM waiting_is_current, labelling").fetchone()):
        corpus.require(study)
        bring_up_to_date(study)
    looking_again = row["needs"] <= FEW_LEFT and study.value(
        "SELECT 1 FROM waiting WHERE needs AND stage != ?", LEARNING
    )
    return Progress.at(row["stage"], row["needs"], row["overlap"], steps.work_after(study), bool(looking_again))


def answered_by(study: Study) -> dict[int, list[str]]:
    """For each unit that needs an answer, the people who may not give it."""
    names: dict[int, list[str]] = {unit: [] for unit in study.column("SELECT unit FROM waiting WHERE needs")}
    for unit, name in study.db.execute("SELECT * FROM barred"):
        names.setdefault(unit, []).append(name)
    return names


def add_step(study: Study, step: steps.Batch | steps.Freeze, planned_for: corpus.Labelling, after: int) -> None:
    """Store a step, unless another learner has added one since there were `after`, or the terms have changed."""
    with study.writing():
        if steps.count(study) == after and corpus.require(study) == planned_for:
            steps.add(study, step)
            if isinstance(step, steps.Batch) and step.kind == steps.TO_LOOK_AGAIN:
                study.db.execute("DELETE FROM waiting WHERE holder IS NULL")  # They come back behind the second look.
            study.db.execute("DELETE FROM learners")
            bring_up_to_date(study)
