"""Carrying a change of the labels through a study's rounds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models import own_models
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.training.recipes import ADAPTER
from cp_tui.sets.models import study_models
from cp_tui.sets.preparing import extending
from cp_tui.study.answering import label_lists
from cp_tui.study.rounds import judgments, models, predictions, relabelling, retirements, rounds
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted

_RANKS_TO_LOOK_AT = 2  # An answered item is asked again if a model now has an added label among its best so many.


def require_no_trial(study: Study, task: Task) -> None:
    if any(each.trial for each in rounds.of_task(study, task)):
        raise CpTuiError(
            "This study has a trial, whose arms were measured with the present labels.",
            "Labels can still be renamed and described. For other changes, start another study.",
        )


def relabel(study: Study, before: Task, after: Task, store_the_changes: Callable[[], None]) -> None:
    """The models predict every item again first. Then one transaction stores that with the changes."""
    catalog, shown = (
        Catalog.from_environment(),
        [it.name for it in models.current(study, before).values() if it.on_screen],
    )
    names = (study.settings.encoder if it == ADAPTER or label_lists.names_a_study(it) else it for it in shown)
    made = [own_models.obtain(study, catalog, after, name) for name in dict.fromkeys(names)]
    in_use = [study_models.newcomer(each, after, True, study_models.drawing_of(after, study.settings)) for each in made]
    withdrawn: list[int] = []
    again: list[tuple[str, str]] = []

    @contextmanager
    def around_the_writing() -> Iterator[None]:
        store_the_changes()
        withdrawn.extend(relabelling.withdraw_models(study, after))
        yield
        relabelling.refreeze(study, after)
        again.extend(_to_ask_again(study, before, after, [each.stored.uid for each in in_use]))
        relabelling.ask_again(study, again)

    extending.extend(study, after, in_use, relabelling=around_the_writing)
    say(
        f"Calibrations withdrawn, since they were made for the old labels: {', '.join(map(str, withdrawn))}. "
        f"The sets are now those of {' and '.join(each.name for each in made)} on the items' known labels. "
        "Run `cp-tui recalibrate` to use the judgments."
    )
    if again:
        say(f"People will be asked again about {counted(len(again), 'answer')} of theirs in the rounds.")


def _to_ask_again(study: Study, before: Task, after: Task, in_use: Sequence[str]) -> Iterator[tuple[str, str]]:
    added, retired = set(after.labels.ids) - set(before.labels.ids), retirements.retired(study)
    predicted = (each for model in in_use for each in predictions.of_model(study, model).values())
    likely = {each.item for each in predicted if added.intersection(each.labels[:_RANKS_TO_LOOK_AT])}
    for item, given in judgments.counting(judgments.counted_history(study, before)).items():
        for judgment in (each for each in given if each.mode.is_on_screen and item not in retired):
            lost_a_label = not all(map(after.labels.present, judgment.accepted))
            if lost_a_label or (added and (item in likely or not judgment.accepted)):
                yield item, judgment.annotator
