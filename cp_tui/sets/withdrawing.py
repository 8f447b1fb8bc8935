"""Telling the lead when a change to the study withdraws a calibration, or brings one back."""

from collections.abc import Iterator
from contextlib import contextmanager

from cp_tui.notices import say
from cp_tui.study.rounds import calibrations, items, rounds, withdrawals
from cp_tui.study.storage.file import Study


@contextmanager
def announced(study: Study) -> Iterator[None]:
    before, shown_before = withdrawals.every(study), _shown_in_rounds(study)
    yield
    after = withdrawals.every(study)
    for uid, withdrawal in after.items():
        if uid not in before:
            say(withdrawal.message)
    for uid, withdrawal in before.items():
        if uid not in after:
            say(f"Calibration {withdrawal.version} is no longer withdrawn.")
    for number, version in _shown_in_rounds(study).items():
        if version != shown_before.get(number, version):
            say(f"Round {number} now uses calibration {version}." if version else f"Round {number} now has no sets.")


def _shown_in_rounds(study: Study) -> dict[int, int | None]:
    """The number of each round, with that of its calibration."""
    found = {}
    for task in items.tasks(study):
        for each in rounds.of_task(study, task):
            uid = calibrations.uid_for_round(study, each)
            found[each.number] = calibrations.get(study, uid).version if uid else None
    return found
