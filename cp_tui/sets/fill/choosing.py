"""Choosing the models that `fill` uses, and the stored calibration for each."""

from collections.abc import Sequence

from cp_tui import levels
from cp_tui.conformal.groups import PLACE
from cp_tui.corpora import corpus_for
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import Guarantee
from cp_tui.labelling.models import own_models
from cp_tui.notices import say
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.sets.evaluation import sources, stored_calibrations
from cp_tui.sets.fill.calibrated_models import CalibratedModel
from cp_tui.sets.models import study_models
from cp_tui.study.rounds import calibrations, models
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.rounds.sources import Source
from cp_tui.study.rounds.withdrawals import Withdrawal
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.context import SENTENCE


def calibrated_models(
    study: Study | None,
    catalog: Catalog,
    task: Task,
    guarantee: Guarantee,
    names: Sequence[str] | None,
    source: str | None = None,
    context: bool | None = None,
    group: str | None = None,
) -> list[CalibratedModel]:
    """Pairs each model with its calibration. If `context` is None, a model gets context where that allows."""
    if context and not task.takes_context:
        raise CpTuiError(f"{task.name} takes no context.", "Only word and pos do.")
    task.require_a_grouping(group)
    current = models.current(study, task) if study else {}
    # A study that is older than context keeps its meaning, unless the user asks.
    is_older = context is None and current and study and study.settings.context is None
    as_trained = is_older or not task.takes_context
    found = []
    told: list[Withdrawal] = []
    for name in names or _default_names(study, task, guarantee):
        kept = current.get(name)
        model = study_models.existing(catalog, kept).model if kept else own_models.obtain(study, catalog, task, name)
        model.require(task)
        versions = []
        if study and kept:
            versions = calibrations.for_target(study, task, guarantee.name, kept.uid)
            withdrawal = calibrations.passed_over(study, task, guarantee.name, kept.uid)
            if withdrawal and guarantee.from_judgments and not versions:
                raise CpTuiError(withdrawal.cause, withdrawal.remedy)
            if withdrawal and withdrawal not in told:
                told.append(withdrawal)
                say(withdrawal.message)
        versions = [each for each in versions if each.grouped_by == group] if group else versions
        if group and not versions and (guarantee.from_judgments or not corpus_for(task).is_known_text):
            raise CpTuiError(
                f"There is no calibration of {name} for {guarantee.name} that is grouped by {group}.",
                f"Make one with `cp-tui recalibrate --task {task.name} --target {guarantee.name} --group {group}`.",
            )
        if guarantee.from_judgments and not versions:
            raise CpTuiError(
                f"The target {guarantee.name} comes from people's judgments, "
                f"and there is no such calibration for {name}.",
                f"Judge a study, then run `cp-tui recalibrate --task {task.name} --target {guarantee.name}`.",
            )
        version = _of_source(versions, task, guarantee, source) if source else next(iter(versions), None)
        by = group or (version and corpus_for(task).is_known_text and version.grouped_by) or PLACE
        if study and kept and version and version.from_study:
            stored = stored_calibrations.load(study, version, kept.uid)
            if context and stored.extent == SENTENCE:
                raise CpTuiError(
                    f"Calibration {version.version} was made on items with no context.", "Leave out --context."
                )
            given = context is not False and stored.extent != SENTENCE
            content_only = study_models.drawing_of(task, study.settings).content
            found.append(CalibratedModel(model, task, guarantee, version, stored, given, content_only, by))
        else:
            model = model if as_trained else in_context(model)
            given = context is not False and model.reads_context
            found.append(CalibratedModel(model, task, guarantee, version, given_context=given, corpus_by=by))
    return found


def _default_names(study: Study | None, task: Task, guarantee: Guarantee) -> Sequence[str]:
    """What a study's table has taught is used, unless the sets have been calibrated for another model."""
    shown = study_models.names_on_screen(study, task)
    if not study or own_models.LEARNED in shown or not own_models.has_learned(study, task):
        return shown
    stored = (models.current(study, task)[name].uid for name in shown)
    counts = (
        it.models[uid].items for uid in stored for it in calibrations.for_target(study, task, guarantee.name, uid)
    )
    if not guarantee.from_judgments and max(counts, default=0) < levels.items_needed(task.confidence):
        return [own_models.LEARNED]
    say(
        f"The sets are calibrated for {' and '.join(shown)}, which has not learned from this study's table. "
        f"For the model that has, add --models {own_models.LEARNED}."
    )
    return shown


def _of_source(versions: Sequence[Version], task: Task, guarantee: Guarantee, written: str) -> Version | None:
    """Returns the named source's most recently active version, or None for the corpus's own calibration."""
    latest: dict[Source, Version | None] = {} if guarantee.from_judgments else {Source(corpus_for(task).title): None}
    latest |= {version.basis.source: version for version in reversed(versions) if version.basis.source}
    try:
        return latest[sources.named(latest, written)]
    except CpTuiError as error:
        raise CpTuiError(
            f"There is no calibration of {guarantee.name} on one source called '{written}'.",
            f"Make one with `cp-tui recalibrate --target {guarantee.name} --source {written}`, "
            f"or name one that has one: {', '.join(source.name for source in latest)}.",
        ) from error
